// The texts that pass all of the user's choices.

import {
  type Answer,
  type Aspect,
  type Corpus,
  isParent,
  MIXED,
  NEGATIVE,
  NEUTRAL,
  POSITIVE,
  positionOf,
  squaredDistance,
} from "./data";
import type { Lasso } from "./map/picking";
import { memo } from "./memory";
import { type Found, search } from "./search";

export type Filter = { levels: Set<number> } | { low: number; high: number };

export interface Choices {
  aspect: string | null;
  /** In place of an aspect: the answers that none matches. */
  uncovered: boolean;
  /** About the chosen aspect, or without one of the whole text. */
  sentiment: number | null;
  topic: number | null;
  /** In place of a topic: all topics under this parent. */
  parent: string | null;
  query: string;
  lasso: Lasso | null;
  filters: Map<number, Filter>;
  cutoffs: Map<string, number>;
}

export const NO_ASPECT = { aspect: null, uncovered: false, sentiment: null };
export const NO_TOPIC = { topic: null, parent: null };

export function noChoices(): Choices {
  return { ...NO_ASPECT, ...NO_TOPIC, query: "", lasso: null, filters: new Map(), cutoffs: new Map() };
}

// A bit for each choice that a text fails. A list of options is counted without its own bit.
export const ASPECT = 1;
export const SENTIMENT = 2;
export const TOPIC = 4;
export const SEARCH = 8;
const LASSO = 16;
export const EVERY_CHOICE = -1;
export const columnBit = (choices: Choices, column: number): number => {
  const place = [...choices.filters.keys()].indexOf(column);
  return place < 0 ? 0 : 32 << Math.min(place, 25);
};

/** All texts, the most relevant first; among equals, those that hold a keyword. */
export const ranking = ({ relevance, keywordOf }: Aspect) => ranked(relevance, keywordOf);

const ranked = memo((relevance: Float32Array, keywordOf: Int32Array) =>
  Int32Array.from(relevance.keys()).sort((a, b) => relevance[b] - relevance[a] || keywordOf[b] - keywordOf[a] || a - b),
);

/** The texts that are marked. Most aspects match few, so counts go through these alone. */
export const membersOf = memo((marks: Uint8Array) => {
  const members: number[] = [];
  for (let i = 0; i < marks.length; i++) if (marks[i]) members.push(i);
  return members;
});

export class Selection {
  readonly failed: Int32Array;
  /** These two are by aspect, under the cut-offs that the user has set. */
  readonly matches: Uint8Array[];
  readonly sentiments: (Uint8Array | null)[];
  readonly uncovered: Uint8Array;
  readonly found: Found | null;
  readonly texts: number[] = [];
  /** How many answers they are, and their share of all. */
  readonly count: number = 0;
  readonly share: number;
  /** As if no topic were chosen. */
  readonly topicCounts: Float64Array;
  /** Whether a search, lasso, filter or cut-off applies. What Python found in all texts does not hold then. */
  readonly altered: boolean;
  /** Whether counts are scaled up from a sample. Those of whole aspects and topics are exact even then. */
  readonly estimated: boolean;
  readonly narrowed: boolean;
  /** The chosen aspect's place; -1 for none. */
  readonly chosen: number;
  private ordered?: number[];

  constructor(
    private corpus: Corpus,
    private answer: Answer,
    private choices: Choices,
  ) {
    this.chosen = answer.aspects.findIndex((aspect) => aspect.name === choices.aspect);
    this.matches = answer.aspects.map(({ matches }) => matches);
    this.sentiments = answer.aspects.map(({ sentiments }) => sentiments);
    this.moveCutoffs();
    this.uncovered = corpus.answered.slice();
    for (const matches of this.matches) for (const text of membersOf(matches)) this.uncovered[text] = 0;
    this.found = search(corpus, choices.query);
    this.failed = this.failures();
    this.topicCounts = new Float64Array(answer.topics.length);
    const [{ weights, parts, answered }, { topicOf }, { failed }] = [corpus, answer, this];
    let [count, part, base] = [0, 0, 0];
    for (let i = 0; i < failed.length; i++) {
      const [weight, own] = [weights ? weights[i] : 1, parts ? parts[i] : 1];
      base += own;
      if (!(failed[i] & ~TOPIC) && topicOf[i] >= 0) this.topicCounts[topicOf[i]] += weight;
      if (failed[i]) continue;
      this.texts.push(i);
      count += answered[i] * weight;
      part += own;
    }
    [this.count, this.share] = [count, part / (base || 1)];
    const filtered = Boolean(this.found || choices.lasso || choices.filters.size);
    const { aspect, uncovered, sentiment, topic, parent } = choices;
    this.altered = filtered || choices.cutoffs.size > 0;
    this.estimated = weights !== null && (this.altered || sentiment !== null);
    this.narrowed = filtered || uncovered || [aspect, sentiment, topic, parent].some((choice) => choice !== null);
  }

