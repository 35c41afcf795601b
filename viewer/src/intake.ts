// The server's page before there is an analysis: drop a file, confirm its text column, and watch the fit.

import { progressBar } from "./bench/parts";
import { type Child, classes, h, render, typed } from "./dom";
import { counted } from "./format";
import type { Line, Status } from "./line";

const POLL = 300;

interface Preview {
  folder: string;
  sheets: { name: string; rows: number; hidden: boolean }[];
  /** The one that was read. */
  sheet?: string | null;
  rows: number;
  columns: { name: string; cells: string[]; likely: boolean; scale: boolean }[];
  notices: string[];
  problem: string | null;
}

const ENCODINGS = [
  "utf-8",
  "utf-8:replace",
  "utf-16",
  "windows-1252",
  "windows-1250",
  "windows-1251",
  "shift_jis",
  "gb18030",
];

/** Resolves when the server has the analysis. */
export function intake(root: HTMLElement, line: Line, first: Status, dark: boolean): Promise<void> {
  const limits = first.intake as NonNullable<Status["intake"]>;
  const plain = () => ({ sheet: "", header: "", encoding: "", format: "" });
  let [status, name, file, fault, busy, hovering] = [first, "", "", "", "", false];
  let [reading, chosen, preview] = [plain(), [] as string[], null as Preview | null];
  let [score, saved] = ["", { place: "", analyses: [] as { name: string; saved: string }[] }];
  const fields = () => ({ file, ...reading, header: reading.header ? reading.header === "yes" : null });

  async function attempt(doing: string, work: () => Promise<void>): Promise<void> {
    if (busy || status.progress) return;
    [busy, fault] = [doing, ""];
    draw();
    await work().catch((error: Error) => {
      fault = error.message;
    });
    busy = "";
    draw();
  }

  async function read(): Promise<void> {
    const asked = JSON.stringify(reading);
    preview = await line.ask<Preview>("read", fields());
    score = "";
    chosen = preview.columns.filter(({ likely }) => likely).map(({ name }) => name);
    if (asked !== JSON.stringify(reading)) await read();
  }

  const take = (files: FileList | null | undefined) =>
    attempt("Reading the file", async () => {
      if (files?.length !== 1) throw new Error("Drop one file, which holds all texts.");
      if (files[0].size > limits.largest) throw new Error(limits.tooLarge);
      [name, reading, preview] = [files[0].name, plain(), null];
      await files[0]
        .slice(0, 1)
        .arrayBuffer()
        .catch(() => {
          throw new Error("That cannot be read. If it is a folder, drop the table in it.");
        });
      ({ file } = await line.ask<{ file: string }>(`upload?name=${encodeURIComponent(name)}`, files[0]));
      await read();
    });

  const start = () =>
    attempt("Starting", async () => {
      await line.ask("start", { ...fields(), sheet: preview?.sheet, columns: chosen, score });
      status = { ...status, progress: ["Reading the file", 0, 0] };
      void follow();
    });

  const open = (name: string) =>
    attempt(`Opening ${name}`, async () => {
      await line.ask("open", { name });
      await follow();
    });

  let finish: () => void;
  async function follow(): Promise<void> {
    try {
      status = await line.ask<Status>("status");
      fault = status.trouble;
    } catch (error) {
      fault = (error as Error).message;
    }
    if (!status.intake) return finish();
    if (status.progress) setTimeout(follow, POLL);
    draw();
  }

  function option(label: string, key: keyof typeof reading, choices: string[][], free = false): Child {
    const onchange = (event: Event) => {
      reading[key] = typed(event).trim();
      void attempt("Reading the file", read);
    };
    const options = choices.map(([value, words]) => h("option", { value }, words));
    return h(
      "label",
      null,
      h("span.quiet", null, label),
      free
        ? [
            h("input", { list: `foto-${key}`, placeholder: "As foto finds it", onchange }),
            h("datalist", { id: `foto-${key}` }, options),
          ]
        : h("select", { onchange }, h("option", { value: "" }, "As foto finds it"), options),
    );
  }

  function sheetChoice({ sheets, sheet }: Preview): Child {
    const choose = (name: string) => () => {
      reading.sheet = name;
      void attempt("Reading the file", read);
    };
    return h(
      "fieldset.sheets",
      null,
      h("legend", null, h("b", null, "Which sheet holds the texts?")),
      sheets.map(({ name, rows, hidden }) =>
        h(
          "label.proposal",
          { dir: "auto" },
          h("input", { type: "radio", name: "sheet", checked: name === sheet, onchange: choose(name) }),
          h("b", null, name),
          h("span.quiet", null, counted(rows, "line"), hidden && ", hidden"),
        ),
      ),
    );
  }

  function scoreChoice({ columns }: Preview): Child {
    const offered = columns.filter(({ name, scale }) => scale && !chosen.includes(name));
    const onchange = (event: Event) => {
      score = typed(event);
    };
    if (!offered.some(({ name }) => name === score)) score = "";
    return (
      offered.length > 0 &&
      h(
        "label.scoring",
        null,
        h("b", null, "Is there a score, such as a rating?"),
        h(
          "select",
          { key: JSON.stringify([reading, chosen]), value: score, onchange },
          h("option", { value: "" }, "No score"),
          offered.map(({ name }) => h("option", { value: name }, name)),
        ),
        h("span.quiet", null, "foto then shows how far each aspect moves it."),
      )
    );
  }

  function savedAnalyses(): Child {
    return h(
      "section",
      { "aria-label": "Saved analyses" },
      h("h2", null, "Or go on with an analysis"),
      h("p.quiet", null, `In ${saved.place}`),
      saved.analyses.map(({ name, saved }) =>
        h(
          "button.row",
          { onclick: () => open(name) },
          h("b.name", { dir: "auto" }, name),
          h("span.count", null, saved),
        ),
      ),
    );
  }

  function confirmation(preview: Preview): Child {
    const { folder, sheets, rows, columns, notices, problem } = preview;
    const toggle = (column: string) => () => {
      chosen = columns.map(({ name }) => name).filter((own) => chosen.includes(own) !== (own === column));
      draw();
    };
    const same = (values: string[]) => values.map((value) => [value, value]);
    return h(
      "div.confirmation",
      { key: file },
      h("h2", { dir: "auto" }, name, columns.length > 0 && h("span.quiet", null, ` ${counted(rows, "row")}`)),
      sheets.length > 1 && sheetChoice(preview),
      problem && h("p.fault", { role: "alert" }, problem),
      notices.map((notice) => h("p.quiet", null, notice)),
      h(
        "div.reading",
        null,
        option("First row", "header", [
          ["yes", "Column names"],
          ["no", "A text"],
        ]),
        !sheets.length && option("Encoding", "encoding", same(ENCODINGS), true),
        option("Format", "format", same(limits.formats)),
      ),
      columns.length > 0 && [
        h(
          "fieldset",
          null,
          h(
            "legend",
            null,
            h("b", null, "Which column holds the texts?"),
            h("span.quiet", null, " Tick several for several questions."),
          ),
          [...columns]
            .sort((a, b) => Number(b.likely) - Number(a.likely))
            .map(({ name, cells }) =>
              h(
                "label.proposal",
                { dir: "auto" },
                h("input", { type: "checkbox", checked: chosen.includes(name), onchange: toggle(name) }),
                h("b", null, name),
                h("span.quiet.below", null, cells.join(" · ") || "(empty)"),
              ),
            ),
        ),
        scoreChoice(preview),
        h(
          "div.actions.start",
          null,
          h("button.button.primary", { disabled: !chosen.length || Boolean(busy), onclick: start }, "Analyse"),
          h("span.quiet", null, `It will be saved in ${folder}`),
        ),
      ],
    );
  }

  function draw(): void {
    const onchange = (event: Event) => {
      const field = event.target as HTMLInputElement;
      void take(field.files).then(() => Object.assign(field, { value: "" }));
    };
    const fitting = status.progress !== null;
    render(
      root,
      h(
        "main.intake",
        null,
        h("h1", null, fitting ? `Analysing ${name || "your file"}` : "What do your texts say?"),
        h(
          "label.drop",
          { hidden: fitting, class: classes({ hovering, small: preview }) },
          h("b", null, preview ? "Drop another file, or choose one" : "Drop a file here, or choose one"),
          !preview &&
            h(
              "span.quiet",
              null,
              `Excel, CSV, SPSS, JSON, Parquet or plain text, up to ${limits.largest / 1e6} MB. It stays on this computer.`,
            ),
          h("input.unseen", { type: "file", onchange }),
        ),
        fault && h("p.fault", { role: "alert" }, fault),
        (fitting || busy) && progressBar(status.progress, busy),
        fitting &&
          h(
            "div.actions",
            null,
            h("button.button", { onclick: () => line.ask("cancel", {}).catch(() => {}) }, "Cancel"),
            h(
              "span.quiet",
              null,
              "foto reads the texts, proposes a code book and draws the map.",
              preview && ` All is saved in ${preview.folder}`,
            ),
          ),
        h("div", { hidden: fitting }, preview ? confirmation(preview) : saved.analyses.length > 0 && savedAnalyses()),
      ),
    );
  }

  const onDrag = (event: DragEvent) => {
    event.preventDefault();
    hovering = event.type === "dragover";
    if (event.type === "drop") void take(event.dataTransfer?.files);
    draw();
  };
  const listening = new AbortController();
  for (const kind of ["dragover", "dragleave", "drop"] as const) addEventListener(kind, onDrag, listening);
  root.classList.add("foto");
  root.dataset.theme = dark ? "dark" : "light";
  root.replaceChildren();
  draw();
  void line.ask<typeof saved>("saved", {}).then(
    (reply) => {
      saved = reply;
      if (status.intake) draw();
    },
    () => {},
  );
  return new Promise<void>((resolve) => {
    finish = resolve;
    if (status.progress) void follow();
  }).then(() => listening.abort());
}
