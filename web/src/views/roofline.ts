// Each cell under the roofs that were measured on its device.
import * as Plot from "@observablehq/plot";
import { shortName, varyingAxes } from "../axes";
import { data, distinct, type Subject } from "../data";
import { note, type Child } from "../dom";
import { isFocused, rowName } from "../focus";
import { readable } from "../format";
import { namesBeside } from "../labels";
import { coloured, draw } from "../plot";
import { withReadout } from "../readout";
import { scaleOf } from "../scales";
import { amount, table, type Entry } from "../table";

export function roofline({ chosen }: Subject): Child[] {
  const facts = data.environments[chosen.run] ?? {};
  const bandwidth = Number(facts.roof_bandwidth);
  const arithmetic = Number(facts.roof_flops);
  const cells = new Map(chosen.cells.map((cell) => [cell.key, cell]));
  const axes = varyingAxes(chosen.cells);
  const all = chosen.roofline.flatMap((placed) => {
    const { time, bytes, flops, bound, why } = placed;
    const cell = cells.get(placed.cell);
    if (!cell) return [];
    return {
      ...placed,
      cell,
      name: shortName(cell, axes),
      title: `${cell.name}: bound by ${bound}. ${why.replaceAll("`", "")}`,
      x: flops / bytes,
      y: flops / time / 1e3,
    };
  });
  const points = all.filter((each) => each.flops > 0 && each.bytes > 0);
  const ridge = arithmetic / bandwidth;
  const left = points.reduce((least, each) => Math.min(least, each.x), ridge / 8) / 2;
  const right = points.reduce((most, each) => Math.max(most, each.x), ridge * 2) * 2;
  const roof = [left, ridge, right].map((x) => ({ x, y: Math.min(arithmetic, bandwidth * x) }));
  const picture = (): Element & Plot.Plot =>
    draw("The roofline", {
      x: scaleOf("x", { name: "operations for each byte", unit: "count" }, [left, right], true),
      y: scaleOf(
        "y",
        { name: "arithmetic", unit: "GFLOP/s", better: "higher" },
        [...roof, ...points].map((each) => each.y),
        true,
      ),
      ...coloured(distinct(points.map((each) => each.bound))),
      marks: [
        Plot.line(roof, { x: "x", y: "y", strokeWidth: 2 }),
        namesBeside(points),
        Plot.dot(points, { x: "x", y: "y", fill: "bound", r: 5, ariaLabel: "title" }),
      ],
    });
  const share = (percent: number): Entry => percent > 0 && amount(percent, "%");
  return [
    points.length > 0 &&
      withReadout(
        picture(),
        points,
        points.findIndex((each) => isFocused(each.cell)),
      ),
    note(
      `The roofs are ${readable(bandwidth, "GB/s")} from memory, and ${readable(arithmetic, "GFLOP/s")} of float arithmetic. ` +
        "A cell is above them if its data stays in the cache, or if it uses tensor cores.",
    ),
    points.length < all.length &&
      note("A cell is drawn only if its kernel states both its bytes and its flops."),
    table(
      ["cell", "time", "of the memory's roof", "of the arithmetic roof", "bound by", "why"],
      all.map((each) => [
        rowName(each.cell),
        amount(each.time, "us"),
        share(each.memory_share),
        share(each.arithmetic_share),
        each.bound,
        each.why,
      ]),
    ),
  ];
}
