// Draws a text with its marks: the passages that matched, what its writer did not write, and the words that count.

import { dimmedSpans, lettersOf, passageOf, SENTIMENTS } from "../data";
import { type Child, h } from "../dom";
import { memo } from "../memory";
import { anyOf } from "../search";
import type { Selection } from "../selection";
import type { State } from "../state";

/** Of a long text, so much is shown before what matters in it. */
const LEAD = 70;

/** The aspects to mark in a text: the innermost that match it, within the chosen one if there is one. */
export function matchedAspects({ answer, selection, aspect }: State, text: number): number[] {
  const holds = (s: number) => selection.matches[s][text];
  return (aspect?.family ?? [...answer.aspects.keys()])
    .filter((s) => holds(s) && !answer.aspects[s].family.slice(1).some(holds))
    .sort((a, b) => answer.aspects[b].relevance[text] - answer.aspects[a].relevance[text]);
}

const patterns = memo(({ found }: Selection, { aspect, answer }: State) => {
  const whole = (words: string[]) => anyOf([...new Set(words)].map((words) => ({ words, open: false })));
  const hits = (aspect ? [aspect] : found ? [] : answer.aspects).flatMap(({ hits }) => hits);
  const sought = anyOf(found?.terms ?? []);
  return {
    sought: found && new RegExp(sought, "iu"),
    all: new RegExp(`(${sought})|(${whole(hits)})|(${whole(aspect?.extension ?? [])})`, "iu"),
  };
});
const TAGS = ["", "mark.found", "mark", "u"];

/** With `most`, only about so many letters, around what was searched for or else the best passage. */
export function markedText(state: State, text: number, most = Infinity): Child {
  const { corpus, answer, selection } = state;
  const [letters, { sought, all }] = [lettersOf(corpus, text), patterns(selection, state)];
  const matched = matchedAspects(state, text);
  // Beside the cut-off are texts that do not match, and their passage shows why they come close.
  const passages = (matched.length || selection.chosen < 0 ? matched : [selection.chosen]).flatMap((s) => {
    const span = passageOf(answer.aspects[s], text);
    return span ? [{ span, tone: selection.sentiments[s]?.[text] ?? 0, name: answer.aspects[s].name }] : [];
  });
  const dimmed = dimmedSpans(corpus).get(text) ?? [];
  const hit = sought && letters.length > most ? letters.join("").search(sought) : -1;
  const own = dimmed.reduce((at, [start, end]) => (start <= at && at < end && end < letters.length ? end : at), 0);
  const [from, to] = excerpt(
    letters,
    hit >= 0 ? [...letters.join("").slice(0, hit)].length : (passages[0]?.span[0] ?? own),
    most,
  );
  const edges = [...passages.map(({ span }) => span), ...dimmed].flat().filter((at) => at > from && at < to);
  const cuts = [...new Set([from, ...edges, to])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, i) => {
    const covers = ([start, stop]: number[]) => start <= cuts[i] && end <= stop;
    const parts = letters.slice(cuts[i], end).join("").normalize("NFC").split(all);
    const words = parts.map((part, j) => part && (j % TAGS.length ? h(TAGS[j % TAGS.length], null, part) : part));
    const here = passages.filter(({ span }) => covers(span));
    if (here.length)
      return h(
        "span.passage",
        { class: SENTIMENTS[here[0].tone], title: here.map(({ name }) => name).join(", ") },
        words,
      );
    return dimmed.some(covers) ? h("span.dimmed", { title: "Not the writer’s own words" }, words) : words;
  });
  return [from > 0 && "…", pieces, to < letters.length && "…"];
}

function excerpt(letters: string[], at: number, most: number): number[] {
  if (letters.length <= most) return [0, letters.length];
  const earliest = at < most / 2 ? 0 : Math.min(at - LEAD, letters.length - most);
  const space = earliest ? letters.indexOf(" ", earliest) : -1;
  const from = space >= 0 && space < at ? space + 1 : earliest;
  return [from, Math.min(from + most, letters.length)];
}
