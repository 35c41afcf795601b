// Keeps the choices in the address, after "#", for a reload, Back and a copied link. That part reaches no server.

import { isParent, SENTIMENTS } from "./data";
import { boundOf, valueText } from "./format";
import { lassoOf } from "./map/picking";
import { type Choices, noChoices } from "./selection";
import { AFRESH, type Looks, ORDERS, type State } from "./state";

/** Typing and dragging make one step of the history, not one for each key. */
const GRADUAL = /^(search$|cutoff\.|from\.|to\.)/;

function written(state: State): URLSearchParams {
  const { choices, looks, corpus } = state;
  const fields = new URLSearchParams();
  const put = (name: string, value: string | number | null | false) => {
    if (value !== null && value !== false) fields.append(name, String(value));
  };
  put("aspect", choices.aspect);
  put("uncovered", choices.uncovered && "yes");
  put("sentiment", choices.sentiment !== null && SENTIMENTS[choices.sentiment]);
  put("topic", choices.topic);
  put("parent", choices.parent);
  put("search", choices.query || null);
  for (const [c, filter] of choices.filters) {
    const { name, levels, kind } = corpus.columns[c];
    const spelt = (value: number) => (kind === "date" ? valueText(corpus.columns[c], value) : value);
    if ("levels" in filter) for (const level of filter.levels) put(`is.${name}`, levels[level]);
    else {
      put(`from.${name}`, Number.isFinite(filter.low) && spelt(filter.low));
      put(`to.${name}`, Number.isFinite(filter.high) && spelt(filter.high));
    }
  }
  for (const [name, cutoff] of choices.cutoffs) put(`cutoff.${name}`, cutoff);
  put("lasso", choices.lasso && [choices.lasso.turn, ...choices.lasso.outline].flat().join("_"));
  put("text", looks.text !== null && corpus.rows[looks.text]);
  put("order", looks.order !== "size" && looks.order);
  if (typeof looks.colour === "number")
    put("colour.column", looks.colour !== state.firstColour && corpus.columns[looks.colour].name);
  else put("colour", looks.colour !== state.firstColour && looks.colour);
  // An address without anything opens on the page's first aspect, if it has one.
  if (!String(fields)) put("all", state.answer.start.aspect !== null && "yes");
  return fields;
}

function read(state: State, fields: URLSearchParams): [Choices, Partial<Looks>] {
  const { corpus, answer } = state;
  const choices = { ...noChoices(), aspect: String(fields) ? null : answer.start.aspect };
  const looks: Partial<Looks> = { ...AFRESH, order: "size", colour: state.firstColour };
  const columnOf = (name: string) => corpus.columns.findIndex((column) => column.name === name);
  const place = (index: number) => (index < 0 ? undefined : index);
  const bound = (end: "low" | "high") => (value: string, name: string) => {
    const c = columnOf(name);
    const number = corpus.columns[c]?.values ? boundOf(corpus.columns[c], value, end) : Number.NaN;
    return (
      Number.isFinite(number) &&
      choices.filters.set(c, { low: -Infinity, high: Infinity, ...choices.filters.get(c), [end]: number })
    );
  };
  const set = <Target extends object>(target: Target, key: keyof Target, value: unknown) =>
    value !== undefined && Object.assign(target, { [key]: value });
  // Each says whether this page has what the address names.
  const readers = new Map<string, (value: string, name: string) => unknown>(
    Object.entries({
      all: () => true,
      aspect: (value: string) => set(choices, "aspect", answer.aspects.find(({ name }) => name === value)?.name),
      uncovered: () => !fields.has("aspect") && set(choices, "uncovered", true),
      sentiment: (value: string) =>
        answer.overall && value && set(choices, "sentiment", place(SENTIMENTS.indexOf(value))),
      topic: (value: string) => set(choices, "topic", answer.topics.find(({ id }) => String(id) === value)?.id),
      parent: (value: string) => set(choices, "parent", answer.topics.find(({ parent }) => parent === value)?.parent),
      search: (value: string) => set(choices, "query", value),
      is: (value: string, name: string) => {
        const c = columnOf(name);
        const [level, before] = [corpus.columns[c]?.levels.indexOf(value) ?? -1, choices.filters.get(c)];
        const levels = before && "levels" in before ? before.levels : new Set<number>();
        return level >= 0 && choices.filters.set(c, { levels: levels.add(level) });
      },
      from: bound("low"),
      to: bound("high"),
      cutoff: (value: string, name: string) =>
        Number(value) > 0 &&
        answer.aspects.some((aspect) => aspect.name === name && !isParent(aspect)) &&
        choices.cutoffs.set(name, Number(value)),
      lasso: (value: string) => {
        const numbers = value.split("_").map(Number);
        const [turn, ...outline] = numbers.flatMap((x, i): [number, number][] => (i % 2 ? [] : [[x, numbers[i + 1]]]));
        return (
          outline.length > 2 &&
          [turn, ...outline].flat().every(Number.isFinite) &&
          set(choices, "lasso", lassoOf(answer, outline, turn))
        );
      },
      text: (value: string) => set(looks, "text", place(corpus.rows.indexOf(Number(value)))),
      order: (value: string) =>
        set(
          looks,
          "order",
          ORDERS.find((order) => order === value),
        ),
      colour: (value: string, name: string) =>
        set(
          looks,
          "colour",
          name ? place(columnOf(value)) : ["aspect", "topic", "sentiment"].find((own) => own === value),
        ),
    }),
  );
  const lost = [...fields].filter(([key, value]) => {
    const [kind, ...name] = key.split(".");
    return !readers.get(kind)?.(value, name.join("."));
  });
  if (lost.length) {
    const names = lost.map(([key, value]) => `${key.replace(/^is\./, "")} “${value.slice(0, 40)}”`).join(", ");
    looks.notice = {
      text: `The address names what this page does not have, and that was left out: ${names}.`,
      failed: true,
    };
  }
  return [choices, looks];
}

export function keepInAddress(state: State): void {
  let [present, lastChange, opening] = [written(state), "", false];
  const open = () => {
    const [choices, looks] = read(state, new URLSearchParams(location.hash.slice(1)));
    // Back from a text returns to the same place in the same list.
    const asked = new URLSearchParams(location.hash.slice(1));
    const sameList = differences(asked, present).every((key) => key === "text");
    opening = true;
    if (sameList) state.show({ text: looks.text, notice: looks.notice });
    else state.choose(choices, looks);
    [present, lastChange, opening] = [written(state), "", false];
  };
  if (location.hash) open();
  addEventListener("popstate", open);
  state.listen(() => {
    const fields = written(state);
    const change = differences(fields, present).join();
    if (opening || !change) return;
    const step = change === lastChange && GRADUAL.test(change) ? "replaceState" : "pushState";
    [present, lastChange] = [fields, change];
    try {
      history[step](null, "", location.href.split("#")[0] + (String(fields) && `#${fields}`));
    } catch {
      // A preview in a mail program or a file store has no address of its own.
    }
  });
}

function differences(a: URLSearchParams, b: URLSearchParams): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].filter(
    (key) => JSON.stringify(a.getAll(key)) !== JSON.stringify(b.getAll(key)),
  );
}
