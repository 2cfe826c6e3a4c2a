// What each step of a loop seems to cost the host, against what it costs in truth.
import * as Plot from "@observablehq/plot";
import { extent, own, type Measurement, type Subject } from "../data";
import { controls, note, type Child } from "../dom";
import { coloured, draw, palette } from "../plot";
import { chooseScale, countScale } from "../scales";

// The first series that has a true value to be shown against.
function seriesOf({ charts }: Measurement): { name: string; unit: string; against: string } {
  return charts.series.find((each) => each.against) ?? { name: "", unit: "", against: "" };
}

export function hasSteps({ chosen }: Subject): boolean {
  return chosen.cells.some((cell) => own(cell.steps, seriesOf(chosen).name));
}

export function cliff({ chosen }: Subject): Child[] {
  const { name, unit, against } = seriesOf(chosen);
  const all = chosen.cells.filter((cell) => own(cell.steps, name));
  const cells = all.slice(0, palette.length);
  const points = cells.flatMap((cell) => {
    const { stride = 1, values = [] } = cell.steps[name] ?? {};
    return values.map((value, i) => ({ cell: cell.name, step: 1 + i * stride, value }));
  });
  const truths = cells.map((cell) => ({
    cell: cell.name,
    value: cell.results[against]?.figure?.value,
  }));
  const scale = chooseScale(
    "y",
    { name, unit },
    points.map((each) => each.value),
    truths.flatMap((each) => each.value ?? []),
  );
  return [
    controls([scale.control]),
    draw("The host's time for each step", {
      x: countScale("x", "step", extent(points.map((each) => each.step))[1]),
      y: scale.options,
      ...coloured(cells.map((each) => each.name)),
      marks: [
        Plot.ruleY(truths, { y: "value", stroke: "cell", strokeDasharray: "4 3" }),
        Plot.line(points, { x: "step", y: "value", z: "cell", stroke: "cell", title: "cell" }),
      ],
    }),
    note(
      `These are the steps of the first round. A dashed line is ${against}, the true cost. Steps below it only queued their work.`,
    ),
    all.length > cells.length &&
      note(`These are the first ${cells.length} of ${all.length} cells.`),
  ];
}
