// Keeps the keyboard's place. An element's `data-focus` names it, so that it can be found again after a redraw.

import type { State } from "./state";

const named = (root: HTMLElement, name: string) =>
  root.querySelector<HTMLElement>(`[data-focus="${CSS.escape(name)}"]`);

/** Returns what runs each redraw. Focus never falls out of the viewer, where its keys would no longer reach it. */
export function focusKeeper(root: HTMLElement, state: State): (redraw: () => void) => void {
  let text: number | null = null;
  let [dialog, opener] = [false, null as HTMLElement | null];
  let origin: { name?: string; element: HTMLElement | null; top: number; list: Element | null; scrolled: number };
  return (redraw) => {
    const active = root.contains(document.activeElement) ? (document.activeElement as HTMLElement) : null;
    const [name, before] = [active?.dataset.focus, text];
    const frame = () => root.querySelector<HTMLElement>("dialog[open]") ?? root.querySelector<HTMLElement>(".frame");
    if (!dialog && state.looks.bench) opener = active;
    const closing = dialog && !state.looks.bench;
    dialog = state.looks.bench !== null;
    text = state.looks.text;
    if (before === null && text !== null) {
      const list = root.querySelector(".scroll");
      origin = {
        name,
        element: active,
        top: active?.getBoundingClientRect().top ?? 0,
        list,
        scrolled: list?.scrollTop ?? 0,
      };
    }
    const typing = active?.matches("input");
    redraw();
    if (closing) (opener?.isConnected ? opener : frame())?.focus({ preventScroll: true });
    else if (text !== null && text !== before) {
      named(root, "back")?.focus({ preventScroll: true });
      if (isStacked(root)) root.querySelector("article")?.scrollIntoView({ block: "start" });
    } else if (text === null && before !== null && !typing && !(active?.isConnected && active !== frame())) {
      if (origin.list?.isConnected) origin.list.scrollTop = origin.scrolled;
      const element = origin.name ? named(root, origin.name) : origin.element?.isConnected ? origin.element : null;
      (element ?? frame())?.focus({ preventScroll: true });
      if (element && isStacked(root)) {
        element.style.scrollMarginTop = `${origin.top}px`;
        element.scrollIntoView({ block: "start" });
        element.style.scrollMarginTop = "";
      }
    } else if (
      active &&
      (!active.getClientRects().length || active.dataset.focus !== name || active.matches(":disabled"))
    ) {
      ((name && named(root, name)) || frame())?.focus({ preventScroll: true });
    }
  };
}

/** Whether the panels lie under each other, as on a phone. */
export function isStacked(element: Element): boolean {
  const frame = element.closest(".foto")?.querySelector(".frame");
  return Boolean(frame && getComputedStyle(frame).getPropertyValue("--stacked"));
}

export function goToTexts(from: Element): void {
  const root = from.closest(".foto");
  const first = [...(root?.querySelectorAll<HTMLElement>("article .link, .listed .quote") ?? [])].find(
    (own) => own.offsetParent,
  );
  first?.focus({ preventScroll: isStacked(from) });
  if (isStacked(from)) root?.querySelector(".details")?.scrollIntoView({ block: "start" });
}

/** Within an element with `data-steps`, the arrow keys move between those with `data-step`. */
export function step(event: KeyboardEvent): boolean {
  const target = event.target as HTMLElement;
  if (!target.matches("[data-step]")) return false;
  const steps = [...(target.closest("[data-steps]")?.querySelectorAll<HTMLElement>("[data-step]") ?? [])];
  const at = steps.indexOf(target);
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: steps.length - 1 }[event.key];
  if (to !== undefined) steps[to]?.focus();
  return to !== undefined;
}
