// Marks in a text what was searched for and the aspects' keywords, and underlines their added words.

import { type Child, h } from "../dom";
import type { State } from "../state";

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const LETTER = `(?![${UNSPACED}])[\\p{L}\\p{N}]`;
const NOTHING = "(?!)";

const literal = (text: string) => text.normalize("NFC").replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** Whole words only, except in scripts that put no spaces between them. */
function anyOf(phrases: string[]): string {
  const patterns = [...phrases]
    .sort((a, b) => b.length - a.length)
    .map((phrase) => literal(phrase).replaceAll("'", "['’]").split(" ").join("[\\s-]*"));
  const edge = `(?:(?<!${LETTER})|(?!${LETTER}))`;
  return patterns.length ? `${edge}(?:${patterns.join("|")})${edge}` : NOTHING;
}

export function highlighter({ aspect, answer, choices }: State): (text: string) => Child {
  const hits = anyOf((aspect ? [aspect] : choices.query ? [] : answer.aspects).flatMap(({ hits }) => hits));
  const pattern = new RegExp(
    `(${literal(choices.query) || NOTHING}|${hits})|(${anyOf(aspect?.extension ?? [])})`,
    "iu",
  );
  return (text) => {
    const parts = text.normalize("NFC").split(pattern);
    return parts.map((part, i) => part && (i % 3 ? h(i % 3 === 1 ? "mark" : "u", null, part) : part));
  };
}

/** With the passage that earned the match set off, unless that is all of the text. */
export function withPassage([before, passage, after]: string[], mark: (text: string) => Child): Child {
  return (before + after).trim() ? [mark(before), h("span.passage", null, mark(passage)), mark(after)] : mark(passage);
}
