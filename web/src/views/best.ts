import { cellWith, figureOf, type Measurement } from "../data";
import { element, heading, table, type Child } from "../dom";
import { readable } from "../format";
import { spelt } from "../text";

const mostTied = 4;

/** What wins among the cells that do the same work, and by how much. */
export function bestCells(measurement: Measurement): Child[] {
  const metric = measurement.metrics.find(({ name }) => name === measurement.best[0]?.metric);
  if (!metric) return [];
  const rows = measurement.best.map(({ work, choice, cell: key, tied, next, lead }) => {
    const cell = cellWith(measurement, key);
    const figure = cell && figureOf(cell, metric);
    return [
      work,
      element("strong", {}, [spelt(choice)]),
      figure && readable(figure.value, metric.unit),
      `${readable(lead, "ratio")} over ${next}`,
      [
        ...tied.slice(0, mostTied),
        ...(tied.length > mostTied ? [`${tied.length - mostTied} more`] : []),
      ].join("; "),
    ];
  });
  return [heading("Best cells"), table(["for", "best", metric.name, "lead", "tied with"], rows)];
}
