// Pieces that several panels show.

import { topicSwatch } from "../colours";
import { SENTIMENTS, TONE_NAMES, type Topic } from "../data";
import { type Child, h, icon, type View } from "../dom";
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

/** Opens and closes a part of the panel, so that the texts under it stay in view until it is wanted. */
export function disclosure(state: State, part: "definition" | "breakdown", label: string): View {
  const onclick = () => state.show({ [part]: !state.looks[part] });
  return h("button.link.disclose", { "aria-expanded": state.looks[part], onclick }, icon("down"), label);
}

const underWay = new WeakSet<EventTarget>();

/** For a change that must not be made twice, by a second press while the first is on its way. */
export function once(act: (event: Event) => unknown): (event: Event) => Promise<void> {
  return async (event) => {
    const source = event.currentTarget as EventTarget;
    event.preventDefault();
    if (underWay.has(source)) return;
    underWay.add(source);
    await act(event);
    underWay.delete(source);
  };
}

/** A form of one field and its button. */
export function ask(label: string, field: View, submit: (value: string) => Promise<boolean>): View {
  const onsubmit = once(async ({ target }) => {
    const [form, sent] = [target as HTMLFormElement, (target as HTMLFormElement).elements[0] as HTMLInputElement];
    const { value } = sent;
    if ((await submit(value)) && sent.value === value) form.reset();
  });
  return h("form.ask", { onsubmit }, field, h("button.button", { type: "submit" }, label));
}

/** A choice among values and their words, in which nothing is chosen at first. */
export function choice(label: string, options: (string | number)[][]): View {
  return h(
    "select",
    // Other options get another element, so that a choice never passes to what takes its place.
    { key: options.map(([value]) => value).join(), "aria-label": label, required: true },
    h("option", { value: "" }, `${label}…`),
    options.map(([value, words]) => h("option", { value }, words)),
  );
}
