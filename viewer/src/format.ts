import type { Column } from "./data";

const DAY = 86_400_000;
const NUMBERS = new Intl.NumberFormat("en");

export function whole(number: number): string {
  return NUMBERS.format(Math.round(number));
}

export function counted(number: number, noun: string): string {
  return `${whole(number)} ${noun}${Math.round(number) === 1 ? "" : "s"}`;
}

export function percent(share: number): string {
  // A half such as 359 / 2000 is stored as a hair less.
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(Math.floor(1000 * share + 0.5 + 1e-9) / 10).toFixed(1)}%`;
}

export function signed(value: number, digits: number): string {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) ? `${value < 0 ? "−" : "+"}${size}` : size;
}

export function shortened(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${[...text.slice(0, length)].slice(0, -1).join("").trimEnd()}…`;
}

export function valueText(column: Column, value: number): string {
  return column.kind === "date" ? new Date(value).toISOString().slice(0, 10) : String(Number(value.toPrecision(12)));
}

/** NaN while it is not complete. A year passes through 0002, 0020 and 0202 on its way to 2025. */
export function boundOf(column: Column, text: string, end: "low" | "high"): number {
  if (column.kind !== "date") return Number.parseFloat(text);
  // The last day counts whole.
  return text.startsWith("0") ? Number.NaN : Date.parse(text) + (end === "high" ? DAY - 1 : 0);
}

export function extent(values: Iterable<number>): [number, number] {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return low <= high ? [low, high] : [0, 0];
}
