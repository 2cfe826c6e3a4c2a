// A metric against one axis, with others as the series.
import { chooseMetric, nameBy, narrow, overlaps, valueOf, varyingAxes } from "../axes";
import {
  cellWith,
  distinct,
  figureOf,
  type Evidence,
  type Measurement,
  type Subject,
} from "../data";
import { controls, note, table, type Child } from "../dom";
import { figureText, interval } from "../format";
import { palette } from "../plot";
import { chooseScale } from "../scales";
import { choose, hashOf } from "../state";
import { bestCells } from "./best";
import { chooseAxis, drawSeries, valuesIn } from "./series";

const allOthers = "all others";

/** The link to a chart that shows the evidence's cell, beside the one that it is compared with. */
export function chartOf(measurement: Measurement, { cell: key, over, metric }: Evidence): string {
  const { experiment, target, cells } = measurement;
  const [cell, other] = [cellWith(measurement, key), cellWith(measurement, over)];
  const axes = varyingAxes(cells);
  const differs = (axis: string): boolean =>
    cell !== undefined && other !== undefined && valueOf(cell, axis) !== valueOf(other, axis);
  const [x, ...others] = [...axes.filter(differs), ...axes.filter((each) => !differs(each))];
  const series = others.find((each) => !overlaps(each, x ?? ""));
  const only = axes.flatMap((axis) => {
    const value = cell && valueOf(cell, axis);
    return value === undefined || differs(axis) ? [] : [[`only.${axis}`, value] as const];
  });
  return hashOf({
    experiment,
    target,
    metric,
    ...(x && { x }),
    ...(series && { series }),
    ...Object.fromEntries(only),
  });
}

export function chart({ chosen }: Subject): Child[] {
  const metric = chooseMetric(chosen.metrics);
  if (!metric) return [note("No cell has a figure.")];
  const x = chooseAxis(chosen.cells);
  const others = x.axes.filter((each) => !overlaps(each, x.value));
  const rest = others.filter(
    (each) => each === "grid" || !others.includes("grid") || !overlaps(each, "grid"),
  );
  const allFit = distinct(chosen.cells.map((cell) => nameBy(cell, rest))).length <= palette.length;
  const series = choose(
    "series",
    ["none", ...others, ...(rest.length > 1 ? [allOthers] : [])],
    (each) => each,
    {
      usual: rest.length > 1 && allFit ? allOthers : others[0],
    },
  );
  const seriesAxes =
    series.value === allOthers ? rest : others.filter((each) => each === series.value);
  const { cells, choices } = narrow(chosen.cells, [x.value, ...seriesAxes], metric.value);
  const points = cells.flatMap((cell) => {
    const figure = figureOf(cell, metric.value);
    const name = nameBy(cell, seriesAxes) || (seriesAxes.length > 0 ? `no ${series.value}` : "");
    return figure ? { cell, figure, series: name } : [];
  });
  const y = chooseScale("y", metric.value, ...valuesIn(points));
  const drawn =
    points.length > 0 ? drawSeries(points, x.value, metric.value, y.options) : undefined;
  const { unit, name } = metric.value;
  const rows = cells.map((cell) => {
    const figure = figureOf(cell, metric.value);
    return [
      cell.name,
      figureText(cell, figure, unit),
      figure && interval(figure, unit),
      !figure && cell.detail,
    ];
  });
  return [
    controls([metric.control, x.control, series.control, ...choices, drawn?.x, drawn && y.control]),
    drawn?.picture ?? note("None of these cells has this metric."),
    table(["cell", name, "95% interval", "why not"], rows),
    ...bestCells(chosen),
  ];
}
