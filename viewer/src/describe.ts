// The selection in words, for the chips, the list's heading and a downloaded picture.

import { type Column, TONE_NAMES } from "./data";
import { counted, percent, valueText, whole } from "./format";
import { type Filter, NO_ASPECT, NO_TOPIC } from "./selection";
import type { State } from "./state";

export const UNCOVERED = "No aspect";

/** With "≈" where it is scaled up from a sample. */
export function amount(state: State, count: number, estimated = state.selection.estimated): string {
  return (estimated && count ? "≈" : "") + whole(count);
}

/** What the shares of a table or a card are of. */
export function baseInWords(state: State, base: number): string {
  const part = Math.round(base) !== state.corpus.answers;
  if (Math.round(base) === 1) return "this one text";
  return `${part ? "these" : "all"} ${amount(state, base, part && state.selection.estimated)} texts`;
}

export function sizeInWords(state: State): string {
  const { selection, corpus } = state;
  const all = counted(corpus.answers, "text");
  return selection.narrowed ? `${amount(state, selection.count)} of ${all} (${percent(selection.share)})` : all;
}

export function choicesInWords(state: State): { text: string; remove: () => void }[] {
  const { choices, corpus, selection } = state;
  const all: [string | false | null | undefined, () => void][] = [
    [choices.uncovered ? UNCOVERED : choices.aspect && `Aspect: ${choices.aspect}`, () => state.choose(NO_ASPECT)],
    [
      choices.sentiment !== null && `Sentiment: ${TONE_NAMES[choices.sentiment]}`,
      () => state.choose({ sentiment: null }),
    ],
    [
      state.topic ? `Topic: ${state.topic.name}` : choices.parent && `Topics: ${choices.parent}`,
      () => state.choose(NO_TOPIC),
    ],
    [selection.found && `Search: ${choices.query.trim()}`, () => state.choose({ query: "" })],
    [choices.lasso && "Lasso", () => state.choose({ lasso: null })],
  ];
  for (const [c, filter] of choices.filters)
    all.push([filterInWords(corpus.columns[c], filter), () => state.filter(c, null)]);
  for (const [name, cutoff] of choices.cutoffs)
    all.push([`Cut-off of ${name} moved to ${cutoff.toFixed(2)}`, () => state.moveCutoff(name, null)]);
  return all.flatMap(([text, remove]) => (text ? [{ text, remove }] : []));
}

function filterInWords(column: Column, filter: Filter): string {
  const { name, levels, kind } = column;
  if ("levels" in filter) return `${name}: ${[...filter.levels].map((level) => levels[level] || "(blank)").join(", ")}`;
  const bound = (word: string, value: number) => (Number.isFinite(value) ? ` ${word} ${valueText(column, value)}` : "");
  return name + bound("from", filter.low) + bound(kind === "date" ? "until" : "to", filter.high);
}
