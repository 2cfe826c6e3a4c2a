// What all charts share.
import * as Plot from "@observablehq/plot";
import type { Metric } from "./data";
import { readable } from "./format";
import { chooseWord, type Choice } from "./state";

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

export function width(): number {
  return document.querySelector("main")?.clientWidth ?? 640;
}

export function draw(label: string, options: Plot.PlotOptions): Element {
  const made = Plot.plot({
    width: width(),
    height: Math.min(420, Math.max(300, width() / 2)),
    marginLeft: 72,
    marginRight: 28,
    marginTop: 30,
    marginBottom: 44,
    style: { fontSize: "12px" },
    ariaLabel: label,
    ...options,
  });
  made.classList.add("chart");
  return made;
}

/** Logarithmic by default where the values span a wide range, and only where all are positive. */
export function chooseScale(axis: string, values: number[]): Choice<string> {
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const most = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const words: [string, ...string[]] = least > 0 ? ["linear", "log"] : ["linear"];
  if (most >= 20 * least) words.reverse();
  return chooseWord(`${axis}scale`, words, `${axis} scale`);
}

export function metricScale(metric: Metric, scale: string, zero = true): Plot.ScaleOptions {
  const hint = metric.better === "neither" ? "" : ` (${metric.better} is better)`;
  const isLog = scale === "log";
  return {
    type: isLog ? "log" : "linear",
    label: metric.name + hint,
    labelArrow: false,
    grid: true,
    nice: !isLog,
    inset: isLog || !zero ? 10 : 0,
    ...(zero && { insetTop: 10 }),
    zero: zero && !isLog,
    tickFormat: (value: number) =>
      isLog && !/^[125]e/.test(value.toExponential()) ? "" : readable(value, metric.unit, 6),
  };
}

/** Room for the longest of these labels beside a chart, as far as the screen has it. */
export function marginFor(labels: string[]): number {
  return Math.min(
    width() * 0.45,
    20 + 7.4 * labels.reduce((most, each) => Math.max(most, each.length), 0),
  );
}

/** A left axis whose long labels wrap, rather than get lost beyond the edge. */
export function labelAxis(margin: number): Plot.Markish {
  const breakable = (text: string): string =>
    text.replace(/\S+/g, (word) => (marginFor([word]) >= margin ? word.replace("=", "= ") : word));
  return Plot.axisY({ label: null, tickSize: 0, lineWidth: margin / 14.5, tickFormat: breakable });
}
