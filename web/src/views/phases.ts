// A buffer's life from allocation to free, phase by phase.
import * as Plot from "@observablehq/plot";
import { labeller, numberOf } from "../axes";
import { own, type Cell, type Measurement, type Subject } from "../data";
import { note, table, type Child } from "../dom";
import { readable } from "../format";
import { draw, labelAxis, marginFor, palette, width } from "../plot";

function withPhases({ charts, cells }: Measurement): Cell[] {
  return cells.filter((cell) => charts.phases.every(({ name }) => own(cell.results, name)?.figure));
}

export function hasPhases({ chosen }: Subject): boolean {
  return chosen.charts.phases.length > 0 && withPhases(chosen).length > 0;
}

export function phases({ chosen }: Subject): Child[] {
  const repeats = new Map(chosen.charts.phases.map((each) => [each.name, each.repeats]));
  const names = [...repeats.keys()];
  const timeIn = (cell: Cell, phase: string): number =>
    (numberOf(cell, repeats.get(phase) ?? "") ?? 1) * (cell.results[phase]?.figure?.value ?? 0);
  const cells = withPhases(chosen);
  const labelOf = labeller(cells);
  const parts = cells.flatMap((cell) =>
    names.map((phase) => ({
      cell: labelOf(cell),
      phase,
      value: timeIn(cell, phase),
      title: `${phase}: ${readable(timeIn(cell, phase), "us")}`,
    })),
  );
  const marginLeft = marginFor(cells.map(labelOf));
  return [
    draw("Time in each phase", {
      marginLeft,
      marginTop: 8,
      height: 60 + (width() < 640 ? 42 : 26) * cells.length,
      x: {
        label: null,
        grid: true,
        ticks: width() / 160,
        tickFormat: (value: number) => readable(value, "us"),
      },
      y: { domain: cells.map(labelOf) },
      color: { domain: names, range: palette, legend: true },
      marks: [
        labelAxis(marginLeft),
        Plot.barX(parts, {
          x: "value",
          y: "cell",
          fill: "phase",
          title: "title",
          stroke: "var(--ground)",
        }),
      ],
    }),
    note(
      "Each phase is its own median, so they needn't add up to the total. One that repeats counts every time.",
    ),
    table(
      ["cell", ...names],
      cells.map((cell) => [
        labelOf(cell),
        ...names.map((phase) => readable(timeIn(cell, phase), "us")),
      ]),
    ),
  ];
}
