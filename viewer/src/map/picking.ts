// Finds the texts under the pointer and inside a lasso, in the plane's units.

import type { Answer } from "../data";
import { extent } from "../format";
import { Camera } from "./camera";
import type { Point } from "./gestures";

/** So many corners follow a hand closely enough, and fit into an address. */
const MOST_CORNERS = 80;

export interface Lasso {
  outline: Point[];
  /** How a map of three dimensions was turned. */
  turn: Point;
  holds: Uint8Array;
}

export function lassoOf({ dims, positions }: Answer, outline: Point[], turn: Point): Lasso {
  return { outline, turn, holds: inside(new Camera(dims, positions, turn).flatten(positions), outline) };
}

/** Rounded before the texts are found, so that the address gives the same ones again. */
export function drawnLasso(answer: Answer, camera: Camera, path: Point[]): Lasso {
  const digits = Math.max(Math.ceil(Math.log10(camera.scale)), 0) + 1;
  const corners = [...path];
  // Visvalingam's rule: the corner goes that makes the least area with its neighbours.
  while (corners.length > MOST_CORNERS) {
    const areas = corners.map(([x, y], i) => {
      const [a, b] = [corners.at(i - 1) as Point, corners[(i + 1) % corners.length]];
      return Math.abs((a[0] - x) * (b[1] - y) - (b[0] - x) * (a[1] - y));
    });
    corners.splice(areas.indexOf(Math.min(...areas)), 1);
  }
  const outline = corners.map((at) => camera.toPlane(...at).map((value) => Number(value.toFixed(digits))) as Point);
  return lassoOf(answer, outline, answer.dims === 3 ? camera.turn : [0, 0]);
}

/** A selected text wins over a dimmed one that is nearer. */
export function nearest(plane: Float32Array, failed: Int32Array, [u, v]: Point, reach: number): number | null {
  let [best, least] = [-1, Infinity];
  for (let i = 0; i < failed.length; i++) {
    const squared = (plane[3 * i] - u) ** 2 + (plane[3 * i + 1] - v) ** 2;
    const cost = squared + (failed[i] ? reach ** 2 : 0);
    if (squared <= reach ** 2 && cost < least) [best, least] = [i, cost];
  }
  return best < 0 ? null : best;
}

/** By the even-odd rule: a ray from inside crosses the outline an odd number of times. */
function inside(plane: Float32Array, outline: Point[]): Uint8Array {
  const [[left, right], [top, bottom]] = [0, 1].map((d) => extent(outline.map((point) => point[d])));
  const held = new Uint8Array(plane.length / 3);
  for (let i = 0; i < held.length; i++) {
    const [u, v] = [plane[3 * i], plane[3 * i + 1]];
    if (!(u >= left && u <= right && v >= top && v <= bottom)) continue;
    for (let a = 0, b = outline.length - 1; a < outline.length; b = a++) {
      const [from, to] = [outline[a], outline[b]];
      const crosses = from[1] > v !== to[1] > v;
      if (crosses && u < from[0] + ((to[0] - from[0]) * (v - from[1])) / (to[1] - from[1])) held[i] ^= 1;
    }
  }
  return held;
}
