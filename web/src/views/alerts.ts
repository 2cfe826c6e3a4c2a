import { data, distinct, type Alert } from "../data";
import { element, heading, note, table, type Child } from "../dom";
import { runText, timeText } from "../format";
import { hashOf } from "../state";

const titles = new Map([
  ["problem", "Problems"],
  ["silent_target", "Silent targets"],
  ["regression", "Regressions"],
  ["failed_cell", "Failed cells"],
  ["failed_claim", "Failed claims"],
]);

const mostShown = 100;

function card({ kind, target, experiment, cell, metric, text }: Alert): HTMLElement {
  const view = kind === "failed_claim" ? "findings" : "history";
  const href = hashOf({ experiment, target, view, cell, metric });
  const place = experiment ? [` · ${experiment} · `, element("a", { href }, [cell])] : [];
  return element("article", { class: "alert" }, [
    element("p", {}, [element("strong", {}, [target]), ...place]),
    element("p", {}, [text]),
  ]);
}

function section(kind: string, title: string): Child[] {
  const found = data.alerts.filter((each) => each.kind === kind);
  if (found.length === 0) return [];
  return [
    element("h2", { class: "alarm" }, [`${title} (${found.length})`]),
    ...found.slice(0, mostShown).map(card),
    found.length > mostShown && note(`The first ${mostShown}.`),
  ];
}

function tuned(): Child[] {
  const rows = distinct(data.winners.map((each) => each.experiment))
    .sort()
    .map((experiment) => {
      const own = data.winners.filter((each) => each.experiment === experiment);
      return [
        element("a", { href: hashOf({ experiment, view: "winners" }) }, [experiment]),
        distinct(own.map((each) => each.target)).sort().join(", "),
        String(own.length),
      ];
    });
  return rows.length > 0 ? [heading("Tuned"), table(["experiment", "targets", "winners"], rows)] : [];
}

export function alerts(): Child[] {
  const latest = data.measurements.map(({ experiment, target, run, cells, findings }) => [
    element("a", { href: hashOf({ experiment, target }) }, [experiment]),
    target,
    String(cells.length),
    findings.length > 0 &&
      element("a", { href: hashOf({ experiment, target, view: "findings" }) }, [
        String(findings.length),
      ]),
    runText(run),
  ]);
  return [
    element("h1", {}, [data.alerts.length > 0 ? "Needs attention" : "Nothing needs attention"]),
    note(`Written ${timeText(data.written_at)}, with ${data.nights} nights of history.`),
    ...[...titles].flatMap(([kind, title]) => section(kind, title)),
    heading("Latest results"),
    latest.length > 0
      ? table(["experiment", "target", "cells", "findings", "from"], latest)
      : note("There is no complete run yet."),
    ...tuned(),
  ];
}
