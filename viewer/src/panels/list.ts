// Lists of texts.

import { topicSwatch } from "../colours";
import { aroundPassage } from "../data";
import { type Child, h, type View } from "../dom";
import { shortened, whole } from "../format";
import { PAGE_OF_TEXTS, type State } from "../state";
import { highlighter, withPassage } from "./highlight";
import { sentimentTag, swatch } from "./parts";

const SHOWN_LENGTH = 280;

export function selectedTexts(state: State): Child {
  const { listed } = state.selection;
  const more = () => state.show({ listed: state.looks.listed + 2 * PAGE_OF_TEXTS });
  const left = listed.length - state.looks.listed;
  return [
    textList(state, "Texts", listed.slice(0, state.looks.listed)),
    !listed.length && h("p.empty", null, "No text fits all of this."),
    left > 0 && h("button.button.wide", { onclick: more }, `Show more (${whole(left)} left)`),
  ];
}

export function textList(state: State, name: string, texts: number[]): View {
  const { answer, corpus, aspect } = state;
  const mark = highlighter(state);
  const shown = (text: number) => {
    const parts = aspect && !state.choices.query && aroundPassage(corpus, aspect, text);
    return parts ? withPassage(trimmed(parts), mark) : mark(excerpt(corpus.texts[text], state.choices.query));
  };
  const items = texts.map((text) => {
    const topic = answer.topics[answer.topicOf[text]];
    return h(
      "li",
      { onpointerenter: () => state.show({ hovered: text }), onpointerleave: () => state.show({ hovered: null }) },
      h(
        "button.quote",
        { dir: "auto", onclick: () => state.show({ text, hovered: null }) },
        corpus.texts[text].trim() ? shown(text) : h("em", null, "(blank)"),
      ),
      h(
        "div.meta",
        null,
        topic && swatch(topicSwatch(state, answer.topicOf[text])),
        h("span.name", { dir: "auto" }, topic?.name ?? "not on the map"),
        aspect && sentimentTag(aspect, text),
        aspect && verdictButtons(state, text),
        aspect && h("span.count", { title: "Relevance" }, aspect.relevance[text].toFixed(2)),
      ),
    );
  });
  return h("ul.texts", { "aria-label": name }, items);
}

/** Of a long text, the passage and a little on either side. */
function trimmed([before, passage, after]: string[]): string[] {
  if (before.length + passage.length + after.length <= SHOWN_LENGTH) return [before, passage, after];
  const lead = [...before].slice(-70).join("");
  const start = lead === before ? before : `…${lead.slice(lead.indexOf(" ") + 1)}`;
  return [
    start,
    shortened(passage, SHOWN_LENGTH),
    shortened(after, Math.max(SHOWN_LENGTH - start.length - passage.length, 20)),
  ];
}

/** A long text is shown from a little before what was searched for. */
function excerpt(text: string, query: string): string {
  const found = text.length > SHOWN_LENGTH && query ? text.toUpperCase().indexOf(query.toUpperCase()) : 0;
  const start = found > SHOWN_LENGTH - 80 ? Math.max(text.lastIndexOf(" ", found - 60), found - 80) : 0;
  return (start ? "…" : "") + shortened(text.slice(start), SHOWN_LENGTH);
}

export function verdictButtons(state: State, text: number): Child {
  const { server, aspect } = state;
  if (!server || !aspect || !state.answer.learned) return null;
  return [true, false].map((relevant) => {
    const pressed = (relevant ? aspect.liked : aspect.unliked).includes(text);
    const onclick = () =>
      server.change(state, "mark", { aspect: aspect.name, row: text, relevant: pressed ? null : relevant });
    const label = relevant ? "Relevant" : "Not relevant";
    return h(
      "button.verdict",
      { "aria-pressed": pressed, "aria-label": label, title: label, onclick },
      relevant ? "Yes" : "No",
    );
  });
}
