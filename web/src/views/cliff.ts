// What each step of a loop seems to cost the host, against what it costs in truth.
import * as Plot from "@observablehq/plot";
import { labeller } from "../axes";
import type { Cell, Metric, Subject } from "../data";
import { controls, note, type Child } from "../dom";
import { chooseScale, draw, metricScale, palette } from "../plot";

const stepTime: Metric = { name: "host_step_time", unit: "us", better: "neither", decides: false };

export function hasSteps(cell: Cell): boolean {
  return cell.steps.host_step_time !== undefined;
}

export function cliff({ chosen }: Subject): Child[] {
  const all = chosen.cells.filter(hasSteps);
  const cells = all.slice(0, palette.length);
  const labelOf = labeller(all);
  const points = cells.flatMap((cell) => {
    const { stride = 1, values = [] } = cell.steps.host_step_time ?? {};
    return values.map((value, i) => ({ cell: labelOf(cell), step: 1 + i * stride, value }));
  });
  const truths = cells.map((cell) => ({
    cell: labelOf(cell),
    value: cell.results.step_time?.figure?.value,
  }));
  const scale = chooseScale(
    "y",
    points.map((each) => each.value),
  );
  return [
    controls([scale.control]),
    draw("The host's time for each step", {
      x: { label: "step", labelArrow: false, labelAnchor: "center" },
      y: metricScale(stepTime, scale.value),
      color: { domain: cells.map(labelOf), range: palette, legend: true },
      marks: [
        Plot.ruleY(truths, { y: "value", stroke: "cell", strokeDasharray: "4 3" }),
        Plot.line(points, { x: "step", y: "value", stroke: "cell", title: "cell" }),
      ],
    }),
    note(
      "Of the first round. A dashed line is step_time, the true cost. Steps below it only queued their work.",
    ),
    all.length > cells.length && note(`The first ${cells.length} of ${all.length} cells.`),
  ];
}
