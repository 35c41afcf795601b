// Chooses and places the map's labels: aspects first, then parents or topics as the zoom allows. None overlap.

import { aspectColour, aspectSwatch } from "../colours";
import { isParent, squaredDistance, type Topic } from "../data";
import { amount } from "../describe";
import { shortened } from "../format";
import { aspectTable } from "../overview/rows";
import type { State } from "../state";
import type { Camera } from "./camera";

export const FAMILY = 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif';
const STYLES = {
  aspect: { size: 12, weight: 650, padding: 8, height: 22, gap: 3 },
  parent: { size: 13, weight: 650, padding: 3, height: 20, gap: 10 },
  topic: { size: 11.5, weight: 500, padding: 3, height: 16, gap: 3 },
  /** A topic that only gives the bearings: outside the selection, or between the parents. */
  aside: { size: 11, weight: 400, padding: 2, height: 15, gap: 13 },
};
const [TOPICS_FROM, FULL_NAMES_FROM] = [1.5, 2.4];
/** The square pixels of map that each aspect's label needs around it. The smaller aspects wait for a zoom. */
const ROOM_FOR_ASPECT = 55_000;
const [FEW_TOPICS, MOST_LABELS] = [20, 400];

interface Candidate {
  kind: keyof typeof STYLES;
  wordings: string[];
  position: number[];
  colour?: string;
  activate: () => void;
}

export interface Label extends Candidate {
  text: string;
  font: string;
  box: Box;
}

type Box = { x: number; y: number; width: number; height: number };

const ruler = document.createElement("canvas").getContext("2d");
const widths = new Map<string, number>();

function widthOf(text: string, font: string): number {
  if (ruler && !widths.has(font + text)) {
    ruler.font = font;
    widths.set(font + text, Math.ceil(ruler.measureText(text).width));
  }
  return widths.get(font + text) ?? 8 * text.length;
}

export function overlap(a: Box, b: Box, gap: number): boolean {
  const apart = (from: number, size: number, to: number) => from + size + gap <= to;
  return !(
    apart(a.x, a.width, b.x) ||
    apart(b.x, b.width, a.x) ||
    apart(a.y, a.height, b.y) ||
    apart(b.y, b.height, a.y)
  );
}

/** `reserved` is what other things cover. */
export function placeLabels(state: State, camera: Camera, reserved: Box[]): Label[] {
  const [taken, labels] = [[...reserved], [] as Label[]];
  const wanted = candidates(state, camera);
  for (const { position } of wanted.filter(({ kind }) => kind === "aspect")) {
    const [x, y] = camera.project(position);
    taken.push({ x: x - 5, y: y - 5, width: 10, height: 10 });
  }
  // The chosen aspect's name is in the panel too, so on the map it gives way to its topics.
  const turn = ({ kind }: Candidate) =>
    state.aspect && !isParent(state.aspect) ? ["topic", "aspect", "aside"].indexOf(kind) : 0;
  for (const candidate of wanted.sort((a, b) => turn(a) - turn(b))) {
    const { size, weight, padding, height, gap } = STYLES[candidate.kind];
    const font = `${weight} ${size}px ${FAMILY}`;
    const [x, y] = camera.project(candidate.position);
    if (x < 0 || y < 0 || x > camera.width || y > camera.height) continue;
    const options = candidate.wordings.flatMap((text) => {
      const width = widthOf(text, font) + 2 * padding;
      return offsets(candidate.kind, width, height).map(([dx, dy]) => {
        const left = Math.max(Math.min(x + dx - width / 2, camera.width - width - 2), 2);
        return { text, box: { x: left, y: y + dy - height / 2, width, height } };
      });
    });
    const free = options.find(({ box }) => {
      const inside = box.y >= 0 && box.y + height <= camera.height && box.width < camera.width;
      return inside && !taken.some((other) => overlap(box, other, gap));
    });
    if (!free) continue;
    taken.push(free.box);
    labels.push({ ...candidate, ...free, font });
  }
  return labels;
}

