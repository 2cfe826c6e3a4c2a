// What won on each board, and how each search came to it.
import * as Plot from "@observablehq/plot";
import { data, distinct, extent, inOrder, type Winner } from "../data";
import { controls, element, folded, heading, note, paragraph, type Child } from "../dom";
import { readable, runText, withInterval } from "../format";
import { namesBeside } from "../labels";
import { coloured, draw } from "../plot";
import { withReadout } from "../readout";
import { chooseScale, countScale } from "../scales";
import { choose, isFilled } from "../state";
import { amount, interval, table } from "../table";
import { spelt } from "../text";

export function winnersOf(experiment: string): Winner[] {
  return data.winners
    .filter((each) => each.experiment === experiment)
    .sort((a, b) => inOrder(a.sizes, b.sizes) || inOrder(a.target, b.target));
}

interface Step {
  target: string;
  x: number;
  y: number;
  best: number;
  title: string;
  /** Only the winner and the defaults have one. */
  name: string;
}

function stepsOf({ target, tries, metric, settings: won, defaults }: Winner): Step[] {
  const better = metric.better === "higher" ? Math.max : Math.min;
  let best: number | undefined;
  return tries.flatMap(({ settings, value }, index) => {
    if (value === null) return [];
    best = better(best ?? value, value);
    const title = `Try ${index + 1} on ${target}, ${settings}: ${readable(value, metric.unit)}`;
    const name = settings === won ? "winner" : settings === defaults?.settings ? "defaults" : "";
    return [{ target, x: index + 1, y: value, best, title, name }];
  });
}

function progress(all: Winner[]): Child[] {
  const sizes = distinct(all.map((each) => each.sizes));
  if (!isFilled(sizes)) return [];
  const size = choose("sizes", sizes, (each) => each);
  const ofSize = all.filter((each) => each.sizes === size.value);
  if (!isFilled(ofSize)) return [];
  const { metric } = ofSize[0];
  const shown = ofSize.filter((each) => each.metric.name === metric.name);
  const steps = shown.flatMap(stepsOf);
  const scale = chooseScale(
    "y",
    metric,
    steps.map((each) => each.y),
  );
  const picture = draw("Each try, and the best so far", {
    x: countScale("x", "try", extent(shown.map((each) => each.tries.length))[1]),
    y: scale.options,
    ...coloured(shown.map((each) => each.target)),
    marks: [
      Plot.line(steps, { x: "x", y: "best", z: "target", stroke: "target", curve: "step-after" }),
      namesBeside(steps),
      Plot.dot(steps, {
        x: "x",
        y: "y",
        fill: "target",
        r: 3,
        ariaLabel: "title",
      }),
    ],
  });
  const tries = shown.flatMap(({ target, tries }) =>
    tries.map(({ settings, value, status }, i) => [
      String(i + 1),
      target,
      settings,
      amount(value, metric.unit) || status,
    ]),
  );
  return [
    heading("The search"),
    controls([sizes.length > 1 && size.control, scale.control]),
    ...ofSize.map(
      ({ target, what_mattered: text }) =>
        text !== "" && paragraph([element("strong", {}, [`What mattered on ${target}: `]), text]),
    ),
    withReadout(picture, steps),
    note("Each dot is a try, and the line is the best so far, whether or not it kept the bounds."),
    folded("All tries", [table(["try", "target", "settings", metric.name], tries)]),
  ];
}

function gainText({ settings, defaults }: Winner): string {
  if (!defaults) return "no defaults were measured";
  if (defaults.settings === settings) return "none, since it has the defaults";
  return defaults.gain ? withInterval(defaults.gain, "ratio") : "";
}

export function winners(experiment: string): Child[] {
  const all = winnersOf(experiment);
  const metrics = distinct(all.map((each) => each.metric.name));
  const rows = all.map((each) => {
    const { target, sizes, settings, metric, figure, defaults, tried } = each;
    return [
      sizes,
      target,
      element("strong", {}, [spelt(settings)]),
      metrics.length > 1 && metric.name,
      amount(figure.value, metric.unit),
      interval(figure, metric.unit),
      gainText(each),
      defaults?.settings,
      amount(defaults?.figure.value, metric.unit),
      String(tried),
    ];
  });
  const figure = (metrics.length === 1 && metrics[0]) || "figure";
  return [
    table(
      [
        "sizes",
        "target",
        "winner",
        "metric",
        figure,
        "95% interval",
        "gain",
        "over the defaults",
        `their ${figure}`,
        "tried",
      ],
      rows,
    ),
    ...all.map(({ target, sizes, run, note: text }) =>
      note(
        `${[sizes, `on ${target}`].join(" ").trim()}: ${text && `${text}. `}From ${runText(run)}.`,
      ),
    ),
    ...progress(all),
  ];
}
