// Describes elements and brings the page up to date in place, so that focus, scrolling and a drag survive.
// Strings only ever become text nodes and attribute values: nothing here parses HTML.

type Props = Record<string, string | number | boolean | null | undefined | ((event: never) => unknown)>;
export type Child = View | string | number | false | null | undefined | Child[];

export interface View {
  tag: string;
  props: Props;
  children: Child[];
}

const SVG_TAGS = new Set(["svg", "path", "rect", "circle", "line", "text", "title", "g"]);
const shown = new WeakMap<Node, View>();

/**
 * The tag may carry classes, as in "button.chip". An element with the prop `own` keeps its children, and a field with
 * `initial` in place of `value` keeps what is typed into it.
 */
export function h(selector: string, props: Props | null, ...children: Child[]): View {
  const [tag, ...classes] = selector.split(".");
  return { tag, props: { ...props, class: [...classes, props?.class ?? ""].join(" ").trim() || null }, children };
}

export function render(parent: Element, ...children: Child[]): void {
  const views = flat(children);
  for (const [i, view] of views.entries()) {
    let node = parent.childNodes[i];
    if (!node || !fits(node, view)) {
      const fresh = create(view);
      if (node) node.replaceWith(fresh);
      else parent.append(fresh);
      node = fresh;
    }
    if (typeof view !== "string") update(node as Element, view);
    else if (node.nodeValue !== view) node.nodeValue = view;
  }
  while (parent.childNodes.length > views.length) parent.lastChild?.remove();
}

/** An absent child keeps its place as an empty text, so that its siblings keep their elements. */
function flat(children: Child[]): (View | string)[] {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return flat(child);
    return [child && typeof child === "object" ? child : child || child === 0 ? String(child) : ""];
  });
}

function fits(node: Node, view: View | string): boolean {
  if (typeof view === "string") return node.nodeType === Node.TEXT_NODE;
  return shown.get(node)?.tag === view.tag && shown.get(node)?.props.key === view.props.key;
}

function create(view: View | string): ChildNode {
  if (typeof view === "string") return document.createTextNode(view);
  if (SVG_TAGS.has(view.tag)) return document.createElementNS("http://www.w3.org/2000/svg", view.tag);
  return document.createElement(view.tag);
}

function update(element: Element, view: View): void {
  if (shown.get(element) === view) return;
  if (!shown.has(element) && "initial" in view.props) Object.assign(element, { defaultValue: view.props.initial });
  const before = shown.get(element)?.props ?? {};
  shown.set(element, view);
  if (!view.props.own) render(element, view.children);
  for (const name of Object.keys({ ...before, ...view.props })) {
    const value = view.props[name];
    if (value === before[name] || ["key", "own", "initial"].includes(name)) continue;
    if (name.startsWith("on") || name === "checked") Object.assign(element, { [name]: value ?? null });
    else if (name === "value" && view.tag !== "option") Object.assign(element, { value: value ?? "" });
    else if (value == null || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
}

/** The names of those that hold. */
export function classes(conditions: Record<string, unknown>): string {
  return Object.keys(conditions)
    .filter((name) => conditions[name])
    .join(" ");
}

export function typed(event: Event): string {
  return (event.target as HTMLInputElement).value;
}

const ICONS = {
  lasso: "M8 2.5c3.6 0 6 1.7 6 4s-2.4 4-6 4-6-1.7-6-4 2.4-4 6-4zM4.5 10c-1.5 2 1.5 2 .5 4",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  theme: "M13.5 9.5A5.7 5.7 0 0 1 6.5 2.5a5.7 5.7 0 1 0 7 7z",
  download: "M8 2.5v8M4.5 7.5 8 11l3.5-3.5M3 13.5h10",
  down: "M4.5 6.5 8 10l3.5-3.5",
  back: "M13 8H3M7 4 3 8l4 4",
};

export function icon(name: keyof typeof ICONS): View {
  return h("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": true }, h("path", { d: ICONS[name] }));
}

export function iconButton(
  name: keyof typeof ICONS,
  label: string,
  onclick: (event: MouseEvent) => unknown,
  more: Props = {},
): View {
  return h("button.tool", { type: "button", "aria-label": label, title: label, onclick, ...more }, icon(name));
}
