// The text that the model is least sure of, with its aspects and sentiments to confirm or correct by keys.

import { lettersOf, MIXED, NEGATIVE, NEUTRAL, ownKeywords, POSITIVE, passageOf, SENTIMENTS, TONE_NAMES } from "../data";
import { type Child, classes, h, typed } from "../dom";
import { counted, percent, whole } from "../format";
import type { Server } from "../server";
import type { State } from "../state";
import { bringUpToDate, DIGITS, leastSure } from "./cards";
import { keyButton } from "./parts";
import type { Card, Keys, Review } from "./types";

const TONE_KEYS = { c: NEGATIVE, n: NEUTRAL, p: POSITIVE, m: MIXED };
const MOST_AT_ONCE = 10;
/** More lines than this stand in two columns, to fit a low window. */
const MOST_IN_A_COLUMN = 13;

export function focusRow(place: number): void {
  document.querySelector<HTMLElement>(`.foto .judged [data-place="${place}"]`)?.focus();
}

function setTone(state: State, review: Review, place: number, tone?: number): void {
  const { card } = review;
  const row = card?.rows[place];
  if (!card || !row) return;
  row.tone =
    tone ?? (row.tone ? 0 : row.aspect.sentiments?.[card.text] || state.answer.overall?.[card.text] || NEUTRAL);
  const joins = place >= card.head;
  if (joins) card.rows.splice(card.head++, 0, ...card.rows.splice(place, 1));
  [card.edited, review.sought, review.cursor] = [true, "", joins ? card.head - 1 : place];
  const { cursor } = review;
  state.show({});
  focusRow(cursor);
}

/** In a very small window, or after scrolling. It is then brought into view, for the user to confirm again. */
function hidesATick(): boolean {
  const last = [...document.querySelectorAll(".foto .judged .ticked")].at(-1);
  const edge = Math.min(last?.parentElement?.getBoundingClientRect().bottom ?? 0, innerHeight);
  if (!last || last.getBoundingClientRect().bottom <= edge + 2) return false;
  last.scrollIntoView({ block: "nearest" });
  return true;
}

export function reviewKeys(state: State, server: Server, review: Review): Keys {
  const { card } = review;
  if (card) bringUpToDate(card, state.answer.aspects);
  if (review.undoing) return {};
  const turnTo = (next: Card | null) => {
    [review.card, review.sought, review.cursor] = [next, "", 0];
    state.show({});
    focusRow(0);
    document.querySelector(".foto dialog")?.scrollTo(0, 0);
  };
  const back = () => {
    if (review.card) review.ahead.push(review.card);
    turnTo(review.behind.pop() ?? null);
  };
  const keys: Keys = { backspace: review.behind.length ? back : undefined };
  if (!card) return keys;
  const skip = () => {
    review.behind.push(card);
    turnTo(review.ahead.pop() ?? leastSure(state, review));
  };
  // The next text comes at once. If this one does not reach the disk, it comes back as the user left it.
  const confirm = async () => {
    if (hidesATick()) return;
    const by = (who: "said" | "tone") =>
      Object.fromEntries(card.rows.map((row) => [row.aspect.name, SENTIMENTS[row[who]] || false]));
    const [own, reviewed] = [{ row: card.text, verdicts: by("tone"), shown: by("said") }, review.unsent ?? []];
    [card.edited, card.news] = [false, []];
    skip();
    review.unsent = reviewed.push(own) < MOST_AT_ONCE ? reviewed : undefined;
    if (reviewed.length > 1) return;
    const leave = () => {
      if (review.unsent === reviewed) review.unsent = undefined;
      return { reviewed };
    };
    if (await server.change(state, "review", leave)) return;
    leave();
    while (review.behind.includes(card)) {
      back();
      if (review.card?.rows.some(({ said, tone }) => said !== tone)) review.card.edited = true;
    }
  };
  for (const [key, tone] of Object.entries(TONE_KEYS)) keys[key] = () => setTone(state, review, review.cursor, tone);
  for (const place of card.rows.slice(0, DIGITS).keys()) keys[place + 1] = () => setTone(state, review, place);
  const find = () => document.querySelector<HTMLElement>(".foto .finder input")?.focus();
  return { ...keys, "/": find, f: find, s: skip, enter: state.looks.link.down ? undefined : confirm };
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
      "div.reviewed",
      null,
      h(
        "p.quiet",
        null,
        ["The text that foto is least sure of", ...scope].filter(Boolean).join(", "),
        ". Tick all that it is about.",
      ),
      card
        ? h(
            "blockquote",
            { key: card.text, dir: "auto", "aria-live": "polite", tabindex: 0 },
            quoted(state, card, review.cursor),
          )
        : h("p.empty", null, nothing),
      h("p.caution", { role: "status", dir: "auto", hidden: !card?.news.length }, card?.news.join(" ")),
    ),
    card && aspectList(state, review, card),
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

