// Colours that stay distinct under the common kinds of colour blindness.

import { type Answer, type Aspect, type Column, isParent, squaredDistance, TONE_NAMES, TONE_ORDER } from "./data";
import { extent, valueText } from "./format";
import { memo, remembered } from "./memory";
import { membersOf } from "./selection";
import type { State } from "./state";

// Aspects and columns: after Okabe and Ito, without their red and blue, which here mean complaint and praise.
const STRONG = ["#7b4fc9", "#e69f00", "#009e73", "#d96bb0", "#45bfe0", "#8a5a2b", "#9aa819", "#2b2f77"];
const STRONG_ON_DARK = ["#ab8bf5", "#f2b134", "#2fc49a", "#f095cd", "#6fd8f2", "#c08f5f", "#c9d64a", "#e6e8ff"];
const SMALLER = ["#5c6b80", "#aab6c8"];
// Topics: Paul Tol's "muted" and "light". Scales: viridis.
const SOFT = ["#332288", "#cc6677", "#44aa99", "#c9b24a", "#66b8e3", "#882255", "#117733", "#999933", "#aa4499"];
const SOFT_ON_DARK = [
  "#77aadd",
  "#ee8866",
  "#44bb99",
  "#eedd88",
  "#99ddff",
  "#ffaabb",
  "#bbcc33",
  "#aaaa00",
  "#c8a2f0",
];
// By sentiment, as in styles/base.css.
const TONES = ["", "#c93c37", "#b9c1cc", "#1f6fb5", "#e8b563"];
const TONES_ON_DARK = ["", "#f07c74", "#566173", "#63aef0", "#c79a4e"];
/** The parts of a chosen aspect take shades of its colour: each a turn of the hue, and a lightness. */
const SHADES = [
  [-6, 0.32],
  [20, 0.68],
  [-44, 0.52],
  [48, 0.42],
  [-20, 0.8],
  [4, 0.17],
];
const VIRIDIS = ["#440154", "#46327e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#a0da39", "#fde725"];
const STEPS = 32;

export interface Colouring {
  palette: string[];
  /** A text's place in the palette; -1 for the neutral colour. */
  of: (text: number) => number;
  legend: { label: string; colour: string }[];
  scale?: [string, string];
}

export const neutral = (dark: boolean): string => (dark ? "#6b7686" : "#a4adba");

export function channels(colour: string): number[] {
  return [1, 3, 5].map((start) => Number.parseInt(colour.slice(start, start + 2), 16));
}

/** More colours cannot be told apart, so they go to the largest at the top of the code book, and children share them. */
const families = memo(({ aspects }: Answer) => {
  const under = (parent: number | null) => [...aspects.keys()].filter((s) => aspects[s].parent === parent);
  let heads = under(null);
  while (heads.length === 1 && isParent(aspects[heads[0]])) heads = under(heads[0]);
  const size = (s: number) => membersOf(aspects[s].matches).length;
  if (heads.length > STRONG.length) heads = heads.sort((a, b) => size(b) - size(a)).slice(0, STRONG.length);
  return { heads, of: aspects.map((_, s) => heads.findIndex((head) => aspects[head].family.includes(s))) };
});

export function aspectColour({ answer, looks }: State, index: number): string {
  return (looks.dark ? STRONG_ON_DARK : STRONG)[families(answer).of[index]] ?? SMALLER[Number(looks.dark)];
}

const hex = (rgb: number[]) => `#${rgb.map((value) => Math.round(value).toString(16).padStart(2, "0")).join("")}`;

function shade(colour: string, place: number, dark: boolean): string {
  const [r, g, b] = channels(colour);
  const [turn, light] = SHADES[place];
  const hue = (Math.atan2(Math.sqrt(3) * (g - b), 2 * r - g - b) * 180) / Math.PI + turn + 720;
  const lightness = dark ? 0.26 + 0.8 * light : light;
  const reach = 0.7 * Math.min(lightness, 1 - lightness);
  const sector = (n: number) => (n + hue / 30) % 12;
  return hex([0, 8, 4].map((n) => 255 * (lightness - reach * Math.max(-1, Math.min(sector(n) - 3, 9 - sector(n), 1)))));
}

