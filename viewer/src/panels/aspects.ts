// The aspects with their counts. The chosen one opens to show its kinds and its words.

import { aspectColour } from "../colours";
import type { Aspect } from "../data";
import { type Child, h, iconButton, type View } from "../dom";
import { percent } from "../format";
import { ASPECT, TOPIC } from "../selection";
import type { State } from "../state";
import { amount, ask, section, swatch, topicRow } from "./parts";

export function aspectList(state: State): Child {
  const { answer, server, selection } = state;
  if (!answer.aspects.length && !server) return null;
  const share = (s: number) => selection.share(ASPECT | TOPIC, (text) => selection.matches[s][text]);
  const field = h("input", { "aria-label": "New aspect", placeholder: "New aspect: keywords", required: true });
  return section(
    "Aspects",
    server &&
      ask("Add", field, async (words) => {
        const added = await server.change(state, "add", { words });
        if (added) state.choose({ aspect: state.answer.aspects.at(-1)?.name ?? null, topic: null });
        return added;
      }),
    answer.aspects.map((aspect, s) => card(state, aspect, s, share(s))),
  );
}

function card(state: State, aspect: Aspect, s: number, share: number): View {
  const [colour, chosen] = [aspectColour(state, s), aspect === state.aspect];
  return h(
    "div.card",
    { class: chosen ? "chosen" : "", style: `--colour:${colour}` },
    h(
      "button.summary",
      { "aria-pressed": chosen, onclick: () => state.toggleAspect(aspect) },
      swatch(colour),
      h("span.name", { dir: "auto" }, aspect.name),
      h("span.count", null, amount(state, state.selection.aspectCounts[s])),
      h("span.words", { dir: "auto" }, byline(state, aspect)),
      h("span.share", null, percent(share)),
    ),
    chosen && h("div.more", null, kinds(state, aspect), words(state, aspect)),
  );
}

function byline(state: State, aspect: Aspect): string {
  if (!aspect.matches.includes(1)) return "no text matches";
  const kinds = state.answer.topics.filter((topic) => topic.aspect === aspect.name).length;
  const keywords = aspect.keywords.join(", ");
  const unsure = aspect.unsure && !aspect.checked && "unsure";
  return [unsure, kinds > 1 && `${kinds} kinds`, keywords !== aspect.name && keywords].filter(Boolean).join(" · ");
}

/** The topics that hold most of its texts, and the rest as one figure, so that the sizes add up. */
function kinds(state: State, aspect: Aspect): Child {
  const { topicCounts, aspectCounts } = state.selection;
  const total = aspectCounts[state.answer.aspects.indexOf(aspect)];
  const topics = state.answer.topics.map((topic, z) => ({ topic, count: topicCounts[z] }));
  const main = topics.filter(({ topic, count }) => count && (topic.aspect === aspect.name || count >= 0.05 * total));
  main.sort((a, b) => b.count - a.count);
  const rest = total - main.reduce((sum, { count }) => sum + count, 0);
  return h(
    "div",
    { role: "group", "aria-label": "Kinds" },
    main.length > 0 && h("h4", null, "Kinds"),
    main.map(({ topic, count }) => topicRow(state, topic, amount(state, count), count / total)),
    rest >= 0.5 &&
      h("p.row.quiet", null, h("span.name", null, "elsewhere"), h("span.count", null, amount(state, rest))),
  );
}

function words(state: State, aspect: Aspect): Child {
  const { server } = state;
  const change = (action: string, word?: string) => () => server?.change(state, action, { aspect: aspect.name, word });
  const tags = (list: string[], kind: string, verb: string, action: string) =>
    list.map((word) =>
      h(
        `span.tag.${kind}`,
        { dir: "auto" },
        word,
        server && iconButton(kind === "struck" ? "plus" : "close", `${verb} ${word}`, change(action, word)),
      ),
    );
  return [
    aspect.extension.length + aspect.struck.length > 0 && [
      h("h4", null, "Added words"),
      h(
        "div.tags",
        null,
        tags(aspect.extension, "added", "Strike", "strike"),
        tags(aspect.struck, "struck", "Restore", "restore"),
      ),
    ],
    aspect.missing.length > 0 && h("p.quiet", null, `No text holds: ${aspect.missing.join("; ")}`),
    server && h("button.link", { onclick: change("remove") }, "Remove this aspect"),
  ];
}
