// The first page: what needs attention, and the way to everything else.
import { cellWith, data, distinct, inOrder, programOf, type Alert } from "../data";
import { element, heading, link, note, paragraph, type Child } from "../dom";
import { counted, runText } from "../format";
import { hashOf } from "../state";
import { table } from "../table";
import { timeText } from "../text";
import { findingCard } from "./finding_cards";

const titles: Record<Alert["kind"], string> = {
  problem: "Problems",
  silent_target: "Silent targets",
  regression: "Regressions",
  failed_cell: "Failed cells",
  failed_claim: "Failed claims",
};

const mostShown = 100;

function card({ kind, target, experiment, cell, metric, text }: Alert): HTMLElement {
  const own = data.measurements.filter((each) => each.target === target);
  const measured = own.find((each) => each.experiment === experiment);
  const view = kind === "failed_claim" ? "findings" : "history";
  const name = (measured && cellWith(measured, cell)?.name) ?? cell;
  const named = kind !== "silent_target" && [
    " · ",
    link(hashOf({ experiment, target, view, cell, metric }), name),
  ];
  const place = experiment ? [` · ${experiment}`, ...(named || [])] : [];
  const silent = experiment ? own.filter((each) => each === measured && !named) : own;
  const last = silent.flatMap((each, i) => [
    i === 0 ? "Its last results: " : ", ",
    link(hashOf({ experiment: each.experiment, target, view }), each.experiment),
  ]);
  return element("article", { class: "alert" }, [
    paragraph([element("strong", {}, [target]), ...place]),
    paragraph([text]),
    last.length > 0 && paragraph(last),
  ]);
}

const open = data.findings.filter(({ status }) => status === "open");

// The newest finding comes first.
function section(kind: string, title: string): Child[] {
  const cards = [
    ...open
      .filter((each) => each.kind === kind)
      .reverse()
      .map((each) => () => findingCard(each)),
    ...data.alerts.filter((each) => each.kind === kind).map((each) => () => card(each)),
  ];
  if (cards.length === 0) return [];
  return [
    element("h2", { class: "alarm" }, [`${title} (${cards.length})`]),
    ...cards.slice(0, mostShown).map((make) => make()),
    cards.length > mostShown && note(`These are the first ${mostShown}.`),
  ];
}

function latest(): Child {
  const rows = [...data.measurements]
    .sort((a, b) => inOrder(a.experiment, b.experiment) || inOrder(a.target, b.target))
    .map((each) => ({ ...each, view: programOf(each) ? "diagnosis" : "findings" }))
    .map(({ experiment, target, run, cells, findings, view }) => [
      link(hashOf({ experiment, target }), experiment),
      target,
      String(cells.length),
      findings.length > 0 && link(hashOf({ experiment, target, view }), String(findings.length)),
      runText(run),
    ]);
  return rows.length > 0
    ? table(["experiment", "target", "cells", "findings", "from"], rows)
    : note("There is no complete run yet. `gpusweep run FILE` makes one.");
}

function tuned(): Child[] {
  const rows = distinct(data.winners.map((each) => each.experiment))
    .sort(inOrder)
    .map((experiment) => {
      const own = data.winners.filter((each) => each.experiment === experiment);
      return [
        link(hashOf({ experiment, view: "winners" }), experiment),
        distinct(own.map((each) => each.target))
          .sort(inOrder)
          .join(", "),
        String(own.length),
      ];
    });
  return rows.length > 0
    ? [heading("Tuned"), table(["experiment", "targets", "winners"], rows)]
    : [];
}

// Of the target and experiment that have the most.
function nightsOfHistory(): number {
  return data.measurements
    .map(
      ({ history_runs: runs }) =>
        distinct(runs.map((id) => data.runs[id]?.started_at.slice(0, 10))).length,
    )
    .reduce((a, b) => Math.max(a, b), 0);
}

export function alerts(): Child[] {
  return [
    element("h1", {}, [
      data.alerts.length + open.length > 0 ? "Needs attention" : "Nothing needs attention",
    ]),
    note(
      `Written ${timeText(data.written_at)}, with ${counted(nightsOfHistory(), "night")} of history.`,
    ),
    ...Object.entries(titles).flatMap(([kind, title]) => section(kind, title)),
    heading("Latest results"),
    latest(),
    ...tuned(),
  ];
}
