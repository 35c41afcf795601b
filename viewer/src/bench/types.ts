// What each of the server's dialogs remembers while it is open.

import type { Aspect } from "../data";

export interface Audit {
  view: "audit";
  aspect: string;
  texts: number[];
  /** The place of the text that is shown. */
  at: number;
  /** The judgements that are on disk, by text. Null is a skip. */
  known: Map<number, boolean | null>;
  result?: string;
}

export interface Card {
  text: number;
  /** What the model `said`, and the user's `tone`; 0 is no match. */
  rows: { aspect: Aspect; said: number; tone: number }[];
  /** So many rows come first and stay in view. All that are ticked are among them. */
  head: number;
  /** The code book that the rows are of, and what has become of their ticks since an earlier one. */
  book: Aspect[];
  news: string[];
  /** Whether it holds corrections that are not confirmed. */
  edited: boolean;
}

export interface Review {
  view: "review";
  card: Card | null;
  cursor: number;
  /** What was typed to find an aspect. */
  sought: string;
  /** How many undos are on their way. Each may bring another text, so nothing is confirmed meanwhile. */
  undoing: number;
  /** The texts that were confirmed or skipped, and those that the user has gone back from. */
  behind: Card[];
  ahead: Card[];
  /** Confirmed texts whose request has not left yet, and which further ones can join. */
  unsent?: object[];
}

export interface MarkedText {
  key: string;
  text: string;
  marks: { aspect: string; verdict: boolean | string }[];
}

export interface Marks {
  view: "marks";
  texts: MarkedText[] | null;
  /** The revision that they were asked for. */
  revision?: number;
  aspect: string;
  sought: string;
  listed: number;
}

export interface Proposal {
  name: string;
  parent: string;
  keywords: string[];
  count: number;
  quotes: string[];
}

export interface Book {
  view: "book";
  /** The aspect whose forms are shown. */
  open: string | null;
}

/** It outlasts the dialog, since it takes a while to make. */
export interface Offer {
  aspects: Proposal[] | null;
  notices: string[];
  declined: Set<string>;
}

export type Bench = Audit | Review | Marks | Book;
export type Keys = Record<string, (() => unknown) | undefined>;
