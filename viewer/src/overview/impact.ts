// How far each aspect moves the score among some of the texts: the regression of findings/drivers.py, without intervals.

import { type Impacts, NEGATIVE, POSITIVE, type Score } from "../data";
import { membersOf } from "../selection";
import type { State } from "../state";

/** An aspect has a term for its other mentions, its complaints and its praise. */
const TERMS = 3;

/** The weight of each scored answer that passes every choice but the ignored ones. Null if too few, or all alike. */
export function scoredWeights({ corpus, selection }: State, score: Score, ignored: number): Float64Array | null {
  const weights = new Float64Array(corpus.texts.length);
  let [count, sum, squares, low, high] = [0, 0, 0, Infinity, -Infinity];
  selection.each(ignored, (text) => {
    const weight = Number.isNaN(score.values[text]) ? 0 : (corpus.parts?.[text] ?? 1);
    weights[text] = weight;
    count += Number(weight > 0);
    if (weight) [low, high] = [Math.min(low, score.values[text]), Math.max(high, score.values[text])];
    sum += weight;
    squares += weight ** 2;
  });
  return count < score.fewest || low === high ? null : weights.map((weight) => (weight * sum) / squares);
}

export function aspectImpacts({ answer, selection }: State, score: Score, weights: Float64Array): Impacts[] {
  const { aspects } = answer;
  const level = TERMS * aspects.length;
  const termsOf: number[][] = Array(weights.length);
  for (const [s, { family }] of aspects.entries()) {
    const below = family.slice(1).map((member) => selection.matches[member]);
    for (const text of membersOf(selection.matches[s])) {
      if (!weights[text] || below.some((matches) => matches[text])) continue;
      const tone = selection.sentiments[s]?.[text];
      termsOf[text] ??= [level];
      termsOf[text].push(TERMS * s + (tone === NEGATIVE ? 1 : tone === POSITIVE ? 2 : 0));
    }
  }
  // The normal equations, with their right side as a last column.
  const rows = Array.from({ length: level + 1 }, () => new Float64Array(level + 2));
  const none = [level];
  for (let text = 0; text < weights.length; text++) {
    if (!weights[text]) continue;
    const terms = termsOf[text] ?? none;
    for (const a of terms) {
      for (const b of terms) rows[a][b] += weights[text];
      rows[a][level + 1] += weights[text] * score.values[text];
    }
  }
  const shares = rows.map((row, term) => row[term] / rows[level][level]);
  for (let term = 0; term < level; term++) rows[term][term] += score.ridge;
  const effects = solved(rows);
  return aspects.map(({ family }) => {
    const sum = (...own: number[]) => ({
      value: family
        .flatMap((s) => own.map((term) => TERMS * s + term))
        .reduce((total, term) => total + effects[term] * shares[term], 0),
    });
    return { all: sum(0, 1, 2), negative: sum(1), positive: sum(2) };
  });
}

/** Topics share no text, so a topic's impact is the mean score less the mean without its texts. */
export function impactOfPart(score: Score, weights: Float64Array): (members: number[]) => number {
  const sums = (texts: Iterable<number>) => {
    let [size, total] = [0, 0];
    for (const text of texts) {
      if (!weights[text]) continue;
      size += weights[text];
      total += weights[text] * score.values[text];
    }
    return [size, total];
  };
  const [size, total] = sums(weights.keys());
  return (members) => {
    const [inside, own] = sums(members);
    return size - inside > 1e-9 * size ? total / size - (total - own) / (size - inside) : Number.NaN;
  };
}

/** Gauss and Jordan's elimination. The matrix is positive definite, so it needs no pivoting. */
function solved(rows: Float64Array[]): number[] {
  for (const [i, pivot] of rows.entries()) {
    for (const row of rows) {
      const factor = row === pivot ? 0 : row[i] / pivot[i];
      if (factor) for (let j = i; j < row.length; j++) row[j] -= factor * pivot[j];
    }
  }
  return rows.map((row, i) => row[rows.length] / row[i]);
}
