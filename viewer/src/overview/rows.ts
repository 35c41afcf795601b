// The overview's figures: a row for each aspect, topic and parent, counted under the user's choices.

import {
  type Answer,
  type Aspect,
  type Column,
  type Finding,
  type Impacts,
  NEGATIVE,
  POSITIVE,
  type Topic,
} from "../data";
import { UNCOVERED } from "../describe";
import { memo } from "../memory";
import { ASPECT, membersOf, SENTIMENT, type Selection, TOPIC } from "../selection";
import type { Looks, State } from "../state";
import { aspectImpacts, impactOfPart, scoredWeights } from "./impact";

/** A line of some 50 pixels has room for no more. */
const MOST_POINTS = 12;
/** A share of fewer texts would give the line a spike that means nothing. */
export const FEWEST_IN_POINT = 10;
/** Fewer texts than these get no card, chart or impact; and a line needs some for each of its points. */
export const [FEWEST_FOR_A_FINDING, FEWEST_IN_LINE] = [5, 20];

export interface Tally {
  count: number;
  /** Under survey weights, as are the shares. */
  share: number;
  /** These two are by sentiment. */
  counts: number[];
  shares: number[];
  /** The share in each stretch of time. */
  trend: number[];
}

export interface Row {
  key: string;
  name: string;
  aspect?: Aspect;
  topic?: Topic;
  /** Among the base: what choosing it would give. */
  whole: Tally;
  /** Among the selected texts. It is `whole` itself where they are the same. */
  shown: Tally;
  impacts: Impacts | null;
  /** A lasting rise or fall that stands out from chance. */
  change?: Finding;
  chosen: boolean;
  choose: () => void;
  children: Row[];
}

export interface Table {
  rows: Row[];
  /** How many answers the shares are of. */
  base: number;
}

export function dateColumn({ corpus }: State): Column | undefined {
  return corpus.columns.find(({ kind, groups }) => kind === "date" && groups && groups.ordered > 1);
}

/** Each text's stretch of time; -1 without a date. */
const pointsOf = memo(({ groups, codes }: Column) => {
  const [ordered, points] = [groups?.ordered ?? 0, new Int8Array(codes.length)];
  const step = Math.ceil(ordered / MOST_POINTS);
  const ofLevel = groups?.ofLevel.map((group) => (group >= 0 && group < ordered ? Math.floor(group / step) : -1)) ?? [];
  for (let i = 0; i < codes.length; i++) points[i] = ofLevel[codes[i]];
  return points;
});

const topicMembers = memo(({ topics, topicOf }: Answer) => {
  const members = topics.map((): number[] => []);
  for (let i = 0; i < topicOf.length; i++) if (topicOf[i] >= 0) members[topicOf[i]].push(i);
  return members;
});

/** The base is the answers that pass every choice but `ignored`. */
function counter(state: State, ignored: number) {
  const [{ weights, parts, answered }, { failed }, dates] = [state.corpus, state.selection, dateColumn(state)];
  const points = dates && pointsOf(dates);
  const [sizes, bases] = [new Float64Array(MOST_POINTS), new Float64Array(MOST_POINTS)];
  let [base, weight] = [0, 0];
  for (let i = 0; i < failed.length; i++) {
    if (failed[i] & ~ignored || !answered[i]) continue;
    base += weights ? weights[i] : 1;
    weight += parts ? parts[i] : 1;
    if (!points || points[i] < 0) continue;
    sizes[points[i]]++;
    bases[points[i]] += parts ? parts[i] : 1;
  }
  const drawn = [...sizes.keys()].filter((point) => sizes[point] >= FEWEST_IN_POINT && bases[point]);
  const tally = (members: number[], tones: Uint8Array | null, passed = ignored): Tally => {
    const [counts, sums, trend] = [new Float64Array(5), new Float64Array(5), new Float64Array(MOST_POINTS)];
    let dated = 0;
    for (const text of members) {
      if (failed[text] & ~passed || !answered[text]) continue;
      const tone = tones ? tones[text] : 0;
      const part = parts ? parts[text] : 1;
      counts[tone] += weights ? weights[text] : 1;
      sums[tone] += part;
      if (!points || points[text] < 0) continue;
      trend[points[text]] += part;
      dated++;
    }
    return {
      count: counts.reduce((a, b) => a + b),
      share: sums.reduce((a, b) => a + b) / (weight || 1),
      counts: [...counts],
      shares: [...sums].map((sum) => sum / (weight || 1)),
      trend: dated < FEWEST_IN_LINE ? [] : drawn.map((point) => trend[point] / bases[point]),
    };
  };
  return { base, tally };
}

function changeIn(state: State, findings: Finding[]): Finding | undefined {
  return findings.find(({ column, direction }) => direction && column === dateColumn(state)?.name);
}

