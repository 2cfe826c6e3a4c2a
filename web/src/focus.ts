// Which cells a view shows, and how that follows the reader from view to view and target to target.
// In the URL, `cell` is the one that the reader has looked at, `only.AXIS` narrows a view of many
// cells, and `like` is one of those many. Its values serve for any axis that has no choice yet.
import { overlaps, valueOf, valuesOf, varyingAxes } from "./axes";
import { cellWith, data, extent, figureOf, type Cell, type Metric } from "./data";
import { element, type Child } from "./dom";
import {
  choose,
  chooseWord,
  chosen,
  chosenNames,
  forget,
  isFilled,
  keep,
  noteUnmet,
  type Choice,
} from "./state";
import { spelt } from "./text";

export const onlyPrefix = "only.";

// On any target, since the chosen one may lack it.
function cellNamed(name: "cell" | "like"): Cell | undefined {
  const key = chosen(name);
  if (key === null) return undefined;
  return data.measurements
    .filter((each) => each.experiment === chosen("experiment"))
    .flatMap((each) => cellWith(each, key) ?? [])[0];
}

function modelCell(): Cell | undefined {
  return cellNamed("cell") ?? cellNamed("like");
}

function wantedOf(axis: string, model: Cell | undefined): string | undefined {
  return chosen(onlyPrefix + axis) ?? (model && valueOf(model, axis));
}

function nearestTo(model: Cell | undefined, cells: Cell[]): Cell | undefined {
  const wanted = Object.entries(model?.settings ?? {});
  const scores = cells.map(
    (cell) => wanted.filter(([axis, value]) => valueOf(cell, axis) === value).length,
  );
  return cells[scores.indexOf(extent(scores)[1])];
}

function forgetChoicesAgainst(cell: Cell): void {
  for (const name of chosenNames().filter((each) => each.startsWith(onlyPrefix))) {
    const value = valueOf(cell, name.slice(onlyPrefix.length));
    if (value !== undefined && value !== chosen(name)) forget(name);
  }
}

/** `usual` counts only if the reader has seen no other cell yet. */
export function chooseCell(cells: Cell[], usual?: Cell): Choice<Cell> | undefined {
  if (!isFilled(cells)) return undefined;
  const choice = choose("cell", cells, (each) => each.key, {
    textOf: (each) => each.name,
    usual: nearestTo(modelCell() ?? usual, cells),
  });
  forget("like");
  forgetChoicesAgainst(choice.value);
  return choice;
}

export function isFocused(cell: Cell): boolean {
  return cell.key === chosen("cell");
}

/** For a row of a table, which stands out if its cell is the one that the reader has looked at. */
export function rowName(cell: Cell, text = cell.name): Child {
  return isFocused(cell) ? element("mark", {}, [spelt(text)]) : text;
}

// How far the figures are apart, as a share of the greatest.
function spreadOf(cells: Cell[], metric: Metric): number {
  const [least, most] = extent(cells.flatMap((cell) => figureOf(cell, metric)?.value ?? []));
  return most > least ? (most - least) / Math.max(most, -least) : 0;
}

// Whether two cells with equal `shown` values differ on this axis.
function clash(cells: Cell[], shown: string[], axis: string): boolean {
  const first = new Map<string, string>();
  return cells.some((cell) => {
    const value = valueOf(cell, axis);
    const mark = JSON.stringify(shown.map((each) => valueOf(cell, each)));
    if (value !== undefined && !first.has(mark)) first.set(mark, value);
    return value !== undefined && first.get(mark) !== value;
  });
}

interface Step {
  axis: string;
  values: [string, ...string[]];
  value: string;
}

/**
 * One cell for each mark, and the steps that leave it. An axis that nothing has decided takes the
 * value under which the shown axes and the metric vary most, since any other would hide that.
 */
export function narrowed(
  all: Cell[],
  shown: string[],
  metric: Metric,
): { cells: Cell[]; steps: Step[] } {
  const model = modelCell();
  let cells = all;
  const steps: Step[] = [];
  for (const axis of varyingAxes(all)) {
    if (axis === "grid" && shown.some((each) => overlaps(each, axis))) continue;
    const values = valuesOf(cells, axis);
    if (!isFilled(values) || !clash(cells, shown, axis)) continue;
    const under = (value: string): Cell[] =>
      cells.filter((cell) => (valueOf(cell, axis) ?? value) === value);
    const mostTelling = (): string => {
      const scores = values
        .map(under)
        .map(
          (some) =>
            3 * shown.filter((each) => valuesOf(some, each).length > 1).length +
            spreadOf(some, metric),
        );
      return values[scores.indexOf(extent(scores)[1])] ?? values[0];
    };
    const wanted = wantedOf(axis, model);
    const value = values.find((each) => each === wanted) ?? mostTelling();
    steps.push({ axis, values, value });
    cells = under(value);
  }
  return { cells, steps };
}

/** Those cells, with a control for each step. */
export function narrow(
  all: Cell[],
  shown: string[],
  metric: Metric,
): { cells: Cell[]; choices: HTMLElement[] } {
  const model = modelCell();
  const { cells, steps } = narrowed(all, shown, metric);
  const [key, first] = [chosen("cell"), cells[0]];
  if (key && first && !cellNamed("cell")) noteUnmet("cell", key, "");

  const stepAxes = steps.map((each) => each.axis);
  const hasControl = (axis: string): boolean =>
    [...shown, ...stepAxes].some((each) => overlaps(each, axis));
  const others = Object.keys(first?.settings ?? {}).filter((axis) => !hasControl(axis));
  for (const axis of [...stepAxes, ...others]) {
    const [wanted, values] = [wantedOf(axis, model), valuesOf(cells, axis)];
    if (wanted && isFilled(values) && !values.includes(wanted))
      noteUnmet(onlyPrefix + axis, wanted, values.join(", "));
  }
  const choices = steps.map(
    ({ axis, values, value }) =>
      chooseWord(onlyPrefix + axis, values, { label: axis, usual: value }).control,
  );

  if (!cells.some(isFocused)) forget("cell");
  const like = cells.find(isFocused) ?? nearestTo(model, cells);
  if (like) {
    keep("like", like.key);
    forgetChoicesAgainst(like);
  }
  return { cells, choices };
}
