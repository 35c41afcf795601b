// The right-hand panel: what is selected, what is known about it, and its texts.

import { isParent, SENTIMENTS, TONE_NAMES, TONE_ORDER } from "../data";
import { amount, sizeInWords, UNCOVERED } from "../describe";
import { type Child, h, type View } from "../dom";
import { shortened, whole } from "../format";
import { memo } from "../memory";
import { search, widened } from "../search";
import { SEARCH, SENTIMENT, type Selection } from "../selection";
import type { State } from "../state";
import { aspectPanel, mainTopics } from "./aspects";
import { selectedTexts } from "./list";
import { disclosure } from "./parts";
import { textPanel } from "./text";
import { neighbours, topicPanel } from "./topics";
import { trendPanel } from "./trend";

export function details(state: State): View {
  const { aspect, topic, looks, choices } = state;
  const both = aspect && (topic || choices.parent !== null || choices.sentiment !== null);
  const findings = both || choices.uncovered || choices.sentiment !== null ? [] : ((topic ?? aspect)?.findings ?? []);
  const charted = (topic || aspect || choices.parent !== null || choices.uncovered) && looks.trend >= 0;
  const placed = aspect && !isParent(aspect) && choices.parent === null;
  const parts = [topic ? "Neighbours" : placed && "Topics", charted && "chart"].filter(Boolean).join(" and ");
  const about = [
    choices.uncovered && h("p.checked", null, "No aspect matches these texts. Their topics show what they are about."),
    topic && topicPanel(state, topic),
    aspect && !topic && choices.parent === null && aspectPanel(state, aspect),
    parts && [
      disclosure(state, "breakdown", parts[0].toUpperCase() + parts.slice(1)),
      looks.breakdown && [
        topic ? neighbours(state, topic) : placed && mainTopics(state),
        charted && trendPanel(state, findings),
      ],
    ],
  ];
  // A new key gives a new element, and so starts at the top.
  const key = JSON.stringify([
    choices.aspect,
    choices.uncovered,
    choices.sentiment,
    choices.topic,
    choices.parent,
    choices.query,
  ]);
  return h(
    "section.details",
    { "aria-label": "Selection" },
    status(state),
    h("div.scroll", { key, hidden: looks.text !== null }, h("div.about", null, about), selectedTexts(state)),
    looks.text !== null && h("div.scroll", { key: looks.text }, textPanel(state, looks.text)),
  );
}

const figures = memo((selection: Selection, { corpus, answer }: State) => {
  const [{ tones, failed, found }, { weights, answered }] = [selection, corpus];
  const wider = found?.terms.some((term) => !term.open) ? search(corpus, widened(found)) : null;
  const counts = new Float64Array(SENTIMENTS.length);
  let [unplaced, longer] = [0, 0];
  for (let i = 0; i < failed.length; i++) {
    const weight = weights ? weights[i] : 1;
    if (tones && !(failed[i] & ~SENTIMENT)) counts[tones[i]] += weight;
    if (!failed[i] && answer.topicOf[i] < 0 && answered[i]) unplaced += weight;
    if (wider && failed[i] === SEARCH && wider.holds[i]) longer += weight;
  }
  return { counts, unplaced, longer };
});

function status(state: State): View {
  const { aspect, topic, corpus, selection, choices } = state;
  const { counts, unplaced, longer } = figures(selection, state);
  const [blank, { found }] = [corpus.total - corpus.answers, selection];
  const name = topic?.name ?? choices.parent ?? aspect?.name ?? (choices.uncovered ? UNCOVERED : null);
  return h(
    "div.status",
    null,
    h("h2", { dir: "auto" }, name ?? (selection.narrowed ? "Selection" : "All texts")),
    h(
      "p",
      { role: "status" },
      sizeInWords(state),
      corpus.weight && ` · shares weighted by ${shortened(corpus.weight, 24)}`,
      blank > 0 && !selection.narrowed && ` · ${whole(blank)} without an answer`,
      corpus.weights && ` · ${whole(selection.texts.length)} in this sample`,
      unplaced > 0 && ` · ${amount(state, unplaced)} not on the map`,
    ),
    found &&
      longer > 0 &&
      h(
        "button.link",
        { onclick: () => state.choose({ query: widened(found) }) },
        `Add ${amount(state, longer)} with longer words: ${shortened(widened(found), 30)}`,
      ),
    tones(state, counts),
  );
}

function tones(state: State, counts: Float64Array): Child {
  const { choices, corpus } = state;
  const button = (tone: number) => {
    const pressed = choices.sentiment === tone;
    return h(
      `button.sentiment.${SENTIMENTS[tone]}`,
      { "aria-pressed": pressed, onclick: () => state.choose({ sentiment: pressed ? null : tone }) },
      h("b", null, amount(state, counts[tone], corpus.weights !== null)),
      " ",
      TONE_NAMES[tone],
    );
  };
  return h(
    "div.tones",
    { role: "group", "aria-label": "Sentiment" },
    TONE_ORDER.map((tone) => (counts[tone] > 0 || choices.sentiment === tone) && button(tone)),
  );
}
