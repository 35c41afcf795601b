// The right-hand panel: what is selected, what is known about it, and its texts.

import { type Aspect, SENTIMENTS } from "../data";
import { type Child, h, iconButton, type View } from "../dom";
import { counted, percent, shortened, whole } from "../format";
import { EVERY_CHOICE } from "../selection";
import type { State } from "../state";
import { startAudit } from "./audit";
import { cutoffPanel } from "./cutoff";
import { describe } from "./filters";
import { selectedTexts } from "./list";
import { amount } from "./parts";
import { textPanel } from "./text";
import { topicPanel } from "./topics";
import { trendPanel } from "./trend";

export function details(state: State): View {
  const { aspect, topic, looks, server } = state;
  const moved = aspect && state.choices.cutoffs.has(aspect.name);
  const overview = [
    topic && topicPanel(state, topic),
    aspect &&
      !topic && [
        h(
          "p.checked",
          null,
          aspect.checked && !moved ? aspect.checked : "This is the model’s count. ",
          aspect.unsure &&
            !aspect.checked &&
            h("b", null, "It is unsure of it. ", !server && "foto audit checks a count. "),
          server &&
            !moved &&
            h("button.link", { onclick: () => startAudit(state, server, aspect) }, "Check it on a sample"),
        ),
        tones(state, aspect),
        cutoffPanel(state, aspect),
      ],
    (topic ?? aspect) && trendPanel(state, topic && aspect ? [] : ((topic ?? aspect)?.findings ?? [])),
  ];
  return h(
    "aside.details",
    { "aria-label": "Selection" },
    status(state),
    // A new key gives a new element, and so starts at the top.
    h(
      "div.scroll",
      { key: `${aspect?.name}/${topic?.id}/${state.choices.query}`, hidden: looks.text !== null },
      h("div", null, overview),
      selectedTexts(state),
    ),
    looks.text !== null && h("div.scroll", { key: looks.text }, textPanel(state, looks.text)),
  );
}

/** How the aspect was read, and the sentiments of the selected texts. */
function tones(state: State, aspect: Aspect): Child {
  const counts = SENTIMENTS.map(() => 0);
  for (const text of state.selection.texts) {
    const sentiment = aspect.sentiments?.[text];
    if (sentiment) counts[sentiment - 1] += state.corpus.weights?.[text] ?? 1;
  }
  return [
    aspect.description && h("p.quiet", { dir: "auto" }, aspect.description),
    aspect.reading &&
      h(
        "p.tones",
        null,
        SENTIMENTS.map(
          (name, i) => counts[i] > 0 && h(`span.sentiment.${name}`, null, `${amount(state, counts[i])} ${name}`),
        ),
        h("span.quiet", null, `Read as ${aspect.reading}.`),
      ),
  ];
}

function status(state: State): View {
  const { aspect, topic, corpus, selection, answer } = state;
  const unplaced = selection.texts.reduce(
    (sum, text) => sum + (answer.topicOf[text] < 0 && corpus.answered[text] ? (corpus.weights?.[text] ?? 1) : 0),
    0,
  );
  const [all, blank] = [counted(corpus.answers, "text"), corpus.total - corpus.answers];
  const selected = selection.texts.reduce(
    (sum, text) => sum + corpus.answered[text] * (corpus.weights?.[text] ?? 1),
    0,
  );
  const share = selection.share(EVERY_CHOICE, (text) => !selection.failed[text]);
  return h(
    "div.status",
    null,
    h("h2", { dir: "auto" }, topic?.name ?? aspect?.name ?? (selection.narrowed ? "Selection" : "All texts")),
    h(
      "p",
      { role: "status" },
      selection.narrowed ? `${amount(state, selected)} of ${all} (${percent(share)})` : all,
      corpus.weight && ` · shares weighted by ${shortened(corpus.weight, 24)}`,
      blank > 0 && !selection.narrowed && ` · ${whole(blank)} without an answer`,
      corpus.weights && ` · ${whole(selection.texts.length)} in this sample`,
      unplaced > 0 && ` · ${amount(state, unplaced)} not on the map`,
    ),
    h("div.tags", null, chips(state)),
  );
}

function chips(state: State): Child {
  const { choices, aspect, topic, corpus } = state;
  const chip = (text: string, remove: () => void) =>
    h(
      "span.tag.chip",
      { dir: "auto" },
      shortened(text, 48),
      iconButton("close", `Remove ${shortened(text, 48)}`, remove),
    );
  return [
    aspect && chip(`aspect: ${aspect.name}`, () => state.choose({ aspect: null })),
    topic && chip(`topic ${topic.id}`, () => state.choose({ topic: null })),
    choices.query && chip(`“${choices.query}”`, () => state.choose({ query: "" })),
    choices.lasso && chip("lasso", () => state.choose({ lasso: null })),
    [...choices.filters].map(([c, filter]) => chip(describe(corpus.columns[c], filter), () => state.filter(c, null))),
  ];
}
