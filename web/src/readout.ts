// Reads out a chart's points to a mouse, a finger or the keyboard.
import type * as Plot from "@observablehq/plot";
import { extent } from "./data";
import { element } from "./dom";
import { spelt } from "./text";

export interface Reading {
  x: unknown;
  y: unknown;
  title: string;
}

const hint = "Point at the chart or touch it to read a figure. The arrow keys step through them.";

function pixelOf(scale: Plot.Scale | undefined, value: unknown): number {
  return Number(scale?.apply(value)) + (scale?.bandwidth ?? 0) / 2;
}

/** The chart, and below it the title of the point that has a ring. That starts at `first`. */
export function withReadout(chart: Element & Plot.Plot, points: Reading[], first = -1): Element {
  const picture =
    chart instanceof SVGElement ? chart : chart.querySelector(":scope > svg:last-child");
  if (!picture || points.length === 0) return chart;
  const [x, y] = [chart.scale("x"), chart.scale("y")];
  const places = points.map((each) => ({ x: pixelOf(x, each.x), y: pixelOf(y, each.y) }));
  const ring = document.createElementNS("http://www.w3.org/2000/svg", "circle");
  ring.classList.add("ring");
  const said = element("p", { class: "readout faint", "aria-live": "polite" }, [hint]);
  const label = picture.getAttribute("aria-label") ?? "";
  const frame = element("div", { tabindex: "0", role: "group", "aria-label": label }, [
    chart,
    said,
  ]);

  let current = -1;
  const read = (index: number): void => {
    const [point, place] = [points[index], places[index]];
    if (!point || !place || index === current) return;
    current = index;
    ring.setAttribute("cx", String(place.x));
    ring.setAttribute("cy", String(place.y));
    ring.setAttribute("r", "8");
    picture.append(ring);
    said.classList.remove("faint");
    said.textContent = spelt(point.title);
  };
  const readNearest = ({ clientX, clientY }: MouseEvent): void => {
    const { left, top } = picture.getBoundingClientRect();
    const distances = places.map((each) =>
      Math.hypot(left + each.x - clientX, top + each.y - clientY),
    );
    read(distances.indexOf(extent(distances.filter(Number.isFinite))[0]));
  };
  frame.addEventListener("pointerdown", readNearest);
  frame.addEventListener("pointermove", readNearest);
  frame.addEventListener("keydown", (event) => {
    const last = points.length - 1;
    const next = new Map([
      ["ArrowLeft", current < 0 ? last : current - 1],
      ["ArrowRight", current + 1],
      ["Home", 0],
      ["End", last],
    ]).get(event.key);
    if (next === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    read(next);
  });
  read(first);
  return frame;
}
