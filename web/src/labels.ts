// Names beside dots, each where it covers no dot and no other name.
import type * as Plot from "@observablehq/plot";
import { letterWidth } from "./plot";
import { spelt } from "./text";

interface Box {
  x: number;
  y: number;
  halfWidth: number;
  halfHeight: number;
}

const mostNamed = 60;
const nearest = 8;
// A name that has to stand further off gets a line to its dot.
const distances = [nearest, 24, 42, 62, 84];
const turns = [0, 4, 2, 6, 1, 7, 3, 5].map((eighths) => (eighths * Math.PI) / 4);

function touch(a: Box, b: Box): boolean {
  return (
    Math.abs(a.x - b.x) < a.halfWidth + b.halfWidth &&
    Math.abs(a.y - b.y) < a.halfHeight + b.halfHeight
  );
}

function shape(tag: string, attributes: Record<string, string | number>): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/** Earlier points are served first. One whose name is empty or finds no room goes without. */
export function namesBeside(points: { x: number; y: number; name: string }[]): Plot.RenderFunction {
  return (_index, scales, _values, frame) => {
    const group = shape("g", { class: "names" });
    const dots = points.map(({ x, y, name }) => ({
      x: Number(scales.x?.(x)),
      y: Number(scales.y?.(y)),
      halfWidth: 5,
      halfHeight: 5,
      name: spelt(name),
    }));
    const taken: Box[] = [...dots];
    const isFree = (box: Box): boolean =>
      box.x - box.halfWidth >= frame.marginLeft &&
      box.x + box.halfWidth <= frame.width &&
      box.y - box.halfHeight >= frame.marginTop - 8 &&
      box.y + box.halfHeight <= frame.height - frame.marginBottom &&
      !taken.some((each) => touch(each, box));
    for (const dot of dots.filter((each) => each.name).slice(0, mostNamed)) {
      const [halfWidth, halfHeight] = [(letterWidth * dot.name.length) / 2, 7.5];
      const spot = distances
        .flatMap((distance) =>
          turns.map((turn) => {
            const [across, down] = [Math.cos(turn), Math.sin(turn)];
            const [x2, y2] = [dot.x + distance * across, dot.y + distance * down];
            const [x, y] = [
              x2 + Math.round(across) * halfWidth,
              y2 + Math.round(down) * halfHeight,
            ];
            return { x, y, halfWidth, halfHeight, x2, y2, distance };
          }),
        )
        .find(isFree);
      if (!spot) continue;
      taken.push(spot);
      if (spot.distance > nearest)
        group.append(shape("line", { x1: dot.x, y1: dot.y, x2: spot.x2, y2: spot.y2 }));
      group.appendChild(shape("text", { x: spot.x, y: spot.y, dy: "0.32em" })).append(dot.name);
    }
    return group;
  };
}
