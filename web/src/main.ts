// Draws the page that the URL asks for, again whenever that changes.
import { varyingAxes } from "./axes";
import { data, distinct, inOrder, programOf, type Measurement, type Subject } from "./data";
import { element, fill, note, type Child } from "./dom";
import { runText } from "./format";
import { returnTo, savedPlace, watchPlace } from "./place";
import { width } from "./plot";
import {
  choose,
  chooseWord,
  chosen,
  hashOf,
  hashWith,
  isFilled,
  pick,
  readUrl,
  writeUrl,
} from "./state";
import { alerts } from "./views/alerts";
import { best, hasBest } from "./views/best";
import { chart } from "./views/chart";
import { cliff, hasSteps } from "./views/cliff";
import { deadline, hasDeadline } from "./views/deadline";
import { diagnosis } from "./views/diagnosis";
import { distribution } from "./views/distribution";
import { energy, hasEnergy } from "./views/energy";
import { heatMap } from "./views/heat_map";
import { history } from "./views/history";
import { notes } from "./views/notes";
import { roofline } from "./views/roofline";
import { hasPhases, parts, partsOf, phases } from "./views/stacks";
import { targets } from "./views/targets";
import { timeline } from "./views/timeline";
import { oldFigures, unmetChoices } from "./views/warnings";
import { winners, winnersOf } from "./views/winners";
import { findings, setup } from "./views/words";

interface View {
  name: string;
  show: (subject: Subject) => Child[];
  applies?: (subject: Subject) => boolean;
}

const targetsView: View = { name: "targets", show: targets, applies: ({ all }) => all.length > 1 };
const setupView: View = { name: "setup", show: setup };

// One trace has no axes and no rounds to chart.
const programViews: View[] = [
  { name: "diagnosis", show: diagnosis },
  targetsView,
  { name: "history", show: history, applies: (each) => each.chosen.history_runs.length > 1 },
  setupView,
];

// An experiment opens on the first that applies, so those which answer its question come first.
const experimentViews: View[] = [
  {
    name: "winners",
    show: (each) => winners(each.chosen.experiment),
    applies: (each) => winnersOf(each.chosen.experiment).length > 0,
  },
  { name: "deadline", show: deadline, applies: hasDeadline },
  { name: "chart", show: chart },
  // The quickest frames are those without a neighbour, which is no answer.
  { name: "best", show: best, applies: (each) => hasBest(each) && !hasDeadline(each) },
  targetsView,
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
  { name: "queue", show: cliff, applies: hasSteps },
  { name: "phases", show: phases, applies: hasPhases },
  {
    name: "timeline",
    show: timeline,
    applies: (each) => each.chosen.cells.some((cell) => cell.timeline),
  },
  { name: "findings", show: findings },
  setupView,
];

const overview = "(overview)";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function tab(name: string, isCurrent: boolean): HTMLElement {
  const href = hashWith({ view: name });
  return element("a", { id: `view-${name}`, href, ...(isCurrent && { "aria-current": "page" }) }, [
    name,
  ]);
}

function experimentPage(measurement: Measurement, all: Measurement[]): Child[] {
  const subject = { chosen: measurement, all };
  const offered = (programOf(measurement) ? programViews : experimentViews).filter(
    (each) => each.applies?.(subject) ?? true,
  );
  const view = pick("view", isFilled(offered) ? offered : [setupView], (each) => each.name);
  // The view makes its choices first, so that the tabs carry them.
  const shown = view.show(subject);
  return [
    element("h1", {}, [measurement.experiment]),
    note(
      [measurement.description, `${measurement.target}, ${runText(measurement.run)}`]
        .filter(Boolean)
        .join(" · "),
    ),
    oldFigures(measurement),
    notes(measurement),
    element(
      "nav",
      { "aria-label": "Views" },
      offered.map((each) => tab(each.name, each === view)),
    ),
    ...shown,
  ];
}

// The target stays, if the experiment has run there.
function hashOfExperiment(name: string): string {
  const target = data.measurements.find(
    (each) => each.experiment === name && each.target === chosen("target"),
  )?.target;
  return hashOf({ experiment: name === overview ? "" : name, ...(target && { target }) });
}

function title(): string {
  const [view, cell, experiment, target] = ["view", "cell", "experiment", "target"].map(chosen);
  if (!experiment) return "gpusweep report";
  return [view, cell, experiment, target, "gpusweep"].filter(Boolean).join(" · ");
}

/** Says whether the reader has come by one of the page's controls or tabs. */
function render(): boolean {
  readUrl();
  const theme = chooseWord("theme", ["system", "light", "dark"], { isKept: false });
  document.documentElement.dataset.theme =
    theme.value === "system" && prefersDark.matches ? "dark" : theme.value;

  const names = distinct(
    [...data.measurements, ...data.winners].map((each) => each.experiment),
  ).sort(inOrder);
  const experiment = choose("experiment", [overview, ...names], (name) => name, {
    hashFor: hashOfExperiment,
    isKept: false,
  });
  const all = data.measurements
    .filter((each) => each.experiment === experiment.value)
    .sort((a, b) => inOrder(a.target, b.target));
  const target = isFilled(all) ? choose("target", all, (each) => each.target) : undefined;

  let page: Child[];
  if (target) page = experimentPage(target.value, all);
  else if (experiment.value === overview) page = alerts();
  else page = [element("h1", {}, [experiment.value]), ...winners(experiment.value)];

  const { unmet, wasCarried } = writeUrl();
  document.title = title();
  const home = element("a", { id: "home", href: hashOfExperiment(overview) }, ["gpusweep"]);
  for (const each of document.querySelectorAll("header"))
    fill(each, [home, experiment.control, target?.control, theme.control]);
  for (const each of document.querySelectorAll("main"))
    fill(each, [unmetChoices(unmet, wasCarried), ...page]);
  return wasCarried;
}

// A link opens at the top, and Back where the reader was. After a control the page stays as it is.
function navigate(event?: Event): void {
  const place = savedPlace();
  const wasCarried = render();
  const heading = document.querySelector("h1");
  heading?.setAttribute("tabindex", "-1");
  if (place) returnTo(place);
  else if (!wasCarried) scrollTo(0, 0);
  if (event && document.activeElement === document.body) heading?.focus({ preventScroll: true });
}

let drawnWidth = width();
watchPlace();
addEventListener("hashchange", navigate);
prefersDark.addEventListener("change", render);
// A phone also resizes when its address bar hides, which mustn't close an open list.
addEventListener("resize", () => {
  if (width() !== drawnWidth) render();
  drawnWidth = width();
});
navigate();