/** There are more topics than safe colours, so each takes the colour whose nearest bearer is farthest away. */
const topicShades = memo(({ topics }: Answer) => {
  const shades: number[] = [];
  for (const { position } of topics) {
    const nearest = SOFT.map(() => Infinity);
    for (const [other, shade] of shades.entries()) {
      nearest[shade] = Math.min(nearest[shade], squaredDistance(position, topics[other].position));
    }
    shades.push(nearest.indexOf(Math.max(...nearest)));
  }
  return shades;
});

/** The topics that hold most of an aspect's saved matches, so that a filter does not change their colours. */
const mainTopics = memo(({ matches }: Aspect, { topics, topicOf }: Answer) => {
  const [sizes, members] = [new Int32Array(topics.length), membersOf(matches)];
  for (const text of members) sizes[topicOf[text]]++;
  return [...sizes.keys()]
    .filter((z) => sizes[z] >= Math.max(0.05 * members.length, 1))
    .sort((a, b) => sizes[b] - sizes[a]);
});

/** What is left to tell apart within the chosen aspect: a parent's children, or else its topics. */
function parts({ answer, aspect, selection }: State): number[] {
  if (!aspect) return [];
  const size = (s: number) => membersOf(answer.aspects[s].matches).length;
  const children = aspect.family.filter((s) => answer.aspects[s].parent === selection.chosen);
  return (isParent(aspect) ? children.sort((a, b) => size(b) - size(a)) : mainTopics(aspect, answer)).slice(
    0,
    SHADES.length,
  );
}

function partColour(state: State, place: number): string | null {
  return place < 0 ? null : shade(aspectColour(state, state.selection.chosen), place, state.looks.dark);
}

/** A swatch has the colour that the texts have on the map, and is empty if they have none of their own there. */
export function aspectSwatch(state: State, index: number): string | null {
  const { answer, aspect, looks } = state;
  if (looks.colour !== "aspect" || byTopics(state) || (aspect && !aspect.family.includes(index))) return null;
  if (!aspect || aspect === answer.aspects[index]) return aspectColour(state, index);
  return partColour(
    state,
    parts(state).findIndex((child) => answer.aspects[child].family.includes(index)),
  );
}

export function topicSwatch(state: State, index: number): string | null {
  const { answer, aspect, looks } = state;
  if (byTopics(state)) return (looks.dark ? SOFT_ON_DARK : SOFT)[topicShades(answer)[index]];
  return looks.colour === "aspect" && aspect && !isParent(aspect)
    ? partColour(state, parts(state).indexOf(index))
    : null;
}

/** Among the texts without an aspect, only topics are left to tell apart. */
export function byTopics({ looks, choices }: State): boolean {
  return looks.colour === "topic" || (looks.colour === "aspect" && choices.uncovered);
}

const colourings = memo((_: State) => remembered<Colouring>());

export function colouring(state: State): Colouring {
  return colourings(state)([state.selection, state.looks.colour, state.looks.dark], () => chosenColouring(state));
}

function chosenColouring(state: State): Colouring {
  const { answer, looks, aspect, selection } = state;
  if (byTopics(state)) {
    const palette = answer.topics.map((_, z) => topicSwatch(state, z) ?? "");
    return { palette, of: (text) => answer.topicOf[text], legend: [] };
  }
  if (looks.colour === "aspect") return aspect ? byPart(state, isParent(aspect)) : byAspect(state);
  if (looks.colour === "sentiment") {
    const [all, { tones }] = [looks.dark ? TONES_ON_DARK : TONES, selection];
    const legend = TONE_ORDER.map((tone) => ({ label: TONE_NAMES[tone], colour: all[tone] }));
    return { palette: all.slice(1), of: (text) => (tones?.[text] ?? 0) - 1, legend };
  }
  const column = state.corpus.columns[Number(looks.colour)];
  const onScale = column.values && (column.kind === "date" || column.levels.length > 2);
  return onScale ? byValue(column, column.values ?? [], looks.dark) : byLevel(state, column);
}

