// The three ways in: a file's own page, the server's page, and a notebook widget.

import "./styles/base.css";
import "./styles/map.css";
import "./styles/panels.css";
import "./styles/overview.css";
import "./styles/layout.css";
import "./styles/bench.css";
import { keepInAddress } from "./address";
import { mount } from "./app";
import { drafts } from "./bench/cards";
import { type Answer, type Corpus, unpack } from "./data";
import { intake } from "./intake";
import { Line, type Status } from "./line";
import { Server } from "./server";
import { State } from "./state";

const prefersDark = () => matchMedia("(prefers-color-scheme: dark)").matches;

function embedded<Content>(part: string): Promise<Content> {
  const text = document.getElementById(`foto-${part}`)?.textContent ?? "";
  // Browsers from 2025 on decode it many times faster themselves.
  const { fromBase64 } = Uint8Array as { fromBase64?: (text: string) => Uint8Array<ArrayBuffer> };
  if (fromBase64) return unpack<Content>(fromBase64(text));
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return unpack<Content>(bytes);
}

async function served(root: HTMLElement): Promise<State> {
  const line = new Line(new URLSearchParams(location.search).get("token") ?? "");
  const [server, status] = [new Server(line), await line.ask<Status>("status")];
  if (status.intake) await intake(root, line, status, prefersDark());
  const state = new State(...(await Promise.all([server.corpus(), server.answer()])), server, prefersDark());
  server.watch(state);
  addEventListener("beforeunload", (event) => {
    if (!server.reloading && (state.looks.link.waiting || drafts(state.looks.review).length)) event.preventDefault();
  });
  return state;
}

async function fromFile(): Promise<State> {
  return new State(
    ...(await Promise.all([embedded<Corpus>("corpus"), embedded<Answer>("answer")])),
    null,
    prefersDark(),
  );
}

async function openPage(root: HTMLElement): Promise<void> {
  const live = !document.getElementById("foto-corpus");
  try {
    const state = await (live ? served(root) : fromFile());
    keepInAddress(state);
    mount(root, state, document.documentElement);
  } catch (error) {
    root.textContent = `The map cannot be opened. ${live ? "" : "The file may be cut short, or the browser too old. "}(${error})`;
  }
}

interface WidgetModel {
  get(name: "corpus" | "answer"): DataView<ArrayBuffer>;
  set(name: "selected", texts: number[] | null): void;
  save_changes(): void;
}

async function render({ model, el }: { model: WidgetModel; el: HTMLElement }): Promise<void> {
  const [corpus, answer] = [await unpack<Corpus>(model.get("corpus")), await unpack<Answer>(model.get("answer"))];
  const state = new State(corpus, answer, null, document.body.dataset.jpThemeLight === "false");
  const root = el.appendChild(document.createElement("div"));
  root.style.setProperty("--height", "680px");
  // JupyterLab would take Esc, the arrow keys and a drag with Shift for its own cells.
  root.dataset.lmSuppressShortcuts = "true";
  root.addEventListener("mousedown", (event) => event.stopPropagation());
  mount(root, state, root);
  let sent: unknown;
  state.listen(() => {
    const { selection } = state;
    if (selection === sent) return;
    sent = selection;
    model.set("selected", selection.narrowed ? selection.listed.map((text) => corpus.rows[text]) : null);
    model.save_changes();
  });
}

const page = document.getElementById("foto-page");
if (page) void openPage(page);

export default { render };
