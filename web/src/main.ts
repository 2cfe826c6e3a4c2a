// Draws the page that the URL asks for, again whenever that changes.
import { varyingAxes } from "./axes";
import { data, distinct, type Measurement, type Subject } from "./data";
import { element, note, type Child } from "./dom";
import { runText } from "./format";
import { width } from "./plot";
import { choose, chooseWord, chosen, hashOf, hashWith, isFilled } from "./state";
import { alerts } from "./views/alerts";
import { chart, targets } from "./views/chart";
import { cliff, hasSteps } from "./views/cliff";
import { distribution } from "./views/distribution";
import { energy, hasEnergy } from "./views/energy";
import { heatMap } from "./views/heat_map";
import { history } from "./views/history";
import { hasPhases, phases } from "./views/phases";
import { roofline } from "./views/roofline";
import { timeline } from "./views/timeline";
import { winners, winnersOf } from "./views/winners";
import { findings, setup } from "./views/words";

interface View {
  name: string;
  show: (subject: Subject) => Child[];
  applies?: (subject: Subject) => boolean;
}

const views: [View, ...View[]] = [
  { name: "chart", show: chart },
  { name: "targets", show: targets, applies: ({ all }) => all.length > 1 },
  {
    name: "heat map",
    show: heatMap,
    applies: (each) => varyingAxes(each.chosen.cells).filter((axis) => axis !== "grid").length > 1,
  },
  { name: "distribution", show: distribution },
  { name: "history", show: history },
  { name: "roofline", show: roofline, applies: (each) => each.chosen.roofline.length > 0 },
  { name: "energy", show: energy, applies: hasEnergy },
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

function experimentPage(measurement: Measurement, all: Measurement[]): Child[] {
  const subject = { chosen: measurement, all };
  const offered = views.filter((each) => each.applies?.(subject) ?? true);
  const view = offered.find((each) => each.name === chosen("view")) ?? views[0];
  const links = offered.map(({ name }) =>
    element(
      "a",
      {
        id: `view-${name}`,
        href: hashWith({ view: name }),
        ...(name === view.name && { "aria-current": "page" }),
      },
      [name],
    ),
  );
  return [
    element("h1", {}, [measurement.experiment]),
    note(
      [measurement.description, `${measurement.target}, ${runText(measurement.run)}`]
        .filter(Boolean)
        .join(" · "),
    ),
    element("nav", { "aria-label": "Views" }, links),
    ...view.show(subject),
  ];
}

function fill(tag: string, children: Child[]): void {
  document
    .querySelector(tag)
    ?.replaceChildren(element("div", { style: "display: contents" }, children));
}

function render(): void {
  const focused = document.activeElement?.id;
  const theme = chooseWord("theme", ["system", "light", "dark"]);
  document.documentElement.dataset.theme =
    theme.value === "system" && prefersDark.matches ? "dark" : theme.value;

  const names = distinct([...data.measurements, ...data.winners].map((each) => each.experiment)).sort();
  const hashFor = (name: string): string =>
    hashOf(name === overview ? {} : { experiment: name, target: chosen("target") ?? "" });
  const experiment = choose("experiment", [overview, ...names], (name) => name, { hashFor });
  const all = data.measurements.filter((each) => each.experiment === experiment.value);
  const target = isFilled(all) ? choose("target", all, (each) => each.target) : undefined;

  document.title = experiment.value !== overview ? `${experiment.value} · gpusweep` : "gpusweep report";
  fill("header", [
    element("a", { id: "home", href: hashOf({}) }, ["gpusweep"]),
    experiment.control,
    target?.control,
    theme.control,
  ]);
  if (target) fill("main", experimentPage(target.value, all));
  else if (experiment.value === overview) fill("main", alerts());
  else fill("main", [element("h1", {}, [experiment.value]), ...winners(experiment.value)]);
  if (focused) document.getElementById(focused)?.focus();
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
