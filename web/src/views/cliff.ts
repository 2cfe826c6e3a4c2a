// What each step of a loop seems to cost the host, against what it costs in truth.
import * as Plot from "@observablehq/plot";
import { labeller } from "../axes";
import { own, type Measurement, type Subject } from "../data";
import { controls, note, type Child } from "../dom";
import { chooseScale, draw, metricScale, palette } from "../plot";

// The first series that has a true value to be shown against.
function seriesOf({ charts }: Measurement): Measurement["charts"]["series"][number] {
  return charts.series.find((each) => each.against) ?? { name: "", unit: "", against: "" };
}

export function hasSteps({ chosen }: Subject): boolean {
  return chosen.cells.some((cell) => own(cell.steps, seriesOf(chosen).name));
}

export function cliff({ chosen }: Subject): Child[] {
  const { name, unit, against } = seriesOf(chosen);
  const all = chosen.cells.filter((cell) => own(cell.steps, name));
  const cells = all.slice(0, palette.length);
  const labelOf = labeller(all);
  const points = cells.flatMap((cell) => {
    const { stride = 1, values = [] } = cell.steps[name] ?? {};
    return values.map((value, i) => ({ cell: labelOf(cell), step: 1 + i * stride, value }));
  });
  const truths = cells.map((cell) => ({
    cell: labelOf(cell),
    value: cell.results[against]?.figure?.value,
  }));
  const scale = chooseScale(
    "y",
    points.map((each) => each.value),
  );
  return [
    controls([scale.control]),
    draw("The host's time for each step", {
      x: { label: "step", labelArrow: false, labelAnchor: "center" },
      y: metricScale({ name, unit, better: "neither", decides: false }, scale.value),
      color: { domain: cells.map(labelOf), range: palette, legend: true },
      marks: [
        Plot.ruleY(truths, { y: "value", stroke: "cell", strokeDasharray: "4 3" }),
        Plot.line(points, { x: "step", y: "value", stroke: "cell", title: "cell" }),
      ],
    }),
    note(
      `Of the first round. A dashed line is ${against}, the true cost. Steps below it only queued their work.`,
    ),
    all.length > cells.length && note(`The first ${cells.length} of ${all.length} cells.`),
  ];
}