const aspectTables = memo((selection: Selection, state: State): Table & { all: Row[] } => {
  const [{ answer, corpus, choices }, ignored] = [state, ASPECT | SENTIMENT];
  const { base, tally } = counter(state, ignored);
  const everything = !selection.altered && choices.topic === null && choices.parent === null;
  const tallies = (marks: Uint8Array, tones: Uint8Array | null) => {
    const whole = tally(membersOf(marks), tones);
    const shown = selection.narrowed ? tally(membersOf(marks), tones, 0) : whole;
    return { whole, shown: shown.count === whole.count ? whole : shown };
  };
  const weights = !everything && corpus.score && scoredWeights(state, corpus.score, ignored);
  const impacts = weights && corpus.score ? aspectImpacts(state, corpus.score, weights) : [];
  const all = answer.aspects.map(
    (aspect, s): Row => ({
      key: `aspect:${aspect.name}`,
      name: aspect.name,
      aspect,
      ...tallies(selection.matches[s], selection.sentiments[s]),
      impacts: everything ? aspect.impacts : (impacts[s] ?? null),
      change: everything ? changeIn(state, aspect.findings) : undefined,
      chosen: s === selection.chosen,
      choose: () => state.toggleAspect(aspect),
      children: [],
    }),
  );
  const rows: Row[] = [];
  for (const [s, { parent }] of answer.aspects.entries()) (parent === null ? rows : all[parent].children).push(all[s]);
  if (all.length) {
    rows.push({
      key: "uncovered",
      name: UNCOVERED,
      ...tallies(selection.uncovered, answer.overall),
      impacts: null,
      chosen: choices.uncovered,
      choose: () => state.toggleAspect(null),
      children: [],
    });
  }
  return { rows, base, all };
});

/** `all` has the aspects' rows by their place. */
export const aspectTable = (state: State) => aspectTables(state.selection, state);

const topicTables = memo((selection: Selection, state: State): Table => {
  const { answer, corpus, choices } = state;
  const { base, tally } = counter(state, TOPIC);
  const everything = !selection.altered && selection.chosen < 0 && !choices.uncovered && choices.sentiment === null;
  const weights = corpus.score && scoredWeights(state, corpus.score, TOPIC);
  const impact = weights && corpus.score && impactOfPart(corpus.score, weights);
  const figures = (topics: Topic[]) => {
    const members = ([] as number[]).concat(
      ...topics.map((topic) => topicMembers(answer)[answer.topics.indexOf(topic)]),
    );
    const [whole, value] = [tally(members, selection.tones), impact ? impact(members) : Number.NaN];
    return { whole, shown: whole, impacts: Number.isNaN(value) ? null : { all: { value } } };
  };
  const topicRow = (topic: Topic): Row => ({
    key: `topic:${topic.id}`,
    name: topic.name,
    topic,
    ...figures([topic]),
    change: everything ? changeIn(state, topic.findings) : undefined,
    chosen: topic.id === choices.topic,
    choose: () => state.toggleTopic(topic),
    children: [],
  });
  const wanted = (row: Row): boolean => row.whole.count > 0 || row.chosen || row.children.some(wanted);
  const parents = [...new Set(answer.topics.map((topic) => topic.parent))];
  const rows = parents.flatMap((parent): Row[] => {
    const topics = answer.topics.filter((topic) => topic.parent === parent);
    const [children, chosen] = [topics.map(topicRow).filter(wanted), parent === choices.parent];
    // A parent of one topic, or of all, would only repeat them.
    if (parent === null || (!chosen && (topics.length < 2 || parents.length < 2))) return children;
    const choose = () => state.toggleTopic(parent);
    return [{ key: `parent:${parent}`, name: parent, ...figures(topics), chosen, choose, children }];
  });
  return { rows: rows.filter(wanted), base };
});

export const topicTable = (state: State) => topicTables(state.selection, state);

/** By what choosing each would give, so that a row stays under the pointer when it is chosen. */
export function sorted(state: State, rows: Row[], order: Looks["order"] = state.looks.order): Row[] {
  const merit = ({ whole, impacts }: Row) => {
    if (order === "impact") return -(state.corpus.score?.sign ?? 1) * (impacts?.all.value ?? 0);
    return order === "size" ? whole.share : whole.shares[order === "praise" ? POSITIVE : NEGATIVE];
  };
  const last = (row: Row) => Number(row.key === "uncovered");
  return [...rows].sort((a, b) => last(a) - last(b) || merit(b) - merit(a) || b.whole.share - a.whole.share);
}

export const withDescendants = (rows: Row[]): Row[] => rows.flatMap((row) => [row, ...withDescendants(row.children)]);

export const leavesOf = (rows: Row[]): Row[] =>
  withDescendants(rows).filter((row) => (row.aspect || row.topic) && !row.children.length);
