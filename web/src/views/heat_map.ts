import * as Plot from "@observablehq/plot";
import { chooseMetric, overlaps, valueOf, valuesOf, varyingAxes } from "../axes";
import { distinct, extent, figureOf, type Cell, type Metric, type Subject } from "../data";
import { controls, note, type Child } from "../dom";
import { isFocused, narrow, narrowed, rowName } from "../focus";
import { middleOf, readable, statusText } from "../format";
import { draw, marginFor, namesAcross, namesDown, width } from "../plot";
import { withReadout } from "../readout";
import { chooseIsLog, scaleOf } from "../scales";
import { chooseWord, chosen as chosenWord, isFilled } from "../state";
import { table } from "../table";

// The first rows that leave several columns, and the columns that then show the most cells.
function usualAxes(cells: Cell[], axes: string[], metric: Metric): string[] {
  const wanted = axes.filter((each) => each === chosenWord("rows"));
  const tilesOf = (pair: string[]): number => {
    const shown = narrowed(cells, pair, metric).cells;
    return pair.every((axis) => valuesOf(shown, axis).length > 1) ? shown.length : 0;
  };
  for (const down of isFilled(wanted) ? wanted : axes) {
    const pairs = axes.filter((across) => !overlaps(across, down)).map((across) => [down, across]);
    const counts = pairs.map(tilesOf);
    const [, most] = extent(counts);
    if (most > 0) return pairs[counts.indexOf(most)] ?? [];
  }
  return axes.filter((each) => each !== "grid").slice(0, 1);
}

export function heatMap({ chosen }: Subject): Child[] {
  const metric = chooseMetric(chosen.metrics);
  const axes = varyingAxes(chosen.cells);
  if (!metric || !isFilled(axes)) return [note("No cell has a figure.")];
  const [usualDown, usualAcross] = usualAxes(chosen.cells, axes, metric.value);
  const down = chooseWord("rows", axes, { usual: usualDown });
  const others = axes.filter((each) => !overlaps(each, down.value));
  if (!isFilled(others))
    return [controls([down.control]), note("Choose rows that leave an axis for the columns.")];
  const across = chooseWord("columns", others, { usual: usualAcross });
  const { cells, choices } = narrow(chosen.cells, [across.value, down.value], metric.value);

  const values = cells.flatMap((cell) => figureOf(cell, metric.value)?.value ?? []);
  const middle = middleOf(values);
  const tiles = cells.map((cell) => {
    const figure = figureOf(cell, metric.value);
    const text =
      (figure ? readable(figure.value, metric.value.unit, 3, middle) : "") +
      statusText(cell, figure);
    return {
      cell,
      x: valueOf(cell, across.value) ?? "n/a",
      y: valueOf(cell, down.value) ?? "n/a",
      value: figure?.value,
      text,
      title: `${cell.name}: ${text}`,
    };
  });
  const scale = chooseIsLog("colour", values);
  const [columns, rows] = [
    distinct(tiles.map((each) => each.x)),
    distinct(tiles.map((each) => each.y)),
  ];
  const left = namesDown(down.value, rows, 36);
  const room = width() - left.marginLeft;
  const bottom = namesAcross(across.value, columns, "band", room);
  const hasRoom = room / columns.length > marginFor(tiles.map((each) => each.text)) - 14;
  const { type, domain, ticks, tickFormat, label } = scaleOf(
    "colour",
    metric.value,
    values,
    scale.value,
  );
  const brightness = Plot.scale({ opacity: { type, domain, range: [0, 1] } });
  const ink = ({ value }: { value?: number }): string =>
    value === undefined ? "currentColor" : brightness.apply(value) > 0.5 ? "black" : "white";
  const picture = draw(`${metric.value.name} by ${down.value} and ${across.value}`, {
    ...left,
    ...bottom,
    marginRight: 8,
    color: { type, domain, scheme: "cividis" },
    height: left.height + (bottom.marginBottom ?? 0) - 44,
    marks: [
      Plot.cell(tiles, { x: "x", y: "y", fill: "value", title: "title" }),
      hasRoom
        ? Plot.text(tiles, {
            x: "x",
            y: "y",
            text: "text",
            fill: ink,
          })
        : null,
    ],
  });
  return [
    controls([metric.control, down.control, across.control, ...choices, scale.control]),
    values.length > 0 &&
      Plot.legend({
        color: { type, domain, scheme: "cividis" },
        label,
        ticks,
        tickFormat,
        width: 330,
        marginLeft: 32,
        marginRight: 32,
        style: { fontSize: "12px" },
      }),
    withReadout(picture, tiles, cells.findIndex(isFocused)),
    !hasRoom && note("The table has the figures."),
    table(
      [down.value, across.value, metric.value.name],
      tiles.map((each) => [rowName(each.cell, each.y), rowName(each.cell, each.x), each.text]),
    ),
  ];
}
