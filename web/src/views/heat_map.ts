import * as Plot from "@observablehq/plot";
import { chooseMetric, narrow, overlaps, valueOf, varyingAxes } from "../axes";
import { distinct, figureOf, type Subject } from "../data";
import { controls, note, table, type Child } from "../dom";
import { figureText } from "../format";
import { draw, marginFor, namesAcross, namesDown, width } from "../plot";
import { chooseIsLog, scaleOf } from "../scales";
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
  const { cells, choices } = narrow(chosen.cells, [across.value, down.value], metric.value);

  const tiles = cells.map((cell) => {
    const figure = figureOf(cell, metric.value);
    const text = figureText(cell, figure, metric.value.unit);
    return {
      x: valueOf(cell, across.value) ?? "n/a",
      y: valueOf(cell, down.value) ?? "n/a",
      value: figure?.value,
      text,
      title: `${cell.name}: ${text}`,
    };
  });
  const values = tiles.flatMap((each) => each.value ?? []);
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
    picture,
    !hasRoom && note("The table has the figures."),
    table(
      [down.value, across.value, metric.value.name],
      tiles.map((each) => [each.y, each.x, each.text]),
    ),
  ];
}
