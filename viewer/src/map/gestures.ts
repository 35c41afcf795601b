// Turns pointer, wheel and keys on the map into what they mean.

export type Point = [number, number];

export interface Gestures {
  /** Whether a drag that starts with this event draws a lasso. */
  lassoes(event: PointerEvent): boolean;
  /** Whether the wheel belongs to the page, unless it is a pinch. */
  scrollsPage(): boolean;
  drag(dx: number, dy: number, sideways: boolean): void;
  zoom(factor: number, at?: Point): void;
  hover(at: Point | null): void;
  click(at: Point): void;
  lasso(path: Point[], finished: boolean): void;
  reset(): void;
}

const CLICK_SLACK = 4;
const ARROWS: Record<string, Point> = {
  ArrowLeft: [40, 0],
  ArrowRight: [-40, 0],
  ArrowUp: [0, 40],
  ArrowDown: [0, -40],
};

export function listen(element: HTMLElement, on: Gestures): void {
  const pointers = new Map<number, Point>();
  let travelled = 0;
  let path: Point[] | null = null;
  const where = (event: MouseEvent): Point => {
    const { left, top } = element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };

  element.addEventListener("pointerdown", (event) => {
    pointers.set(event.pointerId, where(event));
    travelled = 0;
    path = on.lassoes(event) ? [where(event)] : null;
  });
  element.addEventListener("pointermove", (event) => {
    const [before, now] = [pointers.get(event.pointerId), where(event)];
    if (!before || !event.buttons) {
      pointers.delete(event.pointerId);
      return on.hover((event.target as Element).closest("button") ? null : now);
    }
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    const [dx, dy] = [now[0] - before[0], now[1] - before[1]];
    pointers.set(event.pointerId, now);
    travelled += Math.hypot(dx, dy);
    // Captured only once it is a drag, so that a label still gets its click.
    if (travelled > CLICK_SLACK) element.setPointerCapture(event.pointerId);
    if (other) {
      const reach = ([x, y]: Point) => Math.hypot(x - other[0], y - other[1]) + 1;
      on.zoom(reach(now) / reach(before), other);
    } else if (path) {
      path.push(now);
      on.lasso(path, false);
    } else on.drag(dx, dy, event.buttons !== 1 || event.altKey);
  });
  element.addEventListener("pointerup", (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (path && travelled > CLICK_SLACK) on.lasso(path, true);
    path = null;
  });
  // Not on pointerup: a tap's own mouse events come after that, and would land on whatever has scrolled there.
  element.addEventListener("click", (event) => {
    if (travelled <= CLICK_SLACK && !(event.target as Element).closest("button")) on.click(where(event));
  });
  element.addEventListener("pointercancel", () => pointers.clear());
  element.addEventListener("pointerleave", () => on.hover(null));
  element.addEventListener("contextmenu", (event) => event.preventDefault());
  element.addEventListener(
    "wheel",
    (event) => {
      if (on.scrollsPage() && !event.ctrlKey) return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      on.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), where(event));
    },
    { passive: false },
  );
  element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey) return;
    if (event.key in ARROWS) on.drag(...ARROWS[event.key], event.shiftKey);
    else if (event.key === "+" || event.key === "=") on.zoom(1.4);
    else if (event.key === "-") on.zoom(1 / 1.4);
    else if (event.key === "0") on.reset();
    else return;
    event.preventDefault();
  });
}
