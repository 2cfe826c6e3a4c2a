// What won on each board, and how each search came to it.
import * as Plot from "@observablehq/plot";
import { data, distinct, extent, inOrder, type Winner } from "../data";
import { controls, heading, note, table, type Child } from "../dom";
import { interval, readable, runText } from "../format";
import { coloured, draw } from "../plot";
import { chooseScale, countScale } from "../scales";
import { choose, isFilled } from "../state";

export function winnersOf(experiment: string): Winner[] {
  return data.winners
    .filter((each) => each.experiment === experiment)
    .sort((a, b) => inOrder(a.sizes, b.sizes) || inOrder(a.target, b.target));
}

interface Step {
  target: string;
  step: number;
  value: number;
  best: number;
}

function stepsOf({ target, tries, metric }: Winner): Step[] {
  const better = metric.better === "higher" ? Math.max : Math.min;
  let best: number | undefined;
  return tries.flatMap((value, index) => {
    if (value === null) return [];
    best = better(best ?? value, value);
    return [{ target, step: index + 1, value, best }];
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
    steps.map((each) => each.value),
  );
  return [
    heading("The search"),
    controls([sizes.length > 1 && size.control, scale.control]),
    draw("Each try, and the best so far", {
      x: countScale("x", "try", extent(shown.map((each) => each.tries.length))[1]),
      y: scale.options,
      ...coloured(shown.map((each) => each.target)),
      marks: [
        Plot.dot(steps, { x: "step", y: "value", fill: "target", r: 2.5, fillOpacity: 0.5 }),
        Plot.line(steps, {
          x: "step",
          y: "best",
          z: "target",
          stroke: "target",
          curve: "step-after",
        }),
      ],
    }),
    note("Each dot is a try, and the line is the best so far, whether or not it kept the bounds."),
  ];
}

export function winners(experiment: string): Child[] {
  const all = winnersOf(experiment);
  const rows = all.map(({ target, sizes, settings, metric, figure, tried }) => [
    sizes,
    target,
    settings,
    `${metric.name} ${readable(figure.value, metric.unit)}`,
    interval(figure, metric.unit),
    String(tried),
  ]);
  return [
    table(["sizes", "target", "winner", "figure", "95% interval", "tried"], rows),
    ...all.map(({ target, sizes, run, note: text }) =>
      note(
        `${[sizes, `on ${target}`].join(" ").trim()}: ${text && `${text}. `}From ${runText(run)}.`,
      ),
    ),
    ...progress(all),
  ];
}
