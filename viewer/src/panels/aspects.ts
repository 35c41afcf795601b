// The chosen aspect's own panel: how sure its count is, its topics, and its words.

import { startAudit } from "../bench/audit";
import { type Aspect, isParent } from "../data";
import { amount } from "../describe";
import { type Child, h, iconButton } from "../dom";
import { NO_ASPECT, NO_TOPIC } from "../selection";
import { AFRESH, type State } from "../state";
import { cutoffPanel } from "./cutoff";
import { ask, disclosure, once, topicRow } from "./parts";

const MOST_TOPICS = 4;

export function newAspect(state: State): Child {
  const { server } = state;
  const field = h("input", {
    "aria-label": "New aspect",
    placeholder: "Name: keyword, keyword",
    required: true,
  });
  return (
    server &&
    ask("Add", field, async (words) => {
      const added = await server.change(state, "add", { words });
      const aspect = state.answer.aspects.at(-1)?.name ?? null;
      if (added) state.choose({ ...NO_ASPECT, ...NO_TOPIC, aspect }, { ...AFRESH, notice: state.looks.notice });
      return added;
    })
  );
}

export function aspectPanel(state: State, aspect: Aspect): Child {
  const { looks, server, answer, choices } = state;
  const moved = aspect.family.some((member) => choices.cutoffs.has(answer.aspects[member].name));
  const { done = 0, size = 0 } = aspect.check ?? {};
  const checking = !done
    ? "Check it on a sample"
    : done < size
      ? `Go on with the check (${done} of ${size})`
      : `Open the check (all ${size} judged)`;
  return [
    aspect.description && h("p.quiet", { dir: "auto" }, aspect.description),
    h(
      "p.checked",
      null,
      moved ? "This is the count under a moved cut-off. " : (aspect.checked ?? "This is the model’s count. "),
      aspect.unsure &&
        !aspect.checked &&
        h("b", null, "It is unsure of it. ", !server && "foto audit checks a count. "),
      server && !moved && h("button.link", { onclick: () => startAudit(state, server, aspect) }, checking),
    ),
    disclosure(state, "definition", isParent(aspect) ? "Keywords" : "Keywords and cut-off"),
    looks.definition &&
      h("div.definition", null, words(state, aspect), !isParent(aspect) && cutoffPanel(state, aspect)),
  ];
}

/** The topics that hold most of its texts, and the rest as one figure, so that the sizes add up. */
export function mainTopics(state: State): Child {
  const { topicCounts, count: total } = state.selection;
  const all = state.answer.topics.map((topic, z) => ({ topic, count: topicCounts[z] }));
  const main = all
    .filter(({ count }) => count && count >= 0.05 * total)
    .sort((a, b) => b.count - a.count)
    .slice(0, MOST_TOPICS);
  const rest = total - main.reduce((sum, { count }) => sum + count, 0);
  return (
    main.length > 0 &&
    h(
      "section",
      { "aria-label": "Where its texts lie" },
      h("h3", null, "Its topics"),
      main.map(({ topic, count }) => topicRow(state, topic, amount(state, count), count / total)),
      rest >= 0.5 &&
        h("p.row.quiet", null, h("span.name", null, "in other topics"), h("span.count", null, amount(state, rest))),
    )
  );
}

function words(state: State, aspect: Aspect): Child {
  const { server } = state;
  const change = (action: string, word?: string) =>
    once(() => server?.change(state, action, { aspect: aspect.name, word }));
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
    h(
      "div.tags",
      null,
      aspect.keywords.map((word) => h("span.tag", { dir: "auto" }, word)),
    ),
    aspect.extension.length + aspect.struck.length > 0 && [
      h("p.quiet", null, "Added words, which the texts use in the same way:"),
      h(
        "div.tags",
        null,
        tags(aspect.extension, "added", "Strike", "strike"),
        tags(aspect.struck, "struck", "Restore", "restore"),
      ),
    ],
    aspect.reading && h("p.quiet", null, `It counts ${aspect.reading}.`),
    aspect.missing.length > 0 && h("p.quiet", null, `No text holds: ${aspect.missing.join("; ")}`),
    server && h("button.link", { onclick: change("remove") }, "Remove this aspect"),
  ];
}
