// A metric against one axis, with others as the series.
import { chooseMetric, nameBy, overlaps, valueOf, varyingAxes } from "../axes";
import {
  cellWith,
  distinct,
  figureOf,
  type Evidence,
  type Measurement,
  type Metric,
  type Subject,
} from "../data";
import { controls, note, type Child } from "../dom";
import { narrow, rowName } from "../focus";
import { palette } from "../plot";
import { chooseScale } from "../scales";
import { choose, hashOf, type Choice } from "../state";
import { figureEntry, interval, table } from "../table";
import { chooseAxis, drawSeries, valuesIn } from "./series";

const allOthers = "all others";
const none = "none";

/** The link to a chart that shows the evidence's cell, beside the cell or metric that it is compared with. */
export function chartOf(measurement: Measurement, { cell: key, over, metric }: Evidence): string {
  const { experiment, target, cells } = measurement;
  const [cell, other] = [cellWith(measurement, key), cellWith(measurement, over)];
  const axes = varyingAxes(cells);
  const differs = (axis: string): boolean =>
    cell !== undefined && other !== undefined && valueOf(cell, axis) !== valueOf(other, axis);
  const [x, ...others] = [...axes.filter(differs), ...axes.filter((each) => !differs(each))];
  const beside = !other && measurement.metrics.find((each) => each.name === over)?.name;
  const series = beside ? none : others.find((each) => !overlaps(each, x ?? ""));
  const only = axes.flatMap((axis) => {
    const value = cell && valueOf(cell, axis);
    return value === undefined || differs(axis) ? [] : [[`only.${axis}`, value] as const];
  });
  return hashOf({
    experiment,
    target,
    view: "chart",
    metric,
    ...(beside && { beside }),
    ...(cell && { cell: key }),
    ...(x && { x }),
    ...(series && { series }),
    ...Object.fromEntries(only),
  });
}

// A second metric can share the scale if it has the same unit.
function chooseBeside(all: Metric[], metric: Metric): Choice<Metric | null> | undefined {
  const alike = all.filter((each) => each !== metric && each.unit === metric.unit);
  if (alike.length === 0) return undefined;
  return choose<Metric | null>("beside", [null, ...alike], (each) => each?.name ?? none, {
    isKept: false,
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
    [none, ...others, ...(rest.length > 1 ? [allOthers] : [])],
    (each) => each,
    {
      usual: rest.length > 1 && allFit ? allOthers : others[0],
    },
  );
  const seriesAxes =
    series.value === allOthers ? rest : others.filter((each) => each === series.value);
  const { cells, choices } = narrow(chosen.cells, [x.value, ...seriesAxes], metric.value);
  const beside = chooseBeside(chosen.metrics, metric.value);
  const metrics = [metric.value, ...(beside?.value ? [beside.value] : [])];
  const points = metrics.flatMap((each) =>
    cells.flatMap((cell) => {
      const figure = figureOf(cell, each);
      const name = nameBy(cell, seriesAxes) || (seriesAxes.length > 0 ? `no ${series.value}` : "");
      return figure
        ? { cell, figure, series: beside?.value ? `${each.name} ${name}`.trim() : name }
        : [];
    }),
  );
  const quantity = beside?.value
    ? { name: metrics.map((each) => each.name).join(" and "), unit: metric.value.unit }
    : metric.value;
  const y = chooseScale("y", quantity, ...valuesIn(points));
  const drawn = points.length > 0 ? drawSeries(points, x.value, quantity, y.options) : undefined;
  const rows = cells.map((cell) => [
    rowName(cell),
    ...metrics.flatMap((each) => [
      figureEntry(cell, each),
      interval(figureOf(cell, each), each.unit),
    ]),
    !figureOf(cell, metric.value) && cell.detail,
  ]);
  return [
    controls([
      metric.control,
      beside?.control,
      x.control,
      series.control,
      ...choices,
      drawn?.x,
      drawn && y.control,
    ]),
    drawn?.picture ?? note("None of these cells has this metric."),
    table(["cell", ...metrics.flatMap(({ name }) => [name, "95% interval"]), "why not"], rows),
  ];
}
