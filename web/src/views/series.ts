// The drawing that the chart and the comparison of targets share: figures along one axis, in series.
import * as Plot from "@observablehq/plot";
import { numberOf, valueOf, varyingAxes } from "../axes";
import { distinct, extent, type Cell, type Figure } from "../data";
import type { Child } from "../dom";
import { isFocused } from "../focus";
import { withInterval } from "../format";
import { draw, marginFor, namesAcross, shaped, width } from "../plot";
import { withReadout } from "../readout";
import { chooseIsLog, type Quantity } from "../scales";
import { chooseWord, isFilled, type Choice } from "../state";
import { spelt } from "../text";

export interface Point {
  cell: Cell;
  series: string;
  figure: Pick<Figure, "value" | "low" | "high">;
}

interface Extras {
  series?: string[];
  /** The series that is read out first, where the reader's cell is in several. */
  own?: string;
  behind?: Plot.Markish;
}

export function chooseAxis(cells: Cell[]): Choice<string> & { axes: string[] } {
  const axes = varyingAxes(cells);
  return { axes, ...chooseWord("x", isFilled(axes) ? axes : ["cell"], { label: "x axis" }) };
}

// The ticks are the parameter's own values, in its own spelling, as far as they have room.
function numbersAcross(
  label: string,
  labels: Map<number, string>,
  isLog: boolean,
): Plot.PlotOptions {
  const x = { type: isLog ? "log" : "linear", domain: extent([...labels.keys()]) } as const;
  const place = Plot.scale({ x: { ...x, range: [0, width() - 170] } });
  const gap = marginFor([...labels.values()]) - 10;
  const ticks: number[] = [];
  for (const each of [...labels.keys()].sort((a, b) => a - b)) {
    const last = ticks.at(-1);
    if (last === undefined || place.apply(each) - place.apply(last) >= gap) ticks.push(each);
  }
  return {
    x: { ...x, label, ticks, inset: 16, tickFormat: (at: number) => spelt(labels.get(at) ?? "") },
  };
}

/** `x` is the control of the x scale, where that axis has numbers. */
export function drawSeries(
  points: Point[],
  axis: string,
  quantity: Quantity,
  y: Plot.ScaleOptions,
  { series = distinct(points.map((each) => each.series)), own, behind }: Extras = {},
): { picture: Element; x: Child } {
  const labelOf = ({ cell }: Point): string =>
    valueOf(cell, axis) ?? (axis === "cell" ? cell.name : "n/a");
  const numbers = points.flatMap(({ cell }) => numberOf(cell, axis) ?? []);
  const isLog = numbers.length === points.length ? chooseIsLog("x", numbers) : undefined;
  const names = distinct(points.map(labelOf));
  const marks = points.map((each, i) => ({
    ...each.figure,
    series: each.series,
    x: isLog ? numbers[i] : labelOf(each),
    order: isLog ? numbers[i] : names.indexOf(labelOf(each)),
    y: each.figure.value,
    title: spelt(
      `${each.cell.name.includes(each.series) ? "" : each.series} ${each.cell.name}: ${withInterval(each.figure, quantity.unit)}`.trim(),
    ),
  }));
  const bounded = marks.filter(({ low }) => low !== null && (y.type !== "log" || low > 0));
  const picture = draw(`${quantity.name} by ${axis}`, {
    ...(isLog
      ? numbersAcross(
          axis,
          new Map(points.map((each, i) => [numbers[i] ?? 0, labelOf(each)])),
          isLog.value,
        )
      : namesAcross(axis, names, "point", width() - 120)),
    y,
    ...shaped(series),
    marks: [
      behind,
      Plot.line(marks, {
        x: "x",
        y: "value",
        z: "series",
        stroke: "series",
        sort: "order",
        strokeOpacity: isLog ? 1 : 0.35,
      }),
      Plot.ruleX(bounded, { x: "x", y1: "low", y2: "high", stroke: "series", strokeWidth: 2 }),
      Plot.dot(marks, {
        x: "x",
        y: "value",
        fill: "series",
        symbol: "series",
        r: 4.5,
        title: "title",
        ariaLabel: "title",
      }),
    ],
  });
  const focused = points.findIndex(
    (each) => isFocused(each.cell) && (own ?? each.series) === each.series,
  );
  return { picture: withReadout(picture, marks, focused), x: isLog?.control };
}

export function valuesIn(points: Point[]): [values: number[], margins: number[]] {
  return [
    points.map((each) => each.figure.value),
    points.flatMap(({ figure }) => [figure.low ?? [], figure.high ?? []].flat()),
  ];
}
