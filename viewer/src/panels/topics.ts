// The chosen topic's own panel.

import { squaredDistance, type Topic } from "../data";
import { type Child, h, type View } from "../dom";
import type { Server } from "../server";
import type { State } from "../state";
import { ask, choice, disclosure, section, topicRow } from "./parts";

function byDistance({ answer }: State, topic: Topic): Topic[] {
  const distance = (other: Topic) => squaredDistance(other.position, topic.position);
  return answer.topics.filter((other) => other !== topic).sort((a, b) => distance(a) - distance(b));
}

export function topicPanel(state: State, topic: Topic): Child {
  return [
    section(
      `Words of topic ${topic.id}`,
      h(
        "div.tags",
        null,
        topic.words.map((word) => h("span.tag", { dir: "auto" }, word)),
      ),
    ),
    state.server && [
      disclosure(state, "definition", "Rename, merge or split"),
      state.looks.definition && editor(state, state.server, topic, byDistance(state, topic)),
    ],
  ];
}

export function neighbours(state: State, topic: Topic): Child {
  const nearest = byDistance(state, topic).slice(0, 3);
  return (
    nearest.length > 0 &&
    section(
      "Neighbours",
      nearest.map((other) => topicRow(state, other, "")),
    )
  );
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
