// The map: keeps its layers up to date with the state, and redraws only what has changed.

import { aspectColour } from "../colours";
import { positionOf } from "../data";
import { h, render } from "../dom";
import { save } from "../download";
import { isStacked } from "../focus";
import { shortened } from "../format";
import { remembered } from "../memory";
import type { State } from "../state";
import { Camera } from "./camera";
import { drawDensity } from "./density";
import { dotsOf } from "./dots";
import { listen, type Point } from "./gestures";
import { type Label, overlap, placeLabels } from "./labels";
import { drawLabel, drawLasso, drawRing, drawStar, type Ink, resize, sized } from "./marks";
import { Motion } from "./motion";
import { drawnLasso, nearest } from "./picking";
import { picture } from "./picture";
import { painter } from "./points";

const PICK_REACH = 9;
const TOOLS = { width: 54, height: 150 };

export class MapView {
  readonly element = document.createElement("div");
  private canvases = ["density", "dots", "marks"].map((name) => {
    return this.element.appendChild(Object.assign(document.createElement("canvas"), { className: name }));
  });
  private overlay = this.element.appendChild(document.createElement("div"));
  private paint = painter(this.canvases[1]);
  private camera: Camera;
  private plane: Float32Array;
  private positions: Float32Array;
  private motion = new Motion();
  private followed: string | number | null = null;
  /** Whether the user has moved the camera since it went to what is chosen. */
  private steered = false;
  private labels: Label[] = [];
  private path: Point[] = [];
  private pointed: number | null = null;
  private frame = 0;
  private dots = remembered<ReturnType<typeof dotsOf>>();
  private scene = remembered<void>();

  constructor(private state: State) {
    const { dims, positions } = state.answer;
    const camera = new Camera(dims, positions);
    this.camera = camera;
    this.plane = camera.flatten(positions);
    this.positions = positions;
    Object.assign(this.element, { className: "map", tabIndex: 0, role: "application" });
    this.element.ariaLabel = "The map. Arrow keys move it; plus and minus zoom.";
    new ResizeObserver(() => this.update()).observe(this.element);
    this.canvases[1].addEventListener("webglcontextrestored", () => this.zoom(1));
    const pick = (at: Point) =>
      nearest(this.plane, state.selection.failed, camera.toPlane(...at), PICK_REACH / camera.scale);
    listen(this.element, {
      lassoes: (event) => state.looks.lassoing || event.shiftKey,
      drag: (dx, dy, sideways) => {
        this.motion.stop("camera");
        this.steered = true;
        if (dims === 3 && !sideways) {
          camera.rotate(dx, dy);
          this.plane = camera.flatten(state.answer.positions);
        } else camera.pan(dx, dy);
        this.point(null);
      },
      scrollsPage: () => isStacked(this.element),
      zoom: (factor, at) => this.zoom(factor, at),
      hover: (at) => this.point(at && pick(at)),
      click: (at) => state.show({ text: pick(at) }),
      lasso: (path, finished) => {
        this.path = finished ? [] : path;
        if (!finished) return this.update();
        state.looks.lassoing = false;
        if (path.length > 2) state.choose({ lasso: drawnLasso(state.answer, camera, path) });
        else state.show({});
      },
      reset: () => this.reset(),
    });
  }

  update(): void {
    this.frame ||= requestAnimationFrame(() => this.draw());
  }

  zoom(factor: number, at?: Point): void {
    this.motion.stop("camera");
    this.steered = true;
    this.camera.zoomBy(factor, at?.[0], at?.[1]);
    this.point(null);
  }

  reset(): void {
    this.steered = true;
    this.motion.fly(this.camera, [0, 0], 1);
    this.update();
  }

  download(): void {
    const [ratio, ink] = [Math.max(devicePixelRatio, 2), this.ink()];
    const canvas = picture(this.state, this.camera, ratio, ink, (context) => {
      // WebGL's picture can be read only in the moment that it was drawn.
      this.draw(ratio, true);
      for (const layer of this.canvases) context.drawImage(layer, 0, 0, this.camera.width, this.camera.height);
      for (const label of this.labels) drawLabel(context, label, ink);
    });
    canvas.toBlob((file) => file && save(file, "map.png"));
    this.update();
  }

  private point(text: number | null): void {
    this.pointed = text;
    this.update();
  }

  private ink(): Ink {
    const style = getComputedStyle(this.element);
    return { text: style.getPropertyValue("--text"), paper: style.getPropertyValue("--paper") };
  }

