// A cell over time, up to the day of the report, with its change points and the gaps between runs.
import * as Plot from "@observablehq/plot";
import { chooseCell, chooseMetric } from "../axes";
import { data, own, type Measurement, type Subject } from "../data";
import { controls, element, heading, link, note, paragraph, table, type Child } from "../dom";
import { counted, readable, runText } from "../format";
import { draw, palette, width } from "../plot";
import { chooseScale } from "../scales";
import { hashWith } from "../state";

const day = 864e5;

interface Gap {
  from: Date;
  to: Date;
}

function dateOf(run: number): Date {
  return new Date(data.runs[run]?.started_at ?? 0);
}

// Where a turn was missed twice. As for a silent target, runs on one day are one turn.
function gapsIn(dates: Date[]): Gap[] {
  const spans = dates.slice(1).map((to, i) => ({ from: dates[i] ?? to, to }));
  const lengthOf = ({ from, to }: Gap): number => to.getTime() - from.getTime();
  const turns = spans
    .slice(0, -1)
    .map(lengthOf)
    .filter((each) => each > day / 2)
    .sort((a, b) => a - b);
  const usual = turns.length >= 2 ? (turns[Math.floor(turns.length / 2)] ?? day) : Infinity;
  return spans.filter(
    (each) =>
      lengthOf(each) > 2.5 * Math.max(day, usual) ||
      (each.to === dates.at(-1) && lengthOf(each) > 2 * Math.max(day, usual)),
  );
}

function gapText({ from, to }: Gap): string {
  const days = Math.round((to.getTime() - from.getTime()) / day);
  return `no figure for ${counted(days, "day")} after ${from.toISOString().slice(0, 10)}`;
}

function allChanges({ cells, metrics }: Measurement): Child[] {
  const rows = cells.flatMap((cell) =>
    metrics.flatMap(({ name, unit }) =>
      (own(cell.results, name)?.changes ?? []).map(({ run, before, after, cause }) => [
        link(hashWith({ cell: cell.key, metric: name }), cell.name),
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

// What the first page says of the cell, with the cause that the nightly job found.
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
  const dates = [...points.map((each) => each.date), new Date(data.written_at)];
  const gaps = gapsIn(dates);
  const [first, last] = [points[0].date.getTime(), Math.max(...dates.slice(-2).map(Number))];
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
    x: {
      type: "utc",
      label: "date (UTC)",
      inset: 8,
      ticks: width() / 130,
      domain: [Math.min(first, last - 4 * day), last],
    },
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
    picture,
    gaps.length > 0 && note(`Where it is shaded, there is ${gaps.map(gapText).join(", and ")}.`),
    ...allChanges(chosen),
  ];
}
