// The slider that moves an aspect's cut-off, and the texts on either side of it.

import type { Aspect } from "../data";
import { type Child, h, typed } from "../dom";
import { extent } from "../format";
import { ASPECT, ranking, SENTIMENT, TOPIC } from "../selection";
import type { State } from "../state";
import { textList } from "./list";
import { once } from "./parts";

const BESIDE = 3;

export function cutoffPanel(state: State, aspect: Aspect): Child {
  const { choices, answer, looks, server } = state;
  const moved = choices.cutoffs.get(aspect.name);
  const cutoff = moved ?? aspect.cutoff;
  const move = (value: number) => {
    looks.border = true;
    state.moveCutoff(aspect.name, value === aspect.cutoff ? null : value);
  };
  const max = answer.learned ? 0.99 : Math.max(extent(aspect.relevance)[1], 1);
  const keep = once(() => server?.change(state, "cutoff", { aspect: aspect.name, cutoff }));
  return h(
    "section.cutoff",
    { "aria-label": "Cut-off" },
    h(
      "div.slider",
      null,
      h("span", { title: "The relevance from which a text matches" }, "Cut-off"),
      h("input", {
        type: "range",
        "aria-label": "Cut-off",
        min: 0.01,
        max,
        step: 0.01,
        value: cutoff,
        oninput: (event: Event) => move(Number(typed(event))),
      }),
      h("b", null, moved === undefined && !answer.learned ? "keyword" : cutoff.toFixed(2)),
    ),
    h(
      "div.links",
      null,
      h(
        "button.link",
        { "aria-expanded": looks.border, onclick: () => state.show({ border: !looks.border }) },
        "Texts on either side",
      ),
      moved !== undefined && h("button.link", { onclick: () => move(aspect.cutoff) }, "Reset"),
      moved !== undefined && server && answer.learned && h("button.link", { onclick: keep }, "Keep this cut-off"),
    ),
    looks.border && border(state, aspect),
  );
}

function border(state: State, aspect: Aspect): Child {
  const { failed, matches } = state.selection;
  const own = matches[state.answer.aspects.indexOf(aspect)];
  const [above, below] = [1, 0].map((side) =>
    ranking(aspect).filter((text) => own[text] === side && !(failed[text] & ~(ASPECT | SENTIMENT | TOPIC))),
  );
  return h(
    "div.border",
    null,
    h("h3", null, "The weakest matches"),
    textList(state, "Just above the cut-off", [...above.slice(-BESIDE)]),
    h("h3.line", null, "The strongest that do not match"),
    textList(state, "Just below the cut-off", [...below.slice(0, BESIDE)]),
  );
}
