// Time against energy: the fastest cell is not always the most frugal.
import * as Plot from "@observablehq/plot";
import { targetText } from "../age";
import { nameBy, shortName, varyingAxes } from "../axes";
import {
  data,
  distinct,
  figureOf,
  inOrder,
  type Cell,
  type Figure,
  type Metric,
  type Subject,
} from "../data";
import { controls, list, note, type Child } from "../dom";
import { isFocused, narrow, rowName } from "../focus";
import { withInterval } from "../format";
import { namesBeside } from "../labels";
import { draw, shaped } from "../plot";
import { withReadout } from "../readout";
import { chooseScale } from "../scales";
import { choose, isFilled } from "../state";
import { amount, interval, table } from "../table";

const energyMetric: Metric = { name: "energy", unit: "mJ", better: "lower", decides: false };

export function hasEnergy({ chosen }: Subject): boolean {
  return chosen.metrics.some(({ name, unit }) => name === "energy" && unit === "mJ");
}

function sensorText(target: string, run: number): string {
  const { energy_rails: rails, idle_power_w: idle } = data.environments[run] ?? {};
  return rails && idle ? `On ${target}, energy is that of ${rails}, which idles at ${idle} W.` : "";
}

interface Point {
  target: string;
  cell: Cell;
  time: Figure;
  energy: Figure;
}

// The points are those of one target, with the least energy first.
function leastText([least, ...others]: Point[], axes: string[]): string | undefined {
  if (!least) return undefined;
  const { target, energy } = least;
  const nameOf = ({ cell }: Point): string => nameBy(cell, axes) || cell.name;
  const close = others.filter(
    (each) => (each.energy.low ?? Infinity) <= (energy.high ?? -Infinity),
  );
  const quickest = others.reduce((a, b) => (b.time.value < a.time.value ? b : a), least);
  return [
    `On ${target}, ${nameOf(least)} takes the least energy: ${withInterval(energy, "mJ")}.`,
    close.length > 0 && `Its interval overlaps with that of ${close.map(nameOf).join("; ")}.`,
    quickest !== least &&
      `The quickest, ${nameOf(quickest)}, takes ${withInterval(quickest.energy, "mJ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function picture(points: Point[], time: Metric): { chart: Element; choices: HTMLElement[] } {
  const scale = (
    direction: "x" | "y",
    metric: Metric,
    figures: Figure[],
  ): ReturnType<typeof chooseScale> =>
    chooseScale(
      direction,
      metric,
      figures.map((each) => each.value),
      figures.flatMap(({ low, high }) => [low ?? [], high ?? []].flat()),
    );
  const across = scale(
    "x",
    time,
    points.map((each) => each.time),
  );
  const up = scale(
    "y",
    energyMetric,
    points.map((each) => each.energy),
  );
  const axes = varyingAxes(points.map((each) => each.cell));
  const dots = points.map((each) => ({
    ...each,
    x: each.time.value,
    y: each.energy.value,
    name: shortName(each.cell, axes),
    title: `${each.cell.name} on ${each.target}: ${withInterval(each.energy, "mJ")} in ${withInterval(each.time, "us")}`,
  }));
  type Dot = (typeof dots)[number];
  const bounded = (figure: "time" | "energy", isLog: boolean): Dot[] =>
    dots.filter(({ [figure]: { low } }) => low !== null && (!isLog || low > 0));
  const chart = draw("Time against energy", {
    x: across.options,
    y: up.options,
    ...shaped(distinct(points.map((each) => each.target)).sort(inOrder)),
    marks: [
      namesBeside(dots),
      Plot.ruleX(bounded("energy", up.isLog), {
        x: "x",
        y1: (each: Dot) => each.energy.low,
        y2: (each: Dot) => each.energy.high,
        stroke: "target",
      }),
      Plot.ruleY(bounded("time", across.isLog), {
        y: "y",
        x1: (each: Dot) => each.time.low,
        x2: (each: Dot) => each.time.high,
        stroke: "target",
      }),
      Plot.dot(dots, {
        x: "x",
        y: "y",
        fill: "target",
        symbol: "target",
        r: 4,
        ariaLabel: "title",
      }),
    ],
  });
  const focused = points.findIndex((each) => isFocused(each.cell));
  return { chart: withReadout(chart, dots, focused), choices: [across.control, up.control] };
}

export function energy({ chosen, all }: Subject): Child[] {
  const times = chosen.metrics
    .filter(({ name, unit }) => unit === "us" && !name.includes(":"))
    .sort((a, b) => Number(b.decides) - Number(a.decides));
  if (!isFilled(times)) return [note("No cell has a time.")];
  const time = choose("time", times, (each) => each.name);
  const measured = all.filter((each) => hasEnergy({ chosen: each, all }));
  const everyPoint = measured.flatMap((measurement) => {
    const target = targetText(measurement);
    return measurement.cells.flatMap((cell) => {
      const [taken, energy] = [figureOf(cell, time.value), figureOf(cell, energyMetric)];
      return taken && energy ? { target, cell, time: taken, energy } : [];
    });
  });
  // Less work takes less energy, so only cells that do the same work are held against each other.
  const everyCell = everyPoint.map((each) => each.cell);
  const sizes = measured.flatMap((each) => each.sizes);
  const axes = varyingAxes(everyCell).filter((each) => each !== "grid");
  const settings = axes.filter((each) => !sizes.includes(each));
  const { cells, choices } = narrow(everyCell, isFilled(settings) ? settings : axes, energyMetric);
  const shown = new Set(cells);
  const points = everyPoint
    .filter((each) => shown.has(each.cell))
    .sort((a, b) => a.energy.value - b.energy.value);
  const differing = varyingAxes(cells).filter((each) => each !== "grid");
  const drawn = picture(points, time.value);
  return [
    controls([time.control, ...choices, ...drawn.choices]),
    list(
      measured.map(targetText).flatMap(
        (target) =>
          leastText(
            points.filter((each) => each.target === target),
            differing,
          ) ?? [],
      ),
    ),
    differing.some((each) => sizes.includes(each)) && note("These cells do different work."),
    drawn.chart,
    note(
      [
        "The lines through a dot are its 95% intervals.",
        ...measured.map(({ target, run }) => sensorText(target, run)),
      ].join(" "),
    ),
    table(
      ["cell", "target", "energy", "95% interval", time.value.name, "95% interval"],
      points.map((each) => [
        rowName(each.cell),
        each.target,
        amount(each.energy.value, "mJ"),
        interval(each.energy, "mJ"),
        amount(each.time.value, "us"),
        interval(each.time, "us"),
      ]),
    ),
  ];
}
