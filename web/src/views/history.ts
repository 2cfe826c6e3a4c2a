import * as Plot from "@observablehq/plot";
import { chooseCell, chooseMetric } from "../axes";
import { data, own, type Subject } from "../data";
import { controls, element, heading, note, table, type Child } from "../dom";
import { readable, runText } from "../format";
import { chooseScale, draw, metricScale, palette } from "../plot";
import { hashWith } from "../state";

function dateOf(run: number): Date {
  return new Date(data.runs[run]?.started_at ?? 0);
}

function allChanges({ chosen }: Subject): Child[] {
  const rows = chosen.cells.flatMap((cell) =>
    chosen.metrics.flatMap(({ name, unit }) =>
      (own(cell.results, name)?.changes ?? []).map(({ run, before, after, cause }) => [
        element("a", { href: hashWith({ cell: cell.key, metric: name }) }, [cell.key]),
        name,
        `${readable(before, unit)} to ${readable(after, unit)}`,
        runText(run),
        cause,
      ]),
    ),
  );
  return rows.length > 0
    ? [heading("Change points"), table(["cell", "metric", "change", "first in", "cause"], rows)]
    : [note("No cell has a change point.")];
}

export function history(subject: Subject): Child[] {
  const { chosen } = subject;
  const metric = chooseMetric(chosen.metrics);
  const cell = chooseCell(chosen.cells);
  if (!metric || !cell) return [note("No cell has a figure.")];
  const { status, detail } = cell.value;
  const now = status !== "ok" && element("p", { class: "alarm" }, [`Now ${status}: ${detail}`]);
  const result = own(cell.value.results, metric.value.name);
  const points = chosen.history_runs.flatMap((run, i) => {
    const value = result?.history[i] ?? null;
    return value === null
      ? []
      : {
          date: dateOf(run),
          value,
          title: `${readable(value, metric.value.unit)}: ${runText(run)}`,
        };
  });
  if (!result || points.length === 0) {
    return [
      controls([metric.control, cell.control]),
      now,
      note("It has no figure in a full run."),
      ...allChanges(subject),
    ];
  }
  const scale = chooseScale(
    "y",
    points.map((each) => each.value),
  );
  const changes = result.changes.map(({ run }) => ({
    date: dateOf(run),
    text: data.runs[run]?.commit || `run ${run}`,
  }));
  const picture = draw(`${metric.value.name} over time`, {
    x: { type: "utc", label: null, inset: 8 },
    y: metricScale(metric.value, scale.value),
    marks: [
      Plot.ruleX(changes, {
        x: "date",
        stroke: palette[5],
        strokeWidth: 2,
        strokeDasharray: "4 3",
      }),
      Plot.text(changes, {
        x: "date",
        text: "text",
        frameAnchor: "bottom",
        textAnchor: "end",
        dx: -5,
        dy: -6,
      }),
      Plot.line(points, {
        x: "date",
        y: "value",
        sort: "date",
        stroke: palette[0],
        strokeOpacity: 0.5,
      }),
      Plot.dot(points, {
        x: "date",
        y: "value",
        fill: palette[0],
        r: 3,
        title: "title",
        ariaLabel: "title",
      }),
    ],
  });
  return [
    controls([metric.control, cell.control, scale.control]),
    now,
    picture,
    ...allChanges(subject),
  ];
}
