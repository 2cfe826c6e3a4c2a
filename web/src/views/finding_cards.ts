// A stored finding as a card, and as a mark in a history chart.
import * as Plot from "@observablehq/plot";
import { dateOf } from "../age";
import {
  cellWith,
  data,
  distinct,
  extent,
  inOrder,
  own,
  type Measurement,
  type Symptom,
  type TrackedFinding,
} from "../data";
import { code, element, folded, link, list, paragraph, type Child } from "../dom";
import { counted, readable } from "../format";
import { palette, width } from "../plot";
import { hashOf } from "../state";
import { timeText } from "../text";

const mostListed = 50;

function measurementOf({ target, experiment }: Symptom): Measurement | undefined {
  return data.measurements.find((each) => each.target === target && each.experiment === experiment);
}

function placeOf(symptom: Symptom, kind: TrackedFinding["kind"]): Child[] {
  const { target, experiment, cell, metric } = symptom;
  const measured = measurementOf(symptom);
  const name = measured && cellWith(measured, cell)?.name;
  const view = kind === "failed_claim" ? "findings" : "history";
  return [
    element("strong", {}, [target]),
    ` · ${experiment} · `,
    name === undefined
      ? `${cell} (no longer measured)`
      : link(hashOf({ experiment, target, view, cell, metric }), name || "its only cell"),
  ];
}

// The figure over the report's nights, with its former level and the run in which it got worse.
function smallChart(symptom: Symptom): Child {
  const measured = measurementOf(symptom);
  const cell = measured && cellWith(measured, symptom.cell);
  const result = cell && own(cell.results, symptom.metric);
  const unit = measured?.metrics.find(({ name }) => name === symptom.metric)?.unit ?? "";
  const points = (measured?.history_runs ?? [])
    .flatMap((run, i) => {
      const value = result?.history[i] ?? null;
      return value === null ? [] : { date: dateOf(run), value };
    })
    .sort((a, b) => a.date.getTime() - b.date.getTime());
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last || points.length < 2) return false;
  const before = symptom.before ?? first.value;
  const since = new Date(symptom.since);
  const [least, most] = extent([before, ...points.map(({ value }) => value)]);
  const isNear = Math.abs(last.value - before) < (most - least) / 3;
  const picture = Plot.plot({
    width: Math.min(340, width() - 32),
    height: 84,
    marginLeft: 6,
    marginRight: 72,
    marginTop: 10,
    marginBottom: 24,
    style: { fontSize: "12px" },
    ariaLabel: `${symptom.metric} over time: ${readable(before, unit)} before, and ${readable(last.value, unit)} now`,
    x: { axis: null },
    y: { axis: null },
    marks: [
      Plot.ruleY([before], { strokeOpacity: 0.3 }),
      Plot.ruleX(since >= first.date ? [since] : [], {
        stroke: palette[5],
        strokeDasharray: "4 3",
      }),
      Plot.line(points, { x: "date", y: "value", stroke: palette[0] }),
      Plot.axisY(isNear ? [last.value] : [before, last.value], {
        anchor: "right",
        label: null,
        text: (value: number) => readable(value, unit),
      }),
      ...[first, last].map(({ date }) =>
        Plot.axisX([date], {
          label: null,
          textAnchor: date === first.date ? "start" : "end",
          text: () => date.toISOString().slice(0, 10),
        }),
      ),
    ],
  });
  picture.classList.add("small-chart");
  return picture;
}

function causeText({ cause, first_bad_commit: commit, evidence }: TrackedFinding): string {
  const named = commit ? `commit ${commit}` : cause === "machine" ? "the machine" : cause;
  return evidence || commit
    ? `Cause: ${named}.${evidence && ` The night's job noted: ${evidence}.`}`
    : "";
}

function others({ symptoms, cells, kind }: TrackedFinding): Child {
  if (symptoms.length < 2) return false;
  const targets = distinct(symptoms.map(({ target }) => target));
  const items = symptoms
    .slice(0, mostListed)
    .map((each) =>
      paragraph([...placeOf(each, kind), `: ${each.text}${each.is_fixed ? ", now fixed" : ""}`]),
    );
  return folded(`It touches ${counted(cells, "cell")} on ${targets.sort(inOrder).join(", ")}`, [
    list(items),
    symptoms.length > mostListed && paragraph(["The view `finding_cells` has the rest."]),
  ]);
}

function sinceText({ since, commit, age, status }: TrackedFinding): string {
  const began = `Since ${timeText(since)}${commit && `, first measured at commit ${commit}`}`;
  return status === "open" ? `${began}. Open for ${age}.` : `${began}.`;
}

export function findingCard(finding: TrackedFinding): Child {
  const { id, kind, symptoms, why } = finding;
  const worst = symptoms[0];
  if (!worst) return false;
  const cause = causeText(finding);
  return element("article", { class: "alert" }, [
    paragraph(placeOf(worst, kind)),
    paragraph([worst.text]),
    paragraph([sinceText(finding)]),
    cause && paragraph([cause]),
    why && paragraph(["A part of it is accepted: ", element("q", {}, [why])]),
    smallChart(worst),
    others(finding),
    paragraph(
      [`Finding ${id}. If it is intended: `, code(`gpusweep accept ${id} --why TEXT`)],
      "faint",
    ),
  ]);
}

function ofCell(
  { target, experiment }: Measurement,
  cell: string,
): { finding: TrackedFinding; symptom: Symptom }[] {
  return data.findings.flatMap((finding) =>
    finding.symptoms
      .filter(
        (each) => each.target === target && each.experiment === experiment && each.cell === cell,
      )
      .map((symptom) => ({ finding, symptom })),
  );
}

/** What is open or accepted in one cell's history of one metric, in words. */
export function findingNotes(measured: Measurement, cell: string, metric: string): Child[] {
  return ofCell(measured, cell)
    .filter(({ symptom }) => symptom.metric === metric)
    .filter(({ finding, symptom }) => finding.status === "accepted" || !symptom.is_fixed)
    .map(({ finding, symptom }) =>
      element("article", finding.status === "open" ? { class: "alert" } : {}, [
        paragraph([`Finding ${finding.id}, ${finding.status}: ${symptom.text}.`]),
        paragraph([`${sinceText(finding)} ${causeText(finding)}`]),
        finding.status === "accepted" && paragraph(["Why: ", element("q", {}, [finding.why])]),
      ]),
    );
}

/** A line and the reason at each accepted change that the chart reaches back to. */
export function acceptedMarks(
  measured: Measurement,
  cell: string,
  metric: string,
  [first, last]: [number, number],
): Plot.Markish[] {
  const accepted = ofCell(measured, cell)
    .filter(({ finding, symptom }) => finding.status === "accepted" && symptom.metric === metric)
    .map(({ finding, symptom }) => ({ date: new Date(symptom.since), why: finding.why }))
    .filter(({ date }) => date.getTime() >= first);
  return accepted.map(({ date, why }, i) => {
    const isLate = date.getTime() > (first + last) / 2;
    return [
      Plot.ruleX([date], { stroke: palette[2], strokeWidth: 2 }),
      Plot.text([date], {
        x: (each: Date) => each,
        text: () => `accepted: ${why.replace(/\s+/g, " ")}`,
        title: () => why,
        frameAnchor: "top",
        textAnchor: isLate ? "end" : "start",
        textOverflow: "ellipsis",
        lineWidth: width() / 32,
        dx: isLate ? -5 : 5,
        dy: 14 * (i % 4),
      }),
    ];
  });
}
