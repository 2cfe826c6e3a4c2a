// Each frame against its deadline: how the times are spread, and when the misses fell.
import * as Plot from "@observablehq/plot";
import { cellWith, figureOf, own, type Cell, type Measurement, type Subject } from "../data";
import { controls, note, type Child } from "../dom";
import { chooseCell } from "../focus";
import { coloured, draw, palette } from "../plot";
import { chooseScale, countScale, scaleOf } from "../scales";
import { amount, table } from "../table";
import { findingCards } from "./words";

function seriesOf({ charts }: Measurement): { name: string; unit: string; limit: string } {
  return charts.series.find((each) => each.limit) ?? { name: "", unit: "", limit: "" };
}

export function hasDeadline({ chosen }: Subject): boolean {
  return chosen.cells.some((cell) => own(cell.steps, seriesOf(chosen).name));
}

export function deadline({ chosen }: Subject): Child[] {
  const { name, unit, limit } = seriesOf(chosen);
  const cells = chosen.cells.filter((cell) => own(cell.steps, name));
  const verdicts = chosen.findings.filter((each) => each.rule === "isolation");
  const cell = chooseCell(cells, cellWith(chosen, verdicts[0]?.evidence[0]?.cell ?? ""));
  const steps = cell && own(cell.value.steps, name);
  if (!cell || !steps) return [note("No cell has such a series.")];
  const limitOf = (one: Cell): number => own(one.results, limit)?.figure?.value ?? 0;
  const allowed = limitOf(cell.value);
  const points = steps.values.map((value, i) => ({
    frame: 1 + i * steps.stride,
    value,
    outcome: value > allowed ? "missed" : "met",
  }));
  const place = cells.indexOf(cell.value);
  const shown = cells.slice(place - (place % palette.length)).slice(0, palette.length);
  const shares = shown.flatMap((one) =>
    (own(one.steps, name)?.percentiles ?? []).map((value, share) => ({
      cell: one.name,
      value,
      share,
    })),
  );
  const time = { name, unit, better: "lower" } as const;
  const times = [allowed, ...shares.map((each) => each.value)];
  const scale = chooseScale("y", time, times);
  // What the frames leave to others, such as a neighbour's rate.
  const kept = chosen.metrics.filter((each) => each.better === "higher");
  const rows = cells.map((one) => {
    const { percentiles = [], beyond = 0, count = 0 } = own(one.steps, name) ?? {};
    const figures = [percentiles[50], percentiles[99], percentiles[100], limitOf(one)];
    return [
      one.name,
      `${beyond} of ${count}`,
      ...figures.map((each) => amount(each, unit)),
      ...kept.map((each) => amount(figureOf(one, each)?.value, each.unit)),
    ];
  });
  return [
    ...(verdicts.length > 0 ? findingCards({ ...chosen, findings: verdicts }) : []),
    table(
      ["cell", "misses", "median", "p99", "longest", "deadline", ...kept.map((each) => each.name)],
      rows,
    ),
    controls([cell.control, scale.control]),
    draw("The share of frames that are complete by each time", {
      x: scaleOf("x", time, [0, ...times], scale.isLog),
      y: scaleOf("y", { name: "frames that are complete", unit: "%" }, [0, 100]),
      ...coloured(shown.map((each) => each.name)),
      marks: [
        Plot.ruleX([allowed], { strokeDasharray: "4 3" }),
        Plot.line(shares, { x: "value", y: "share", z: "cell", stroke: "cell" }),
      ],
    }),
    draw("Each frame in turn", {
      x: countScale("x", "frame, through all rounds", steps.count),
      y: scale.options,
      color: { domain: ["met", "missed"], range: [palette[0], palette[5]], legend: true },
      marks: [
        Plot.ruleY([allowed], { strokeDasharray: "4 3" }),
        Plot.dot(points, { x: "frame", y: "value", fill: "outcome", r: 2 }),
      ],
    }),
    note(
      `The dashed line is the deadline of ${cell.value.name}.` +
        (steps.stride > 1 ? ` Each dot is the slowest of ${steps.stride} frames.` : ""),
    ),
  ];
}
