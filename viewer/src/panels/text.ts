// One text, whole: why it matched, its columns, its topic mixture and similar texts.

import { aspectSwatch } from "../colours";
import { type Aspect, isParent, mixture, quoteOf, SENTIMENTS, sheetRow } from "../data";
import { type Child, h, icon } from "../dom";
import { percent, shortened } from "../format";
import type { State } from "../state";
import { markedText } from "./highlight";
import { textList, verdictButtons } from "./list";
import { section, sentimentTag, swatch, topicRow } from "./parts";

export function textPanel(state: State, text: number): Child {
  const { corpus, answer } = state;
  const each = corpus.similar.length / corpus.texts.length;
  const similar = [...corpus.similar.subarray(text * each, (text + 1) * each)].filter((other) => other >= 0);
  const shares = answer.topicOf[text] < 0 ? new Map() : mixture(answer, text);
  const mixed = answer.topics
    .filter(({ id }) => shares.get(id) >= 0.02)
    .sort((a, b) => shares.get(b.id) - shares.get(a.id));
  // Of a long code book, only what matches and what was chosen.
  const told = [...answer.aspects.entries()].filter(
    ([s, aspect]) =>
      aspect === state.aspect ||
      (state.selection.matches[s][text] &&
        (!isParent(aspect) || !aspect.family.slice(1).some((child) => state.selection.matches[child][text]))),
  );
  const verdicts = told.map(([s, aspect]) =>
    h(
      "div.verdicts",
      null,
      h(
        "p.meta",
        null,
        swatch(aspectSwatch(state, s)),
        h("b.name", { dir: "auto" }, aspect.name),
        state.selection.matches[s][text] > 0 && sentimentTag(state.selection.sentiments[s]?.[text]),
        aspect === state.aspect && verdictButtons(state, text),
        h("span.count", { title: "Relevance" }, aspect.relevance[text].toFixed(2)),
      ),
      h(
        "p.quiet",
        null,
        state.selection.matches[s][text] ? `Matches: ${reason(state, aspect, text)}` : "Does not match.",
      ),
      state.selection.matches[s][text] > 0 && passage(state, s, text),
    ),
  );
  const cells = corpus.columns.map(({ name, levels, codes }) => [name, levels[codes[text]]]);
  return h(
    "article",
    { "aria-label": "The chosen text" },
    h(
      "button.link",
      { "data-focus": "back", title: "Backspace", onclick: () => state.show({ text: null }) },
      icon("back"),
      "Back to the list",
    ),
    h("blockquote", { dir: "auto" }, markedText(state, text)),
    h(
      "dl",
      null,
      [["spreadsheet row", sheetRow(corpus, text)], ...cells].map(([name, value]) => [
        h("dt", null, name),
        h("dd", { dir: "auto" }, value),
      ]),
    ),
    answer.aspects.length > 0 &&
      section("Its aspects", verdicts.length ? verdicts : h("p.quiet", null, "No aspect matches it.")),
    mixed.length
      ? section(
          "Topic mixture",
          mixed.slice(0, 5).map((topic) => topicRow(state, topic, percent(shares.get(topic.id)), shares.get(topic.id))),
        )
      : h("p.quiet", null, "This text is not on the map: it is blank, or holds no word that the model knows."),
    similar.length > 0 && section("Similar texts", textList(state, "Similar", similar)),
  );
}

function passage({ corpus, answer, selection }: State, s: number, text: number): Child {
  const [own, tone] = [quoteOf(corpus, answer.aspects[s], text), selection.sentiments[s]?.[text] ?? 0];
  return (
    own &&
    own !== corpus.texts[text].trim() &&
    h("p", { dir: "auto" }, h("span.passage", { class: SENTIMENTS[tone] }, own))
  );
}

function reason({ corpus }: State, aspect: Aspect, text: number): string {
  const [keyword, close] = [aspect.keywords[aspect.keywordOf[text]], aspect.closeTo[text]];
  if (keyword) return `it holds “${keyword}”.`;
  if (close === text) return "it was given as an example.";
  return close < 0
    ? "it is close in meaning to the aspect."
    : `it is close to “${shortened(quoteOf(corpus, aspect, close) ?? corpus.texts[close], 160)}”`;
}
