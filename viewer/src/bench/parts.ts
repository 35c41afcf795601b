// Pieces that the server's dialogs share.

import { type Child, h, type View } from "../dom";
import type { Status } from "../line";

export function keyButton(label: string, key: string, onclick: (() => unknown) | undefined, kind = ""): View {
  return h("button.button", { class: kind, onclick, "aria-disabled": !onclick }, label, h("kbd", null, key));
}

export function progressBar(progress: Status["progress"], otherwise: string): Child {
  const [stage, done, total] = progress ?? [otherwise, 0, 0];
  // A bar that has once had a value cannot lose it again.
  const bar = h("progress", { key: total > 0, "aria-label": stage, ...(total ? { max: total, value: done } : {}) });
  return h("div.working", null, h("p", { "aria-live": "polite" }, `${stage}…`), bar);
}
