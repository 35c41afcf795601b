// Judges a sample by keyboard. The dialog hides the map and the model's verdict, which would sway the judge.

import type { Aspect } from "../data";
import { type Child, h } from "../dom";
import type { Server } from "../server";
import type { State } from "../state";
import { keyButton } from "./parts";
import type { Audit, Keys } from "./types";

/** The first place from this one on whose text has not been judged. */
function open({ texts, known }: Pick<Audit, "texts" | "known">, from = 0): number {
  const place = texts.findIndex((text, i) => i >= from && !known.has(text));
  return place < 0 ? texts.length : place;
}

export async function startAudit(state: State, server: Server, { name }: Aspect): Promise<void> {
  const check = (await server.change(state, "draw", { aspect: name })) && state.answer.session?.check;
  if (!check) return;
  const sample = { texts: check.rows, known: new Map(check.known) };
  state.show({ bench: { view: "audit", aspect: name, ...sample, at: open(sample) } });
}

export function auditKeys(state: State, server: Server, audit: Audit): Keys {
  const [{ at }, row] = [audit, audit.texts[audit.at]];
  const go = (place: number) => {
    audit.at = place;
    state.show({});
  };
  // The next text comes at once. If a judgement does not reach the disk, its text comes back.
  const judge = (relevant: boolean | null) => async () => {
    go(audit.known.has(row) ? at + 1 : open(audit, at + 1));
    const saved = await server.change(state, "note", () => ({ aspect: audit.aspect, row, relevant }));
    if (saved) audit.known.set(row, relevant);
    go(saved ? audit.at : Math.min(audit.at, at));
  };
  if (audit.result) return {};
  const judging = row !== undefined && !state.looks.link.down;
  return {
    ...(judging ? { y: judge(true), n: judge(false), s: judge(null) } : {}),
    backspace: at ? () => go(at - 1) : undefined,
  };
}

export function auditView(state: State, server: Server, audit: Audit): Child {
  const [{ texts, aspect, known }, keys] = [audit, auditKeys(state, server, audit)];
  const [done, earlier] = [open(audit), known.get(texts[audit.at])];
  const close = () => state.show({ bench: null });
  const estimate = async () => {
    if (state.looks.link.waiting > 0 && audit.result !== undefined) return;
    audit.result = "";
    const saved = await server.change(state, "estimate", { aspect });
    audit.result = saved ? state.answer.session?.message : undefined;
    state.show(saved ? { notice: null } : {});
  };
  const learn = async () => {
    if (!state.looks.link.waiting && (await server.change(state, "learn", { aspect }))) close();
  };
  return [
    h("h2", { dir: "auto", tabindex: -1, autofocus: true }, audit.result ? aspect : `Is this about “${aspect}”?`),
    h("progress", { max: texts.length, value: done, "aria-label": "Judged" }),
    h(
      "blockquote",
      { dir: "auto", "aria-live": "polite", tabindex: 0 },
      audit.result || (state.corpus.texts[texts[audit.at]] ?? "That was the last text."),
    ),
    !audit.result &&
      h(
        "div.actions",
        null,
        keyButton("Yes", "y", keys.y),
        keyButton("No", "n", keys.n),
        keyButton("Skip", "s", keys.s),
        keyButton("Back", "⌫", keys.backspace),
        earlier !== undefined &&
          h("span.quiet", null, earlier === null ? "Skipped" : `You said ${earlier ? "yes" : "no"}`),
      ),
    h(
      "div.actions.last",
      null,
      h("span.quiet", null, `${done} of ${texts.length}`),
      h("button.button", { onclick: close }, audit.result ? "Close" : "Pause"),
      audit.result
        ? state.answer.learned && h("button.button.primary", { onclick: learn }, "Improve the aspect with these")
        : h("button.button.primary", { onclick: estimate }, "Estimate the count"),
    ),
  ];
}
