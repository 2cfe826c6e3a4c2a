// The same cells on every target: as measured, and as ratios to one of the targets.
import * as Plot from "@observablehq/plot";
import { targetText } from "../age";
import { chooseMetric } from "../axes";
import { distinct, figureOf, type Cell, type Subject } from "../data";
import { controls, note, type Child } from "../dom";
import { narrow, rowName } from "../focus";
import { readable, runText } from "../format";
import { chooseScale, scaleOf } from "../scales";
import { choose } from "../state";
import { figureEntry, table } from "../table";
import { notes } from "./notes";
import { chooseAxis, drawSeries, valuesIn, type Point } from "./series";

export function targets({ chosen, all }: Subject): Child[] {
  const metrics = new Map(all.flatMap((each) => each.metrics).map((each) => [each.name, each]));
  const metric = chooseMetric([...metrics.values()]);
  if (!metric) return [note("No cell has a figure.")];
  const { name, better } = metric.value;
  const base = choose("base", [all[0] ?? chosen, ...all.slice(1)], (each) => each.target, {
    label: "ratios to",
    usual: chosen,
    isKept: false,
  });
  const names = all.map(targetText);
  const targetOf = new Map(
    all.flatMap((each, i) => each.cells.map((cell) => [cell, names[i]] as const)),
  );
  const x = chooseAxis([...targetOf.keys()]);
  const { cells, choices } = narrow([...targetOf.keys()], [x.value], metric.value);
  const columns = new Map(
    all.map((each) => [each, new Map(each.cells.map((cell) => [cell.key, cell]))]),
  );
  const valueOf = (cell: Cell | undefined): number | undefined =>
    cell && figureOf(cell, metric.value)?.value;
  const ratioOf = (cell: Cell): number | undefined => {
    const ratio = (valueOf(cell) ?? 0) / (valueOf(columns.get(base.value)?.get(cell.key)) ?? 0);
    return ratio > 0 && Number.isFinite(ratio) ? ratio : undefined;
  };

  const points = cells.flatMap((cell): Point[] => {
    const figure = figureOf(cell, metric.value);
    return figure ? [{ cell, figure, series: targetOf.get(cell) ?? "" }] : [];
  });
  const ratios = points.flatMap((each): Point[] => {
    const value = ratioOf(each.cell);
    return value === undefined ? [] : [{ ...each, figure: { value, low: null, high: null } }];
  });
  const y = chooseScale("y", metric.value, ...valuesIn(points));
  const extras = { series: distinct(points.map((each) => each.series)), own: targetText(chosen) };
  const measured =
    points.length > 0 ? drawSeries(points, x.value, metric.value, y.options, extras) : undefined;
  const ratio = { name: `${name} over ${base.value.target}'s`, unit: "ratio", better };
  const hasRatios = ratios.some((each) => each.series !== targetText(base.value));

  const rows = [...new Map(cells.map((cell) => [cell.key, cell])).values()].map((shown) => [
    rowName(shown),
    ...all.map((each) => {
      const cell = columns.get(each)?.get(shown.key);
      const times = cell && each !== base.value && ratioOf(cell);
      return cell && figureEntry(cell, metric.value, times ? ` (${readable(times, "ratio")})` : "");
    }),
  ]);
  return [
    controls([
      metric.control,
      base.control,
      x.control,
      ...choices,
      measured?.x,
      measured && y.control,
    ]),
    measured?.picture,
    hasRatios
      ? drawSeries(ratios, x.value, ratio, scaleOf("y", ratio, valuesIn(ratios)[0], true), {
          ...extras,
          behind: Plot.ruleY([1]),
        }).picture
      : note(`No other target has a figure for a cell of ${base.value.target} that is shown here.`),
    table(["cell", ...names], rows),
    ...all.flatMap((each) => [
      note(`${each.target}: ${runText(each.run)}`),
      each !== chosen && notes(each),
    ]),
  ];
}
