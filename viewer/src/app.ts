// Puts the panels and the map together.

import { benchActions, benchDialog, benchKey, savedState } from "./bench/dialog";
import { h, icon, iconButton, render, type View } from "./dom";
import { downloadSelection } from "./download";
import { focusKeeper, goToTexts, step } from "./focus";
import { whole } from "./format";
import { legend } from "./map/legend";
import { MapView } from "./map/view";
import { overview } from "./overview/panel";
import { details } from "./panels/details";
import { scope, shortcut } from "./panels/scope";
import type { State } from "./state";

/** Keys and clicks anywhere in `reach` are the viewer's: the whole page, or in a notebook only the widget. */
export function mount(root: HTMLElement, state: State, reach: HTMLElement): void {
  const [map, keepingFocus] = [new MapView(state), focusKeeper(root, state)];
  root.classList.add("foto");
  root.replaceChildren();
  state.listen(() => {
    root.dataset.theme = state.looks.dark ? "dark" : "light";
    keepingFocus(() => render(root, frame(state, map, reach !== root)));
    if (!map.element.isConnected) root.querySelector(".stage")?.append(map.element);
    const dialog = root.querySelector("dialog");
    if (dialog && !dialog.open) dialog.showModal();
    map.update();
  });
  reach.addEventListener("keydown", (event) => {
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.repeat && event.key === "Enter") return event.preventDefault();
    if (state.looks.bench) return benchKey(state, event);
    const typing = (event.target as Element).matches("input:not([type=checkbox], [type=range]), textarea, select");
    if (event.key === "Escape") state.clear();
    else if (typing) return;
    else if (event.key === "/") root.querySelector<HTMLElement>("[role=searchbox]")?.focus();
    else if (event.key === "Backspace" && state.looks.text !== null) state.show({ text: null });
    else if (!step(event)) return;
    event.preventDefault();
  });
  // A double click's second half would act on the next text, or on whatever has moved under the pointer.
  const single = (event: MouseEvent) => {
    if (event.detail < 2 || !(event.target as Element).closest("button:not(.tools *), .judged label")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  reach.addEventListener("click", single, { capture: true });
  reach.addEventListener("mousedown", single, { capture: true });
  reach.addEventListener("click", (event) => {
    const inFilters = event.composedPath().some((node) => (node as Element).classList?.contains("filters"));
    if (state.looks.filter && !inFilters) state.show({ filter: null });
  });
}

function frame(state: State, map: MapView, isPage: boolean): View {
  const { notice, link, bench } = state.looks;
  return h(
    "div.frame",
    { "aria-busy": link.waiting > 0, tabindex: -1, class: state.selection.found ? "searching" : "" },
    header(state, map),
    h(
      isPage ? "main.panels" : "div.panels",
      null,
      scope(state),
      overview(state),
      details(state),
      h("section.centre", { "aria-label": "Map" }, h("div.stage", { own: true }), mapTools(state, map), legend(state)),
      h(
        "div.notice",
        { role: notice?.failed ? "alert" : null, "aria-live": "polite", hidden: !notice?.text || bench !== null },
        notice?.text,
        iconButton("close", "Dismiss", () => state.show({ notice: null })),
      ),
      shortcut(state),
    ),
    benchDialog(state),
  );
}

function header(state: State, map: MapView): View {
  const { corpus, answer, looks } = state;
  const sample = `The map and the lists hold a sample of ${whole(corpus.texts.length)}; counts are of all texts.`;
  const action = (label: string, title: string, onclick: () => void) =>
    h(
      "button.button",
      { type: "button", title, "aria-label": title, onclick },
      icon("download"),
      h("span", null, label),
    );
  return h(
    "header.top",
    null,
    h("button.button.skip", { onclick: (event: Event) => goToTexts(event.target as Element) }, "Skip to the texts"),
    h(
      "div.heading",
      null,
      h("h1", { dir: "auto" }, answer.session && `${answer.session.name}: `, answer.title),
      h("p", null, h("span.model", null, answer.model, corpus.weights && " · "), corpus.weights && sample),
      savedState(state),
    ),
    benchActions(state),
    h(
      "div.actions",
      null,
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
