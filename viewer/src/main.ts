// The three ways in: a file's own page, the server's page, and a notebook widget.

import "./styles/base.css";
import "./styles/map.css";
import "./styles/panels.css";
import { mount } from "./app";
import { type Answer, type Corpus, unpack } from "./data";
import { Server } from "./server";
import { State } from "./state";

const prefersDark = () => matchMedia("(prefers-color-scheme: dark)").matches;

function embedded<Content>(part: string): Promise<Content> {
  const binary = atob(document.getElementById(`foto-${part}`)?.textContent ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return unpack<Content>(bytes);
}

async function openPage(root: HTMLElement): Promise<void> {
  const live = !document.getElementById("foto-corpus");
  const server = live ? new Server(new URLSearchParams(location.search).get("token") ?? "") : null;
  const load = server ? server.load.bind(server) : embedded;
  try {
    const [corpus, answer] = await Promise.all([load<Corpus>("corpus"), load<Answer>("answer")]);
    mount(root, new State(corpus, answer, server, prefersDark()));
  } catch (error) {
    root.textContent = `The map cannot be opened. The file may be cut short, or the browser too old. (${error})`;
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
  root.style.height = "680px";
  mount(root, state);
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
