// The map as a picture to pass on. It names the choices, so that it can be read without the page.

import { colouring } from "../colours";
import { choicesInWords, sizeInWords } from "../describe";
import { shortened } from "../format";
import type { State } from "../state";
import { FAMILY } from "./labels";
import { guide } from "./legend";
import { type Ink, sized } from "./marks";

const [MARGIN, LINE, PATCH] = [16, 19, 10];

/** Something that is set in a line: words, with patches of colour before them. */
interface Piece {
  text: string;
  colours?: string[];
  gap: number;
}

type Paragraph = { font: string; pieces: Piece[] };

export function picture(
  state: State,
  { width, height }: { width: number; height: number },
  ratio: number,
  ink: Ink,
  drawMap: (context: CanvasRenderingContext2D) => void,
): HTMLCanvasElement {
  const prose = (font: string, text: string) => ({
    font,
    pieces: text.split(" ").map((word) => ({ text: `${word} `, gap: 0 })),
  });
  const choices = choicesInWords(state).map(({ text }) => shortened(text, 200));
  const { legend, scale, palette } = colouring(state);
  const ramp = scale
    ? [
        { text: scale[0], gap: 5 },
        { text: scale[1], colours: palette, gap: 16 },
      ]
    : [];
  const keys = legend.map(({ label, colour }) => ({ text: shortened(label, 40), colours: [colour], gap: 16 }));
  const { narrowed } = state.selection;
  const above = [
    prose("650 16px", narrowed ? sizeInWords(state) : state.answer.title),
    prose("13px", choices.join(" · ")),
  ];
  const source = narrowed ? ` From: ${state.answer.title}.` : "";
  const below = [{ font: "12px", pieces: [...ramp, ...keys] }, prose("12px", guide(state) + source)];

  const canvas = document.createElement("canvas");
  // Setting them once on a canvas without size tells how much room they take.
  const [top, bottom] = [above, below].map((own) => set(sized(canvas, 0, 0, 1), own, width, ink) + MARGIN);
  const context = sized(canvas, width, top + height + bottom, ratio);
  context.fillStyle = ink.paper;
  context.fillRect(0, 0, canvas.width, canvas.height);
  set(context, above, width, ink);
  context.translate(0, top);
  drawMap(context);
  context.translate(0, height);
  set(context, below, width, ink);
  return canvas;
}

/** Returns the middle of the last line. */
function set(context: CanvasRenderingContext2D, paragraphs: Paragraph[], width: number, ink: Ink): number {
  let y = 2;
  for (const { font, pieces } of paragraphs.filter(({ pieces }) => pieces.some(({ text }) => text.trim()))) {
    Object.assign(context, { font: `${font} ${FAMILY}`, textAlign: "left", textBaseline: "middle" });
    let x = Infinity;
    for (const { text, colours = [], gap } of pieces) {
      const each = colours.length > 1 ? 3 : PATCH;
      const [indent, length] = [colours.length && colours.length * each + 5, context.measureText(text).width];
      if (x + indent + length > width - MARGIN) [x, y] = [MARGIN, y + LINE];
      for (const [i, colour] of colours.entries()) {
        context.fillStyle = colour;
        context.fillRect(x + i * each, y - PATCH / 2, each, PATCH);
      }
      context.fillStyle = ink.text;
      context.fillText(text, x + indent, y, width - 2 * MARGIN - indent);
      x += indent + length + gap;
    }
  }
  return y;
}
