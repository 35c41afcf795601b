// The texts that a review puts to the user, each with its ticks, and kept in step with the code book.

import { type Aspect, MIXED, NEUTRAL } from "../data";
import { memo } from "../memory";
import { ASPECT, SENTIMENT } from "../selection";
import type { State } from "../state";
import { aspectHeir } from "../succession";
import type { Card, Review } from "./types";

export const DIGITS = 9;

const teachable = (aspects: Aspect[]) => aspects.filter(({ ownKeywords }) => ownKeywords);

/** For each text, the chance that the verdict is wrong, with the cut-off taken as ½. A marked text has none. */
const doubts = memo((relevance: Float32Array, { cutoff }: Aspect) =>
  relevance.map((p) => (p < cutoff ? p / cutoff : (1 - p) / (1 - cutoff)) / 2),
);

/** The aspects that decide the order: all, or the chosen one's family. */
function asked({ answer, aspect }: State): Aspect[] {
  return teachable(aspect ? aspect.family.map((s) => answer.aspects[s]) : answer.aspects);
}

/** Among the texts that pass the search and the filters, the one with the most wrong verdicts to be expected. */
export function leastSure(state: State, { behind }: Pick<Review, "behind">): Card | null {
  const { corpus, selection } = state;
  const [aspects, seen] = [asked(state), new Set(behind.map(({ text }) => corpus.texts[text]))];
  const [total, marks] = [new Float32Array(corpus.texts.length), new Uint8Array(corpus.texts.length)];
  for (const aspect of aspects) {
    const own = doubts(aspect.relevance, aspect);
    for (let i = 0; i < total.length; i++) total[i] += own[i];
    for (const text of [...aspect.liked, ...aspect.unliked]) marks[text]++;
  }
  let text = -1;
  selection.each(state.aspect ? ASPECT | SENTIMENT : 0, (i) => {
    const better = corpus.answered[i] && marks[i] < aspects.length && (text < 0 || total[i] > total[text]);
    if (better && !seen.has(corpus.texts[i])) text = i;
  });
  return text < 0 ? null : cardOf(state, text);
}

function rowOf(aspect: Aspect, text: number): Card["rows"][number] {
  const said = aspect.matches[text] && (aspect.sentiments?.[text] || NEUTRAL);
  return { aspect, said, tone: said };
}

function arranged(rows: Card["rows"]): Pick<Card, "rows" | "head"> {
  const [ticked, rest] = [rows.filter(({ tone }) => tone), rows.filter(({ tone }) => !tone)];
  return { rows: [...ticked, ...rest], head: Math.max(ticked.length, DIGITS) };
}

export function cardOf(state: State, text: number): Card {
  const [{ aspects: book }, wanted] = [state.answer, asked(state)];
  const first = (aspect: Aspect) => Number(wanted.includes(aspect));
  const rows = teachable(book)
    .sort((a, b) => first(b) - first(a) || b.relevance[text] - a.relevance[text])
    .map((aspect) => rowOf(aspect, text));
  return { text, ...arranged(rows), book, news: [], edited: false };
}

/** As server/book.py merges two marks. */
function united(a: number, b: number): number {
  const sides = new Set([a, b].filter((tone) => tone && tone !== NEUTRAL));
  return sides.size > 1 ? MIXED : ([...sides][0] ?? (a || b));
}

/** A tick follows its aspect through a rename or a merge. Where the aspect is gone, the card says so. */
export function bringUpToDate(card: Card, book: Aspect[]): void {
  if (card.book === book) return;
  const rows: Card["rows"] = [];
  for (const { aspect, said, tone } of card.rows) {
    const heir = aspectHeir(aspect, card.book, teachable(book));
    const joined = rows.find((row) => row.aspect === heir);
    if (joined) Object.assign(joined, { said: united(joined.said, said), tone: united(joined.tone, tone) });
    else if (heir) rows.push({ aspect: heir, said, tone });
    if ((tone || said) && heir?.name !== aspect.name)
      card.news.push(
        `“${aspect.name}” ${heir ? `${card.book.some(({ name }) => name === heir.name) ? "was merged into" : "is now"} “${heir.name}”` : "has left the code book, and takes no mark"}.`,
      );
  }
  const added = teachable(book).filter((aspect) => !rows.some((row) => row.aspect === aspect));
  const same = !added.length && rows.length === card.rows.length;
  Object.assign(card, { book }, same ? { rows } : arranged([...rows, ...added.map((own) => rowOf(own, card.text))]));
}

export function drafts(review: Review | null): Card[] {
  const cards = review ? [...review.behind, ...review.ahead, review.card] : [];
  return cards.filter((card): card is Card => Boolean(card?.edited));
}

/** Corrections that were left unconfirmed come first. While texts are being saved, one may yet come back. */
export function resumedReview(state: State): Review {
  const { looks } = state;
  if (looks.review && looks.link.waiting) return looks.review;
  const ahead = drafts(looks.review);
  const card = ahead.pop() ?? leastSure(state, { behind: [] });
  looks.review = { view: "review", card, cursor: 0, sought: "", undoing: 0, behind: [], ahead };
  return looks.review;
}

/** After an undo. A text whose review was taken back is shown again, as the user had confirmed it. */
export function reopen(state: State, review: Review, text: number | null): void {
  const own = review.behind.findLast((card) => card.text === text);
  review.behind = review.behind.filter((card) => card.text !== text);
  review.ahead = [...review.ahead, review.card].filter((card): card is Card => Boolean(card?.edited));
  review.card = text === null ? (review.ahead.pop() ?? leastSure(state, review)) : (own ?? cardOf(state, text));
}