/** The places of the aspects that fit what was typed: by the start of the name, the name, and then a keyword. */
function found({ rows }: Card, sought: string): number[] {
  const words = sought.trim().toLowerCase();
  const ranks = rows.map(({ aspect }) => {
    const name = aspect.name.toLowerCase();
    const inKeyword = ownKeywords(aspect).some((word) => word.toLowerCase().includes(words));
    return [!words || name === words, name.startsWith(words), name.includes(words), inKeyword].indexOf(true);
  });
  return [...rows.keys()].filter((place) => ranks[place] >= 0).sort((a, b) => ranks[a] - ranks[b]);
}

function aspectList(state: State, review: Review, card: Card): Child {
  const [hits, typing] = [found(card, review.sought), review.sought.trim() !== ""];
  const [best, rest] = [typing ? card.rows[hits[0]] : undefined, hits.filter((place) => place >= card.head)];
  const seek = (sought: string) => {
    review.sought = sought;
    state.show({});
  };
  const onkeydown = (event: KeyboardEvent) => {
    event.stopPropagation();
    if (event.isComposing || !["Enter", "Escape", "ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "ArrowDown") focusRow(rest[0]);
    else if (event.key === "Enter" && best) setTone(state, review, hits[0], best.tone || undefined);
    else if (event.key !== "Enter" || !typing) {
      seek("");
      focusRow(Math.min(review.cursor, card.head - 1));
    }
  };
  const lines = (places: number[]) => places.map((place) => line(state, review, card, place));
  return h(
    "div.judged",
    { role: "group", "aria-label": "Its aspects", "data-steps": true },
    h(
      "div.head",
      { class: classes({ crowded: card.head > MOST_IN_A_COLUMN }) },
      lines([...card.rows.keys()].slice(0, card.head)),
    ),
    h(
      "div.finder",
      null,
      h("input", {
        "aria-label": "Find an aspect",
        placeholder: "Find an aspect or keyword ( / )",
        value: review.sought,
        oninput: (event: Event) => seek(typed(event)),
        onkeydown,
      }),
      h(
        "span.quiet.name",
        { "aria-live": "polite", dir: "auto" },
        best ? `Enter ticks ${best.aspect.name}` : typing ? "No such aspect" : rest.length > 0 && `${rest.length} more`,
      ),
    ),
    h("div.rest", { key: card.text, tabindex: rest.length ? 0 : null }, lines(rest)),
  );
}

/** With the passage that is closest to the aspect under the cursor. */
function quoted({ corpus }: State, { text, rows }: Card, cursor: number): Child {
  const [letters, aspect] = [lettersOf(corpus, text), rows[cursor]?.aspect];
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
  const words = ownKeywords(aspect).join(", ");
  // A crowded list shows only the present sentiment, so a press on that steps to the next.
  const pressed = (side: number) => (side === tone && card.head > MOST_IN_A_COLUMN ? (side % MIXED) + 1 : side);
  return h(
    "div.line",
    { key: aspect.name, class: classes({ ticked: tone, here: place === review.cursor }) },
    h(
      "label",
      { title: `${aspect.name}: ${aspect.description || words}` },
      h("kbd", { "aria-hidden": true, class: place < DIGITS ? "" : "none" }, place + 1),
      h("input", {
        type: "checkbox",
        checked: tone > 0,
        "data-step": true,
        "data-place": place,
        autofocus: !place,
        tabindex: place === review.cursor ? 0 : -1,
        onchange: () => setTone(state, review, place),
        onfocus,
      }),
      h("span.name", { dir: "auto" }, aspect.name),
      h("small.quiet.keywords", { dir: "auto" }, words),
      tone !== said && h("small.changed", null, "changed"),
    ),
    (tone > 0 || place === review.cursor) &&
      h(
        "div.sides",
        { role: "group", "aria-label": `Sentiment about ${aspect.name}` },
        Object.values(TONE_KEYS).map((side) =>
          h(
            `button.sentiment.${SENTIMENTS[side]}`,
            {
              tabindex: -1,
              "aria-pressed": tone === side,
              onclick: () => setTone(state, review, place, pressed(side)),
            },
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
      "With what foto said before it was taught. These are its hardest texts; to measure a count, check it on a sample.",
    ),
  );
}
