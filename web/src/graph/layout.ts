import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import type { SimulationNodeDatum } from "d3-force";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

/** Nodes that were placed before start where they were, so that a live change does not shuffle the picture. */
export function layOut(keys: string[], edges: { source: number; target: number }[], before: Map<string, Point>) {
  const nodes = keys.map((key): SimulationNodeDatum => ({ ...before.get(key) }));
  forceSimulation(nodes)
    .alpha(before.size > 0 ? 0.3 : 1)
    .force("links", forceLink(edges.map(({ source, target }) => ({ source, target }))).distance(70))
    .force("apart", forceManyBody().strength(-260))
    .force("room", forceCollide(20))
    .force("x", forceX().strength(0.08))
    .force("y", forceY().strength(0.08))
    .stop()
    .tick(250);
  return new Map(keys.map((key, index) => [key, { x: nodes[index]?.x ?? 0, y: nodes[index]?.y ?? 0 }]));
}

/** Stretches the points to fill a box. */
export function fitted(points: Point[], box: Box): Point[] {
  const along = (values: number[], start: number, length: number) => {
    const least = Math.min(...values);
    const spread = Math.max(...values) - least;
    const scale = Math.min(length / spread, 3);
    return (value: number) => start + length / 2 + (value - least - spread / 2) * scale;
  };
  const across = along(
    points.map(({ x }) => x),
    box.x,
    box.width,
  );
  const down = along(
    points.map(({ y }) => y),
    box.y,
    box.height,
  );
  return points.map(({ x, y }) => ({ x: across(x), y: down(y) }));
}

/** Takes labels in order of importance, and keeps those that cover no earlier one and, unless prominent, no obstacle. */
export function legible<Label extends Box & { prominent: boolean }>(labels: Label[], obstacles: Box[]): Label[] {
  const overlap = (a: Box, b: Box) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  const kept: Label[] = [];
  for (const label of labels) {
    const covers = (box: Box) => overlap(box, label);
    if (!kept.some(covers) && (label.prominent || !obstacles.some(covers))) kept.push(label);
  }
  return kept;
}
