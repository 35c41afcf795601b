// Pieces that several panels show.

import { topicSwatch } from "../colours";
import { SENTIMENTS, TONE_NAMES, type Topic } from "../data";
import { type Child, h, type View } from "../dom";
import type { State } from "../state";

export function swatch(colour: string | null): View {
  return h("i.swatch", colour ? { style: `background:${colour}` } : { class: "none" });
}

export function sentimentTag(tone = 0): Child {
  return tone > 0 && h("span.sentiment", { class: SENTIMENTS[tone] }, TONE_NAMES[tone]);
}

export function section(title: string, ...content: Child[]): View {
  return h("section", { "aria-label": title }, h("h3", null, title), content);
}

/** A topic that can be chosen, with a figure beside it and a bar for its share, if it has one. */
export function topicRow(state: State, topic: Topic, figure: string, share = 0): View {
  const colour = topicSwatch(state, state.answer.topics.indexOf(topic));
  return h(
    "button.row",
    {
      "aria-pressed": topic === state.topic,
      title: `${topic.name}: ${topic.words.slice(0, 8).join(", ")}`,
      style: `--share:${share};--colour:${colour ?? "var(--quiet)"}`,
      onclick: () => state.toggleTopic(topic),
    },
    swatch(colour),
    h("span.name", { dir: "auto" }, h("span", null, topic.name), h("small", null, topic.words.slice(0, 5).join(", "))),
    h("span.count", null, figure),
  );
}

/** A form of one field and its button. */
export function ask(label: string, field: View, submit: (value: string) => Promise<boolean>): View {
  const onsubmit = async (event: Event) => {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    if (await submit((form.elements[0] as HTMLInputElement).value)) form.reset();
  };
  return h("form.ask", { onsubmit }, field, h("button.button", { type: "submit" }, label));
}
