// What is drawn over the dots: markers, rings, the lasso and, for a downloaded picture, labels.

import type { Point } from "./gestures";
import type { Label } from "./labels";

export interface Ink {
  text: string;
  paper: string;
}

export function drawRing(
  context: CanvasRenderingContext2D,
  [x, y]: Point,
  radius: number,
  ink: Ink,
  filled = false,
): void {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: ink.paper, strokeStyle: ink.text, lineWidth: filled ? 1.2 : 2 });
  if (filled) context.fill();
  context.stroke();
}

/** In its label's colour and tied to it, since a parent's children share a colour. */
export function drawStar(context: CanvasRenderingContext2D, [x, y]: Point, { box, colour }: Label, ink: Ink): void {
  const within = (value: number, from: number, size: number) => Math.min(Math.max(value, from + 8), from + size - 8);
  context.beginPath();
  context.moveTo(x, y);
  context.lineTo(within(x, box.x, box.width), within(y, box.y, box.height));
  for (const [strokeStyle, lineWidth] of [
    [ink.paper, 4.5],
    [colour, 2],
  ])
    Object.assign(context, { strokeStyle, lineWidth }).stroke();
  context.beginPath();
  for (let corner = 0; corner < 10; corner++) {
    const [angle, radius] = [(corner * Math.PI) / 5, corner % 2 ? 3.8 : 9];
    context.lineTo(x + radius * Math.sin(angle), y - radius * Math.cos(angle));
  }
  context.closePath();
  Object.assign(context, { fillStyle: colour, strokeStyle: ink.paper, lineWidth: 4.5, lineJoin: "round" });
  context.stroke();
  context.fill();
  Object.assign(context, { strokeStyle: ink.text, lineWidth: 1 }).stroke();
}

export function drawLasso(context: CanvasRenderingContext2D, path: Point[], ink: Ink): void {
  context.beginPath();
  for (const [x, y] of path) context.lineTo(x, y);
  context.closePath();
  Object.assign(context, { fillStyle: "#8882", strokeStyle: ink.text, lineWidth: 1.5 });
  context.fill("evenodd");
  context.stroke();
}

export function drawLabel(context: CanvasRenderingContext2D, { box, text, font, colour }: Label, ink: Ink): void {
  const middle: Point = [box.x + box.width / 2, box.y + box.height / 2 + 1];
  if (colour) {
    context.beginPath();
    context.roundRect(box.x, box.y, box.width, box.height, 12);
    Object.assign(context, { fillStyle: ink.paper, strokeStyle: colour, lineWidth: 2 });
    context.fill();
    context.stroke();
  }
  Object.assign(context, { font, textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  Object.assign(context, { fillStyle: ink.text, strokeStyle: ink.paper, lineWidth: 3.5 });
  context.strokeText(text, ...middle);
  context.fillText(text, ...middle);
}

export function resize(canvas: HTMLCanvasElement, width: number, height: number): void {
  const size = { width: Math.round(width), height: Math.round(height) };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
}

/** An empty canvas that is drawn on in CSS pixels. */
export function sized(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
  ratio: number,
): CanvasRenderingContext2D {
  resize(canvas, width * ratio, height * ratio);
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}
