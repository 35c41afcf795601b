// The answer in three lines: what is mentioned most, the worst complaint, and the best praise.

import { NEGATIVE, POSITIVE } from "../data";
import { amount, baseInWords } from "../describe";
import { type Child, h } from "../dom";
import { percent, signed } from "../format";
import { NO_TOPIC } from "../selection";
import type { State } from "../state";
import { aspectTable, FEWEST_FOR_A_FINDING, leavesOf, type Row, sorted, topicTable } from "./rows";

const LEADING = 3;

export function glance(state: State): Child {
  const { answer, aspect, selection, choices } = state;
  // Within a parent these are its children, and within any other aspect its topics.
  const { rows, all } = aspectTable(state);
  const within = aspect ? all[selection.chosen].children : answer.aspects.length && !choices.uncovered ? rows : [];
  const table = within.length ? { rows: within, base: aspectTable(state).base } : topicTable(state);
  const leaves = leavesOf(table.rows).filter((row) => row.whole.count);
  const scope = aspect?.name ?? (choices.uncovered && "the rest");
  // The first bars, so that there is one answer to "the top three". Within an aspect, the topics that colour the map.
  let heads = within.length || !scope ? table.rows.filter((row) => row.key !== "uncovered" && row.whole.count) : leaves;
  while (heads.length === 1 && heads[0].children.length) heads = heads[0].children.filter((row) => row.whole.count);
  const largest = sorted(state, heads, "size").slice(0, LEADING);
  const title = `Largest ${within.length ? "aspects" : "topics"}${scope ? ` in ${scope}` : ""}`;
  return h(
    "section.glance",
    { "aria-label": "At a glance", "data-steps": true },
    h(
      "div.card",
      null,
      h("h3", { title, dir: "auto" }, title),
      largest.map((row, i) =>
        h(
          "button.leader",
          { "data-step": true, tabindex: i ? -1 : 0, onclick: row.choose, title: row.name },
          h("b.name", { dir: "auto" }, row.name),
          h("span.count", null, percent(row.whole.share)),
        ),
      ),
      h("p.quiet", null, largest.length ? `Shares of ${baseInWords(state, table.base)}` : "Nothing, in these texts."),
    ),
    state.answer.overall && [NEGATIVE, POSITIVE].map((tone) => side(state, leaves, tone, table.base)),
  );
}

/** As in the report: by the impact on the score where there is one, and otherwise by the share. */
function side(state: State, leaves: Row[], tone: number, base: number): Child {
  const [{ score, weights }, bad] = [state.corpus, tone === NEGATIVE];
  const impact = ({ impacts }: Row) => (bad ? impacts?.negative : impacts?.positive)?.value ?? 0;
  const force = (row: Row) => (bad ? -1 : 1) * (score?.sign ?? 0) * impact(row);
  // A topic's name often carries a side, and “Friendly staff” must not be the worst complaint.
  const against = (row: Row) => (row.topic ? row.whole.counts[bad ? POSITIVE : NEGATIVE] : 0);
  const having = leaves.filter((row) => row.whole.counts[tone] >= Math.max(against(row) + 1, FEWEST_FOR_A_FINDING));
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
    h(
      "h3",
      null,
      bad ? "Worst complaint" : "Best praise",
      row && (row.topic ? h("span", null, " · topic") : h("span.usual", null, " · aspect")),
    ),
    row
      ? h(
          "button.foremost",
          { "data-step": true, tabindex: -1, onclick: choose },
          h("b.name", { dir: "auto", title: row.name }, row.name),
          scored && score && row.impacts
            ? [
                h(
                  "span",
                  null,
                  `${count} ${bad ? "complaints" : "with praise"}: ${signed(impact(row), score.digits)} on ${score.name}`,
                ),
                h(
                  "span.quiet",
                  null,
                  `All its ${amount(state, row.whole.count)} texts: ${signed(row.impacts.all.value, score.digits)}`,
                ),
              ]
            : h(
                "span",
                null,
                `${count} ${bad ? "complaints" : "with praise"}, ${percent(row.whole.shares[tone])} of ${amount(state, base)}`,
              ),
        )
      : h("p.quiet", null, "None stands out."),
  );
}
