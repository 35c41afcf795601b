// The text that the model is least sure of, with its aspects and sentiments to confirm or correct by keys.

import { type Aspect, lettersOf, MIXED, NEGATIVE, NEUTRAL, POSITIVE, passageOf, SENTIMENTS, TONE_NAMES } from "../data";
import { type Child, classes, h } from "../dom";
import { counted, percent, whole } from "../format";
import { memo } from "../memory";
import { ASPECT, SENTIMENT } from "../selection";
import type { Server } from "../server";
import type { State } from "../state";
import { keyButton } from "./parts";
import type { Card, Keys, Review } from "./types";

const TONE_KEYS = { c: NEGATIVE, n: NEUTRAL, p: POSITIVE, m: MIXED };
const DIGITS = 9;
const MOST_AT_ONCE = 10;

const teachable = (aspects: Aspect[]) => aspects.filter(({ ownKeywords }) => ownKeywords);

/** For each text, the chance that the verdict is wrong, with the cut-off taken as ½. A marked text has none. */
const doubts = memo((relevance: Float32Array, { cutoff }: Aspect) =>
  relevance.map((p) => (p < cutoff ? p / cutoff : (1 - p) / (1 - cutoff)) / 2),
);

/** The aspects that decide the order: all, or the chosen one's family. */
function asked({ answer, aspect }: State): Aspect[] {
  return teachable(aspect ? aspect.family.map((s) => answer.aspects[s]) : answer.aspects);
}

/** Among the texts that pass the search and the filters, the one with the most wrong verdicts to be expected. */
function leastSure(state: State, { behind }: Pick<Review, "behind">): Card | null {
  const { corpus, selection, answer } = state;
  const [aspects, seen] = [asked(state), new Set(behind.map(({ text }) => corpus.texts[text]))];
  const [total, marks] = [new Float32Array(corpus.texts.length), new Uint8Array(corpus.texts.length)];
  for (const aspect of aspects) {
    const own = doubts(aspect.relevance, aspect);
    for (let i = 0; i < total.length; i++) total[i] += own[i];
    for (const text of [...aspect.liked, ...aspect.unliked]) marks[text]++;
  }
  let text = -1;
  selection.each(state.aspect ? ASPECT | SENTIMENT : 0, (i) => {
    const better = corpus.answered[i] && marks[i] < aspects.length && (text < 0 || total[i] > total[text]);
    if (better && !seen.has(corpus.texts[i])) text = i;
  });
  if (text < 0) return null;
  const first = (aspect: Aspect) => Number(aspects.includes(aspect));
  const rows = teachable(answer.aspects)
    .sort((a, b) => first(b) - first(a) || b.matches[text] - a.matches[text] || b.relevance[text] - a.relevance[text])
    .map(({ name, matches, sentiments }) => {
      const said = matches[text] && (sentiments?.[text] || NEUTRAL);
      return { aspect: name, said, tone: said };
    });
  return { text, rows };
}

export function newReview(state: State): Review {
  return { view: "review", card: leastSure(state, { behind: [] }), cursor: 0, behind: [], ahead: [] };
}

function focusRow(place: number): void {
  document.querySelectorAll<HTMLElement>(".foto .judged input")[place]?.focus();
}

function setTone(state: State, card: Card, place: number, tone?: number): void {
  const row = card.rows[place];
  const likely = state.answer.aspects.find(({ name }) => name === row.aspect)?.sentiments?.[card.text];
  row.tone = tone ?? (row.tone ? 0 : likely || state.answer.overall?.[card.text] || NEUTRAL);
  state.show({});
  focusRow(place);
}

export function reviewKeys(state: State, server: Server, review: Review): Keys {
  const { card, behind, ahead } = review;
  const turnTo = (next: Card | null) => {
    review.card = next;
    state.show({});
    focusRow(0);
  };
  const back = () => {
    if (review.card) ahead.push(review.card);
    turnTo(behind.pop() ?? null);
  };
  const keys: Keys = { backspace: behind.length ? back : undefined };
  if (!card) return keys;
  const skip = () => {
    behind.push(card);
    turnTo(ahead.pop() ?? leastSure(state, review));
  };
  // The next text comes at once. If this one does not reach the disk, it comes back as the user left it.
  const confirm = async () => {
    const present = card.rows.filter(({ aspect }) => state.answer.aspects.some(({ name }) => name === aspect));
    const by = (who: "said" | "tone") =>
      Object.fromEntries(present.map((row) => [row.aspect, SENTIMENTS[row[who]] || false]));
    const [own, reviewed] = [{ row: card.text, verdicts: by("tone"), shown: by("said") }, review.unsent ?? []];
    skip();
    review.unsent = reviewed.push(own) < MOST_AT_ONCE ? reviewed : undefined;
    if (reviewed.length > 1) return;
    const leave = () => {
      if (review.unsent === reviewed) review.unsent = undefined;
      return { reviewed };
    };
    if (await server.change(state, "review", leave)) return;
    leave();
    while (behind.includes(card)) back();
  };
  for (const [key, tone] of Object.entries(TONE_KEYS)) keys[key] = () => setTone(state, card, review.cursor, tone);
  for (const place of card.rows.slice(0, DIGITS).keys()) keys[place + 1] = () => setTone(state, card, place);
  return { ...keys, s: skip, enter: state.looks.link.down ? undefined : confirm };
}

