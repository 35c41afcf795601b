// Colours that stay distinct under the common kinds of colour blindness.

import { type Answer, type Column, squaredDistance } from "./data";
import { extent, valueText } from "./format";
import type { State } from "./state";

// Okabe and Ito's scheme for aspects and columns; Paul Tol's "muted" and "light" for topics; viridis for scales.
const STRONG = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#999933"];
const STRONG_ON_DARK = ["#56b4e9", "#f0803c", "#2fc49a", "#e08fbe", "#f0e442", "#3d7fd6", "#eeeeee", "#aaaa00"];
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

export function aspectColour(state: State, index: number): string {
  return (state.looks.dark ? STRONG_ON_DARK : STRONG)[index % STRONG.length];
}

const topicShades = new WeakMap<Answer, number[]>();

/** There are more topics than safe colours, so each takes the colour whose nearest bearer is farthest away. */
export function topicColour(state: State, index: number): string {
  const { answer, looks, aspect } = state;
  // The chosen aspect's kinds lie side by side, and get the colours that differ most.
  const kind = answer.topics.filter((topic) => topic.aspect === aspect?.name).indexOf(answer.topics[index]);
  if (kind >= 0) return aspectColour(state, kind);
  const shades = topicShades.get(answer) ?? [];
  for (const { position } of answer.topics.slice(shades.length)) {
    const nearest = SOFT.map(() => Infinity);
    for (const [other, shade] of shades.entries()) {
      nearest[shade] = Math.min(nearest[shade], squaredDistance(position, answer.topics[other].position));
    }
    shades.push(nearest.indexOf(Math.max(...nearest)));
  }
  topicShades.set(answer, shades);
  return (looks.dark ? SOFT_ON_DARK : SOFT)[shades[index]];
}

/** Within one aspect, its kinds are what is left to tell apart. */
export function byTopics({ looks, aspect }: State): boolean {
  return looks.colour === "topic" || (looks.colour === "aspect" && aspect !== undefined);
}

/** The colour that stands for a topic in lists: the one that its texts have on the map. */
export function topicSwatch(state: State, index: number): string {
  if (byTopics(state)) return topicColour(state, index);
  const aspect = state.answer.aspects.findIndex(({ name }) => name === state.answer.topics[index].aspect);
  return state.looks.colour === "aspect" && aspect >= 0 ? aspectColour(state, aspect) : neutral(state.looks.dark);
}

export function colouring(state: State): Colouring {
  const { answer, looks } = state;
  if (byTopics(state)) {
    const palette = answer.topics.map((_, z) => topicColour(state, z));
    const kinds = answer.topics.filter((topic) => topic.aspect === state.choices.aspect && state.aspect);
    const legend = kinds.map((topic) => ({ label: topic.name, colour: palette[answer.topics.indexOf(topic)] }));
    return { palette, of: (text) => answer.topicOf[text], legend };
  }
  if (looks.colour === "aspect") return byAspect(state);
  const column = state.corpus.columns[Number(looks.colour)];
  const onScale = column.values && (column.kind === "date" || column.levels.length > 2);
  return onScale ? byValue(column, column.values ?? [], looks.dark) : byLevel(state, column);
}

function byAspect(state: State): Colouring {
  const { aspects } = state.answer;
  const { matches } = state.selection;
  const palette = aspects.map((_, s) => aspectColour(state, s));
  const of = (text: number) => {
    let best = -1;
    for (let s = 0; s < aspects.length; s++) {
      if (!matches[s][text]) continue;
      if (best < 0 || aspects[s].relevance[text] > aspects[best].relevance[text]) best = s;
    }
    return best;
  };
  const legend = aspects.map(({ name }, s) => ({ label: name, colour: palette[s] }));
  return { palette, of, legend: [...legend, { label: "other texts", colour: neutral(state.looks.dark) }] };
}

function byValue(column: Column, values: ArrayLike<number> & Iterable<number>, dark: boolean): Colouring {
  // Each end of viridis vanishes on one of the backgrounds.
  const stops = (dark ? VIRIDIS.slice(2) : VIRIDIS.slice(0, -1)).map(channels);
  const palette = Array.from({ length: STEPS }, (_, step) => {
    const at = (step / STEPS) * (stops.length - 1);
    const [from, to] = stops.slice(Math.floor(at));
    const mixed = from.map((value, c) => Math.round(value + (to[c] - value) * (at % 1)));
    return `#${mixed.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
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
  const palette = commonest.map((_, i) => aspectColour(state, i));
  const legend = commonest.map((level, i) => ({ label: levels[level], colour: palette[i] }));
  const rest = named.length > commonest.length ? "others" : "(blank)";
  if (levels.length > commonest.length) legend.push({ label: rest, colour: neutral(state.looks.dark) });
  return { palette, of: (text) => commonest.indexOf(codes[text]), legend };
}
