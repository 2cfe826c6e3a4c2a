// Time against energy: the fastest cell is not always the most frugal.
import * as Plot from "@observablehq/plot";
import { chooseMetric, labeller } from "../axes";
import { data, figureOf, type Metric, type Subject } from "../data";
import { controls, note, table, type Child } from "../dom";
import { readable } from "../format";
import { chooseScale, draw, metricScale, palette } from "../plot";

const energyMetric: Metric = { name: "energy", unit: "mJ", better: "lower", decides: false };

export function hasEnergy({ chosen }: Subject): boolean {
  return chosen.metrics.some(({ name, unit }) => name === "energy" && unit === "mJ");
}

function sensorText(target: string, run: number): string {
  const { energy_rails: rails, idle_power_w: idle } = data.environments[run] ?? {};
  return rails && idle ? `On ${target}, energy is that of ${rails}, which idles at ${idle} W.` : "";
}

export function energy({ chosen, all }: Subject): Child[] {
  const time = chooseMetric(
    chosen.metrics.filter(({ name, unit }) => unit === "us" && !name.includes(":")),
  );
  if (!time) return [note("No cell has a time.")];
  const measured = all.filter((each) => hasEnergy({ chosen: each, all }));
  const points = measured.flatMap(({ target, cells }) => {
    const labelOf = labeller(cells);
    return cells.flatMap((cell) => {
      const x = figureOf(cell, time.value)?.value;
      const y = figureOf(cell, energyMetric)?.value;
      return x === undefined || y === undefined ? [] : [{ target, label: labelOf(cell), x, y }];
    });
  });
  const [across, up] = (["x", "y"] as const).map((axis) =>
    chooseScale(
      axis,
      points.map((each) => each[axis]),
    ),
  );
  return [
    controls([time.control, across?.control, up?.control]),
    draw("Time against energy", {
      x: { ...metricScale(time.value, across?.value ?? "linear"), ticks: 4 },
      y: metricScale(energyMetric, up?.value ?? "linear"),
      color: { domain: measured.map((each) => each.target), range: palette, legend: true },
      marks: [Plot.dot(points, { x: "x", y: "y", fill: "target", r: 5, title: "label" })],
    }),
    note(measured.map(({ target, run }) => sensorText(target, run)).join(" ")),
    table(
      ["target", "cell", time.value.name, "energy"],
      points.map(({ target, label, x, y }) => [
        target,
        label,
        readable(x, "us"),
        readable(y, "mJ"),
      ]),
    ),
  ];
}
