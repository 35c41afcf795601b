// What the user has chosen. Map, lists and counts are all drawn from it, and so agree.

import type { Bench, Offer, Review } from "./bench/types";
import { type Answer, type Aspect, type Corpus, isParent, type Topic } from "./data";
import {
  ASPECT,
  type Choices,
  type Filter,
  membersOf,
  NO_ASPECT,
  NO_TOPIC,
  noChoices,
  SENTIMENT,
  Selection,
} from "./selection";
import type { Link, Notice, Server } from "./server";
import { aspectHeir, sameKeywords, topicHeir, topicNews } from "./succession";

export const PAGE_OF_TEXTS = 40;
/** In a lower one, a chart above the texts would leave no room for them. */
const TALL_WINDOW = 700;
export const ORDERS = ["size", "complaints", "praise", "impact"] as const;

export interface Looks {
  text: number | null;
  hovered: number | null;
  colour: "aspect" | "topic" | "sentiment" | number;
  order: (typeof ORDERS)[number];
  /** The overview's parents that the user has opened or closed, by their row's key. */
  unfolded: Map<string, boolean>;
  /** The column whose filter is open, and what was typed there to find a value. */
  filter: { column: number; sought: string } | null;
  everyFilter: boolean;
  trend: number;
  dark: boolean;
  lassoing: boolean;
  /** Whether the chosen aspect's words and cut-off are shown, and the texts on either side of that. */
  definition: boolean;
  border: boolean;
  /** Whether its topics and its chart are shown above its texts. */
  breakdown: boolean;
  /** What the latest map did to the topics. */
  topicNews: string | null;
  listed: number;
  link: Link;
  notice: Notice;
  bench: Bench | null;
  offer: Offer | null;
  /** It outlasts the dialog, so that no correction is lost. */
  review: Review | null;
}

/** After a choice the list starts again, and a message about what was shown before no longer holds. */
export const AFRESH: Partial<Looks> = { text: null, hovered: null, listed: PAGE_OF_TEXTS, notice: null, filter: null };

export class State {
  choices: Choices;
  looks: Looks;
  selection: Selection;
  private listeners: (() => void)[] = [];

  constructor(
    readonly corpus: Corpus,
    public answer: Answer,
    readonly server: Server | null,
    dark: boolean,
  ) {
    const dated = corpus.columns.findIndex((column) => column.groups && column.kind === "date");
    this.choices = { ...noChoices(), aspect: answer.start.aspect };
    this.looks = {
      text: null,
      hovered: null,
      colour: this.firstColour,
      order: "size",
      unfolded: new Map(),
      filter: null,
      everyFilter: false,
      trend: dated >= 0 ? dated : corpus.columns.findIndex((column) => column.groups),
      dark,
      lassoing: false,
      definition: false,
      breakdown: server === null && innerHeight >= TALL_WINDOW,
      topicNews: null,
      border: false,
      listed: PAGE_OF_TEXTS,
      link: { waiting: 0, down: null, progress: null },
      notice: answer.session?.message ? { text: answer.session.message, failed: false } : null,
      bench: null,
      offer: null,
      review: null,
    };
    this.selection = new Selection(corpus, answer, this.choices);
  }

  get firstColour(): Looks["colour"] {
    const { colour } = this.answer.start;
    const column = this.corpus.columns.findIndex(({ name }) => name === colour);
    return column >= 0 ? column : this.answer.aspects.length && colour !== "topic" ? "aspect" : "topic";
  }

  get aspect(): Aspect | undefined {
    return this.answer.aspects.find((aspect) => aspect.name === this.choices.aspect);
  }

  get topic(): Topic | undefined {
    return this.answer.topics.find((topic) => topic.id === this.choices.topic);
  }

  listen(listener: () => void): void {
    this.listeners.push(listener);
    listener();
  }

  show(change: Partial<Looks>): void {
    Object.assign(this.looks, change);
    for (const listener of this.listeners) listener();
  }

  choose(change: Partial<Choices>, looks: Partial<Looks> = AFRESH): void {
    this.choices = { ...this.choices, ...change };
    this.selection = new Selection(this.corpus, this.answer, this.choices);
    this.show(looks);
  }

  /** Null stands for the texts without an aspect. A chosen topic stays if it came first and holds some of them. */
  toggleAspect(aspect: Aspect | null, sentiment: number | null = null): void {
    const { choices, selection } = this;
    const change = { aspect: aspect?.name ?? null, uncovered: !aspect, sentiment };
    const same = choices.aspect === change.aspect && choices.uncovered === change.uncovered;
    const marks = aspect ? selection.matches[this.answer.aspects.indexOf(aspect)] : selection.uncovered;
    const within = membersOf(marks).some((text) => !(selection.failed[text] & ~(ASPECT | SENTIMENT)));
    const stays = same || (within && choices.aspect === null && !choices.uncovered);
    this.looks.border = false;
    this.choose({ ...(same && choices.sentiment === sentiment ? NO_ASPECT : change), ...(stays ? {} : NO_TOPIC) });
  }

