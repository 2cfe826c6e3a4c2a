// The views that are text.
import { cellWith, data, type Measurement, type Subject } from "../data";
import { element, heading, link, list, note, paragraph, type Child } from "../dom";
import { amount, table } from "../table";
import { prose } from "../text";
import { chartOf } from "./chart";

/** `titleOf` gives what stands before each finding's first sentence. */
export function findingCards(
  chosen: Measurement,
  titleOf: (rule: string, rank: number) => string = () => "",
): Child[] {
  const articles = chosen.findings.map(
    ({ rule, seen, cause, advice, axis_to_add: axis, evidence }, i) =>
      element("article", {}, [
        paragraph([element("strong", {}, [titleOf(rule, i + 1), prose(seen)])]),
        paragraph([`${cause} ${advice}`]),
        axis !== "" && paragraph([`To see more, add \`${axis}\`.`]),
        evidence.length > 0 && list(evidence.map((each) => link(chartOf(chosen, each), each.text))),
      ]),
  );
  return articles.length > 0 ? articles : [note("No rule has a finding here.")];
}

export function findings({ chosen }: Subject): Child[] {
  const claims = chosen.claims.map(({ verdict, claim, cell, value, unit, bound }) => [
    claim,
    element("span", verdict === "fails" ? { class: "alarm" } : {}, [verdict]),
    cellWith(chosen, cell)?.name ?? cell,
    amount(value, unit),
    bound,
  ]);
  return [
    ...findingCards(chosen),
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
