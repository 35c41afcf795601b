// What Python sends: views/viewer/payload.py writes these shapes. A "text" is an index into `Corpus.texts`.

export interface Column {
  name: string;
  kind: "date" | "number" | "category";
  levels: string[];
  codes: Int32Array;
  /** Each level as a number, or as milliseconds since 1970; NaN where it is missing. */
  values: Float64Array | null;
  groups: { unit: string; labels: string[]; ordered: number; ofLevel: Int32Array } | null;
  note: string | null;
}

export interface Corpus {
  total: number;
  /** The base of a share: the rows that hold an answer. */
  answers: number;
  answered: Uint8Array;
  /** The name of the column of survey weights. */
  weight: string | null;
  /** Each text's weight in a share, where that is not 1 for all. */
  parts: Float64Array | null;
  textColumn: string;
  texts: string[];
  rows: Int32Array;
  /** In a sample, how many texts each one stands for. */
  weights: Float64Array | null;
  /** The same number of similar texts for each; -1 for none. */
  similar: Int32Array;
  columns: Column[];
}

export interface Finding {
  column: string;
  text: string;
}

/** An aspect's shares among all texts, for each group of a column. */
export interface Trend {
  column: string;
  texts: number[];
  matches: number[];
  share: number[];
  low: number[];
  high: number[];
}

export interface Topic {
  id: number;
  name: string;
  words: string[];
  examples: number[];
  aspect: string | null;
  theme: string | null;
  position: number[];
  findings: Finding[];
}

export interface Aspect {
  name: string;
  keywords: string[];
  /** How the texts spell the keywords. */
  hits: string[];
  extension: string[];
  struck: string[];
  missing: string[];
  cutoff: number;
  position: number[] | null;
  relevance: Float32Array;
  matches: Uint8Array;
  keywordOf: Int32Array;
  closeTo: Int32Array;
  liked: number[];
  unliked: number[];
  trends: Trend[];
  checked: string | null;
  description: string;
  /** How its side was read. This and the two arrays are null for a model that reads no passages. */
  reading: string | null;
  unsure: boolean;
  /** One more than the place in SENTIMENTS; 0 for a text that is far from matching. */
  sentiments: Uint8Array | null;
  /** Two for each text: where its most relevant passage starts and ends, in code points of the stripped text. */
  quotes: Int32Array | null;
  findings: Finding[];
}

export interface Answer {
  title: string;
  model: string;
  /** Whether relevance runs from 0 to 1 and can be taught. */
  learned: boolean;
  dims: number;
  positions: Float32Array;
  topicOf: Int16Array;
  topics: Topic[];
  layers: { ids: number[]; positions: number[][]; replaced: number[] }[];
  aspects: Aspect[];
  start: { aspect: string | null; colour: string | null };
  session?: { revision: number; unsaved: boolean; undo: string | null; message: string };
}

const ARRAYS = {
  float32: Float32Array,
  float64: Float64Array,
  int16: Int16Array,
  int32: Int32Array,
  uint8: Uint8Array,
};

/** Gzip around: the length of a JSON text, the text, and the arrays that it points to. */
export async function unpack<Content>(packed: BlobPart): Promise<Content> {
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const buffer = await new Response(stream).arrayBuffer();
  const length = new DataView(buffer).getUint32(0, true);
  const revive = (value: unknown): unknown => {
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return typeof value[0] === "object" ? value.map(revive) : value;
    if ("array" in value) {
      const [type, offset, count] = value.array as [keyof typeof ARRAYS, number, number];
      return new ARRAYS[type](buffer, 4 + length + offset, count);
    }
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, revive(inner)]));
  };
  return revive(JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)))) as Content;
}

export function positionOf(answer: Answer, text: number): Float32Array {
  return answer.positions.subarray(text * answer.dims, (text + 1) * answer.dims);
}

export const SENTIMENTS = ["negative", "neutral", "positive", "mixed"];

export function sentimentOf(aspect: Aspect, text: number): string | undefined {
  return SENTIMENTS[(aspect.sentiments?.[text] ?? 0) - 1];
}

// What Python's strip() removes, which differs from trim().
// biome-ignore lint/suspicious/noControlCharactersInRegex: the separators are white space there
const LEADING_SPACE = /^[\p{White_Space}\x1c-\x1f]*/u;

/** A text in three parts: before its passage on the aspect, the passage, and after it. Null where it has none. */
export function aroundPassage(corpus: Corpus, aspect: Aspect, text: number): string[] | null {
  const [start, end] = aspect.quotes?.subarray(2 * text, 2 * text + 2) ?? [0, 0];
  if (!end) return null;
  const letters = [...corpus.texts[text].replace(LEADING_SPACE, "")];
  return [letters.slice(0, start), letters.slice(start, end), letters.slice(end)].map((part) => part.join(""));
}

export function squaredDistance(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let d = 0; d < a.length; d++) sum += (a[d] - b[d]) ** 2;
  return sum;
}

/** Eq. 2 by topic id, passed through the user's edits as in topics/tree.py. */
export function mixture(answer: Answer, text: number): Map<number, number> {
  const shares = new Map<number, number>();
  for (const { ids, positions, replaced } of answer.layers) {
    const passedOn = replaced.length ? replaced.reduce((sum, id) => sum + (shares.get(id) ?? 0), 0) : 1;
    for (const id of replaced) shares.delete(id);
    const squared = positions.map((position) => squaredDistance(position, positionOf(answer, text)));
    const nearest = Math.min(...squared);
    const weights = squared.map((distance) => Math.exp((nearest - distance) / 2));
    const total = weights.reduce((sum, weight) => sum + weight);
    for (const [z, id] of ids.entries()) shares.set(id, (passedOn * weights[z]) / total);
  }
  return shares;
}
