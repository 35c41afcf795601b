// Rows as sorted bars, split by sentiment. Each list is one stop for Tab, and the arrow keys move within it.

import { aspectSwatch, topicSwatch } from "../colours";
import { type Impact, NEGATIVE, POSITIVE, SENTIMENTS, TONE_NAMES, TONE_ORDER } from "../data";
import { amount } from "../describe";
import { type Child, classes, h, icon, type View } from "../dom";
import { percent, signed, whole } from "../format";
import { swatch } from "../panels/parts";
import type { State } from "../state";
import { dateColumn, FEWEST_FOR_A_FINDING, type Row, sorted, type Tally, withDescendants } from "./rows";

/** With more rows than fit on a screen, parents start closed. */
const MOST_OPEN_ROWS = 18;
const [SPARK_WIDTH, SPARK_HEIGHT] = [40, 16];

export const UNSURE = "The model is unsure of this count";
export const isUnsure = ({ aspect }: Row) => Boolean(aspect?.unsure && !aspect.checked);

export function bars(state: State, label: string, rows: Row[]): View {
  const { looks, corpus } = state;
  const all = withDescendants(rows);
  const isOpen = (row: Row) =>
    looks.unfolded.get(row.key) ?? (all.length <= MOST_OPEN_ROWS || withDescendants([row]).some((own) => own.chosen));
  const visible = (rows: Row[], depth: number): [Row, number][] =>
    sorted(state, rows).flatMap((row) => [[row, depth], ...(isOpen(row) ? visible(row.children, depth + 1) : [])]);
  const lines = visible(rows, 0);
  const fold = (rows: Row[], open: boolean) =>
    state.show({ unfolded: new Map([...looks.unfolded, ...rows.map((row) => [row.key, open] as const)]) });
  const parents = all.filter((row) => row.children.length);
  // A parent that a choice has opened stays open, or the next choice would move the rows under the pointer.
  const choose = (row: Row) => {
    const opened = parents.filter((parent) => isOpen(parent) && withDescendants([parent]).some((own) => own.chosen));
    looks.unfolded = new Map([...looks.unfolded, ...opened.map(({ key }) => [key, true] as const)]);
    row.choose();
  };
  const closed = parents.some((row) => !isOpen(row));
  const longest = Math.max(...all.map((row) => (row.key === "uncovered" ? 0 : row.whole.share)), 1e-9);
  const stop = (lines.find(([row]) => row.chosen) ?? lines[0])?.[0];
  const dates = dateColumn(state);
  const line = ([row, depth]: [Row, number]) => {
    const open = row.children.length ? isOpen(row) : null;
    const onkeydown = ({ key, altKey }: KeyboardEvent) => {
      if (open !== null && !altKey && (key === "ArrowRight" || key === "ArrowLeft")) fold([row], key === "ArrowRight");
    };
    return h(
      "div.entry",
      { class: classes({ parent: open !== null, rest: row.key === "uncovered" }), style: `--depth:${depth}` },
      open !== null &&
        h(
          "button.fold",
          {
            tabindex: -1,
            "aria-expanded": open,
            "aria-label": `What is under ${row.name}`,
            onclick: () => fold([row], !open),
          },
          icon("down"),
        ),
      h(
        "button.summary",
        {
          "data-focus": row.key,
          "data-step": true,
          tabindex: row === stop ? 0 : -1,
          "aria-pressed": row.chosen,
          onclick: () => choose(row),
          onkeydown,
        },
        h(
          "span.title",
          { title: row.name },
          marker(state, row),
          h("span.name", { dir: "auto" }, row.name),
          isUnsure(row) && h("span.unsure", { role: "img", "aria-label": UNSURE, title: UNSURE }, "?"),
        ),
        bar(state, row, longest),
        h("span.count", null, amount(state, row.shown.count)),
        h("span.share", null, percent(row.shown.share)),
        dates && spark(row),
        corpus.score && impactCell(state, row),
        byline(state, row, open === false),
      ),
    );
  };
  return h(
    "div.bars",
    {
      class: classes({
        dated: dates,
        scored: corpus.score,
        nested: parents.length,
        large: corpus.answers >= 100_000 || corpus.weights,
      }),
    },
    h(
      "div.columns",
      null,
      h(
        "span",
        null,
        parents.length > 0 &&
          h("button.link", { onclick: () => fold(parents, closed) }, closed ? "Open all" : "Close all"),
      ),
      h("span.gap", null),
      h("span", null, "Texts"),
      h("span", null, "Share"),
      dates &&
        h(
          "span.when",
          { title: `The share from ${dates.groups?.labels[0]} to ${dates.groups?.labels[dates.groups.ordered - 1]}` },
          "Trend",
        ),
      corpus.score && h("span", null, "Impact"),
    ),
    h(
      "div",
      { role: "toolbar", "aria-orientation": "vertical", "aria-label": label, "data-steps": true },
      lines.map(line),
    ),
  );
}

