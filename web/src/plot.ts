// What all charts share.
import * as Plot from "@observablehq/plot";
import { extent } from "./data";
import { spelt } from "./text";

/** Okabe and Ito's colours, which stay apart under colour blindness, with grey for their black. */
export const palette = [
  "#0072b2",
  "#e69f00",
  "#009e73",
  "#cc79a7",
  "#56b4e9",
  "#d55e00",
  "#8c8c8c",
  "#d6c51e",
];

const letterWidth = 7.4;

export function width(): number {
  return document.querySelector("main")?.clientWidth ?? 640;
}

/** Room for the longest of these labels, as far as the screen has it. */
export function marginFor(labels: string[]): number {
  return Math.min(
    width() * 0.45,
    20 + letterWidth * extent([0, ...labels.map((each) => each.length)])[1],
  );
}

/** A colour for each name, with a legend. */
export function coloured(names: string[]): Plot.PlotOptions {
  return {
    color: { type: "categorical", domain: names, range: palette, legend: true, tickFormat: spelt },
  };
}

/** A colour and a shape. There are eight of one and seven of the other, so 56 names stay apart. */
export function shaped(names: string[]): Plot.PlotOptions {
  return {
    color: { type: "categorical", domain: names, range: palette },
    symbol: { type: "categorical", domain: names, legend: names.length > 1, tickFormat: spelt },
  };
}

/** Names along the bottom, which lean when they are crowded. Where even that won't do, some are left out. */
export function namesAcross(
  label: string,
  names: string[],
  type: "point" | "band",
  room: number,
): Plot.PlotOptions {
  const longest = marginFor(names);
  const leans = names.length * letterWidth * extent(names.map((each) => each.length + 1))[1] > room;
  const every = Math.ceil((names.length * 18) / room);
  const cut = (name: string): string =>
    leans && name.length > 20 ? `${name.slice(0, 19)}…` : name;
  return {
    x: {
      type,
      label,
      domain: names,
      ticks: names.filter((_, i) => i % every === 0),
      tickFormat: (name: string) => cut(spelt(name)),
      tickRotate: leans ? -60 : 0,
      ...(type === "band" && { padding: 0.02 }),
    },
    marginBottom: leans ? 30 + 0.87 * Math.min(longest, 170) : 44,
  };
}

/** A row for each name, with room for it at the left. A long name wraps. */
export function namesDown(
  label: string,
  names: string[],
  leastHeight = 26,
): Plot.PlotOptions & { marginLeft: number; height: number } {
  const marginLeft = Math.max(marginFor(names), 28);
  const letters = Math.max(2, Math.floor((marginLeft - 19) / letterWidth));
  const line = new RegExp(`.{1,${letters}}(?: |$)|.{1,${letters - 1}}[=_]|.{1,${letters}}`, "g");
  const linesOf = (name: string): string[] => spelt(name).match(line) ?? [""];
  const lines = extent([1, ...names.map((each) => linesOf(each).length)])[1];
  return {
    y: {
      type: "band",
      label,
      domain: names,
      padding: 0.08,
      ticks: names,
      tickSize: 0,
      tickFormat: (name: string) => linesOf(name).join("\n"),
    },
    marginLeft,
    height: 74 + Math.max(leastHeight, 14 * lines + 8) * names.length,
  };
}

function labelsOf({ ticks, tickFormat }: Plot.ScaleOptions): string[] {
  return Array.isArray(ticks) && typeof tickFormat === "function"
    ? ticks.map((each, i) => String(tickFormat(each, i)))
    : [];
}

// Left to itself, Plot drops most labels of a log axis. A text channel keeps them.
function axis(
  mark: typeof Plot.axisX,
  scale: Plot.ScaleOptions,
  labelAnchor: "center" | "top",
): Plot.Markish {
  const { ticks, tickFormat, tickRotate, tickSize } = scale;
  const letters = Math.floor((width() - (labelAnchor === "top" ? 10 : 90)) / 6.6);
  const whole = spelt(scale.label ?? "");
  const short = whole.length > letters ? whole.replace(/ \(\w+ is better\)$/, "") : whole;
  const label = short.length > letters ? `${short.slice(0, letters - 1)}…` : short;
  const options = { label, labelAnchor, labelArrow: false, tickRotate, tickSize };
  return Array.isArray(ticks) && typeof tickFormat === "function"
    ? mark(ticks, { ...options, text: tickFormat })
    : mark({ ...options, ticks });
}

export function draw(
  label: string,
  { x = {}, y = {}, marks = [], ...options }: Plot.PlotOptions,
): Element {
  const made = Plot.plot({
    width: width(),
    height: Math.min(420, Math.max(300, width() / 2)) + (options.marginBottom ?? 44) - 44,
    marginLeft: Math.max(44, marginFor(labelsOf(y))),
    marginRight: 34,
    marginTop: 30,
    marginBottom: 44,
    style: { fontSize: "12px" },
    ariaLabel: label,
    ...options,
    x,
    y,
    marks: [axis(Plot.axisX, x, "center"), axis(Plot.axisY, y, "top"), ...marks],
  });
  made.classList.add("chart");
  return made;
}
