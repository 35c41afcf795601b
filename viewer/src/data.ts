// What Python sends: views/viewer/payload.py writes these shapes. A "text" is an index into `Corpus.texts`.

import { memo } from "./memory";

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

export interface Score {
  name: string;
  /** NaN for a text that has none. */
  values: Float64Array;
  /** -1 where a low score is the good one. */
  sign: number;
  notes: string[];
  /** How many decimals an impact needs. */
  digits: number;
  /** The settings of findings/drivers.py. */
  fewest: number;
  ridge: number;
}

export interface Impact {
  value: number;
  interval?: number[];
  doubtful?: boolean;
}

export interface Impacts {
  all: Impact;
  negative?: Impact;
  positive?: Impact;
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
  /** With several questions, whose answer each text is. */
  respondents: Int32Array | null;
  textColumn: string;
  texts: string[];
  rows: Int32Array;
  /** Added to a text's row, it gives the number that a spreadsheet shows beside it. */
  toSheetRow: Int32Array;
  /** Three numbers for each span that the writer did not write: its text, its start and its end. */
  dimmed: Int32Array;
  score: Score | null;
  /** In a sample, how many texts each one stands for. */
  weights: Float64Array | null;
  /** The same number of similar texts for each; -1 for none. */
  similar: Int32Array;
  columns: Column[];
}

export interface Finding {
  column: string;
  text: string;
  /** 1 for a lasting rise, -1 for a lasting fall, and otherwise 0. */
  direction: number;
}

/** An aspect's shares among all texts, for each group of a column. */
export interface Trend {
  column: string;
  texts: number[];
  matches: number[];
  share: number[];
  low: number[];
  high: number[];
  /** Whether a check has corrected the shares. */
  corrected: boolean;
}

export interface Topic {
  id: number;
  name: string;
  words: string[];
  examples: number[];
  aspect: string | null;
  parent: string | null;
  position: number[];
  findings: Finding[];
}

export interface Aspect {
  name: string;
  parent: number | null;
  /** Itself and all below it. */
  family: number[];
  keywords: string[];
  /** So many of them come first and are its own; the rest are its children's. */
  ownKeywords: number;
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
  impacts: Impacts | null;
  checked: string | null;
  description: string;
  /** The one side that it counts, if it does not take both. */
  reading: string | null;
  unsure: boolean;
  /** The place in SENTIMENTS; 0 for a text that is far from matching. Null for a model that reads no passages. */
  sentiments: Uint8Array | null;
  /** Two for each text: where its most relevant passage starts and ends, in code points of the stripped text. */
  quotes: Int32Array | null;
  findings: Finding[];
  /** From the server: how many texts were judged in checks, and how far the present one has come. */
  judged?: number;
  check?: { done: number; size: number } | null;
  /** From the server: the tags of the parts that hold its arrays. */
  uses?: string[];
}

export interface Answer {
  title: string;
  model: string;
  /** Whether relevance runs from 0 to 1 and can be taught. */
  learned: boolean;
  dims: number;
  positions: Float32Array;
  topicOf: Int16Array;
  /** Each text's sentiment as a whole. */
  overall: Uint8Array | null;
  topics: Topic[];
  layers: { ids: number[]; positions: number[][]; replaced: number[] }[];
  aspects: Aspect[];
  start: { aspect: string | null; colour: string | null };
  uses?: string[];
  session?: Session;
}

/** server/session.py writes this. */
export interface Session {
  revision: number;
  version: number;
  /** Another once a command has changed the corpus. */
  texts: string;
  folder: string;
  name: string;
  /** Whether the command named the score, so that the page offers no other. */
  scoreIsGiven: boolean;
  /** The text whose review an undo would take back. */
  lastReviewed: number | null;
  mapped: boolean;
  undo: string | null;
  message: string;
  agreement: Record<"texts" | "right" | "predicted" | "given" | "both" | "sameTone", number>;
  check?: { rows: number[]; known: [number, boolean | null][] };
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

export const isParent = (aspect: Aspect): boolean => aspect.family.length > 1;

export const ownKeywords = (aspect: Aspect): string[] => aspect.keywords.slice(0, aspect.ownKeywords);

export const isEmpty = ({ levels }: Column): boolean => !levels.some((level) => level.trim());

/** As the tables spell them, and as the page does. */
export const SENTIMENTS = ["", "negative", "neutral", "positive", "mixed"];
export const TONE_NAMES = ["", "complaint", "neutral", "praise", "mixed"];
export const [NEGATIVE, NEUTRAL, POSITIVE, MIXED] = [1, 2, 3, 4];
export const TONE_ORDER = [NEGATIVE, MIXED, NEUTRAL, POSITIVE];

// What Python's strip() removes, which differs from trim().
// biome-ignore lint/suspicious/noControlCharactersInRegex: the separators are white space there
const LEADING_SPACE = /^[\p{White_Space}\x1c-\x1f]*/u;

/** The code points that spans count. */
export function lettersOf(corpus: Corpus, text: number): string[] {
  return [...corpus.texts[text].replace(LEADING_SPACE, "").trimEnd()];
}

export function passageOf(aspect: Aspect, text: number): number[] | null {
  return aspect.quotes?.[2 * text + 1] ? [...aspect.quotes.subarray(2 * text, 2 * text + 2)] : null;
}

export function quoteOf(corpus: Corpus, aspect: Aspect, text: number): string | undefined {
  const span = passageOf(aspect, text);
  return span ? lettersOf(corpus, text).slice(span[0], span[1]).join("") : undefined;
}

export const dimmedSpans = memo(({ dimmed }: Corpus) => {
  const spans = new Map<number, number[][]>();
  for (let i = 0; i < dimmed.length; i += 3)
    spans.set(dimmed[i], [...(spans.get(dimmed[i]) ?? []), [dimmed[i + 1], dimmed[i + 2]]]);
  return spans;
});

export const sheetRow = (corpus: Corpus, text: number): number => corpus.rows[text] + corpus.toSheetRow[text];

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
