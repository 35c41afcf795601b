// Eases the camera and the texts to their new places, so that the eye can follow them.

import type { Camera } from "./camera";

const MILLISECONDS = 500;
const MOST_FRAMING_ZOOM = 6;

export class Motion {
  private running = new Map<string, { start: number; apply: (left: number) => void }>();

  /** `apply` gets the share of the way that is left. A motion replaces an earlier one of its name. */
  start(name: string, apply: (left: number) => void): void {
    this.running.set(name, { start: performance.now(), apply });
  }

  stop(name: string): void {
    this.running.delete(name);
  }

  /** Returns whether another frame is needed. */
  advance(): boolean {
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    for (const [name, { start, apply }] of this.running) {
      const done = still ? 1 : Math.min((performance.now() - start) / MILLISECONDS, 1);
      apply((1 - done) ** 3);
      if (done === 1) this.running.delete(name);
    }
    return this.running.size > 0;
  }

  fly(camera: Camera, centre: number[], zoom: number): void {
    const from = { centre: camera.centre, zoom: camera.zoom };
    this.start("camera", (left) => {
      camera.zoom = zoom * (from.zoom / zoom) ** left;
      camera.centre = centre.map((end, d) => end + (from.centre[d] - end) * left);
    });
  }

  /** Shows most of these texts with some of their surroundings; without any, the whole map. */
  frame(camera: Camera, plane: Float32Array, texts: number[]): void {
    const ranges = [0, 1].map((d) => {
      const values = Float32Array.from(texts, (text) => plane[3 * text + d])
        .filter(Number.isFinite)
        .sort();
      return [0.04, 0.96].map((share) => values[Math.floor(share * values.length)]);
    });
    const room = [camera.width, camera.height].map((pixels, d) => pixels / (ranges[d][1] - ranges[d][0]));
    const zoom = Math.min((0.36 * Math.min(...room) * camera.zoom) / camera.scale, MOST_FRAMING_ZOOM);
    const middle = ranges.map(([low, high]) => (low + high) / 2);
    if (zoom > 1.2) this.fly(camera, middle, zoom);
    else this.fly(camera, [0, 0], 1);
  }
}
