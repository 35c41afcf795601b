// Draws the texts as dots: with WebGL 2, or more slowly on a plain canvas where that is missing.

import type { Camera } from "./camera";

const VERTEX = `#version 300 es
layout(location = 0) in vec3 place;
layout(location = 1) in vec4 colour;
uniform vec2 centre, scale;
uniform float size, span;
out vec4 tint;
out float radius;
void main() {
  radius = 0.5 * size * (0.75 + 0.45 * colour.a) * (1.0 + 0.9 * place.z / span);
  tint = vec4(colour.rgb, 1.0) * colour.a;
  gl_Position = vec4((place.xy - centre) * scale, 0.0, 1.0);
  gl_PointSize = 2.0 * radius + 1.0;
}`;
const FRAGMENT = `#version 300 es
precision mediump float;
in vec4 tint;
in float radius;
out vec4 pixel;
void main() {
  pixel = tint * clamp(radius + 0.5 - length(gl_PointCoord - 0.5) * (2.0 * radius + 1.0), 0.0, 1.0);
}`;

/** The dots in drawing order: three numbers of place and four bytes of colour for each. */
export interface Dots {
  places: Float32Array;
  colours: Uint8Array;
}

export type Painter = (dots: Dots, camera: Camera, size: number) => void;

export function painter(canvas: HTMLCanvasElement): Painter {
  const gl = canvas.getContext("webgl2", { antialias: false, depth: false });
  if (!gl) return plainPainter(canvas);
  let paint = glPainter(gl);
  canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
  canvas.addEventListener("webglcontextrestored", () => {
    paint = glPainter(gl);
  });
  return (...scene) => paint(...scene);
}

function glPainter(gl: WebGL2RenderingContext): Painter {
  const program = gl.createProgram();
  for (const [type, source] of [[gl.VERTEX_SHADER, VERTEX] as const, [gl.FRAGMENT_SHADER, FRAGMENT] as const]) {
    const shader = gl.createShader(type) as WebGLShader;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.enable(gl.BLEND);
  gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  const buffers = [gl.createBuffer(), gl.createBuffer()];
  const uniform = (name: string) => gl.getUniformLocation(program, name);
  const [centre, scale, diameter, span] = ["centre", "scale", "size", "span"].map(uniform);
  let uploaded: Dots | undefined;

  return (dots, camera, size) => {
    if (dots !== uploaded) {
      for (const [i, data] of [dots.places, dots.colours].entries()) {
        gl.bindBuffer(gl.ARRAY_BUFFER, buffers[i]);
        gl.bufferData(gl.ARRAY_BUFFER, data, gl.DYNAMIC_DRAW);
        gl.enableVertexAttribArray(i);
        gl.vertexAttribPointer(i, 3 + i, i ? gl.UNSIGNED_BYTE : gl.FLOAT, i === 1, 0, 0);
      }
      uploaded = dots;
    }
    gl.viewport(0, 0, gl.canvas.width, gl.canvas.height);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.uniform2fv(centre, camera.centre);
    gl.uniform2f(scale, (2 * camera.scale) / camera.width, (-2 * camera.scale) / camera.height);
    gl.uniform1f(diameter, (size * gl.canvas.width) / camera.width);
    gl.uniform1f(span, camera.span);
    gl.drawArrays(gl.POINTS, 0, dots.colours.length / 4);
  };
}

function plainPainter(canvas: HTMLCanvasElement): Painter {
  const context = canvas.getContext("2d");
  return ({ places, colours }, camera, size) => {
    if (!context) return;
    context.setTransform(canvas.width / camera.width, 0, 0, canvas.height / camera.height, 0, 0);
    context.clearRect(0, 0, camera.width, camera.height);
    const packed = new Uint32Array(colours.buffer);
    for (let i = 0; i < packed.length; i++) {
      const [x, y] = camera.toScreen(places[3 * i], places[3 * i + 1]);
      if (packed[i] !== packed[i - 1]) {
        context.fillStyle = `rgba(${colours.subarray(4 * i, 4 * i + 3).join()},${colours[4 * i + 3] / 255})`;
      }
      context.fillRect(x - size / 2, y - size / 2, size * 0.9, size * 0.9);
    }
  };
}
