// Filters by the input's columns: values to tick, or a range of dates or numbers.

import { type Column, isEmpty } from "../data";
import { amount } from "../describe";
import { type Child, h, icon, typed, type View } from "../dom";
import { boundOf, counted, extent, shortened, valueText } from "../format";
import { columnBit, type Filter } from "../selection";
import { AFRESH, type State } from "../state";

const [MOST_OPTIONS, MOST_FILTERS] = [30, 4];

export function filters(state: State): Child {
  const { corpus, looks, choices } = state;
  const all = [...corpus.columns.keys()].filter((c) => !isEmpty(corpus.columns[c]));
  // Columns that divide the texts into groups come before ids and free text.
  const first = all.toSorted((a, b) => Number(!corpus.columns[a].groups) - Number(!corpus.columns[b].groups));
  const shown = all.filter(
    (c) =>
      looks.everyFilter || all.length <= MOST_FILTERS + 1 || first.indexOf(c) < MOST_FILTERS || choices.filters.has(c),
  );
  return (
    all.length > 0 &&
    h(
      "div.filters",
      { role: "group", "aria-label": "Filters" },
      shown.map((c) => filterOf(state, corpus.columns[c], c)),
      shown.length < all.length &&
        h(
          "button.link",
          { onclick: () => state.show({ everyFilter: true }) },
          counted(all.length - shown.length, "more column"),
        ),
    )
  );
}

function filterOf(state: State, column: Column, c: number): View {
  const open = state.looks.filter?.column === c;
  const ranged = column.kind === "date" || (column.kind === "number" && column.levels.length > 12);
  const onclick = () => state.show({ filter: open ? null : { column: c, sought: "" } });
  return h(
    "div.filter",
    { class: state.choices.filters.has(c) ? "active" : "" },
    h(
      "button.button",
      { "aria-expanded": open, "data-focus": `filter:${c}`, title: `Filter by ${column.name}`, onclick },
      h("span", { dir: "auto" }, shortened(column.name, 22)),
      icon("down"),
    ),
    open &&
      h(
        "div.options",
        null,
        column.note && h("p.quiet", null, column.note),
        (ranged ? range : options)(state, column, c),
      ),
  );
}

/** The filter stays open while it is being set. */
function apply(state: State, c: number, filter: Filter | null): void {
  state.filter(c, filter, { ...AFRESH, filter: state.looks.filter });
}

function range(state: State, column: Column, c: number): Child {
  const present = state.choices.filters.get(c);
  const bounds = present && "low" in present ? present : { low: -Infinity, high: Infinity };
  const fields = (["low", "high"] as const).map((end, i) => {
    const oninput = (event: Event) => {
      const value = boundOf(column, typed(event), end);
      const changed = { ...bounds, [end]: Number.isNaN(value) ? (i ? Infinity : -Infinity) : value };
      apply(state, c, Number.isFinite(changed.low) || Number.isFinite(changed.high) ? changed : null);
    };
    const initial = Number.isFinite(bounds[end]) ? valueText(column, bounds[end]) : "";
    const [label, max] = [`${column.name} ${i ? "to" : "from"}`, column.kind === "date" && "9999-12-31"];
    return h(
      "label",
      null,
      i ? "to" : "from",
      h("input", { type: column.kind, step: "any", max, "aria-label": label, initial, oninput }),
    );
  });
  const [low, high] = extent(column.values ?? []).map((value) => valueText(column, value));
  return h("div.range", null, fields, h("p.quiet", null, `The texts run from ${low} to ${high}.`));
}

function options(state: State, column: Column, c: number): Child {
  const { levels, codes, values } = column;
  const present = state.choices.filters.get(c);
  const ticked = present && "levels" in present ? present.levels : new Set<number>();
  const [counts, sizes] = [new Float64Array(levels.length), new Int32Array(levels.length)];
  for (const code of codes) sizes[code]++;
  state.selection.each(columnBit(state.choices, c), (text, weight) => {
    counts[codes[text]] += weight * state.corpus.answered[text];
  });
  const sought = (state.looks.filter?.sought ?? "").toUpperCase();
  const offered = [...levels.keys()].filter((level) => levels[level].toUpperCase().includes(sought));
  offered.sort((a, b) => (values && values[a] - values[b]) || sizes[b] - sizes[a]);
  const toggle = (level: number) => {
    const changed = new Set(ticked);
    if (!changed.delete(level)) changed.add(level);
    apply(state, c, changed.size ? { levels: changed } : null);
  };
  const oninput = (event: Event) => state.show({ filter: { column: c, sought: typed(event) } });
  return [
    levels.length > MOST_OPTIONS &&
      h("input", {
        "aria-label": `Find a value of ${column.name}`,
        placeholder: `Find among ${levels.length} values`,
        oninput,
      }),
    offered
      .slice(0, MOST_OPTIONS)
      .map((level) =>
        h(
          "label.row",
          { key: level },
          h("input", { type: "checkbox", checked: ticked.has(level), onchange: () => toggle(level) }),
          h("span.name", { dir: "auto" }, levels[level] || "(blank)"),
          h("span.count", null, amount(state, counts[level])),
        ),
      ),
  ];
}
