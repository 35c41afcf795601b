// The code book: proposals to accept, and each aspect's name, keywords and place.

import { aspectSwatch } from "../colours";
import { type Aspect, isParent } from "../data";
import { type Child, classes, h, icon } from "../dom";
import { counted, whole } from "../format";
import { ask, choice, once, swatch } from "../panels/parts";
import { membersOf } from "../selection";
import type { Server } from "../server";
import type { State } from "../state";
import { progressBar } from "./parts";
import type { Book, Offer, Proposal } from "./types";

export function bookView(state: State, server: Server, book: Book): Child {
  const { answer, looks } = state;
  const propose = async () => {
    if (looks.offer?.aspects === null) return;
    state.show({ offer: { aspects: null, notices: [], declined: new Set() }, notice: null });
    const reply = await server.ask<{ aspects: Proposal[]; notices: string[] }>(state, "propose");
    state.show({ offer: reply ? { ...reply, declined: new Set() } : null });
  };
  const field = h("input", { "aria-label": "Another aspect", placeholder: "name=keyword, keyword", required: true });
  return [
    h(
      "div.actions",
      null,
      ask("Add", field, (words) => server.change(state, "add", { words })),
      answer.learned &&
        h("button.button", { onclick: propose }, answer.aspects.length ? "Propose more" : "Propose aspects"),
    ),
    h(
      "div.long",
      null,
      looks.offer && offerView(state, server, looks.offer),
      answer.aspects.length
        ? h(
            "ul.book",
            { "aria-label": "Code book" },
            answer.aspects.map((aspect) => entry(state, server, book, aspect)),
          )
        : !looks.offer && h("p.empty", null, "The code book is empty."),
    ),
  ];
}

function offerView(state: State, server: Server, offer: Offer): Child {
  if (!offer.aspects) return progressBar(state.looks.link.progress, "Proposing aspects");
  const left = offer.aspects.filter(({ name }) => !state.answer.aspects.some((own) => own.name === name));
  const names = left.map(({ name }) => name).filter((name) => !offer.declined.has(name));
  const decline = (declined: string[]) => state.show({ offer: { ...offer, declined: new Set(declined) } });
  const accept = async () => {
    if (!(await server.change(state, "accept", { names }))) return;
    state.show({ offer: names.length < left.length ? offer : null });
  };
  const item = ({ name, parent, keywords, count, quotes }: Proposal) =>
    h(
      "label.proposal",
      { dir: "auto" },
      h("input", {
        type: "checkbox",
        checked: names.includes(name),
        onchange: () =>
          decline(names.includes(name) ? [...offer.declined, name] : [...offer.declined].filter((own) => own !== name)),
      }),
      h("span", null, h("b", null, name), parent && h("span.quiet", null, ` under ${parent}`)),
      h("span.count", null, whole(count)),
      h("span.quiet.below", null, keywords.join(", ")),
      quotes.map((quote) => h("q.below", null, quote)),
    );
  return h(
    "section.offer",
    { "aria-label": "Proposals" },
    h(
      "div.actions",
      null,
      h("h3", null, left.length ? `Proposed: ${counted(left.length, "aspect")}` : "Nothing to propose"),
      left.length > 0 && [
        h(
          "button.link",
          { onclick: () => decline(names.length ? left.map(({ name }) => name) : []) },
          names.length ? "Tick none" : "Tick all",
        ),
        h("button.button.primary", { disabled: !names.length, onclick: once(accept) }, `Accept ${names.length}`),
      ],
      h("button.button", { onclick: () => state.show({ offer: null }) }, "Dismiss"),
    ),
    offer.notices.map((notice) => h("p.quiet", null, notice)),
    left.map(item),
  );
}

function entry(state: State, server: Server, book: Book, aspect: Aspect): Child {
  const { aspects } = state.answer;
  const [s, open] = [aspects.indexOf(aspect), book.open === aspect.name];
  const depth = aspects.filter(({ family }) => family.includes(s)).length - 1;
  const toggle = () => state.show({ bench: { ...book, open: open ? null : aspect.name } });
  return h(
    "li",
    { style: `--depth:${depth}`, class: classes({ open, parent: isParent(aspect) }) },
    h(
      "button.heads",
      { "aria-expanded": open, "data-focus": `book:${aspect.name}`, onclick: toggle },
      swatch(aspectSwatch(state, s)),
      h(
        "span.name",
        { dir: "auto" },
        h("b", null, aspect.name),
        h("small.quiet", null, aspect.keywords.slice(0, aspect.ownKeywords).join(", ")),
      ),
      h("span.count", null, whole(membersOf(aspect.matches).length)),
      icon("down"),
    ),
    open && editor(state, server, aspect),
  );
}

function editor(state: State, server: Server, aspect: Aspect): Child {
  const { aspects } = state.answer;
  const [parent, words] = [
    aspects[aspect.parent ?? -1]?.name ?? "",
    aspect.keywords.slice(0, aspect.ownKeywords).join(", "),
  ];
  // Afterwards the forms are those of the aspect that remains, and the keyboard is there.
  const change = async (action: string, details: object, then: string | null = aspect.name) => {
    const saved = await server.change(state, action, { aspect: aspect.name, ...details });
    if (!saved || state.looks.bench?.view !== "book") return saved;
    state.show({ bench: { view: "book", open: then } });
    document.querySelector<HTMLElement>(".foto .book .open .heads")?.focus();
    return true;
  };
  const field = (label: string, initial: string, more: object) =>
    h("input", { key: initial, "aria-label": label, initial, dir: "auto", ...more });
  const others = aspects.filter((other) => other !== aspect).map(({ name }) => [name, name]);
  const parents = aspects
    .filter((_, s) => !aspect.family.includes(s))
    .sort((a, b) => Number(isParent(b)) - Number(isParent(a)));
  return h(
    "div.editor",
    { key: aspect.name },
    ask("Rename", field("Name", aspect.name, { required: true }), (name) =>
      change("rename-aspect", { name }, name.trim()),
    ),
    words &&
      ask("Set keywords", field("Keywords", words, { required: true }), (words) => change("keywords", { words })),
    ask(
      "Move",
      field("Parent", parent, { list: "foto-parents", placeholder: "Under a parent, old or new" }),
      (parent) => change("move", { parent }),
    ),
    h(
      "datalist",
      { id: "foto-parents" },
      parents.map(({ name }) => h("option", { value: name })),
    ),
    others.length > 0 && ask("Merge", choice("Merge into", others), (into) => change("merge-aspects", { into }, into)),
    h(
      "button.link",
      { onclick: once(() => change("remove", {}, null)) },
      isParent(aspect) ? "Remove it, and keep its children" : "Remove it",
    ),
  );
}