  /** Takes a topic, or the name of a parent of topics. The chosen aspect stays only if that holds some of its texts. */
  toggleTopic(chosen: Topic | string): void {
    const { choices, answer, selection } = this;
    const change = typeof chosen === "string" ? { topic: null, parent: chosen } : { topic: chosen.id, parent: null };
    const within = answer.topics.some(
      (own, z) => (own === chosen || own.parent === chosen) && selection.topicCounts[z],
    );
    if (choices.topic === change.topic && choices.parent === change.parent) this.choose(NO_TOPIC);
    else this.choose({ ...change, ...(within ? {} : NO_ASPECT) });
  }

  filter(column: number, filter: Filter | null, looks = AFRESH): void {
    const filters = new Map(this.choices.filters);
    if (filter) filters.set(column, filter);
    else filters.delete(column);
    this.choose({ filters }, looks);
  }

  /** Null goes back to the saved one. */
  moveCutoff(name: string, cutoff: number | null): void {
    const cutoffs = new Map(this.choices.cutoffs);
    if (cutoff === null) cutoffs.delete(name);
    else cutoffs.set(name, cutoff);
    this.choose({ cutoffs });
  }

  clear(): void {
    this.choose(noChoices(), { ...AFRESH, lassoing: false, border: false });
  }

  /** Takes a new answer for the same texts, and drops the choices that it has outdated. */
  replace(answer: Answer): void {
    const saved = (name: string, { aspects }: Answer) =>
      aspects.find((aspect) => aspect.name === name && !isParent(aspect))?.cutoff;
    const cutoffs = [...this.choices.cutoffs].filter(([name]) => saved(name, answer) === saved(name, this.answer));
    const [before, chosen, { bench }] = [this.answer, this.aspect, this.looks];
    const topics = before.topics.filter(
      (own) => own === this.topic || (own.parent !== null && own.parent === this.choices.parent),
    );
    this.answer = answer;
    const heir = chosen && aspectHeir(chosen, before.aspects, answer.aspects);
    if (heir) this.choices = { ...this.choices, aspect: heir.name };
    if (answer.positions !== before.positions) this.followMap(before, topics);
    if (bench?.view === "audit") {
      const checked = before.aspects.find(({ name }) => name === bench.aspect);
      const now = checked && aspectHeir(checked, before.aspects, answer.aspects);
      const text = `The keywords of “${bench.aspect}” were changed or removed elsewhere, which ends its check.`;
      if (now && sameKeywords(now, checked)) bench.aspect = now.name;
      else Object.assign(this.looks, { bench: null, notice: { text, failed: true } });
    }
    const { aspect, uncovered, parent } = this.choices;
    const gone = (aspect !== null && !this.aspect) || (uncovered && !answer.aspects.length);
    const change = {
      ...(gone ? NO_ASPECT : {}),
      topic: this.topic?.id ?? null,
      parent: answer.topics.some((topic) => topic.parent === parent) ? parent : null,
      cutoffs: new Map(cutoffs),
    };
    this.choose(change, this.looks.colour === "aspect" && !answer.aspects.length ? { colour: "topic" } : {});
  }

  /** Says what the new map did to the topics, and moves the choice to where the chosen ones' texts now lie. */
  private followMap(before: Answer, chosen: Topic[]): void {
    const { answer, choices, looks } = this;
    const heir = chosen.length ? topicHeir(chosen, before, answer) : undefined;
    const namesake = answer.topics.find(({ name }) => name === chosen[0]?.name);
    if (choices.topic !== null) this.choices = { ...choices, topic: (namesake ?? heir)?.id ?? null };
    else if (choices.parent !== null && !answer.topics.some(({ parent }) => parent === choices.parent))
      this.choices = { ...choices, parent: heir?.parent ?? null };
    const [news, said] = [topicNews(before, answer), looks.notice?.text.replace(looks.topicNews ?? "", "") ?? ""];
    const moved =
      choices.topic !== null && !namesake && heir && `“${chosen[0].name}” now lies mostly in “${heir.name}”.`;
    looks.topicNews = news && [news, moved].filter(Boolean).join(" ");
    if (news && !looks.notice?.failed) looks.notice = { text: `${said} ${looks.topicNews}`.trim(), failed: false };
  }
}
