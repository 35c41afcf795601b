// The answer in three lines: what is mentioned most, the worst complaint, and the best praise.

import { NEGATIVE, POSITIVE } from "../data";
import { amount } from "../describe";
import { type Child, h } from "../dom";
import { percent, signed } from "../format";
import { NO_TOPIC } from "../selection";
import type { State } from "../state";
import { aspectTable, leavesOf, type Row, sorted, topicTable } from "./rows";

const LEADING = 3;

export function glance(state: State): Child {
  const { answer, aspect, selection, choices } = state;
  // Within a parent these are its children, and within any other aspect its topics.
  const { rows, all } = aspectTable(state);
  const within = aspect ? all[selection.chosen].children : answer.aspects.length && !choices.uncovered ? rows : [];
  const leaves = leavesOf(within.length ? within : topicTable(state).rows).filter((row) => row.whole.count);
  const scope = aspect?.name ?? (choices.uncovered && "the rest");
  const largest = sorted(state, leaves, "size").slice(0, LEADING);
  return h(
    "section.glance",
    { "aria-label": "At a glance", "data-steps": true },
    h(
      "div.card",
      null,
      h("h3", null, scope ? `Most in ${scope}` : "Most mentioned"),
      largest.map((row, i) =>
        h(
          "button.leader",
          { "data-step": true, tabindex: i ? -1 : 0, onclick: row.choose, title: row.name },
          h("b.name", { dir: "auto" }, row.name),
          h("span.count", null, percent(row.whole.share)),
        ),
      ),
      !largest.length && h("p.quiet", null, "Nothing, in these texts."),
    ),
    state.answer.overall && [side(state, leaves, NEGATIVE), side(state, leaves, POSITIVE)],
  );
}

/** As in the report: by the impact on the score where there is one, and otherwise by the share. */
function side(state: State, leaves: Row[], tone: number): Child {
  const [{ score, weights }, bad] = [state.corpus, tone === NEGATIVE];
  const impact = ({ impacts }: Row) => (bad ? impacts?.negative : impacts?.positive)?.value ?? 0;
  const force = (row: Row) => (bad ? -1 : 1) * (score?.sign ?? 0) * impact(row);
  // A topic's name often carries a side, and “Friendly staff” must not be the worst complaint.
  const against = (row: Row) => (row.topic ? row.whole.counts[bad ? POSITIVE : NEGATIVE] : 0);
  const having = leaves.filter((row) => row.whole.counts[tone] > against(row));
  const scored = having.some((row) => force(row) > 0);
  const merit = (row: Row) => (scored ? force(row) : row.whole.shares[tone]);
  const [row] = having.sort((a, b) => merit(b) - merit(a));
  const choose = () =>
    row.aspect
      ? state.toggleAspect(row.aspect, tone)
      : state.choose({ ...NO_TOPIC, topic: row.topic?.id, sentiment: tone });
  const count = row && amount(state, row.whole.counts[tone], weights !== null);
  return h(
    "div.card",
    { class: bad ? "negative" : "positive" },
    h("h3", null, bad ? "Worst complaint" : "Best praise"),
    row
      ? h(
          "button.foremost",
          { "data-step": true, tabindex: -1, onclick: choose },
          h("b.name", { dir: "auto", title: row.name }, row.name),
          h(
            "span",
            null,
            `${count} ${count === "1" ? "text" : "texts"} · `,
            scored && score
              ? h("span", null, `${signed(impact(row), score.digits)} on ${score.name}`)
              : percent(row.whole.shares[tone]),
          ),
        )
      : h("p.quiet", null, "None stands out."),
  );
}
