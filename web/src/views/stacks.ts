// Where a cell's time goes: through the phases of a buffer's life, or through the kernels of a turn.
import * as Plot from "@observablehq/plot";
import { numberOf } from "../axes";
import { own, type Cell, type Measurement, type Subject } from "../data";
import { note, type Child } from "../dom";
import { rowName } from "../focus";
import { readable } from "../format";
import { coloured, draw, namesDown } from "../plot";
import { scaleOf } from "../scales";
import { amount, table } from "../table";

const mostCells = 100;
const partPrefix = "traced_time:";

export type Part = [name: string, time: number];

/** A bar for each row, made of its parts. */
export function stackedBars(
  label: string,
  names: string[],
  bars: [row: string, parts: Part[]][],
): Element {
  const pieces = bars.flatMap(([row, parts]) =>
    parts.map(([name, value]) => ({
      row,
      name,
      value,
      title: `${name}: ${readable(value, "us")}`,
    })),
  );
  const sums = bars.map(([, parts]) => parts.reduce((sum, [, time]) => sum + time, 0));
  return draw("Where the time goes", {
    x: { ...scaleOf("x", { name: "time", unit: "us" }, [0, ...sums]), inset: 0 },
    ...namesDown(
      label,
      bars.map(([row]) => row),
    ),
    ...coloured(names),
    marks: [
      Plot.barX(pieces, {
        x: "value",
        y: "row",
        fill: "name",
        title: "title",
        stroke: "var(--ground)",
      }),
    ],
  });
}

function stacks(
  all: Cell[],
  names: string[],
  timeIn: (cell: Cell, name: string) => number | undefined,
  remark: string,
): Child[] {
  const partsIn = (cell: Cell): Part[] =>
    names.flatMap((name): Part[] => {
      const time = timeIn(cell, name);
      return time === undefined ? [] : [[name, time]];
    });
  const rows = all.map((cell) => [
    rowName(cell),
    ...names.map((name) => amount(timeIn(cell, name), "us")),
  ]);
  return [
    stackedBars(
      "cell",
      names,
      all.slice(0, mostCells).map((cell) => [cell.name, partsIn(cell)]),
    ),
    note(remark + (all.length > mostCells ? ` The chart has the first ${mostCells} cells.` : "")),
    table(["cell", ...names], rows),
  ];
}

function withPhases({ charts, cells }: Measurement): Cell[] {
  return cells.filter((cell) => charts.phases.every(({ name }) => own(cell.results, name)?.figure));
}

export function hasPhases({ chosen }: Subject): boolean {
  return chosen.charts.phases.length > 0 && withPhases(chosen).length > 0;
}

export function phases({ chosen }: Subject): Child[] {
  const repeats = new Map(chosen.charts.phases.map((each) => [each.name, each.repeats]));
  return stacks(
    withPhases(chosen),
    [...repeats.keys()],
    (cell, phase) =>
      (numberOf(cell, repeats.get(phase) ?? "") ?? 1) *
      (own(cell.results, phase)?.figure?.value ?? 0),
    "Each phase is its own median, so they needn't add up to the total. One that repeats counts every time.",
  );
}

// Of all its launches. One of several says nothing of the others, which may be of another size.
function timeIn(cell: Cell, part: string): number | undefined {
  const figure = (prefix: string): number | undefined =>
    own(cell.results, prefix + part)?.figure?.value;
  return (
    figure("summed_time:") ?? ((figure("launches:") ?? 1) === 1 ? figure(partPrefix) : undefined)
  );
}

// The cells in which every part has such a time.
function withParts({ cells }: Measurement, names: string[]): Cell[] {
  return cells.filter((cell) => {
    const present = names.filter((part) => own(cell.results, partPrefix + part)?.figure);
    return present.length > 0 && present.every((part) => timeIn(cell, part) !== undefined);
  });
}

export function partsOf(measurement: Measurement): string[] {
  const names = measurement.metrics.flatMap(({ name }) =>
    name.startsWith(partPrefix) ? name.slice(partPrefix.length) : [],
  );
  return withParts(measurement, names).length > 0 ? names : [];
}

export function parts({ chosen }: Subject): Child[] {
  const names = partsOf(chosen);
  return stacks(
    withParts(chosen, names),
    names,
    timeIn,
    "Each part is the traced time of all launches of one kernel. The gaps between kernels are in none of them.",
  );
}
