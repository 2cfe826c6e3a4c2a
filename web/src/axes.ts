// The parameters that vary among cells.
import { distinct, own, type Cell, type Metric } from "./data";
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

/** "persistent leader", where there is little room. A number keeps its parameter's name. */
export function shortName(cell: Cell, axes: string[]): string {
  const words = axes.flatMap((axis) => {
    const value = own(cell.settings, axis);
    if (value === undefined) return [];
    return /^(?!true$|false$)[a-z]/i.test(value) ? value : `${axis}=${value}`;
  });
  return words.join(" ") || cell.name;
}
