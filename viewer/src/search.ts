// Finds the texts that hold all words of a query, in any order. "Quoted words" stand together, and word* is a start.

import type { Corpus } from "./data";
import { memo } from "./memory";

// These scripts put no space between words, or none before a word's endings.
const UNSPACED = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"];
const LETTER = `(?![${UNSPACED.map((script) => `\\p{scx=${script}}`).join("")}])[\\p{L}\\p{N}\\p{M}]`;
const EDGE = `(?:(?<!${LETTER})|(?!${LETTER}))`;
const APOSTROPHES = /['’‘ʼ`´]/g;

export interface Term {
  words: string;
  /** Whether it may be the start of a longer word. */
  open: boolean;
}

export interface Found {
  terms: Term[];
  holds: Uint8Array;
}

/** Upper case, because it also joins "ß" with "ss" and "ς" with "σ". */
const folded = (text: string) => text.normalize("NFC").toUpperCase();

export const searchable = memo((corpus: Corpus) => corpus.texts.map(folded));

function spelt(words: string): string {
  const literal = words.normalize("NFC").replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return literal.replace(APOSTROPHES, APOSTROPHES.source).replace(/\s+/g, "[\\s-]*");
}

/** The source of an expression that finds any of these, the longest first. */
export function anyOf(terms: Term[]): string {
  const sorted = [...terms].sort((a, b) => b.words.length - a.words.length);
  const [open, closed] = [true, false].map(
    (kind) => sorted.flatMap((term) => (term.open === kind ? spelt(term.words) : [])).join("|") || "(?!)",
  );
  return terms.length ? `${EDGE}(?:(?:${closed})${EDGE}|${open})` : "(?!)";
}

function termsOf(query: string): Term[] {
  return [...query.matchAll(/["“”„]([^"“”„]*)(["“”]?)|[^\s"“”„]+/g)]
    .map(([all, quoted]) => {
      const words = (quoted ?? all.replace(/(?<=[\p{L}\p{N}])[,;]$/u, "")).trim();
      const open = /[^*]\*$/.test(words);
      return { words: open ? words.slice(0, -1) : words, open };
    })
    .filter((term) => term.words);
}

function holders(corpus: Corpus, term: Term): Uint8Array {
  const [texts, words] = [searchable(corpus), folded(term.words)];
  // A plain search for its longest piece rules most texts out many times faster.
  const [piece] = words.split(/['’‘ʼ`´\s]/).sort((a, b) => b.length - a.length);
  const pattern = new RegExp(anyOf([{ ...term, words }]), "u");
  const holds = new Uint8Array(texts.length);
  for (let i = 0; i < texts.length; i++) if (texts[i].includes(piece) && pattern.test(texts[i])) holds[i] = 1;
  return holds;
}

const recent = memo((_: Corpus) => new Map<string, Found | null>());
const KEPT = 4;

/** Null for a query without words. A word that no text holds whole is taken as a start: it is still being typed. */
export function search(corpus: Corpus, query: string): Found | null {
  const known = recent(corpus);
  if (!known.has(query)) {
    let all: Uint8Array | undefined;
    const terms = termsOf(query).map((typed) => {
      let [term, holds] = [typed, holders(corpus, typed)];
      if (!term.open && !holds.includes(1)) {
        term = { ...typed, open: true };
        holds = holders(corpus, term);
      }
      all = all ? all.map((held, i) => held & holds[i]) : holds;
      return term;
    });
    if (known.size >= KEPT) known.clear();
    known.set(query, all ? { terms, holds: all } : null);
  }
  return known.get(query) ?? null;
}

/** The query that also finds longer words, such as "refunded" for "refund". */
export function widened({ terms }: Found): string {
  return terms.map(({ words }) => (/\s/.test(words) ? `"${words}*"` : `${words}*`)).join(" ");
}
