import { quoteOf, SENTIMENTS, sheetRow } from "./data";
import type { State } from "./state";

// The same rule as in views/export.py: an apostrophe keeps a spreadsheet from running a text.
const FORMULA = /^\s*[=+\-@]|^[\t\r]/;
const NUMBER = /^[+-]?\d+([.,]\d+)*$/;

function cell(value: string | number | undefined): string {
  if (typeof value !== "string") return value === undefined ? "" : String(value);
  const inert = FORMULA.test(value) && !NUMBER.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

export function downloadSelection({ corpus, answer, selection }: State): void {
  const found: [string, (text: number) => string | number | undefined][] = [
    ["row", (text) => corpus.rows[text]],
    ["sheet_row", (text) => sheetRow(corpus, text)],
    ["topic", (text) => answer.topics[answer.topicOf[text]]?.id],
    ["topic_name", (text) => answer.topics[answer.topicOf[text]]?.name],
  ];
  for (const [s, aspect] of answer.aspects.entries()) {
    const { name, relevance } = aspect;
    found.push([`relevance_${name}`, (text) => Number(relevance[text].toFixed(4))]);
    found.push([`match_${name}`, (text) => (selection.matches[s][text] ? "True" : "False")]);
    if (!aspect.quotes) continue;
    const ifMatching = (read: (text: number) => string | undefined) => (text: number) =>
      selection.matches[s][text] ? read(text) : undefined;
    found.push([`sentiment_${name}`, ifMatching((text) => SENTIMENTS[selection.sentiments[s]?.[text] ?? 0])]);
    found.push([`quote_${name}`, ifMatching((text) => quoteOf(corpus, aspect, text))]);
  }
  const input: typeof found = corpus.columns.map(({ name, levels, codes }) => [name, (text) => levels[codes[text]]]);
  input.unshift([corpus.textColumn, (text) => corpus.texts[text]]);
  for (const column of input) if (found.some(([name]) => name === column[0])) column[0] = `input_${column[0]}`;
  const { weights } = corpus;
  if (weights) found.push(["sample_weight", (text) => weights[text]]);
  const columns = [...input, ...found];
  const records = selection.listed.map((text) => columns.map(([, read]) => read(text)));
  const lines = [columns.map(([name]) => name), ...records].map((cells) => `${cells.map(cell).join(",")}\r\n`);
  // The mark tells Excel that the file is UTF-8.
  save(new Blob(["\ufeff", lines.join("")], { type: "text/csv" }), "selection.csv");
}

export function save(content: Blob, name: string): void {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