  private draw(ratio = devicePixelRatio, afresh = false): void {
    const { state, camera } = this;
    this.frame = 0;
    [camera.width, camera.height] = [this.element.clientWidth, this.element.clientHeight];
    if (!camera.width || !camera.height) return;
    this.follow();
    const dots = this.dots([this.plane, state.selection, state.looks.colour, state.looks.dark], () =>
      dotsOf(state, this.plane),
    );
    this.scene([dots, camera.centre, camera.width, camera.height, ratio, afresh && {}], () => {
      const { aspect, answer } = state;
      const ground = sized(this.canvases[0], camera.width, camera.height, ratio);
      if (aspect) drawDensity(ground, camera, this.plane, aspect, aspectColour(state, answer.aspects.indexOf(aspect)));
      resize(this.canvases[1], camera.width * ratio, camera.height * ratio);
      const room = Math.sqrt((camera.width * camera.height) / state.corpus.texts.length);
      this.paint(dots, camera, Math.min(Math.min(Math.max(0.4 * room, 1.6), 6) * camera.zoom ** 0.4, 8));
      this.labels = placeLabels(state, camera, [{ x: camera.width - TOOLS.width, y: 0, ...TOOLS }]);
    });
    this.drawMarks(ratio);
    this.element.classList.toggle("lassoing", state.looks.lassoing);
    this.element.classList.toggle("pointing", this.pointed !== null);
  }

  /** Follows a refocus with the texts, and a newly chosen aspect or topic with the camera. */
  private follow(): void {
    const { state, camera, motion, positions: from } = this;
    const { positions: to } = state.answer;
    if (to !== from) {
      this.positions = to;
      motion.start("texts", (left) => {
        this.plane = camera.flatten(to.map((end, i) => end + (from[i] - end) * left));
      });
    }
    const chosen = state.choices.aspect ?? state.choices.topic ?? state.choices.parent;
    if (chosen !== this.followed) this.steered = false;
    if (chosen !== this.followed || (to !== from && chosen !== null && !this.steered))
      motion.frame(camera, camera.flatten(to), chosen === null ? [] : state.selection.texts);
    this.followed = chosen;
    const moving = motion.advance();
    this.element.ariaBusy = String(moving);
    if (moving) this.update();
  }

  private drawMarks(ratio: number): void {
    const { state, camera, pointed } = this;
    const { answer, looks } = state;
    const [context, ink] = [sized(this.canvases[2], camera.width, camera.height, ratio), this.ink()];
    for (const { position } of this.labels.filter(({ kind }) => kind === "topic" || kind === "aside")) {
      const [x, y] = camera.project(position);
      const hidden = this.labels.some(({ box }) => overlap(box, { x: x - 2, y: y - 2, width: 4, height: 4 }, 0));
      if (!hidden) drawRing(context, [x, y], 2.5, ink, true);
    }
    for (const label of this.labels) {
      if (label.kind === "aspect") drawStar(context, camera.project(label.position), label, ink);
    }
    for (const text of [looks.text, looks.hovered, pointed]) {
      if (text !== null) drawRing(context, camera.project(positionOf(answer, text)), 7, ink);
    }
    if (this.path.length) drawLasso(context, this.path, ink);
    const labels = this.labels.map(({ kind, text, font, colour, box, activate }) => {
      const place = `left:${box.x}px;top:${box.y}px;width:${box.width}px;height:${box.height}px`;
      const style = `${place};font:${font};border-color:${colour ?? "transparent"}`;
      return h(`button.label.${kind}`, { style, tabindex: -1, onclick: activate }, text);
    });
    render(this.overlay, labels, pointed !== null && this.tooltip(pointed));
  }

  private tooltip(text: number) {
    const { answer, corpus } = this.state;
    const { width, height } = this.camera;
    const [x, y] = this.camera.project(positionOf(answer, text));
    const across = x < width / 2 ? `left:${x + 12}px` : `right:${width - x + 12}px`;
    const down = y < height / 2 ? `top:${y + 12}px` : `bottom:${height - y + 12}px`;
    const topic = h("small", null, answer.topics[answer.topicOf[text]].name);
    return h(
      "div.tooltip",
      { role: "tooltip", dir: "auto", style: `${across};${down}` },
      shortened(corpus.texts[text], 240),
      topic,
    );
  }
}