  /** Each text's sentiment about the chosen aspect, or without one as a whole. */
  get tones(): Uint8Array | null {
    return this.chosen < 0 ? this.answer.overall : this.sentiments[this.chosen];
  }

  /** Visits the texts that pass every choice but the ignored ones. */
  each(ignored: number, visit: (text: number, weight: number) => void): void {
    const { weights } = this.corpus;
    for (let i = 0; i < this.failed.length; i++) if (!(this.failed[i] & ~ignored)) visit(i, weights ? weights[i] : 1);
  }

  /** The texts in the order of the list: best first. */
  get listed(): number[] {
    this.ordered ??= this.order();
    return this.ordered;
  }

  /** Children come after their parents, so going backwards each parent is united from what is up to date. */
  private moveCutoffs(): void {
    const { aspects } = this.answer;
    for (const [s, aspect] of [...aspects.entries()].reverse()) {
      const cutoff = this.choices.cutoffs.get(aspect.name);
      if (isParent(aspect)) {
        if (aspect.family.some((member) => this.matches[member] !== aspects[member].matches)) this.unite(s);
      } else if (cutoff !== undefined) {
        this.matches[s] = aspect.matches.map((_, i) => Number(aspect.relevance[i] >= cutoff));
      }
    }
  }

  /** As analysis/parents.py does. */
  private unite(s: number): void {
    const { aspects } = this.answer;
    const children = aspects[s].family.filter((member) => aspects[member].parent === s);
    const [matches, tones] = [aspects[s].matches.slice(), aspects[s].sentiments?.slice() ?? null];
    for (const child of children) for (const text of membersOf(aspects[child].matches)) matches[text] = 0;
    for (const child of children) {
      for (const text of membersOf(this.matches[child])) {
        if (tones) {
          const [before, own] = [matches[text] ? tones[text] : NEUTRAL, this.sentiments[child]?.[text] ?? NEUTRAL];
          const holds = (side: number) => [before, own].some((tone) => tone === side || tone === MIXED);
          tones[text] = holds(NEGATIVE) ? (holds(POSITIVE) ? MIXED : NEGATIVE) : holds(POSITIVE) ? POSITIVE : NEUTRAL;
        }
        matches[text] = 1;
      }
    }
    [this.matches[s], this.sentiments[s]] = [matches, tones];
  }

  private failures(): Int32Array {
    const { corpus, answer, choices, found, tones } = this;
    const failed = new Int32Array(corpus.texts.length);
    const require = (bit: number, passes: (text: number) => unknown) => {
      for (let i = 0; i < failed.length; i++) if (!passes(i)) failed[i] |= bit;
    };
    const { lasso, sentiment, topic, parent } = choices;
    const matches = choices.uncovered ? this.uncovered : this.matches[this.chosen];
    const topics = answer.topics.map((own) => own.id === topic || (parent !== null && own.parent === parent));
    if (matches) require(ASPECT, (i) => matches[i]);
    if (tones && sentiment !== null) require(SENTIMENT, (i) => tones[i] === sentiment);
    if (topics.includes(true)) require(TOPIC, (i) => topics[answer.topicOf[i]]);
    if (lasso) require(LASSO, (i) => lasso.holds[i]);
    if (found) require(SEARCH, (i) => found.holds[i]);
    for (const [c, filter] of choices.filters) {
      const { codes, levels, values } = corpus.columns[c];
      const allowed = levels.map((_, level) => {
        if ("levels" in filter) return filter.levels.has(level);
        return values !== null && values[level] >= filter.low && values[level] <= filter.high;
      });
      require(columnBit(choices, c), (i) => allowed[codes[i]]);
    }
    return failed;
  }

  private order(): number[] {
    const { answer, choices, failed } = this;
    const aspect = answer.aspects[this.chosen];
    const topic = answer.topics.find((topic) => topic.id === choices.topic);
    const after = (first: number[], rest: number[]) => {
      const [all, taken] = [[...new Set(first.filter((text) => !failed[text]))], new Uint8Array(failed.length)];
      for (const text of all) taken[text] = 1;
      for (const text of rest) if (!taken[text]) all.push(text);
      return all;
    };
    if (aspect) return [...ranking(aspect).filter((text) => !failed[text])];
    if (topic) {
      const distances = new Map(this.texts.map((i) => [i, squaredDistance(positionOf(answer, i), topic.position)]));
      const byDistance = [...distances].sort((a, b) => a[1] - b[1]).map(([text]) => text);
      return after(topic.examples, byDistance);
    }
    if (this.found || choices.lasso || choices.filters.size) return this.texts;
    // A typical text of each topic comes first: those of the aspects, and the largest, before the others.
    const topics = [...answer.topics.entries()].sort(
      ([y, a], [z, b]) => Number(!a.aspect) - Number(!b.aspect) || this.topicCounts[z] - this.topicCounts[y],
    );
    return after(
      topics.flatMap(([, topic]) => topic.examples.slice(0, 1)),
      this.texts,
    );
  }
}
