// The chosen topic's own panel.

import { squaredDistance, type Topic } from "../data";
import { type Child, h, type View } from "../dom";
import type { Server } from "../server";
import type { State } from "../state";
import { ask, choice, section, topicRow } from "./parts";

export function topicPanel(state: State, topic: Topic): Child {
  const distance = (other: Topic) => squaredDistance(other.position, topic.position);
  const others = state.answer.topics.filter((other) => other !== topic).sort((a, b) => distance(a) - distance(b));
  return [
    section(
      `Words of topic ${topic.id}`,
      h(
        "div.tags",
        null,
        topic.words.map((word) => h("span.tag", { dir: "auto" }, word)),
      ),
    ),
    others.length > 0 &&
      section(
        "Neighbours",
        others.slice(0, 3).map((other) => topicRow(state, other, "")),
      ),
    state.server && editor(state, state.server, topic, others),
  ];
}

function editor(state: State, server: Server, topic: Topic, others: Topic[]): View {
  const change = (action: string, details: object) => server.change(state, action, { topic: topic.id, ...details });
  const name = h("input", { "aria-label": "New name", placeholder: topic.name, required: true });
  const partner = choice(
    "Merge with",
    others.map(({ id, name }) => [id, name]),
  );
  const parts = h(
    "select",
    { "aria-label": "Split into" },
    [2, 3, 4, 5].map((n) => h("option", { value: n }, `into ${n} parts`)),
  );
  return section(
    "Edit",
    ask("Rename", name, (name) => change("rename", { name })),
    others.length > 0 && ask("Merge", partner, (other) => change("merge", { other: Number(other) })),
    ask("Split", parts, (parts) => change("split", { parts: Number(parts) })),
  );
}
