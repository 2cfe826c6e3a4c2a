// A metric against one axis: with a second axis as the series, or with the targets.
import * as Plot from "@observablehq/plot";
import { chooseMetric, narrow, numberOf, overlaps, valueOf, varyingAxes } from "../axes";
import { distinct, figureOf, type Cell, type Figure, type Metric, type Subject } from "../data";
import { controls, note, table, type Child } from "../dom";
import { figureText, interval, readable, runText } from "../format";
import { chooseScale, draw, marginFor, metricScale, palette, width } from "../plot";
import { chooseWord, isFilled } from "../state";

interface Mark {
  cell: Cell;
  series: string;
  label: string;
  x: number | string;
  figure: Figure;
}

const absent = "n/a";

function marksOf(
  cells: Cell[],
  axis: string,
  metric: Metric,
  seriesOf: (cell: Cell) => string,
): Mark[] {
  const isNumeric = cells.every((cell) => numberOf(cell, axis) !== undefined);
  return cells.flatMap((cell) => {
    const figure = figureOf(cell, metric);
    const label = valueOf(cell, axis) ?? (axis === "cell" ? cell.key : absent);
    return figure
      ? {
          cell,
          series: seriesOf(cell),
          label,
          x: isNumeric ? (numberOf(cell, axis) ?? 0) : label,
          figure,
        }
      : [];
  });
}

function xScale(
  marks: Mark[],
  axis: string,
  scale: string | undefined,
): { x: Plot.ScaleOptions; marginBottom: number } {
  const labels = new Map(marks.map((each) => [each.x, each.label]));
  const longest = marginFor([...labels.values()]);
  const isCrowded = labels.size * longest > width() - 60;
  const x: Plot.ScaleOptions = { label: axis, labelArrow: false, labelAnchor: "center" };
  if (!scale) {
    return {
      x: { ...x, type: "point", domain: labels.keys(), tickRotate: isCrowded ? -40 : 0 },
      marginBottom: isCrowded ? 36 + 0.7 * longest : 44,
    };
  }
  const ticks =
    scale === "log" && !isCrowded
      ? { ticks: [...labels.keys()], tickFormat: (at: number) => labels.get(at) }
      : {};
  return {
    x: { ...x, ...ticks, type: scale === "log" ? "log" : "linear", inset: 16 },
    marginBottom: 44,
  };
}

function plot(marks: Mark[], axis: string, metric: Metric): { picture: Element; scales: Child[] } {
  const numbers = marks.flatMap((each) => (typeof each.x === "number" ? each.x : []));
  const across = numbers.length > 0 ? chooseScale("x", numbers) : undefined;
  const up = chooseScale(
    "y",
    marks.map((each) => each.figure.value),
  );
  const series = distinct(marks.map((each) => each.series));
  const y = (each: Mark): number => each.figure.value;
  const bounded = marks.filter(
    ({ figure }) => figure.low !== null && (up.value !== "log" || figure.low > 0),
  );
  const title = (each: Mark): string =>
    `${each.series} ${each.cell.key}: ${readable(y(each), metric.unit)}`.trim();
  const picture = draw(`${metric.name} by ${axis}`, {
    ...xScale(marks, axis, across?.value),
    y: metricScale(metric, up.value),
    color: { domain: series, range: palette },
    symbol: { domain: series, legend: series.length > 1 },
    marks: [
      Plot.line(marks, {
        x: "x",
        y,
        stroke: "series",
        ...(across
          ? { sort: "x" }
          : {
              strokeOpacity: 0.35,
              sort: (each: Mark) => marks.findIndex(({ x }) => x === each.x),
            }),
      }),
      Plot.ruleX(bounded, {
        x: "x",
        y1: (each: Mark) => each.figure.low,
        y2: (each: Mark) => each.figure.high,
        stroke: "series",
        strokeWidth: 2,
      }),
      Plot.dot(marks, {
        x: "x",
        y,
        fill: "series",
        symbol: "series",
        r: 4.5,
        title,
        ariaLabel: title,
      }),
    ],
  });
  return { picture, scales: [across?.control, up.control] };
}

function chooseAxis(cells: Cell[]): { axes: string[]; value: string; control: HTMLElement } {
  const axes = varyingAxes(cells);
  return { axes, ...chooseWord("x", isFilled(axes) ? axes : ["cell"], "x axis") };
}

export function chart({ chosen }: Subject): Child[] {
  const metric = chooseMetric(chosen.metrics);
  if (!metric) return [note("No cell has a figure.")];
  const x = chooseAxis(chosen.cells);
  const others = [...x.axes.filter((each) => !overlaps(each, x.value)), "none"];
  const series = chooseWord("series", isFilled(others) ? others : ["none"]);
  const { cells, choices } = narrow(chosen.cells, [x.value, series.value]);
  const seriesOf = (cell: Cell): string =>
    series.value === "none" ? "" : `${series.value}=${valueOf(cell, series.value) ?? absent}`;
  const marks = marksOf(cells, x.value, metric.value, seriesOf);
  const drawn = marks.length > 0 ? plot(marks, x.value, metric.value) : undefined;
  const { unit, name } = metric.value;
  const rows = cells.map((cell) => {
    const figure = figureOf(cell, metric.value);
    return [
      cell.key,
      figureText(cell, figure, unit),
      figure ? interval(figure, unit) : cell.detail,
    ];
  });
  return [
    controls([metric.control, x.control, series.control, ...choices, ...(drawn?.scales ?? [])]),
    drawn?.picture ?? note("None of these cells has this metric."),
    table(["cell", name, "95% interval"], rows),
  ];
}

export function targets({ all }: Subject): Child[] {
  const metrics = new Map(all.flatMap((each) => each.metrics).map((each) => [each.name, each]));
  const metric = chooseMetric([...metrics.values()]);
  if (!metric) return [note("No cell has a figure.")];
  const targetOf = new Map(
    all.flatMap(({ cells, target }) => cells.map((cell) => [cell, target] as const)),
  );
  const x = chooseAxis([...targetOf.keys()]);
  const { cells, choices } = narrow([...targetOf.keys()], [x.value]);
  const marks = marksOf(cells, x.value, metric.value, (cell) => targetOf.get(cell) ?? "");
  const drawn = marks.length > 0 ? plot(marks, x.value, metric.value) : undefined;
  const columns = all.map((each) => new Map(each.cells.map((cell) => [cell.key, cell])));
  const rows = distinct(cells.map((cell) => cell.key)).map((key) => [
    key,
    ...columns.map((column) => {
      const cell = column.get(key);
      return cell && figureText(cell, figureOf(cell, metric.value), metric.value.unit);
    }),
  ]);
  return [
    controls([metric.control, x.control, ...choices, ...(drawn?.scales ?? [])]),
    drawn?.picture,
    table(["cell", ...all.map((each) => each.target)], rows),
    ...all.map((each) => note(`${each.target}: ${runText(each.run)}`)),
  ];
}
