// Relevance density: the mean relevance of the texts around each spot (FoTo's Figure 1), in bands.

import { channels } from "../colours";
import type { Aspect } from "../data";
import type { Camera } from "./camera";

const CELLS = 240;
const BANDS = 6;
/** Irrelevant texts imagined at every spot, so that one stray text does not light up an empty region. */
const PRIOR_TEXTS = 3;

const tops = new WeakMap<Aspect, number>();

/** The relevance of the best matches, which counts as 1. */
function topOf(aspect: Aspect): number {
  const ofMatches = tops.has(aspect) ? [] : aspect.relevance.filter((_, i) => aspect.matches[i]).sort();
  const top = tops.get(aspect) ?? (ofMatches[Math.floor(0.9 * ofMatches.length)] || 1);
  tops.set(aspect, top);
  return top;
}

/** Drawn for what the camera sees, so that it gains detail as one zooms in. */
export function drawDensity(
  context: CanvasRenderingContext2D,
  camera: Camera,
  plane: Float32Array,
  aspect: Aspect,
  colour: string,
): void {
  const [{ relevance }, top] = [aspect, topOf(aspect)];
  const pixels = 1.1 * Math.max(camera.width, camera.height);
  const side = pixels / camera.scale;
  const [texts, scores] = [new Float32Array(CELLS ** 2), new Float32Array(CELLS ** 2)];
  for (let i = 0; i < relevance.length; i++) {
    const column = Math.floor(((plane[3 * i] - camera.centre[0]) / side + 0.5) * CELLS);
    const row = Math.floor(((plane[3 * i + 1] - camera.centre[1]) / side + 0.5) * CELLS);
    if (!(column >= 0 && column < CELLS && row >= 0 && row < CELLS)) continue;
    texts[row * CELLS + column] += 1;
    scores[row * CELLS + column] += Math.min(relevance[i] / top, 1);
  }
  const reach = Math.ceil(0.012 * CELLS * camera.zoom ** 0.4 * Math.max(1, (3000 / relevance.length) ** 0.2));
  const prior = PRIOR_TEXTS / (2 * Math.PI * reach ** 2);
  const [around, relevant] = [blurred(texts, reach), blurred(scores, reach)];

  const image = new ImageData(CELLS, CELLS);
  const rgb = channels(colour);
  for (let cell = 0; cell < around.length; cell++) {
    const level = (BANDS * relevant[cell]) / (around[cell] + prior);
    // Each band starts with a ramp, which keeps its edge smooth when the image is enlarged.
    const band = Math.floor(level) + Math.min(Math.max(2 * (level % 1) - 1, 0), 1);
    image.data.set(rgb, 4 * cell);
    image.data[4 * cell + 3] = (band / BANDS) * 72;
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: CELLS, height: CELLS });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  context.drawImage(canvas, (camera.width - pixels) / 2, (camera.height - pixels) / 2, pixels, pixels);
}

/** Three running means along each axis come close to a Gaussian. Each pass transposes the grid. */
function blurred(grid: Float32Array, reach: number): Float32Array {
  let source = grid;
  for (let pass = 0; pass < 6; pass++) {
    const target = new Float32Array(source.length);
    for (let row = 0; row < CELLS; row++) {
      for (let sum = 0, column = -reach; column < CELLS; column++) {
        if (column + reach < CELLS) sum += source[row * CELLS + column + reach];
        if (column > reach) sum -= source[row * CELLS + column - reach - 1];
        if (column >= 0) target[column * CELLS + row] = sum / (2 * reach + 1);
      }
    }
    source = target;
  }
  return source;
}
