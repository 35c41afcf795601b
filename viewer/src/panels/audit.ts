// Judges a sample by keyboard. The dialog hides the map and the model's verdict, which would sway the judge.

import type { Aspect } from "../data";
import { type Child, h } from "../dom";
import type { Server } from "../server";
import type { State } from "../state";

type Verdict = boolean | null;

/** Goes on past the texts that were judged before. */
function continued(verdicts: Verdict[], texts: number[], known: Map<number, Verdict>): Verdict[] {
  const all = [...verdicts];
  while (known.has(texts[all.length])) all.push(known.get(texts[all.length]) ?? null);
  return all;
}

export async function startAudit(state: State, server: Server, { name }: Aspect): Promise<void> {
  const drawn = await server.ask<{ sheet: string; rows: number[]; known: [number, Verdict][] }>(state, "draw", {
    aspect: name,
  });
  if (!drawn) return;
  const [texts, known] = [drawn.rows, new Map(drawn.known)];
  state.show({ audit: { aspect: name, sheet: drawn.sheet, texts, known, verdicts: continued([], texts, known) } });
}

export function auditDialog(state: State): Child {
  const { server, looks, corpus } = state;
  const { audit } = looks;
  if (!audit || !server) return null;
  const { texts, verdicts, aspect, sheet } = audit;
  const next = texts[verdicts.length];
  const judged = (verdicts: (boolean | null)[]) => state.show({ audit: { ...audit, verdicts } });
  const judge = (relevant: Verdict) => () => {
    if (next === undefined) return;
    server.note(state, { aspect, row: next, relevant });
    judged(continued([...verdicts, relevant], texts, audit.known));
  };
  const back = () => judged(verdicts.slice(0, -1));
  const close = () => state.show({ audit: null });
  const finish = async () => {
    if (await server.change(state, "judged", { aspect, sheet, verdicts })) {
      state.show({ audit: { ...audit, result: state.answer.session?.message }, notice: null });
    }
  };
  const learn = async () => {
    if (await server.change(state, "learn", { aspect, sheet, verdicts })) close();
  };
  const keys: Record<string, () => unknown> = { y: judge(true), n: judge(false), s: judge(null), backspace: back };
  const button = (label: string, key: string) =>
    h(
      "button.button",
      { onclick: keys[key], disabled: key === "backspace" ? !verdicts.length : next === undefined },
      label,
      h("kbd", null, key === "backspace" ? "⌫" : key),
    );
  const onkeydown = (event: KeyboardEvent) => {
    if (!(audit.result || event.repeat || event.ctrlKey || event.metaKey)) keys[event.key.toLowerCase()]?.();
  };
  return h(
    "dialog.audit",
    { "aria-label": "Check the count", tabindex: -1, onclose: close, onkeydown },
    h("h2", { dir: "auto", tabindex: -1, autofocus: true }, audit.result ? aspect : `Is this about “${aspect}”?`),
    h("progress", { max: texts.length, value: verdicts.length }),
    h(
      "blockquote",
      { dir: "auto", "aria-live": "polite" },
      audit.result ?? corpus.texts[next] ?? "That was the last text.",
    ),
    looks.notice?.failed && h("p", { role: "alert" }, looks.notice.text),
    !audit.result &&
      h("div.actions", null, button("Yes", "y"), button("No", "n"), button("Skip", "s"), button("Back", "backspace")),
    h(
      "div.actions.last",
      null,
      h("span.quiet", null, `${verdicts.length} of ${texts.length}`),
      h("button.button", { onclick: close }, audit.result ? "Close" : "Pause"),
      audit.result
        ? state.answer.learned && h("button.button.primary", { onclick: learn }, "Improve the aspect with these")
        : h("button.button.primary", { onclick: finish }, "Estimate the count"),
    ),
  );
}
