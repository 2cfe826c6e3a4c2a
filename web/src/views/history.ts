// A cell over time, up to the day of the report, with its change points and the gaps between runs.
import * as Plot from "@observablehq/plot";
import { dateOf, day, daysIn, gapsIn, type Gap } from "../age";
import { chooseMetric } from "../axes";
import { data, own, type Measurement, type Subject } from "../data";
import { controls, element, heading, link, note, paragraph, type Child } from "../dom";
import { chooseCell } from "../focus";
import { readable, runText } from "../format";
import { draw, palette } from "../plot";
import { withReadout } from "../readout";
import { chooseScale, dateScale } from "../scales";
import { hashOf } from "../state";
import { Amount, table } from "../table";
import { acceptedMarks, findingNotes } from "./finding_cards";

function gapText(gap: Gap): string {
  return `no figure for ${daysIn(gap)} after ${gap.from.toISOString().slice(0, 10)}`;
}

function allChanges({ experiment, target, cells, metrics }: Measurement): Child[] {
  const rows = cells.flatMap((cell) =>
    metrics.flatMap(({ name, unit }) =>
      (own(cell.results, name)?.changes ?? []).map(({ run, before, after, cause }) => [
        link(
          hashOf({ experiment, target, view: "history", cell: cell.key, metric: name }),
          cell.name,
        ),
        name,
        new Amount([before, after], unit),
        runText(run),
        cause,
      ]),
    ),
  );
  return rows.length > 0
    ? [heading("Change points"), table(["cell", "metric", "change", "first in", "cause"], rows)]
    : [note("No cell has a change point.")];
}

// What the first page says of the cell, beside its findings.
function alertsOn({ experiment, target }: Measurement, key: string): Child[] {
  return data.alerts
    .filter(
      (each) =>
        each.kind === "regression" &&
        each.target === target &&
        each.experiment === experiment &&
        each.cell === key,
    )
    .map(({ text }) => element("article", { class: "alert" }, [paragraph([text])]));
}

export function history({ chosen }: Subject): Child[] {
  const metric = chooseMetric(chosen.metrics);
  const cell = chooseCell(chosen.cells);
  if (!cell) return [note("The run has no cell.")];
  const { status, detail, key, results } = cell.value;
  const said = [
    !["ok", "unverified"].includes(status) && paragraph([`Now ${status}: ${detail}`], "alarm"),
    ...findingNotes(chosen, key, metric?.value.name ?? ""),
    ...alertsOn(chosen, key),
  ];
  const result = metric && own(results, metric.value.name);
  const points = chosen.history_runs
    .flatMap((run, i) => {
      const value = result?.history[i] ?? null;
      return value === null ? [] : { run, date: dateOf(run), value };
    })
    .sort((a, b) => a.date.getTime() - b.date.getTime());
  if (!result || !points[0]) {
    return [
      controls([metric?.control, cell.control]),
      ...said,
      note("It has no figure in a full run."),
      ...allChanges(chosen),
    ];
  }
  const gaps = gapsIn(points.map((each) => each.date));
  const last = Math.max(Number(points.at(-1)?.date), Date.parse(data.written_at));
  const first = Math.min(points[0].date.getTime(), last - 4 * day);
  const scale = chooseScale(
    "y",
    metric.value,
    points.map((each) => each.value),
  );
  const title = ({ value, run }: { value: number; run: number }): string =>
    `${readable(value, metric.value.unit)}: ${runText(run)}`;
  const changes = result.changes.map(({ run }) => ({
    date: dateOf(run),
    text: data.runs[run]?.commit || `run ${run}`,
  }));
  const stretch = ({ date }: { date: Date }): number => gaps.filter(({ to }) => to <= date).length;
  const picture = draw(`${metric.value.name} over time`, {
    x: dateScale(first, last),
    y: scale.options,
    marginBottom: 58,
    marks: [
      Plot.rectX(gaps, { x1: "from", x2: "to", fillOpacity: 0.1, title: gapText }),
      Plot.ruleX(changes, {
        x: "date",
        stroke: palette[5],
        strokeWidth: 2,
        strokeDasharray: "4 3",
      }),
      ...acceptedMarks(chosen, key, metric.value.name, [first, last]),
      Plot.text(changes, {
        x: "date",
        text: "text",
        frameAnchor: "bottom",
        textAnchor: "end",
        dx: -5,
        dy: -14,
      }),
      Plot.line(points, {
        x: "date",
        y: "value",
        z: stretch,
        stroke: palette[0],
        strokeOpacity: 0.5,
      }),
      Plot.dot(points, { x: "date", y: "value", fill: palette[0], r: 3, title, ariaLabel: title }),
    ],
  });
  return [
    controls([metric.control, cell.control, scale.control]),
    ...said,
    withReadout(
      picture,
      points.map((each) => ({ x: each.date, y: each.value, title: title(each) })),
    ),
    gaps.length > 0 && note(`Where it is shaded, there is ${gaps.map(gapText).join(", and ")}.`),
    ...allChanges(chosen),
  ];
}
