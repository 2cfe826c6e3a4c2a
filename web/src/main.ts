// Draws the page that the URL asks for, again whenever that changes.
import { varyingAxes } from "./axes";
import { data, distinct, inOrder, type Measurement, type Subject } from "./data";
import { element, fill, note, paragraph, type Child } from "./dom";
import { runText } from "./format";
import { width } from "./plot";
import {
  carryTo,
  choose,
  chooseWord,
  chosen,
  hashOf,
  hashWith,
  isFilled,
  pick,
  settle,
} from "./state";
import { alerts } from "./views/alerts";
import { chart } from "./views/chart";
import { cliff, hasSteps } from "./views/cliff";
import { deadline, hasDeadline } from "./views/deadline";
import { distribution } from "./views/distribution";
import { energy, hasEnergy } from "./views/energy";
import { heatMap } from "./views/heat_map";
import { history } from "./views/history";
import { notes } from "./views/notes";
import { roofline } from "./views/roofline";
import { hasPhases, parts, partsOf, phases } from "./views/stacks";
import { targets } from "./views/targets";
import { timeline } from "./views/timeline";
import { winners, winnersOf } from "./views/winners";
import { findings, setup } from "./views/words";

interface View {
  name: string;
  show: (subject: Subject) => Child[];
  applies?: (subject: Subject) => boolean;
}

const firstView: View = { name: "chart", show: chart };
const furtherViews: View[] = [
  { name: "targets", show: targets, applies: ({ all }) => all.length > 1 },
  {
    name: "heat map",
    show: heatMap,
    applies: (each) => varyingAxes(each.chosen.cells).filter((axis) => axis !== "grid").length > 1,
  },
  { name: "distribution", show: distribution },
  { name: "history", show: history },
  { name: "parts", show: parts, applies: (each) => partsOf(each.chosen).length > 0 },
  { name: "roofline", show: roofline, applies: (each) => each.chosen.roofline.length > 0 },
  { name: "energy", show: energy, applies: hasEnergy },
  { name: "deadline", show: deadline, applies: hasDeadline },
  { name: "queue", show: cliff, applies: hasSteps },
  { name: "phases", show: phases, applies: hasPhases },
  {
    name: "timeline",
    show: timeline,
    applies: (each) => each.chosen.cells.some((cell) => cell.timeline),
  },
  {
    name: "winners",
    show: (each) => winners(each.chosen.experiment),
    applies: (each) => winnersOf(each.chosen.experiment).length > 0,
  },
  { name: "findings", show: findings },
  { name: "setup", show: setup },
];

const overview = "(overview)";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function tab(name: string, isCurrent: boolean): HTMLElement {
  const href = hashWith({ view: name });
  const made = element(
    "a",
    { id: `view-${name}`, href, ...(isCurrent && { "aria-current": "page" }) },
    [name],
  );
  made.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    carryTo(href);
  });
  return made;
}

function experimentPage(measurement: Measurement, all: Measurement[]): Child[] {
  const subject = { chosen: measurement, all };
  const offered: [View, ...View[]] = [
    firstView,
    ...furtherViews.filter((each) => each.applies?.(subject) ?? true),
  ];
  const view = pick("view", offered, (each) => each.name);
  return [
    element("h1", {}, [measurement.experiment]),
    note(
      [measurement.description, `${measurement.target}, ${runText(measurement.run)}`]
        .filter(Boolean)
        .join(" · "),
    ),
    notes(measurement),
    element(
      "nav",
      { "aria-label": "Views" },
      offered.map((each) => tab(each.name, each === view)),
    ),
    ...view.show(subject),
  ];
}

function staleLink(missing: [name: string, value: string][]): Child {
  if (missing.length === 0) return false;
  const named = missing.map(([name, value]) => `the ${name.replace(/^only\./, "")} “${value}”`);
  return element("article", { class: "alert", role: "alert" }, [
    paragraph([
      `This link asks for ${named.join(" and ")}, which the report doesn't have here. What follows is something else.`,
    ]),
  ]);
}

function render(): void {
  const theme = chooseWord("theme", ["system", "light", "dark"]);
  document.documentElement.dataset.theme =
    theme.value === "system" && prefersDark.matches ? "dark" : theme.value;

  const names = distinct(
    [...data.measurements, ...data.winners].map((each) => each.experiment),
  ).sort(inOrder);
  const hashFor = (name: string): string =>
    hashOf(name === overview ? {} : { experiment: name, target: chosen("target") ?? "" });
  const experiment = choose("experiment", [overview, ...names], (name) => name, { hashFor });
  const all = data.measurements
    .filter((each) => each.experiment === experiment.value)
    .sort((a, b) => inOrder(a.target, b.target));
  const target = isFilled(all) ? choose("target", all, (each) => each.target) : undefined;

  document.title =
    experiment.value !== overview ? `${experiment.value} · gpusweep` : "gpusweep report";
  let page: Child[];
  if (target) page = experimentPage(target.value, all);
  else if (experiment.value === overview) page = alerts();
  else page = [element("h1", {}, [experiment.value]), ...winners(experiment.value)];

  const { missing, isArrival } = settle();
  const home = element("a", { id: "home", href: hashOf({}) }, ["gpusweep"]);
  for (const each of document.querySelectorAll("header"))
    fill(each, [home, experiment.control, target?.control, theme.control]);
  for (const each of document.querySelectorAll("main")) fill(each, [staleLink(missing), ...page]);
  if (isArrival) scrollTo(0, 0);
}

let drawnWidth = width();
addEventListener("hashchange", render);
prefersDark.addEventListener("change", render);
// A phone also resizes when its address bar hides, which mustn't close an open list.
addEventListener("resize", () => {
  if (width() !== drawnWidth) render();
  drawnWidth = width();
});
render();
