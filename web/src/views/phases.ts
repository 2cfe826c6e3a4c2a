// A buffer's life from allocation to free, phase by phase.
import * as Plot from "@observablehq/plot";
import { labeller, numberOf } from "../axes";
import type { Cell, Subject } from "../data";
import { note, table, type Child } from "../dom";
import { readable } from "../format";
import { draw, labelAxis, marginFor, palette, width } from "../plot";

const names = [
  "allocate_time",
  "init_time",
  "to_device_time",
  "launch_call",
  "kernel_wait",
  "to_host_time",
  "host_read_time",
  "free_time",
];

export function hasPhases(cell: Cell): boolean {
  return names.every((name) => cell.results[name]?.figure);
}

function timeIn(cell: Cell, phase: string): number {
  const calls = phase === "launch_call" ? (numberOf(cell, "reuse") ?? 1) : 1;
  return calls * (cell.results[phase]?.figure?.value ?? 0);
}

export function phases({ chosen }: Subject): Child[] {
  const cells = chosen.cells.filter(hasPhases);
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
      "Each phase is its own median, so they needn't add up to total_time. launch_call counts every launch.",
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
