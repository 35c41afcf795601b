// The texts that pass all of the user's choices, and every count that is shown of them.

import { type Answer, type Aspect, type Corpus, positionOf, squaredDistance } from "./data";

export type Filter = { levels: Set<number> } | { low: number; high: number };

export interface Choices {
  aspect: string | null;
  topic: number | null;
  query: string;
  lasso: Uint8Array | null;
  filters: Map<number, Filter>;
  cutoffs: Map<string, number>;
}

// A bit for each choice that a text fails. A list of options is counted without its own bit.
export const ASPECT = 1;
export const TOPIC = 2;
const OTHER = 4;
export const EVERY_CHOICE = -1;
export const columnBit = (choices: Choices, column: number): number => {
  const place = [...choices.filters.keys()].indexOf(column);
  return place < 0 ? 0 : 8 << Math.min(place, 27);
};

const foldedTexts = new WeakMap<Corpus, string[]>();
const rankings = new WeakMap<Aspect, Int32Array>();

/** Upper case, because it also joins "ß" with "ss" and "ς" with "σ". */
function folded(text: string): string {
  return text.normalize("NFC").toUpperCase();
}

export function searchable(corpus: Corpus): string[] {
  const texts = foldedTexts.get(corpus) ?? corpus.texts.map(folded);
  foldedTexts.set(corpus, texts);
  return texts;
}

/** All texts, the most relevant first; among equals, those that hold a keyword. */
export function ranking(aspect: Aspect): Int32Array {
  const { relevance, keywordOf } = aspect;
  const order =
    rankings.get(aspect) ??
    Int32Array.from(relevance.keys()).sort(
      (a, b) => relevance[b] - relevance[a] || keywordOf[b] - keywordOf[a] || a - b,
    );
  rankings.set(aspect, order);
  return order;
}

export class Selection {
  readonly failed: Int32Array;
  /** By aspect, under the cut-off that the user has set. */
  readonly matches: Uint8Array[];
  readonly texts: number[] = [];
  readonly count: number;
  readonly aspectCounts: number[];
  readonly topicCounts: Float64Array;
  /** Whether counts are scaled up from a sample. Those of whole aspects and topics are exact even then. */
  readonly estimated: boolean;
  readonly narrowed: boolean;
  private ordered?: number[];

  constructor(
    private corpus: Corpus,
    private answer: Answer,
    private choices: Choices,
  ) {
    this.matches = answer.aspects.map(({ name, relevance, matches }) => {
      const cutoff = choices.cutoffs.get(name);
      return cutoff === undefined ? matches : matches.map((_, i) => Number(relevance[i] >= cutoff));
    });
    this.failed = this.failures();
    this.topicCounts = new Float64Array(answer.topics.length);
    this.each(TOPIC, (text, weight) => {
      if (answer.topicOf[text] >= 0) this.topicCounts[answer.topicOf[text]] += weight;
    });
    let count = 0;
    this.each(0, (text, weight) => {
      this.texts.push(text);
      count += weight;
    });
    this.count = count;
    this.aspectCounts = this.matches.map((matches) => {
      let total = 0;
      this.each(ASPECT | TOPIC, (text, weight) => {
        total += matches[text] * weight;
      });
      return total;
    });
    const filtered = Boolean(choices.query || choices.lasso || choices.filters.size);
    this.estimated = corpus.weights !== null && (filtered || choices.cutoffs.size > 0);
    this.narrowed = filtered || choices.aspect !== null || choices.topic !== null;
  }

  /** Visits the texts that pass every choice but the ignored ones. */
  each(ignored: number, visit: (text: number, weight: number) => void): void {
    const { weights } = this.corpus;
    for (let i = 0; i < this.failed.length; i++) if (!(this.failed[i] & ~ignored)) visit(i, weights ? weights[i] : 1);
  }

  /** Among the answers that pass every choice but the ignored ones, the share that `holds`, under survey weights. */
  share(ignored: number, holds: (text: number) => unknown): number {
    let [part, base] = [0, 0];
    this.each(ignored, (text) => {
      const weight = this.corpus.parts?.[text] ?? 1;
      base += weight;
      if (holds(text)) part += weight;
    });
    return part / (base || 1);
  }

  /** The texts in the order of the list: best first. */
  get listed(): number[] {
    this.ordered ??= this.order();
    return this.ordered;
  }

  private failures(): Int32Array {
    const { corpus, answer, choices } = this;
    const failed = new Int32Array(corpus.texts.length);
    const require = (bit: number, passes: (text: number) => unknown) => {
      for (let i = 0; i < failed.length; i++) if (!passes(i)) failed[i] |= bit;
    };
    const matches = this.matches[answer.aspects.findIndex((aspect) => aspect.name === choices.aspect)];
    const topic = answer.topics.findIndex((topic) => topic.id === choices.topic);
    const { lasso, query } = choices;
    if (matches) require(ASPECT, (i) => matches[i]);
    if (topic >= 0) require(TOPIC, (i) => answer.topicOf[i] === topic);
    if (lasso) require(OTHER, (i) => lasso[i]);
    if (query) {
      const [texts, wanted] = [searchable(corpus), folded(query)];
      require(OTHER, (i) => texts[i].includes(wanted));
    }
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
    const aspect = answer.aspects.find((aspect) => aspect.name === choices.aspect);
    const topic = answer.topics.find((topic) => topic.id === choices.topic);
    const after = (first: number[], rest: number[]) => {
      const taken = new Set(first.filter((text) => !failed[text]));
      return [...taken, ...rest.filter((text) => !taken.has(text))];
    };
    if (aspect) return [...ranking(aspect).filter((text) => !failed[text])];
    if (topic) {
      const distances = new Map(this.texts.map((i) => [i, squaredDistance(positionOf(answer, i), topic.position)]));
      const byDistance = [...distances].sort((a, b) => a[1] - b[1]).map(([text]) => text);
      return after(topic.examples, byDistance);
    }
    if (this.narrowed) return this.texts;
    // The page opens on a typical text of each topic, those of the aspects first.
    const topics = [...answer.topics].sort((a, b) => Number(!a.aspect) - Number(!b.aspect));
    return after(
      topics.flatMap((topic) => topic.examples.slice(0, 1)),
      this.texts,
    );
  }
}