function marker(state: State, { aspect, topic }: Row): Child {
  const { aspects, topics } = state.answer;
  if (aspect) return swatch(aspectSwatch(state, aspects.indexOf(aspect)));
  return swatch(topic ? topicSwatch(state, topics.indexOf(topic)) : null);
}

function byline(state: State, { topic, children }: Row, closed: boolean): Child {
  const text = closed
    ? sorted(state, children)
        .map((child) => `${child.name} ${amount(state, child.shown.count)}`)
        .join(" · ")
    : topic?.words.slice(0, 7).join(", ");
  return text && h("span.words", { dir: "auto" }, text);
}

function tonesInWords(state: State, { counts }: Tally): string {
  const sampled = state.corpus.weights !== null;
  return TONE_ORDER.filter((tone) => counts[tone])
    .map((tone) => `${TONE_NAMES[tone]} ${amount(state, counts[tone], sampled)}`)
    .join(", ");
}

function bar(state: State, row: Row, longest: number): View {
  const { shares, counts } = row.shown;
  const width = (share: number) => `width:${(100 * share) / Math.max(longest, row.whole.share)}%`;
  const words = tonesInWords(state, row.shown);
  // A sample's figures need their "≈", for which there is no room.
  const figure = (tone: number) =>
    (tone === NEGATIVE || tone === POSITIVE) && !state.corpus.weights && whole(counts[tone]);
  return h(
    "span.split",
    words ? { role: "img", "aria-label": words, title: words } : null,
    // The texts without an aspect can be so many that the other bars would vanish beside theirs.
    row.whole.share > longest && h("i.break", null),
    row.shown !== row.whole && h("i.outline", { style: width(row.whole.share) }),
    [...TONE_ORDER, 0].map(
      (tone) =>
        shares[tone] > 0 &&
        h(`i.tone.${SENTIMENTS[tone] || "unread"}`, { style: width(shares[tone]), "data-count": figure(tone) }),
    ),
  );
}

function spark({ shown, whole, change }: Row): View {
  const [{ trend }, found] = [shown, shown === whole ? change : undefined];
  // The mean is in the middle and the edges are none and twice that, so a steady share looks flat.
  const mean = trend.reduce((a, b) => a + b, 0) / trend.length;
  const reach = Math.max(mean, Math.max(...trend) - mean);
  const points = trend.map(
    (share, i) => `${(i * SPARK_WIDTH) / (trend.length - 1)},${(SPARK_HEIGHT / 2) * (1 - (share - mean) / reach)}`,
  );
  const drawn = trend.length > 1 && mean > 0;
  return h(
    "span.spark",
    {
      class: found ? "clear" : "",
      title: found?.text ?? (drawn && `From ${percent(trend[0])} to ${percent(trend[trend.length - 1])}`),
    },
    drawn &&
      h(
        "svg",
        { viewBox: `0 0 ${SPARK_WIDTH} ${SPARK_HEIGHT}`, "aria-hidden": true },
        h("path", { d: `M${points.join("L")}` }),
      ),
    found &&
      h("b", { role: "img", "aria-label": found.direction > 0 ? "rose" : "fell" }, found.direction > 0 ? "↑" : "↓"),
  );
}

/** That of just the texts that the row counts, where there is one. */
function impactOf({ choices }: State, { shown, whole, impacts, chosen }: Row): Impact | undefined {
  if (shown === whole) return whole.count >= FEWEST_FOR_A_FINDING ? impacts?.all : undefined;
  if (!chosen) return undefined;
  return choices.sentiment === NEGATIVE
    ? impacts?.negative
    : choices.sentiment === POSITIVE
      ? impacts?.positive
      : undefined;
}

function impactCell(state: State, row: Row): View {
  const [impact, { score }] = [impactOf(state, row), state.corpus];
  if (!impact || !score) return h("span.impact", null);
  const { value, interval, doubtful } = impact;
  const text = signed(value, score.digits);
  const side = doubtful || !/[1-9]/.test(text) ? "" : score.sign * value < 0 ? "negative" : "positive";
  const range =
    interval &&
    `95% interval ${interval.map((end) => signed(end, score.digits)).join(" to ")}${doubtful ? ": it may be chance" : ""}`;
  return h("span.impact", { class: side, title: range }, text);
}
