// From the map's two or three dimensions to a plane, and from the plane to the screen.

const [LEAST_ZOOM, MOST_ZOOM] = [0.5, 400];

export class Camera {
  width = 1;
  height = 1;
  zoom = 1;
  /** The point of the plane that is in the middle of the screen. */
  centre = [0, 0];
  private basis = [1, 0, 0, 0, -1, 0, 0, 0, 0];
  private origin = [0, 0, 0];
  private size = [1, 1];

  constructor(
    readonly dims: number,
    positions: Float32Array,
    /** Yaw and pitch. */
    public turn: [number, number] = [0.55, 0.4],
  ) {
    const ranges = Array.from({ length: dims }, (_, d) => {
      let [low, high] = [Infinity, -Infinity];
      for (let i = d; i < positions.length; i += dims) {
        if (positions[i] < low) low = positions[i];
        if (positions[i] > high) high = positions[i];
      }
      return low <= high ? [low, high] : [0, 0];
    });
    const spans = ranges.map(([low, high]) => Math.max(high - low, 1));
    this.origin = [...ranges.map(([low, high]) => (low + high) / 2), 0];
    this.size = dims === 2 ? spans : [1.1 * Math.max(...spans), 1.1 * Math.max(...spans)];
    this.rotate(0, 0);
  }

  /** The longer side of the map, in the plane's units. */
  get span(): number {
    return Math.max(...this.size);
  }

  get scale(): number {
    return this.zoom * 0.92 * Math.min(this.width / this.size[0], this.height / this.size[1]);
  }

  /** Writes right, down and depth for each point. */
  flatten(positions: ArrayLike<number>, plane = new Float32Array((positions.length / this.dims) * 3)): Float32Array {
    const { basis, origin, dims } = this;
    for (let i = 0, o = 0; i < positions.length; i += dims, o += 3) {
      const x = positions[i] - origin[0];
      const y = positions[i + 1] - origin[1];
      const z = dims === 3 ? positions[i + 2] - origin[2] : 0;
      for (let row = 0; row < 3; row++)
        plane[o + row] = basis[3 * row] * x + basis[3 * row + 1] * y + basis[3 * row + 2] * z;
    }
    return plane;
  }

  toScreen(u: number, v: number): [number, number] {
    const { scale, centre } = this;
    return [this.width / 2 + (u - centre[0]) * scale, this.height / 2 + (v - centre[1]) * scale];
  }

  toPlane(x: number, y: number): [number, number] {
    const { scale, centre } = this;
    return [centre[0] + (x - this.width / 2) / scale, centre[1] + (y - this.height / 2) / scale];
  }

  project(position: ArrayLike<number>): [number, number] {
    const [u, v] = this.flatten(position);
    return this.toScreen(u, v);
  }

  pan(dx: number, dy: number): void {
    this.centre = this.toPlane(this.width / 2 - dx, this.height / 2 - dy);
  }

  /** The point under (x, y) stays there. */
  zoomBy(factor: number, x = this.width / 2, y = this.height / 2): void {
    const fixed = this.toPlane(x, y);
    this.zoom = Math.min(Math.max(this.zoom * factor, LEAST_ZOOM), MOST_ZOOM);
    const [movedX, movedY] = this.toScreen(...fixed);
    this.pan(x - movedX, y - movedY);
  }

  rotate(dx: number, dy: number): void {
    if (this.dims === 2) return;
    this.turn = [this.turn[0] - dx / 150, Math.min(Math.max(this.turn[1] + dy / 150, -1.5), 1.5)];
    const [cy, sy] = [Math.cos(this.turn[0]), Math.sin(this.turn[0])];
    const [cp, sp] = [Math.cos(this.turn[1]), Math.sin(this.turn[1])];
    this.basis = [cy, sy, 0, sy * sp, -cy * sp, -cp, sy * cp, -cy * cp, sp];
  }
}
