// Lists of texts.

import { isParent, TONE_ORDER } from "../data";
import { type Child, h, type View } from "../dom";
import { whole } from "../format";
import { PAGE_OF_TEXTS, type State } from "../state";
import { markedText, matchedAspects } from "./highlight";
import { sentimentTag } from "./parts";

const SHOWN_LENGTH = 280;

export function selectedTexts(state: State): Child {
  const { listed } = state.selection;
  const more = (event: Event) => {
    const [list, first] = [(event.target as Element).closest(".listed"), state.looks.listed];
    state.show({ listed: first + 2 * PAGE_OF_TEXTS });
    list?.querySelectorAll<HTMLElement>(".quote")[first]?.focus({ preventScroll: true });
  };
  const left = listed.length - state.looks.listed;
  return h(
    "div.listed",
    null,
    textList(state, "Texts", listed.slice(0, state.looks.listed)),
    !listed.length && h("p.empty", null, "No text fits all of this."),
    left > 0 && h("button.button.wide", { onclick: more }, `Show more (${whole(left)} left)`),
  );
}

export function textList(state: State, name: string, texts: number[]): View {
  const { answer, corpus, aspect, selection } = state;
  const items = texts.map((text) => {
    const matched = matchedAspects(state, text);
    const tags = [...TONE_ORDER, 0].map((tone) => {
      const own = matched.filter((s) => (selection.sentiments[s]?.[text] ?? 0) === tone);
      const names = own.filter((s) => s !== selection.chosen).map((s) => answer.aspects[s].name);
      return (
        own.length > 0 &&
        h("span", { dir: "auto" }, sentimentTag(tone), tone > 0 && names.length > 0 && ": ", names.join(", "))
      );
    });
    return h(
      "li",
      { onpointerenter: () => state.show({ hovered: text }), onpointerleave: () => state.show({ hovered: null }) },
      h(
        "button.quote",
        {
          dir: "auto",
          "data-step": true,
          "data-focus": `${name}:${text}`,
          onclick: () => state.show({ text, hovered: null }),
        },
        corpus.texts[text].trim() ? markedText(state, text, SHOWN_LENGTH) : h("em", null, "(blank)"),
      ),
      h(
        "div.meta",
        null,
        matched.length ? tags : sentimentTag(selection.tones?.[text]),
        h(
          "span.name",
          { dir: "auto", title: "Its topic" },
          answer.topics[answer.topicOf[text]]?.name ?? "not on the map",
        ),
        aspect && verdictButtons(state, text),
        aspect && state.looks.definition && h("span.count", { title: "Relevance" }, aspect.relevance[text].toFixed(2)),
      ),
    );
  });
  return h("ul.texts", { "aria-label": name, "data-steps": true }, items);
}

/** Marks that are not on disk yet. Their buttons show them, and the page says that it is saving. */
const underWay = new Map<string, boolean | null>();

export function verdictButtons(state: State, text: number): Child {
  const { server, aspect } = state;
  if (!server || !aspect || isParent(aspect) || !state.answer.learned) return null;
  return [true, false].map((relevant) => {
    const key = `${aspect.name}:${text}`;
    const sent = underWay.get(key);
    const pressed = sent === undefined ? (relevant ? aspect.liked : aspect.unliked).includes(text) : sent === relevant;
    const onclick = async () => {
      if (sent === relevant) return;
      const verdict = pressed ? null : relevant;
      underWay.set(key, verdict);
      await server.change(state, "mark", { aspect: aspect.name, row: text, relevant: verdict });
      if (underWay.get(key) === verdict) underWay.delete(key);
      state.show({});
    };
    const label = relevant ? "Relevant" : "Not relevant";
    return h(
      "button.verdict",
      { "aria-pressed": pressed, "aria-label": label, title: label, onclick },
      relevant ? "Yes" : "No",
    );
  });
}
