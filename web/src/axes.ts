// The parameters that vary among cells, and the choices that narrow cells down to one for each mark.
import { distinct, extent, figureOf, own, type Cell, type Metric } from "./data";
import { choose, isFilled, type Choice } from "./state";

/** Undefined where the parameter doesn't apply. `grid` stands for blocks and threads. */
export function valueOf(cell: Cell, axis: string): string | undefined {
  const { blocks, threads } = cell.settings;
  return (
    own(cell.settings, axis) ??
    (axis === "grid" && blocks && threads ? `${blocks}×${threads}` : undefined)
  );
}

export function valuesOf(cells: Cell[], axis: string): string[] {
  return distinct(cells.flatMap((cell) => valueOf(cell, axis) ?? []));
}

export function numberOf(cell: Cell, axis: string): number | undefined {
  const value = own(cell.params, axis);
  return typeof value === "number" ? value : undefined;
}

/** Those with the most values first. */
export function varyingAxes(cells: Cell[]): string[] {
  const count = (axis: string): number => valuesOf(cells, axis).length;
  const axes = distinct(cells.flatMap((cell) => Object.keys(cell.settings))).filter(
    (axis) => count(axis) > 1,
  );
  if (axes.includes("blocks") && axes.includes("threads")) axes.unshift("grid");
  return axes.sort((a, b) => count(b) - count(a));
}

export function overlaps(axis: string, other: string): boolean {
  const parts = (name: string): string[] => (name === "grid" ? ["blocks", "threads"] : [name]);
  return parts(axis).some((part) => parts(other).includes(part));
}

// How far the figures are apart, as a share of the greatest.
function spreadOf(cells: Cell[], metric: Metric): number {
  const [least, most] = extent(cells.flatMap((cell) => figureOf(cell, metric)?.value ?? []));
  return most > least ? (most - least) / Math.max(most, -least) : 0;
}

/**
 * Offers a choice for each further axis on which cells with equal `shown` values still differ. It
 * starts on the value under which the metric varies most, since any other would hide that.
 */
export function narrow(
  all: Cell[],
  shown: string[],
  metric: Metric,
): { cells: Cell[]; choices: HTMLElement[] } {
  let cells = all;
  const choices: HTMLElement[] = [];
  for (const axis of varyingAxes(all)) {
    if (axis === "grid" && shown.some((each) => overlaps(each, axis))) continue;
    const first = new Map<string, string>();
    const clashes = cells.some((cell) => {
      const value = valueOf(cell, axis);
      const mark = JSON.stringify(shown.map((each) => valueOf(cell, each)));
      if (value !== undefined && !first.has(mark)) first.set(mark, value);
      return value !== undefined && first.get(mark) !== value;
    });
    const values = valuesOf(cells, axis);
    if (!clashes || !isFilled(values)) continue;
    const under = (value: string): Cell[] =>
      cells.filter((cell) => (valueOf(cell, axis) ?? value) === value);
    const spreads = values.map((each) => spreadOf(under(each), metric));
    const usual = values[spreads.indexOf(extent(spreads)[1])];
    const { value, control } = choose(`only.${axis}`, values, (each) => each, {
      label: axis,
      usual,
    });
    choices.push(control);
    cells = under(value);
  }
  return { cells, choices };
}

/** "dispatch=persistent poll=leader" */
export function nameBy(cell: Cell, axes: string[]): string {
  return axes
    .flatMap((axis) => (valueOf(cell, axis) === undefined ? [] : `${axis}=${valueOf(cell, axis)}`))
    .join(" ");
}

/** Those that decide come first. */
export function chooseMetric(metrics: Metric[]): Choice<Metric> | undefined {
  const ordered = [...metrics].sort((a, b) => Number(b.decides) - Number(a.decides));
  return isFilled(ordered) ? choose("metric", ordered, (each) => each.name) : undefined;
}

export function chooseCell(cells: Cell[]): Choice<Cell> | undefined {
  return isFilled(cells)
    ? choose("cell", cells, (each) => each.key, { textOf: (each) => each.name })
    : undefined;
}
