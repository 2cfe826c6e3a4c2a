import * as Plot from "@observablehq/plot";
import { chooseMetric } from "../axes";
import { extent, own, type Subject } from "../data";
import { controls, note, type Child } from "../dom";
import { chooseCell } from "../focus";
import { readable } from "../format";
import { draw, palette } from "../plot";
import { countScale, scaleOf } from "../scales";
import { amount, interval, table } from "../table";

export function distribution({ chosen }: Subject): Child[] {
  const metric = chooseMetric(chosen.metrics);
  const cell = chooseCell(chosen.cells);
  const choices = controls([metric?.control, cell?.control]);
  const result = metric && cell && own(cell.value.results, metric.value.name);
  if (!result?.figure || !metric) return [choices, note("This cell has no such figure.")];
  const { figure, histogram, rounds } = result;
  const { unit, name } = metric.value;
  const ends = histogram ? [histogram.from, histogram.to] : [];
  const x = scaleOf("x", metric.value, [figure.value, ...rounds, ...ends]);
  const median = Plot.ruleX([figure.value], { strokeDasharray: "4 3" });

  let samples: Child[] = [note("The run has no raw samples of it, or they are all equal.")];
  if (histogram) {
    const step = (histogram.to - histogram.from) / histogram.counts.length;
    const bins = histogram.counts.map((count, i) => ({
      from: histogram.from + i * step,
      to: histogram.from + (i + 1) * step,
      count,
    }));
    samples = [
      draw(`Samples of ${name}`, {
        height: 260,
        x,
        y: { ...countScale("y", "samples", extent(histogram.counts)[1]), inset: 0 },
        marks: [
          Plot.rectY(bins, { x1: "from", x2: "to", y: "count", fill: palette[0], insetRight: 1 }),
          median,
        ],
      }),
      histogram.beyond > 0 &&
        note(`${histogram.beyond} more lie beyond ${readable(histogram.to, unit)}.`),
    ];
  }
  const dots = rounds.map((value, i) => ({ value, round: i + 1 }));
  return [
    choices,
    ...samples,
    draw(`Median of ${name} in each round`, {
      height: 260,
      x,
      y: countScale("y", "round", rounds.length),
      marks: [median, Plot.dot(dots, { x: "value", y: "round", fill: palette[0], r: 4 })],
    }),
    table(
      ["median (dashed)", "95% interval", "p99", "rounds"],
      [
        [
          amount(figure.value, unit),
          interval(figure, unit),
          amount(figure.p99, unit),
          String(rounds.length),
        ],
      ],
    ),
  ];
}
