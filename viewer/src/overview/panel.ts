// The overview that the page opens on. It says what each of its terms means where it first uses it.

import { isParent, SENTIMENTS, TONE_NAMES, TONE_ORDER } from "../data";
import { baseInWords } from "../describe";
import { type Child, h, typed, type View } from "../dom";
import { memo, remembered } from "../memory";
import { newAspect } from "../panels/aspects";
import { type Looks, ORDERS, type State } from "../state";
import { bars, isUnsure, UNSURE } from "./bars";
import { glance } from "./glance";
import { aspectTable, dateColumn, FEWEST_IN_LINE, type Table, topicTable } from "./rows";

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
    (offered.length > 1 || state.server) &&
    h(
      "div.key",
      null,
      answer.overall &&
        TONE_ORDER.map((tone) => h("span", null, h(`i.tone.${SENTIMENTS[tone]}`, null), TONE_NAMES[tone])),
      h(
        "span.settings",
        null,
        scoreChoice(state),
        h(
          "select",
          { "aria-label": "Sort by", value: looks.order, onchange },
          offered.map((order) => h("option", { value: order }, `By ${order}`)),
        ),
      ),
    )
  );
}

/** In words, a scale has no more points than this. */
const MOST_POINTS = 12;

function scoreChoice(state: State): Child {
  const { server, corpus, answer } = state;
  const offered = corpus.columns.filter(
    ({ name, kind, levels }) =>
      name === corpus.score?.name ||
      (kind !== "date" && levels.length > 1 && (kind === "number" || levels.length <= MOST_POINTS)),
  );
  if (!server || answer.session?.scoreIsGiven || !offered.length) return null;
  const onchange = async (event: Event) => {
    const [field, column] = [event.target as HTMLSelectElement, typed(event) || null];
    if (!(await server.change(state, "score", { column }))) field.value = corpus.score?.name ?? "";
  };
  return h(
    "select",
    {
      "aria-label": "Score",
      title: "The column to measure impacts on, such as a rating",
      value: corpus.score?.name ?? "",
      onchange,
    },
    h("option", { value: "" }, "No score"),
    offered.map(({ name }) => h("option", { value: name }, `Score: ${name}`)),
  );
}

function heading(state: State, title: string, { base }: Table): View {
  const { weight } = state.corpus;
  const words = `Shares of ${baseInWords(state, base)}${weight ? `, weighted by ${weight}` : ""}`;
  return h("div.lead", null, h("h3", null, title), h("span.base", null, words));
}

function aspects(state: State): Child {
  const { answer, server } = state;
  if (!answer.aspects.length && !server) return null;
  const table = aspectTable(state);
  const nested = answer.aspects.some(isParent);
  const mixed = nested && answer.overall ? " In a parent, a text with a complaint and praise counts as mixed." : "";
  const parents = nested ? " A parent, in bold, groups them." : "";
  const overlap = table.rows.some((row) => row.shown !== row.whole);
  return h(
    "section",
    { "aria-label": "Aspects" },
    heading(state, "Aspects", table),
    // One lies over the other, so that the bars do not move when one is chosen.
    h(
      "div.captions.quiet",
      null,
      h("p", { class: overlap ? "covered" : "" }, `Found by keywords; a text can have several.${parents}${mixed}`),
      h("p", { class: overlap ? "" : "covered" }, `Counts are of the chosen texts. An outline is the whole.${mixed}`),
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
    state.looks.topicNews && h("p.caution", { dir: "auto" }, state.looks.topicNews),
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
        ` is the share from ${periods[0]} to ${periods.at(-1)}, for ${FEWEST_IN_LINE} texts or more. An arrow marks a rise or fall in all texts that stands out from chance.`,
      ),
    score &&
      h(
        "p",
        null,
        h("b", null, "Impact"),
        ` is that of all of a row’s texts, complaints and praise together, on the mean ${score.name}. It needs ${score.fewest} texts with a score, and not all the same. ${score.notes.join(" ")}`,
      ),
  );
}