/** For each text, the place among these aspects of the most relevant that matches it; -1 for none. */
function strongest({ answer, selection }: State, among: number[]): (text: number) => number {
  let best: Int16Array | undefined;
  const find = () => {
    const [places, top] = [new Int16Array(selection.failed.length).fill(-1), new Float32Array(selection.failed.length)];
    for (const [place, s] of among.entries()) {
      const { relevance } = answer.aspects[s];
      for (const text of membersOf(selection.matches[s])) {
        if (places[text] >= 0 && relevance[text] <= top[text]) continue;
        places[text] = place;
        top[text] = relevance[text];
      }
    }
    return places;
  };
  return (text) => {
    best ??= find();
    return best[text];
  };
}

function byAspect(state: State): Colouring {
  const { answer, looks } = state;
  const { heads, of } = families(answer);
  const rest = [...of.keys()].filter((s) => of[s] < 0 && !isParent(answer.aspects[s]));
  const legend = heads.map((s) => ({ label: answer.aspects[s].name, colour: aspectColour(state, s) }));
  if (rest.length) legend.push({ label: "smaller aspects", colour: SMALLER[Number(looks.dark)] });
  legend.push({ label: "no aspect", colour: neutral(looks.dark) });
  const among = [...heads, ...rest];
  return { palette: among.map((s) => aspectColour(state, s)), of: strongest(state, among), legend };
}

function byPart(state: State, ofChildren: boolean): Colouring {
  const [{ answer }, own] = [state, parts(state)];
  const palette = [...own.map((_, place) => partColour(state, place) ?? ""), SMALLER[Number(state.looks.dark)]];
  const place = ofChildren ? strongest(state, own) : (text: number) => own.indexOf(answer.topicOf[text]);
  const names = [...own.map((part) => (ofChildren ? answer.aspects : answer.topics)[part].name), "its other texts"];
  const of = (text: number) => (place(text) < 0 ? own.length : place(text));
  const present = new Set(state.selection.texts.map(of));
  return {
    palette,
    of,
    legend: names.map((label, i) => ({ label, colour: palette[i] })).filter((_, i) => present.has(i)),
  };
}

function byValue(column: Column, values: ArrayLike<number> & Iterable<number>, dark: boolean): Colouring {
  // Each end of viridis vanishes on one of the backgrounds.
  const stops = (dark ? VIRIDIS.slice(2) : VIRIDIS.slice(0, -1)).map(channels);
  const palette = Array.from({ length: STEPS }, (_, step) => {
    const at = (step / STEPS) * (stops.length - 1);
    const [from, to] = stops.slice(Math.floor(at));
    return hex(from.map((value, c) => value + (to[c] - value) * (at % 1)));
  });
  const [low, high] = extent(values);
  const of = (text: number) => {
    const value = values[column.codes[text]];
    return Number.isNaN(value) ? -1 : Math.round(((value - low) / (high - low || 1)) * (STEPS - 1));
  };
  const legend = Array.from(values).some(Number.isNaN) ? [{ label: "(blank)", colour: neutral(dark) }] : [];
  return { palette, of, legend, scale: [valueText(column, low), valueText(column, high)] };
}

function byLevel(state: State, { levels, codes }: Column): Colouring {
  const sizes = new Int32Array(levels.length);
  for (const code of codes) sizes[code]++;
  const named = [...levels.keys()].filter((level) => levels[level]).sort((a, b) => sizes[b] - sizes[a]);
  const commonest = named.slice(0, STRONG.length);
  const palette = (state.looks.dark ? STRONG_ON_DARK : STRONG).slice(0, commonest.length);
  const legend = commonest.map((level, i) => ({ label: levels[level], colour: palette[i] }));
  const rest = named.length > commonest.length ? "others" : "(blank)";
  if (levels.length > commonest.length) legend.push({ label: rest, colour: neutral(state.looks.dark) });
  return { palette, of: (text) => commonest.indexOf(codes[text]), legend };
}
