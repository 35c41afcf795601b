// One text, whole: why it matched, its columns, its topic mixture and similar texts.

import { aspectColour } from "../colours";
import { type Aspect, aroundPassage, mixture } from "../data";
import { type Child, h, icon } from "../dom";
import { percent, shortened } from "../format";
import type { State } from "../state";
import { highlighter } from "./highlight";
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
  const verdicts = answer.aspects.map((aspect, s) =>
    h(
      "div.verdicts",
      null,
      h(
        "p.meta",
        null,
        swatch(aspectColour(state, s)),
        h("b.name", { dir: "auto" }, aspect.name),
        state.selection.matches[s][text] > 0 && sentimentTag(aspect, text),
        aspect === state.aspect && verdictButtons(state, text),
        h("span.count", { title: "Relevance" }, aspect.relevance[text].toFixed(2)),
      ),
      h(
        "p.quiet",
        null,
        state.selection.matches[s][text] ? `Matches: ${reason(state, aspect, text)}` : "Does not match.",
      ),
      state.selection.matches[s][text] > 0 && passage(state, aspect, text),
    ),
  );
  const cells = corpus.columns.map(({ name, levels, codes }) => [name, levels[codes[text]]]);
  return h(
    "article",
    { "aria-label": "The chosen text" },
    h("button.link", { onclick: () => state.show({ text: null }) }, icon("back"), "Back to the list"),
    h("blockquote", { dir: "auto" }, highlighter(state)(corpus.texts[text])),
    h(
      "dl",
      null,
      [["row", corpus.rows[text]], ...cells].map(([name, value]) => [
        h("dt", null, name),
        h("dd", { dir: "auto" }, value),
      ]),
    ),
    verdicts.length > 0 && section("Relevance", verdicts),
    mixed.length
      ? section(
          "Topic mixture",
          mixed.slice(0, 5).map((topic) => topicRow(state, topic, percent(shares.get(topic.id)), shares.get(topic.id))),
        )
      : h("p.quiet", null, "This text is not on the map: it is blank, or holds no word that the model knows."),
    similar.length > 0 && section("Similar texts", textList(state, "Similar", similar)),
  );
}

function passage({ corpus }: State, aspect: Aspect, text: number): Child {
  const [before, own, after] = aroundPassage(corpus, aspect, text) ?? ["", "", ""];
  return (before + after).trim() && h("p", { dir: "auto" }, h("span.passage", null, own));
}

function reason({ corpus }: State, aspect: Aspect, text: number): string {
  const [keyword, close] = [aspect.keywords[aspect.keywordOf[text]], aspect.closeTo[text]];
  if (keyword) return `it holds “${keyword}”.`;
  if (close === text) return "it was given as an example.";
  return close < 0
    ? "it is close in meaning to the aspect."
    : `it is close to “${shortened(aroundPassage(corpus, aspect, close)?.[1] ?? corpus.texts[close], 160)}”`;
}
