// The views that are text.
import { cellWith, data, type Subject } from "../data";
import { element, heading, link, list, note, paragraph, table, type Child } from "../dom";
import { readable } from "../format";
import { prose } from "../text";
import { bestCells } from "./best";
import { chartOf } from "./chart";

export function findings({ chosen }: Subject): Child[] {
  const articles = chosen.findings.map(({ seen, cause, advice, axis_to_add: axis, evidence }) =>
    element("article", {}, [
      paragraph([element("strong", {}, [prose(seen)])]),
      paragraph([`${cause} ${advice}`]),
      axis !== "" && paragraph([`To see more, add \`${axis}\`.`]),
      list(evidence.map((each) => link(chartOf(chosen, each), each.text))),
    ]),
  );
  const claims = chosen.claims.map(({ verdict, claim, cell, value, unit, bound }) => [
    claim,
    element("span", verdict === "fails" ? { class: "alarm" } : {}, [verdict]),
    cellWith(chosen, cell)?.name ?? cell,
    value === null ? "" : readable(value, unit),
    bound,
  ]);
  return [
    ...(articles.length > 0 ? articles : [note("No rule has a finding here.")]),
    ...bestCells(chosen),
    ...chosen.axes.map((each) => paragraph([each])),
    ...(claims.length > 0
      ? [heading("Claims"), table(["claim", "verdict", "cell", "value", "claimed"], claims)]
      : []),
  ];
}

export function setup({ chosen }: Subject): Child[] {
  const text = chosen.text === null ? undefined : data.texts[chosen.text];
  const facts = Object.entries(data.environments[chosen.run] ?? {});
  return [
    heading("Experiment file"),
    text === undefined
      ? note("The run was imported without one.")
      : element("pre", { tabindex: "0" }, [text]),
    heading("Environment"),
    facts.length > 0 ? table(["fact", "value"], facts) : note("The run was imported without one."),
  ];
}
