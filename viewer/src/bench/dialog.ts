// The server's part of the page: its buttons at the top, and the dialog in which the user codes.

import { type Child, h, iconButton } from "../dom";
import { step } from "../focus";
import type { Server } from "../server";
import type { State } from "../state";
import { auditKeys, auditView } from "./audit";
import { bookView } from "./book";
import { reopen, resumedReview } from "./cards";
import { marksView, newMarks } from "./marks";
import { focusRow, reviewKeys, reviewView } from "./review";
import type { Bench } from "./types";

const VIEWS: [Bench["view"], string, (state: State) => Bench][] = [
  ["book", "Code book", () => ({ view: "book", open: null })],
  ["review", "Review", resumedReview],
  ["marks", "Marks", newMarks],
];

function viewButtons(state: State, tag: string): Child {
  const { answer, looks } = state;
  return VIEWS.filter(([view]) => answer.learned || view === "book").map(([view, label, start]) => {
    const onclick = () => {
      if (looks.bench?.view !== view) state.show({ bench: start(state), notice: null, hovered: null, filter: null });
      focusRow(0);
    };
    return h(tag, { "aria-current": looks.bench?.view === view, onclick }, label);
  });
}

function undoButton(state: State, server: Server): Child {
  const last = state.answer.session?.undo;
  const onclick = async () => {
    const review = state.looks.bench?.view === "review" ? state.looks.bench : null;
    let text: number | null = null;
    if (review) Object.assign(review, { undoing: review.undoing + 1, unsent: undefined });
    // Or else the next Enter, which is meant for a text, would undo again.
    if (review) document.querySelector<HTMLElement>(".foto dialog")?.focus();
    const undone = await server.change(state, "undo", () => {
      text = state.answer.session?.lastReviewed ?? null;
      return {};
    });
    if (!review) return;
    review.undoing--;
    if (undone) reopen(state, review, text);
    state.show({});
    focusRow(0);
  };
  return h("button.button", { title: last, disabled: !last && !state.looks.link.waiting, onclick }, "Undo");
}

export function savedState({ looks, answer }: State): Child {
  const [{ waiting, down }, { session }] = [looks.link, answer];
  const words = down ? "Not connected" : waiting ? "Saving…" : session?.mapped ? "Saved" : "Saved · the map follows";
  return (
    session &&
    h("span.saved", { class: down ? "down" : "", title: down ?? `Every change is saved in ${session.folder}` }, words)
  );
}

export function benchActions(state: State): Child {
  const { server } = state;
  return server && h("div.actions.coding", null, viewButtons(state, "button.button"), undoButton(state, server));
}

/** It gets all keys of the page, so that they work wherever the focus is. */
export function benchKey(state: State, event: KeyboardEvent): void {
  const [{ server }, { bench }, key] = [state, state.looks, event.key.toLowerCase()];
  if (!server || !bench || (bench.view !== "audit" && bench.view !== "review")) return;
  if (key === "enter" && (event.target as Element).matches("dialog button")) return;
  const action = (bench.view === "audit" ? auditKeys(state, server, bench) : reviewKeys(state, server, bench))[key];
  if (action || step(event)) event.preventDefault();
  if (!event.repeat) action?.();
}

export function benchDialog(state: State): Child {
  const { server, looks } = state;
  const { bench, notice, link } = looks;
  if (!bench || !server) return null;
  const close = () => state.show({ bench: null });
  const stopped = link.down && `${link.down} Nothing more is taken here meanwhile.`;
  const fault = notice?.failed ? notice.text : stopped;
  const alert = fault && h("p.fault", { role: "alert" }, fault);
  if (bench.view === "audit")
    return h(
      "dialog.audit",
      { key: "audit", tabindex: -1, "aria-label": "Check the count", onclose: close },
      h("div", null, auditView(state, server, bench)),
      alert,
    );
  return h(
    "dialog.bench",
    {
      key: "bench",
      class: bench.view === "review" ? "broad" : "",
      tabindex: -1,
      "aria-label": VIEWS.find(([view]) => view === bench.view)?.[1],
      onclose: close,
    },
    h(
      "div.tabs",
      null,
      viewButtons(state, "button.tab"),
      savedState(state),
      undoButton(state, server),
      iconButton("close", "Close", close),
    ),
    h(
      `div.view.${bench.view}-view`,
      { key: bench.view },
      bench.view === "review"
        ? reviewView(state, server, bench)
        : bench.view === "marks"
          ? marksView(state, server, bench)
          : bookView(state, server, bench),
    ),
    alert,
    h("p.news.quiet", { "aria-live": "polite", dir: "auto" }, !fault && notice?.text),
  );
}
