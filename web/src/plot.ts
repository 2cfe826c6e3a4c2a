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

export const letterWidth = 7.4;

export const marginRight = 34;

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

function linesOf(text: string, room: number): string[] {
  const letters = Math.max(2, Math.floor(room));
  const line = new RegExp(`.{1,${letters}}(?: |$)|.{1,${letters - 1}}[=_]|.{1,${letters}}`, "g");
  return spelt(text).match(line) ?? [""];
}

/** A row for each name, with room for it at the left. A long name wraps. */
export function namesDown(
  label: string,
  names: string[],
  leastHeight = 26,
  mostMargin = Infinity,
): Plot.PlotOptions & { marginLeft: number; height: number } {
  const marginLeft = Math.max(Math.min(marginFor(names), mostMargin), 28);
  const wrapped = (name: string): string[] => linesOf(name, (marginLeft - 19) / letterWidth);
  const lines = extent([1, ...names.map((each) => wrapped(each).length)])[1];
  return {
    y: {
      type: "band",
      label,
      domain: names,
      padding: 0.08,
      ticks: names,
      tickSize: 0,
      tickFormat: (name: string) => wrapped(name).join("\n"),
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

const lineHeight = 13;

// Left to itself, Plot drops most labels of a log axis. A text channel keeps them.
function axis(
  mark: typeof Plot.axisX,
  { ticks, tickFormat, tickRotate, tickSize }: Plot.ScaleOptions,
  title: Pick<Plot.AxisOptions, "label" | "labelAnchor" | "labelOffset">,
): Plot.Markish {
  const options = { ...title, labelArrow: false, tickRotate, tickSize };
  return Array.isArray(ticks) && typeof tickFormat === "function"
    ? mark(ticks, { ...options, text: tickFormat })
    : mark({ ...options, ticks });
}

/** A long title of an axis wraps, and the chart grows by its further lines. */
export function draw(
  label: string,
  { x = {}, y = {}, marks = [], ...options }: Plot.PlotOptions,
): Element & Plot.Plot {
  const {
    marginLeft = Math.max(44, marginFor(labelsOf(y))),
    marginRight: right = marginRight,
    marginBottom = 44,
    height = Math.min(420, Math.max(300, width() / 2)) + marginBottom - 44,
  } = options;
  // The lower title is centred on the axis, and so is nearer to one edge.
  const lower = linesOf(x.label ?? "", (width() - Math.abs(marginLeft - right) - 8) / letterWidth);
  const upper = linesOf(y.label ?? "", (width() - 8) / letterWidth);
  const below = 6 + lineHeight * (lower.length - 1);
  const above = lineHeight * (upper.length - 1);
  const made = Plot.plot({
    ...options,
    width: width(),
    height: height + below + above,
    marginLeft,
    marginRight: right,
    marginTop: 30 + above,
    marginBottom: marginBottom + below,
    style: { fontSize: "12px" },
    ariaLabel: label,
    x,
    y,
    marks: [
      axis(Plot.axisX, x, {
        label: lower.join("\n"),
        labelAnchor: "center",
        labelOffset: marginBottom + below - 7,
      }),
      axis(Plot.axisY, y, { label: upper.join("\n"), labelAnchor: "top" }),
      ...marks,
    ],
  });
  made.classList.add("chart");
  return made;
}
