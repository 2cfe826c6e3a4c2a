// The views that are text.
import { data, type Subject } from "../data";
import { element, heading, list, note, table, type Child } from "../dom";
import { readable } from "../format";

export function findings({ chosen }: Subject): Child[] {
  const articles = chosen.findings.map(({ seen, cause, advice, axis_to_add: axis, evidence }) =>
    element("article", {}, [
      element("p", {}, [element("strong", {}, [seen])]),
      element("p", {}, [`${cause} ${advice}`]),
      axis !== "" && element("p", {}, ["To see more, add ", element("code", {}, [axis]), "."]),
      element("div", { class: "faint" }, [list(evidence)]),
    ]),
  );
  const claims = chosen.claims.map(({ verdict, claim, cell, value, unit, bound }) => [
    element("span", verdict === "fails" ? { class: "alarm" } : {}, [verdict]),
    claim,
    cell,
    value === null ? "" : readable(value, unit),
    bound,
  ]);
  return [
    ...(articles.length > 0 ? articles : [note("No rule has a finding here.")]),
    ...(chosen.overview.length > 0 ? [heading("Best cells"), list(chosen.overview)] : []),
    ...(claims.length > 0
      ? [heading("Claims"), table(["verdict", "claim", "cell", "value", "claimed"], claims)]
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
