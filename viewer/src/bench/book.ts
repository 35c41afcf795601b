// The code book: proposals to accept, and each aspect's name, keywords and place.

import { aspectSwatch } from "../colours";
import { type Aspect, isParent, ownKeywords } from "../data";
import { type Child, classes, h, icon, typed } from "../dom";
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
    document.querySelector(".foto .long")?.scrollTo(0, 0);
    const reply = await server.ask<{ aspects: Proposal[]; notices: string[] }>(state, "propose");
    state.show({ offer: reply ? { ...reply, declined: new Set() } : null });
    document.querySelector(".foto .long")?.scrollTo(0, 0);
  };
  const field = h("input", { "aria-label": "Another aspect", placeholder: "Name: keyword, keyword", required: true });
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
        h("small.quiet", null, ownKeywords(aspect).join(", ")),
      ),
      h("span.count", null, whole(membersOf(aspect.matches).length)),
      icon("down"),
    ),
    open && editor(state, server, aspect),
  );
}

/** What was typed into an aspect's form, which stays when the form is closed. */
const unsaved = new Map<string, string>();

/** A check is of certain keywords, and a parent's are its children's too. */
function atStake({ answer }: State, aspect: Aspect): Child {
  const s = answer.aspects.indexOf(aspect);
  return answer.aspects
    .filter(({ family, judged, checked }) => family.includes(s) && (judged || checked))
    .map((own) =>
      h(
        "p.caution",
        { dir: "auto" },
        own === aspect
          ? "Other keywords, or a merge, will drop its check"
          : `Other keywords, a move or a merge will drop the check of ${own.name}`,
        own.judged ? `, with ${counted(own.judged, "judgement")}.` : ".",
      ),
    );
}

function editor(state: State, server: Server, aspect: Aspect): Child {
  const { aspects } = state.answer;
  const saved = {
    name: aspect.name,
    words: ownKeywords(aspect).join(", "),
    parent: aspects[aspect.parent ?? -1]?.name ?? "",
  };
  // Afterwards the forms are those of the aspect that remains, and the keyboard is there.
  const change = async (action: string, details: object, then: string | null = aspect.name) => {
    const done = await server.change(state, action, { aspect: aspect.name, ...details });
    if (!done || state.looks.bench?.view !== "book") return done;
    state.show({ bench: { view: "book", open: then } });
    document.querySelector<HTMLElement>(".foto .book .open .heads")?.focus();
    return true;
  };
  const draftKey = (name: keyof typeof saved) => JSON.stringify([aspect.name, name, saved[name]]);
  const field = (label: string, name: keyof typeof saved, more: object) => {
    const oninput = (event: Event) => {
      unsaved.set(draftKey(name), typed(event));
      state.show({});
    };
    const value = unsaved.get(draftKey(name)) ?? saved[name];
    return h("label", null, h("span.quiet", null, label), h("input", { name, value, oninput, dir: "auto", ...more }));
  };
  const onsubmit = once(async ({ target }) => {
    const form = target as HTMLFormElement;
    const fields = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
    const edits = Object.fromEntries(fields.filter(([name, value]) => value !== saved[name as keyof typeof saved]));
    if (!Object.keys(edits).length || !(await change("edit", edits, edits.name ?? aspect.name))) return;
    for (const name of ["name", "words", "parent"] as const) unsaved.delete(draftKey(name));
    state.show({});
  });
  const others = aspects
    .filter((other) => other !== aspect)
    .map(({ name, judged }) => [name, judged ? `${name} (drops its ${counted(judged, "judgement")})` : name]);
  const parents = aspects
    .filter((_, s) => !aspect.family.includes(s))
    .sort((a, b) => Number(isParent(b)) - Number(isParent(a)));
  return h(
    "div.editor",
    { key: aspect.name },
    h(
      "form.fields",
      { onsubmit },
      field("Name", "name", { required: true }),
      saved.words && field("Keywords", "words", { required: true }),
      field("Parent", "parent", { list: "foto-parents", placeholder: "An old or a new one; none for the top" }),
      atStake(state, aspect),
      h("button.button.primary", { type: "submit" }, "Save"),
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
