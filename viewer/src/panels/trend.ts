// The chosen aspect's or topic's share, by period or group, with 95% intervals.

import { aspectColour } from "../colours";
import type { Finding } from "../data";
import { type Child, h, typed, type View } from "../dom";
import { counted, percent, shortened, whole } from "../format";
import { FEWEST_FOR_A_FINDING, FEWEST_IN_POINT } from "../overview/rows";
import { ASPECT, SENTIMENT, TOPIC } from "../selection";
import type { State } from "../state";

const [WIDTH, HEIGHT, LEFT, BOTTOM] = [340, 88, 34, 16];
const MOST_BARS = 8;
const ROUND_TOPS = [0.002, 0.004, 0.01, 0.02, 0.04, 0.06, 0.1, 0.16, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8];
const Z = 1.959964;

interface Group {
  label: string;
  texts: number;
  share: number;
  low: number;
  high: number;
  title: string;
}

export function trendPanel(state: State, findings: Finding[]): Child {
  const { corpus, looks, selection, answer, aspect } = state;
  const column = corpus.columns[looks.trend];
  if (!column?.groups) return null;
  const { labels, ordered, ofLevel } = column.groups;
  // What was found in all texts says nothing of a part of them.
  const unfiltered = !selection.altered;
  const [texts, matches, base, squares, part] = [0, 0, 0, 0, 0].map(() => new Float64Array(labels.length));
  // A respondent's answers are not independent, so their weights are summed before they are squared.
  const together = new Map<number, number>();
  selection.each(ASPECT | SENTIMENT | TOPIC, (text, count) => {
    if (!corpus.answered[text]) return;
    const [group, weight] = [ofLevel[column.codes[text]], corpus.parts?.[text] ?? 1];
    texts[group] += count;
    base[group] += weight;
    const respondent = corpus.respondents && group >= 0 ? corpus.respondents[text] * labels.length + group : -1;
    const earlier = together.get(respondent) ?? 0;
    if (respondent >= 0) together.set(respondent, earlier + weight);
    squares[group] += (earlier + weight) ** 2 - earlier ** 2;
    if (selection.failed[text]) return;
    matches[group] += count;
    part[group] += weight;
  });
  const known =
    unfiltered &&
    !state.topic &&
    state.choices.parent === null &&
    state.choices.sentiment === null &&
    aspect?.trends.find((trend) => trend.column === column.name);
  const corrected = known ? known.corrected : false;
  const groups = labels.map((label, g) =>
    known
      ? described(label, known.matches[g], known.texts[g], [known.share[g], known.low[g], known.high[g]])
      : described(label, matches[g], texts[g], wilson(part[g] / base[g], base[g] ** 2 / squares[g])),
  );
  const enough = (group: Group) => group.texts >= FEWEST_IN_POINT && selection.count >= FEWEST_FOR_A_FINDING;
  const onLine = groups.slice(0, ordered).filter(enough);
  const asLine = onLine.length > (column.kind === "date" ? 2 : MOST_BARS);
  const asBars = groups.slice(asLine ? ordered : 0).filter(enough);
  const thin = groups.filter((group) => group.texts && !enough(group)).length;
  if (!ordered) asBars.sort((a, b) => b.low - a.low);
  const colour = aspect ? aspectColour(state, answer.aspects.indexOf(aspect)) : "var(--accent)";
  const highest = Math.max(...groups.filter(enough).map((group) => Math.min(group.high, 1.5 * group.share) || 0));
  const top = ROUND_TOPS.find((share) => share >= highest) ?? 1;
  return h(
    "section.trend",
    { "aria-label": "Trend", style: `--colour:${colour}` },
    h(
      "select",
      {
        "aria-label": "Share by",
        value: looks.trend,
        onchange: (event: Event) => state.show({ trend: Number(typed(event)) }),
      },
      corpus.columns.map(
        ({ groups }, c) => groups && h("option", { value: c }, `Share by ${shortened(groups.unit, 36)}`),
      ),
    ),
    corrected &&
      h("p.finding", null, "Corrected by your check. The bars and their trend lines have the model’s count."),
    asLine &&
      line(
        onLine,
        onLine.map((group) => groups.indexOf(group)),
        top,
      ),
    asBars.slice(0, MOST_BARS).map((group) => bar(group, top)),
    asBars.length > MOST_BARS && h("p.quiet", null, `Not shown: ${counted(asBars.length - MOST_BARS, "more group")}.`),
    thin > 0 &&
      h(
        "p.quiet",
        null,
        groups.some(enough)
          ? `Left out: ${counted(thin, column.kind === "date" ? "period" : "group")} with fewer than ${FEWEST_IN_POINT} texts.`
          : "These are too few texts for a chart.",
      ),
    unfiltered &&
      findings.filter((found) => found.column === column.name).map(({ text }) => h("p.finding", null, text)),
  );
}

/** `size` is Kish's effective one, so that weights and a sample widen the interval. */
function wilson(share: number, size: number): number[] {
  const centre = (share * size + Z ** 2 / 2) / (size + Z ** 2);
  const half = (Z * Math.sqrt(size * share * (1 - share) + Z ** 2 / 4)) / (size + Z ** 2);
  return [share, Math.max(centre - half, 0), Math.min(centre + half, 1)];
}

function described(label: string, matches: number, texts: number, [share, low, high]: number[]): Group {
  const title = `${label}: ${whole(matches)} of ${whole(texts)}, ${percent(share)} (${percent(low)} to ${percent(high)})`;
  return { label, texts, share, low, high, title };
}

function line(groups: Group[], places: number[], top: number): View {
  const step = (WIDTH - LEFT - 4) / (places[places.length - 1] - places[0]);
  const x = (g: number) => LEFT + (places[g] - places[0]) * step;
  const y = (share: number) => 6 + (HEIGHT - BOTTOM - 6) * (1 - Math.min(share / top, 1));
  const points = (key: "share" | "low" | "high") => groups.map((group, g) => `${x(g)},${y(group[key])}`);
  return h(
    "svg.chart",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": groups.map(({ title }) => title).join("; ") },
    [0, top / 2, top].map((share) => [
      h("line", { x1: LEFT, x2: WIDTH, y1: y(share), y2: y(share) }),
      h("text", { x: LEFT - 4, y: y(share) + 3, "text-anchor": "end" }, share ? percent(share).replace(".0", "") : "0"),
    ]),
    h("path.band", { d: `M${[...points("high"), ...points("low").reverse()].join("L")}Z` }),
    h("path.curve", { d: `M${points("share").join("L")}` }),
    h("text", { x: LEFT, y: HEIGHT - 2 }, groups[0].label),
    h("text", { x: WIDTH, y: HEIGHT - 2, "text-anchor": "end" }, groups[groups.length - 1].label),
    groups.map(({ title }, g) =>
      h("rect", { x: x(g) - step / 2, width: step, height: HEIGHT - BOTTOM }, h("title", null, title)),
    ),
  );
}

function bar({ label, share, low, high, title }: Group, top: number): View {
  const at = (value: number) => `${100 * Math.min(value / top, 1)}%`;
  return h(
    "div.bar",
    { title },
    h("span.name", { dir: "auto" }, label),
    h("span.track", { style: `--share:${at(share)};--low:${at(low)};--high:${at(high)}` }),
    h("span.count", null, percent(share)),
  );
}
