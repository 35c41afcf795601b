// The bar under the title: the search, the filters, and a chip for each choice.

import { choicesInWords, sizeInWords } from "../describe";
import { type Child, h, icon, iconButton, typed, type View } from "../dom";
import { goToTexts } from "../focus";
import { shortened } from "../format";
import { searchable } from "../search";
import type { State } from "../state";
import { filters } from "./filters";

export function scope(state: State): View {
  const onkeydown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    goToTexts(event.target as Element);
  };
  return h(
    "section.scope",
    { "aria-label": "Search and filters" },
    chips(state),
    h("input.search", {
      type: "search",
      role: "searchbox",
      "aria-label": "Search the texts",
      placeholder: "Search the texts",
      title: 'Finds whole words, in any order. Also "words together", and the start of a word, as in refund*',
      value: state.choices.query,
      oninput: (event: Event) => state.choose({ query: typed(event) }),
      onkeydown,
      onfocus: () => setTimeout(() => searchable(state.corpus)),
    }),
    filters(state),
  );
}

function chips(state: State): View {
  const chosen = choicesInWords(state);
  return h(
    "div.chips",
    { role: "group", "aria-label": "Choices" },
    // An open filter covers the same figure above the list.
    state.selection.narrowed && state.looks.filter && h("b.size", null, sizeInWords(state)),
    chosen.map(({ text, remove }) =>
      h(
        "span.tag.chip",
        { dir: "auto", title: text },
        shortened(text, 48),
        iconButton("close", `Remove ${shortened(text, 48)}`, remove),
      ),
    ),
    chosen.length
      ? h("button.link", { key: "clear", title: "Esc", onclick: () => state.clear() }, "Clear all")
      : h("span.quiet.hint", null, "Choose a bar to see its texts."),
  );
}

/** On a phone the list is far below the bar that was tapped, so this stays in view and leads there. */
export function shortcut(state: State): Child {
  return (
    state.selection.narrowed &&
    state.looks.text === null &&
    h(
      "div.shortcut",
      null,
      h(
        "button.button.primary",
        { onclick: (event: Event) => goToTexts(event.target as Element) },
        `Read ${sizeInWords(state)}`,
        icon("down"),
      ),
      h("button.button", { onclick: () => state.clear() }, "Clear"),
    )
  );
}
