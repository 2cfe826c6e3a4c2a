// Time against energy: the fastest cell is not always the most frugal.
import * as Plot from "@observablehq/plot";
import { chooseMetric } from "../axes";
import { data, figureOf, type Metric, type Subject } from "../data";
import { controls, note, table, type Child } from "../dom";
import { readable } from "../format";
import { draw, shaped } from "../plot";
import { chooseScale } from "../scales";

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
    return cells.flatMap((cell) => {
      const x = figureOf(cell, time.value)?.value;
      const y = figureOf(cell, energyMetric)?.value;
      return x === undefined || y === undefined ? [] : [{ target, label: cell.name, x, y }];
    });
  });
  const across = chooseScale(
    "x",
    time.value,
    points.map((each) => each.x),
  );
  const up = chooseScale(
    "y",
    energyMetric,
    points.map((each) => each.y),
  );
  return [
    controls([time.control, across.control, up.control]),
    draw("Time against energy", {
      x: across.options,
      y: up.options,
      ...shaped(measured.map((each) => each.target)),
      marks: [
        Plot.dot(points, {
          x: "x",
          y: "y",
          fill: "target",
          symbol: "target",
          r: 5,
          title: "label",
        }),
      ],
    }),
    note(measured.map(({ target, run }) => sensorText(target, run)).join(" ")),
    table(
      ["cell", "target", time.value.name, "energy"],
      points.map(({ target, label, x, y }) => [
        label,
        target,
        readable(x, "us"),
        readable(y, "mJ"),
      ]),
    ),
  ];
}
