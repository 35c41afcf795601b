// The overview that the page opens on. It says what each of its terms means where it first uses it.

import { isParent, SENTIMENTS, TONE_NAMES, TONE_ORDER } from "../data";
import { amount } from "../describe";
import { type Child, h, typed, type View } from "../dom";
import { memo, remembered } from "../memory";
import { newAspect } from "../panels/aspects";
import { type Looks, ORDERS, type State } from "../state";
import { bars, isUnsure, UNSURE } from "./bars";
import { glance } from "./glance";
import { aspectTable, dateColumn, type Table, topicTable } from "./rows";

const drawn = memo((_: State) => remembered<View>());

export function overview(state: State): View {
  const { selection, looks } = state;
  return drawn(state)([selection, looks.order, looks.unfolded, looks.colour, looks.dark], () =>
    h(
      "section.overview",
      { "aria-label": "Overview" },
      h("h2.unseen", null, "Overview"),
      glance(state),
      key(state),
      aspects(state),
      topics(state),
      notes(state),
    ),
  );
}

function key(state: State): Child {
  const { answer, corpus, looks } = state;
  const offered = ORDERS.filter((order) => order === "size" || (order === "impact" ? corpus.score : answer.overall));
  const onchange = (event: Event) => state.show({ order: typed(event) as Looks["order"] });
  return (
    offered.length > 1 &&
    h(
      "div.key",
      null,
      answer.overall &&
        TONE_ORDER.map((tone) => h("span", null, h(`i.tone.${SENTIMENTS[tone]}`, null), TONE_NAMES[tone])),
      h(
        "select",
        { "aria-label": "Sort by", value: looks.order, onchange },
        offered.map((order) => h("option", { value: order }, `By ${order}`)),
      ),
    )
  );
}

function heading(state: State, title: string, { base }: Table): View {
  const { answers, weight } = state.corpus;
  const part = Math.round(base) !== answers;
  const size = `${part ? "these" : "all"} ${amount(state, base, part && state.selection.estimated)}`;
  const words = `Shares of ${size} ${Math.round(base) === 1 ? "text" : "texts"}${weight ? `, weighted by ${weight}` : ""}`;
  return h("div.lead", null, h("h3", null, title), h("span.base", null, words));
}

function aspects(state: State): Child {
  const { answer, server } = state;
  if (!answer.aspects.length && !server) return null;
  const table = aspectTable(state);
  const parents = answer.aspects.some(isParent) ? " A parent, in bold, groups them." : "";
  const overlap = table.rows.some((row) => row.shown !== row.whole);
  return h(
    "section",
    { "aria-label": "Aspects" },
    heading(state, "Aspects", table),
    // One lies over the other, so that the bars do not move when one is chosen.
    h(
      "div.captions.quiet",
      null,
      h(
        "p",
        { class: overlap ? "covered" : "" },
        `What was looked for by keywords; a text can have several.${parents}`,
      ),
      h("p", { class: overlap ? "" : "covered" }, "Counts are of the chosen texts. An outline is the whole."),
    ),
    newAspect(state),
    table.rows.length > 0 && bars(state, "Choose an aspect", table.rows),
  );
}

function topics(state: State): View {
  const table = topicTable(state);
  const parents = table.rows.some((row) => row.children.length) ? " A parent, in bold, groups them." : "";
  return h(
    "section",
    { "aria-label": "Topics" },
    heading(state, "Topics", table),
    h("p.quiet", null, `Clusters of like texts on the map. A text lies in one.${parents}`),
    table.rows.length > 0 && bars(state, "Choose a topic", table.rows),
  );
}

function notes(state: State): Child {
  const [{ score }, dates] = [state.corpus, dateColumn(state)];
  const periods = dates?.groups?.labels.slice(0, dates.groups.ordered);
  return h(
    "div.notes.quiet",
    null,
    aspectTable(state).all.some(isUnsure) && h("p", null, h("span.unsure", null, "?"), ` ${UNSURE}.`),
    periods &&
      h(
        "p",
        null,
        h("b", null, "Trend"),
        ` is the share from ${periods[0]} to ${periods.at(-1)}. An arrow marks a rise or fall in all texts that stands out from chance.`,
      ),
    score &&
      h(
        "p",
        null,
        h("b", null, "Impact"),
        ` is on the mean ${score.name}, and needs ${score.fewest} texts with one. ${score.notes.join(" ")}`,
      ),
  );
}
