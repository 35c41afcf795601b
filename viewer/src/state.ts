// What the user has chosen. Map, lists and counts are all drawn from it, and so agree.

import type { Answer, Aspect, Corpus, Topic } from "./data";
import { type Choices, type Filter, Selection } from "./selection";
import type { Notice, Server } from "./server";

export const PAGE_OF_TEXTS = 40;

export interface Looks {
  text: number | null;
  hovered: number | null;
  colour: "aspect" | "topic" | number;
  trend: number;
  dark: boolean;
  lassoing: boolean;
  border: boolean;
  listed: number;
  busy: boolean;
  notice: Notice;
  audit: {
    aspect: string;
    sheet: string;
    texts: number[];
    verdicts: (boolean | null)[];
    known: Map<number, boolean | null>;
    result?: string;
  } | null;
}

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
    const { aspect, colour } = answer.start;
    const dated = corpus.columns.findIndex((column) => column.groups && column.kind === "date");
    const coloured = corpus.columns.findIndex((column) => column.name === colour);
    this.choices = { aspect, topic: null, query: "", lasso: null, filters: new Map(), cutoffs: new Map() };
    this.looks = {
      text: null,
      hovered: null,
      colour: coloured >= 0 ? coloured : answer.aspects.length && colour !== "topic" ? "aspect" : "topic",
      trend: dated >= 0 ? dated : corpus.columns.findIndex((column) => column.groups),
      dark,
      lassoing: false,
      border: false,
      listed: PAGE_OF_TEXTS,
      busy: false,
      notice: null,
      audit: null,
    };
    this.selection = new Selection(corpus, answer, this.choices);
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

  choose(change: Partial<Choices>, looks: Partial<Looks> = { text: null, listed: PAGE_OF_TEXTS }): void {
    Object.assign(this.choices, change);
    this.selection = new Selection(this.corpus, this.answer, this.choices);
    this.show(looks);
  }

  toggleAspect(aspect: Aspect): void {
    const again = this.aspect === aspect && !this.topic;
    this.looks.border = false;
    this.choose({ aspect: again ? null : aspect.name, topic: null });
  }

  /** The chosen aspect stays only if the topic holds some of its texts. */
  toggleTopic(topic: Topic): void {
    const within = this.selection.topicCounts[this.answer.topics.indexOf(topic)] > 0;
    this.choose({ topic: this.topic === topic ? null : topic.id, aspect: within ? this.choices.aspect : null });
  }

  filter(column: number, filter: Filter | null): void {
    const filters = new Map(this.choices.filters);
    if (filter) filters.set(column, filter);
    else filters.delete(column);
    this.choose({ filters });
  }

  clear(): void {
    this.choose({ aspect: null, topic: null, query: "", lasso: null, filters: new Map() });
  }

  /** Takes a new answer for the same texts, and drops the choices that it has outdated. */
  replace(answer: Answer): void {
    const kept = (name: string) => (aspects: Aspect[]) => aspects.find((aspect) => aspect.name === name)?.cutoff;
    const cutoffs = [...this.choices.cutoffs].filter(([name]) => {
      return kept(name)(answer.aspects) === kept(name)(this.answer.aspects);
    });
    this.answer = answer;
    const change = { aspect: this.aspect?.name ?? null, topic: this.topic?.id ?? null, cutoffs: new Map(cutoffs) };
    this.choose(change, {});
  }
}
