// Gives each text its colour and its place in the drawing order: selected and coloured texts lie on top.

import { channels, colouring, neutral } from "../colours";
import type { State } from "../state";
import type { Dots } from "./points";

export function dotsOf(state: State, plane: Float32Array): Dots {
  const { failed } = state.selection;
  const { palette, of } = colouring(state);
  const shades = [neutral(state.looks.dark), ...palette].map(channels);
  const shade = new Int16Array(failed.length);
  const tier = new Int8Array(failed.length);
  const next = [0, 0, 0, 0];
  for (let i = 0; i < failed.length; i++) {
    shade[i] = failed[i] ? 0 : of(i) + 1;
    tier[i] = Number.isNaN(plane[3 * i]) ? -1 : failed[i] ? 0 : shade[i] ? 2 : 1;
    for (let later = tier[i] + 1; later > 0 && later < 4; later++) next[later]++;
  }
  const thinning = Math.min(1, (20_000 / failed.length) ** 0.3);
  const fewSelected = state.selection.texts.length < 0.2 * failed.length;
  const opacity = [70 * thinning, fewSelected ? 255 : 150 * thinning, fewSelected ? 240 : 210];
  if (fewSelected) shades[0] = channels(state.looks.dark ? "#d5dbe4" : "#3a4452");
  const dimmed = channels(neutral(state.looks.dark));

  const dots = { places: new Float32Array(3 * next[3]), colours: new Uint8Array(4 * next[3]) };
  // Files are often sorted by subject. A stride that shares no factor with their length mixes the order.
  const stride = failed.length % 7919 ? 7919 : 1;
  for (let step = 0, i = 0; step < failed.length; step++, i = (i + stride) % failed.length) {
    if (tier[i] < 0) continue;
    const at = next[tier[i]]++;
    const rgb = failed[i] ? dimmed : shades[shade[i]];
    for (let c = 0; c < 3; c++) {
      dots.places[3 * at + c] = plane[3 * i + c];
      dots.colours[4 * at + c] = rgb[c];
    }
    dots.colours[4 * at + 3] = opacity[tier[i]];
  }
  return dots;
}
