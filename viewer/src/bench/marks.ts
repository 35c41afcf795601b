// All marked texts. Any mark can be taken back.

import { SENTIMENTS, TONE_NAMES } from "../data";
import { type Child, h, iconButton, typed } from "../dom";
import { counted, shortened, whole } from "../format";
import type { Server } from "../server";
import { PAGE_OF_TEXTS, type State } from "../state";
import type { MarkedText, Marks } from "./types";

/** A review says "no" for most of a long code book, and more of those than this are told as one. */
const MOST_NOES = 3;

export const newMarks = (): Marks => ({ view: "marks", texts: null, aspect: "", sought: "", listed: PAGE_OF_TEXTS });

export function marksView(state: State, server: Server, marks: Marks): Child {
  const set = (change: Partial<Marks>) => {
    Object.assign(marks, change);
    state.show({});
  };
  const revision = state.answer.session?.revision;
  if (marks.revision !== revision) {
    marks.revision = revision;
    void server
      .ask<{ texts: MarkedText[] }>(state, "marks")
      .then((reply) => marks.revision === revision && set({ ...reply }));
  }
  if (!marks.texts?.length)
    return h(
      "p.empty",
      null,
      marks.texts ? "No text is marked yet. Review some, or say Yes or No in an aspect’s list." : "Loading…",
    );
  const names = state.answer.aspects.filter(({ ownKeywords }) => ownKeywords).map(({ name }) => name);
  const [only, sought] = [names.includes(marks.aspect) ? marks.aspect : "", marks.sought.trim().toLowerCase()];
  const shown = marks.texts
    .map((entry) => ({ ...entry, marks: entry.marks.filter(({ aspect }) => !only || aspect === only) }))
    .filter(({ text, marks }) => marks.length && text.toLowerCase().includes(sought));
  const takeBack = (key: string, aspect: string | null) => () => server.change(state, "unmark", { key, aspect });
  const item = ({ key, text, marks }: MarkedText) => {
    const noes = marks.filter(({ verdict }) => !verdict);
    const told = [...marks.filter(({ verdict }) => verdict), ...(noes.length > MOST_NOES ? [] : noes)];
    return h(
      "li",
      null,
      h("p", { dir: "auto" }, text),
      h(
        "div.tags",
        null,
        told.map(({ aspect, verdict }) =>
          h(
            "span.tag",
            { dir: "auto", class: verdict ? "" : "quiet" },
            verdict ? h("b", null, aspect) : `not ${aspect}`,
            typeof verdict === "string" &&
              h(`span.sentiment.${verdict}`, null, TONE_NAMES[SENTIMENTS.indexOf(verdict)]),
            iconButton("close", `Take back ${aspect}: ${shortened(text, 40)}`, takeBack(key, aspect)),
          ),
        ),
        noes.length > MOST_NOES &&
          h(
            "span.tag.quiet",
            { title: "Choose an aspect above to take one back" },
            `no for ${counted(noes.length, "aspect")}`,
          ),
        marks.length > 1 && h("button.link", { onclick: takeBack(key, null) }, "Take all back"),
      ),
    );
  };
  const left = shown.length - marks.listed;
  return [
    h(
      "div.actions",
      null,
      h("input", {
        type: "text",
        "aria-label": "Find a marked text",
        placeholder: "Find a marked text",
        oninput: (event: Event) => set({ sought: typed(event) }),
      }),
      h(
        "select",
        { "aria-label": "Marks of", value: only, onchange: (event: Event) => set({ aspect: typed(event) }) },
        h("option", { value: "" }, "All aspects"),
        names.map((name) => h("option", { value: name }, name)),
      ),
      h("span.quiet", null, counted(shown.length, "marked text")),
    ),
    h(
      "div.long",
      null,
      h("ul.texts", { "aria-label": "Marked texts" }, shown.slice(0, marks.listed).map(item)),
      left > 0 &&
        h(
          "button.button.wide",
          { onclick: () => set({ listed: marks.listed + 2 * PAGE_OF_TEXTS }) },
          `Show more (${whole(left)} left)`,
        ),
    ),
  ];
}