export function reviewView(state: State, server: Server, review: Review): Child {
  const [{ card }, keys, { aspect, selection, answer }] = [review, reviewKeys(state, server, review), state];
  const scope = [
    aspect && `about ${aspect.name}`,
    (aspect ? selection.altered : selection.narrowed) && "among those chosen",
  ];
  const nothing = answer.aspects.length ? "No text is left to review here." : "Add an aspect to the code book first.";
  return [
    h(
      "p.quiet",
      null,
      ["The text that foto is least sure of", ...scope].filter(Boolean).join(", "),
      ". Tick all that it is about.",
    ),
    card
      ? [
          h(
            "blockquote",
            { key: card.text, dir: "auto", "aria-live": "polite", tabindex: 0 },
            quoted(state, card, review.cursor),
          ),
          h(
            "div.judged",
            { role: "group", "aria-label": "Its aspects", "data-steps": true },
            card.rows.map((_, place) => line(state, review, card, place)),
          ),
        ]
      : h("p.empty", null, nothing),
    h(
      "div.actions",
      null,
      keyButton("Confirm", "Enter", keys.enter, "primary"),
      keyButton("Skip", "s", keys.s),
      keyButton("Back", "⌫", keys.backspace),
      h("span.quiet.keyhelp", null, "A digit or Space ticks. ↑ ↓ choose a line, and C, N, P or M its sentiment."),
    ),
    agreement(state),
  ];
}

/** With the passage that is closest to the aspect under the cursor. */
function quoted({ corpus, answer }: State, { text, rows }: Card, cursor: number): Child {
  const [letters, aspect] = [lettersOf(corpus, text), answer.aspects.find(({ name }) => name === rows[cursor]?.aspect)];
  const [start, end] = (aspect && passageOf(aspect, text)) ?? [0, letters.length];
  const [before, own, after] = [letters.slice(0, start), letters.slice(start, end), letters.slice(end)].map((part) =>
    part.join(""),
  );
  return before || after ? [before, h("span.passage", null, own), after] : own;
}

function line(state: State, review: Review, card: Card, place: number): Child {
  const { aspect, tone, said } = card.rows[place];
  const onfocus = () => {
    if (review.cursor === place) return;
    review.cursor = place;
    state.show({});
  };
  const own = state.answer.aspects.find(({ name }) => name === aspect);
  return h(
    "div.line",
    { class: classes({ ticked: tone, here: place === review.cursor }) },
    h(
      "label",
      { title: own?.description || own?.keywords.join(", ") },
      h("kbd", { "aria-hidden": true, class: place < DIGITS ? "" : "none" }, place + 1),
      h("input", {
        type: "checkbox",
        checked: tone > 0,
        "data-step": true,
        autofocus: !place,
        tabindex: place === review.cursor ? 0 : -1,
        onchange: () => setTone(state, card, place),
        onfocus,
      }),
      h("span.name", { dir: "auto" }, aspect),
      tone !== said && h("small.quiet", null, "changed"),
    ),
    (tone > 0 || place === review.cursor) &&
      h(
        "div.sides",
        { role: "group", "aria-label": `Sentiment about ${aspect}` },
        Object.values(TONE_KEYS).map((side) =>
          h(
            `button.sentiment.${SENTIMENTS[side]}`,
            { tabindex: -1, "aria-pressed": tone === side, onclick: () => setTone(state, card, place, side) },
            TONE_NAMES[side],
          ),
        ),
      ),
  );
}

function agreement({ answer }: State): Child {
  const { texts = 0, right = 0, predicted = 0, given = 0, both = 0, sameTone = 0 } = answer.session?.agreement ?? {};
  const figure = (label: string, part: number, all: number) =>
    h(
      "div",
      null,
      h("b", null, all ? percent(part / all).replace(".0", "") : "–"),
      h("span", null, `${label}: ${whole(part)} of ${whole(all)}`),
    );
  return h(
    "section.agreement",
    { "aria-label": "Agreement" },
    h("h3", null, texts ? `Agreement on ${counted(texts, "reviewed text")}` : "Agreement"),
    texts > 0 &&
      h(
        "div.figures",
        null,
        figure("whole texts right", right, texts),
        figure("its ticks kept", both, predicted),
        figure("your ticks found", both, given),
        figure("same sentiment", sameTone, both),
      ),
    h(
      "p.quiet",
      null,
      "This compares you with what foto said before it was taught the text. These are its hardest texts, so it is likely to do better on the rest. To measure that, check an aspect on a sample.",
    ),
  );
}
