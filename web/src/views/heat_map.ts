import * as Plot from "@observablehq/plot";
import { chooseMetric, narrow, overlaps, valueOf, varyingAxes } from "../axes";
import { distinct, figureOf, type Subject } from "../data";
import { controls, note, table, type Child } from "../dom";
import { figureText } from "../format";
import { chooseScale, draw, labelAxis, marginFor, width } from "../plot";
import { chooseWord, isFilled } from "../state";

export function heatMap({ chosen }: Subject): Child[] {
  const metric = chooseMetric(chosen.metrics);
  const axes = varyingAxes(chosen.cells);
  if (!metric || !isFilled(axes)) return [note("No cell has a figure.")];
  const down = chooseWord("rows", axes);
  const others = axes.filter((each) => !overlaps(each, down.value));
  if (!isFilled(others))
    return [controls([down.control]), note("Choose rows that leave an axis for the columns.")];
  const across = chooseWord("columns", others);
  const { cells, choices } = narrow(chosen.cells, [across.value, down.value]);

  const tiles = cells.map((cell) => {
    const figure = figureOf(cell, metric.value);
    const text = figureText(cell, figure, metric.value.unit);
    return {
      x: valueOf(cell, across.value) ?? "n/a",
      y: valueOf(cell, down.value) ?? "n/a",
      value: figure?.value,
      text,
      title: `${cell.key}: ${text}`,
    };
  });
  const values = tiles.flatMap((each) => each.value ?? []);
  const scale = chooseScale("colour", values);
  const [columns, rows] = [
    distinct(tiles.map((each) => each.x)),
    distinct(tiles.map((each) => each.y)),
  ];
  const marginLeft = marginFor(rows);
  const hasRoom = (width() - marginLeft) / columns.length > 52;
  const colours: Plot.ScaleOptions = {
    type: scale.value === "log" ? "log" : "linear",
    domain: [Math.min(...values), Math.max(...values)],
  };
  const brightness = Plot.scale({ opacity: { ...colours, range: [0, 1] } });
  const ink = ({ value }: { value?: number }): string =>
    value === undefined ? "currentColor" : brightness.apply(value) > 0.5 ? "black" : "white";
  const picture = draw(`${metric.value.name} by ${down.value} and ${across.value}`, {
    marginLeft,
    marginRight: 0,
    height: 74 + 36 * rows.length,
    x: { type: "band", domain: columns, label: across.value, tickSize: 0, padding: 0.02 },
    y: { type: "band", domain: rows, padding: 0.05 },
    color: {
      ...colours,
      scheme: "cividis",
      legend: values.length > 0,
      label: `${metric.value.name} (${metric.value.unit})`,
    },
    marks: [
      labelAxis(marginLeft),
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
    picture,
    table(
      [down.value, across.value, metric.value.name],
      tiles.map((each) => [each.y, each.x, each.text]),
    ),
  ];
}
