// Puts the panels and the map together.

import { h, icon, iconButton, render, typed, type View } from "./dom";
import { downloadSelection } from "./download";
import { counted, whole } from "./format";
import { legend } from "./map/legend";
import { MapView } from "./map/view";
import { aspectList } from "./panels/aspects";
import { auditDialog } from "./panels/audit";
import { details } from "./panels/details";
import { filters } from "./panels/filters";
import { topicList } from "./panels/topics";
import { searchable } from "./selection";
import type { State } from "./state";

export function mount(root: HTMLElement, state: State): void {
  const map = new MapView(state);
  root.classList.add("foto");
  root.replaceChildren();
  state.listen(() => {
    root.dataset.theme = state.looks.dark ? "dark" : "light";
    render(root, frame(state, map));
    if (!map.element.isConnected) root.querySelector(".stage")?.append(map.element);
    const dialog = root.querySelector("dialog");
    if (dialog && !dialog.open) dialog.showModal();
    map.update();
  });
  root.addEventListener("keydown", (event) => {
    if (state.looks.audit || (event.target as Element).matches("input, select")) return;
    if (event.key === "/") root.querySelector<HTMLElement>("[role=searchbox]")?.focus();
    else if (event.key === "Escape" && state.looks.text !== null) state.show({ text: null });
    else if (event.key === "Escape") state.clear();
    else return;
    event.preventDefault();
  });
  setTimeout(() => searchable(state.corpus), 200);
}

function frame(state: State, map: MapView): View {
  const { notice, busy } = state.looks;
  return h(
    "div.frame",
    { "aria-busy": busy, tabindex: -1 },
    header(state, map),
    h("nav.sidebar", { "aria-label": "Aspects and topics" }, aspectList(state), filters(state), topicList(state)),
    h("main.centre", null, h("div.stage", { own: true }), mapTools(state, map), legend(state)),
    details(state),
    h(
      "div.notice",
      { role: notice?.failed ? "alert" : null, "aria-live": "polite", hidden: !(notice?.text || busy) },
      busy ? "Working…" : notice?.text,
      !busy && iconButton("close", "Dismiss", () => state.show({ notice: null })),
    ),
    auditDialog(state),
  );
}

function header(state: State, map: MapView): View {
  const { corpus, answer, server, looks } = state;
  const { session } = answer;
  const sample = `The map and the lists hold a sample of ${whole(corpus.texts.length)}; counts are of all texts.`;
  const action = (label: string, title: string, onclick: () => void) =>
    h("button.button", { type: "button", title, "aria-label": title, onclick }, icon("download"), label);
  return h(
    "header.top",
    null,
    h(
      "div.heading",
      null,
      h("h1", { dir: "auto" }, answer.title),
      h("p", null, `${counted(answer.topics.length, "topic")} · ${answer.model}`, corpus.weights && ` · ${sample}`),
    ),
    h("input.search", {
      type: "search",
      role: "searchbox",
      "aria-label": "Search the texts",
      placeholder: "Search the texts",
      value: state.choices.query,
      oninput: (event: Event) => state.choose({ query: typed(event) }),
    }),
    h(
      "div.actions",
      null,
      server &&
        session && [
          h(
            "button.button",
            { title: session.undo, disabled: !session.undo, onclick: () => server.change(state, "undo") },
            "Undo",
          ),
          h(
            "button.button.primary",
            { disabled: !session.unsaved, onclick: () => server.change(state, "save") },
            session.unsaved ? "Save" : "Saved",
          ),
        ],
      action("CSV", "Download the selection as CSV", () => downloadSelection(state)),
      action("PNG", "Download the view as PNG", () => map.download()),
      iconButton("theme", "Dark colours", () => state.show({ dark: !looks.dark }), { "aria-pressed": looks.dark }),
    ),
  );
}

function mapTools(state: State, map: MapView): View {
  const { lassoing } = state.looks;
  return h(
    "div.tools",
    null,
    iconButton("lasso", "Lasso", () => state.show({ lassoing: !lassoing }), { "aria-pressed": lassoing }),
    iconButton("plus", "Zoom in", () => map.zoom(1.6)),
    iconButton("minus", "Zoom out", () => map.zoom(1 / 1.6)),
    iconButton("fit", "Show the whole map", () => map.reset()),
  );
}