function offsets(kind: Candidate["kind"], width: number, height: number): number[][] {
  const [dx, dy] = [width / 2 + (kind === "aspect" ? 16 : 5), height / 2 + (kind === "aspect" ? 16 : 5)];
  const around = [0, -1, 0, 1, 1, 0, -1, 0, 1, -1, -1, -1, 1, 1, -1, 1, 0, -2.2, 0, 2.2];
  const spots = Array.from({ length: kind === "aside" ? 4 : 10 }, (_, i) => [
    around[2 * i] * dx,
    around[2 * i + 1] * dy,
  ]);
  return kind === "parent" ? [[0, 0], ...spots] : spots;
}

function wordings(name: string, most: number): string[] {
  const terms = name.split(", ");
  return [3, 2, 1].filter((count) => count <= most).map((count) => shortened(terms.slice(0, count).join(", "), 44));
}

function candidates(state: State, { zoom, width, height }: Camera): Candidate[] {
  const { answer, selection } = state;
  const found: Candidate[] = [];
  // A parent's place is only the middle of its children's, where none of its texts need lie.
  const aspects = [...aspectTable(state).all.entries()]
    .filter(([s, row]) => !row.children.length && row.shown.count && (state.aspect?.family.includes(s) ?? true))
    .sort(([, a], [, b]) => b.shown.count - a.shown.count)
    .slice(0, Math.max((width * height * zoom ** 2) / ROOM_FOR_ASPECT, 3));
  for (const [s, { aspect, shown, choose }] of aspects) {
    if (!aspect?.position) continue;
    const wordings = [`${shortened(aspect.name, 28)} · ${amount(state, shown.count)}`];
    found.push({
      kind: "aspect",
      wordings,
      position: aspect.position,
      colour: aspectSwatch(state, s) ?? aspectColour(state, s),
      activate: choose,
    });
  }
  const sizes = new Map(answer.topics.map((topic, z) => [topic, selection.topicCounts[z]]));
  const size = (topic: Topic) => sizes.get(topic) ?? 0;
  const least = selection.narrowed && !state.topic ? 0.02 * selection.count : 0;
  const topics = answer.topics
    .filter((topic) => size(topic) > least && [null, topic.parent].includes(state.choices.parent))
    .sort((a, b) => size(b) - size(a));
  const parents = [...new Set(topics.map((topic) => topic.parent))];
  const detailed = zoom >= TOPICS_FROM || topics.length <= FEW_TOPICS || selection.narrowed;
  if (!detailed && parents.length > 1) {
    for (const parent of parents) {
      const position = heart(
        topics.filter((topic) => topic.parent === parent),
        size,
      );
      found.push({
        kind: "parent",
        wordings: wordings(parent ?? "", 2),
        position,
        activate: () => parent !== null && state.toggleTopic(parent),
      });
    }
  }
  const named = new Set([
    ...(state.topic ? [state.topic] : []),
    ...(detailed && !state.topic && !(state.aspect && isParent(state.aspect)) ? topics : []),
  ]);
  const full = zoom >= FULL_NAMES_FROM || named.size <= FEW_TOPICS;
  for (const topic of [...new Set([...named, ...topics, ...answer.topics])].slice(0, MOST_LABELS)) {
    const kind = named.has(topic) ? "topic" : "aside";
    const terms = kind === "topic" ? (full ? 3 : 2) : zoom >= TOPICS_FROM || parents.length < 2 ? 2 : 1;
    const activate = () => state.toggleTopic(topic);
    found.push({ kind, wordings: wordings(topic.name, terms), position: topic.position, activate });
  }
  return found;
}

/** The topic with most of the parent around it. A mean could fall on another parent's ground. */
function heart(topics: Topic[], size: (topic: Topic) => number): number[] {
  const around = (topic: Topic) =>
    topics.reduce((sum, other) => sum + size(other) / (1 + squaredDistance(topic.position, other.position) / 40), 0);
  const merits = topics.map((topic) => around(topic) * (topic.aspect ? 0.5 : 1));
  return topics[merits.indexOf(Math.max(...merits))].position;
}
