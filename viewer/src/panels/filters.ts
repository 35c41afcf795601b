// Filters by the input's columns: values to tick, or a range of dates or numbers.

import type { Column } from "../data";
import { type Child, h, typed, type View } from "../dom";
import { extent, valueText } from "../format";
import { columnBit, type Filter } from "../selection";
import type { State } from "../state";
import { amount, section } from "./parts";

const DAY = 86_400_000;
const MOST_OPTIONS = 30;
/** The columns whose filter is open, each with what was typed to find a value. */
const opened = new WeakMap<Column, string>();

export function filters(state: State): Child {
  const { columns } = state.corpus;
  return (
    columns.length > 0 &&
    section(
      "Filters",
      columns.map((column, c) => filterOf(state, column, c)),
    )
  );
}

export function describe(column: Column, filter: Filter): string {
  const { name, levels, kind } = column;
  if ("levels" in filter) return `${name}: ${[...filter.levels].map((level) => levels[level] || "(blank)").join(", ")}`;
  const bound = (word: string, value: number) => (Number.isFinite(value) ? ` ${word} ${valueText(column, value)}` : "");
  return name + bound("from", filter.low) + bound(kind === "date" ? "until" : "to", filter.high);
}

function filterOf(state: State, column: Column, c: number): View {
  const ontoggle = (event: Event) => {
    if ((event.target as HTMLDetailsElement).open) opened.set(column, "");
    else opened.delete(column);
    state.show({});
  };
  const ranged = column.kind === "date" || (column.kind === "number" && column.levels.length > 12);
  return h(
    "details.filter",
    { ontoggle, class: state.choices.filters.has(c) ? "active" : "" },
    h("summary", { dir: "auto" }, column.name),
    opened.has(column) && [
      column.note && h("p.quiet", null, column.note),
      (ranged ? range : options)(state, column, c),
    ],
  );
}

function range(state: State, column: Column, c: number): Child {
  const present = state.choices.filters.get(c);
  const bounds = present && "low" in present ? present : { low: -Infinity, high: Infinity };
  const ends = extent(column.values ?? []);
  const fields = (["low", "high"] as const).map((end, i) => {
    const onchange = (event: Event) => {
      // The last day counts whole.
      const value = column.kind === "date" ? Date.parse(typed(event)) + i * (DAY - 1) : Number.parseFloat(typed(event));
      const changed = { ...bounds, [end]: Number.isNaN(value) ? (i ? Infinity : -Infinity) : value };
      state.filter(c, Number.isFinite(changed.low) || Number.isFinite(changed.high) ? changed : null);
    };
    const value = valueText(column, Number.isFinite(bounds[end]) ? bounds[end] : ends[i]);
    const label = `${column.name} ${i ? "to" : "from"}`;
    return h(
      "label",
      null,
      i ? "to" : "from",
      h("input", { type: column.kind, step: "any", "aria-label": label, value, onchange }),
    );
  });
  return h("div.range", null, fields);
}

function options(state: State, column: Column, c: number): Child {
  const { levels, codes, values } = column;
  const present = state.choices.filters.get(c);
  const ticked = present && "levels" in present ? present.levels : new Set<number>();
  const [counts, sizes] = [new Float64Array(levels.length), new Int32Array(levels.length)];
  for (const code of codes) sizes[code]++;
  state.selection.each(columnBit(state.choices, c), (text, weight) => {
    counts[codes[text]] += weight;
  });
  const sought = (opened.get(column) ?? "").toUpperCase();
  const offered = [...levels.keys()].filter((level) => levels[level].toUpperCase().includes(sought));
  offered.sort((a, b) => (values && values[a] - values[b]) || sizes[b] - sizes[a]);
  const toggle = (level: number) => {
    const changed = new Set(ticked);
    if (!changed.delete(level)) changed.add(level);
    state.filter(c, changed.size ? { levels: changed } : null);
  };
  const oninput = (event: Event) => {
    opened.set(column, typed(event));
    state.show({});
  };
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
