// What wins on each target among the cells that do the same work, and by how much.
import { targetText } from "../age";
import { nameBy } from "../axes";
import { cellWith, distinct, inOrder, own, type Subject } from "../data";
import { element, folded, list, note, type Child } from "../dom";
import { counted, readable } from "../format";
import { figureEntry, table } from "../table";
import { spelt } from "../text";

const mostUnfolded = 8;
const enoughRounds = 5;

export function hasBest({ all }: Subject): boolean {
  return all.some((each) => each.best.length > 0);
}

function ties(choices: string[]): Child {
  return choices.length > mostUnfolded
    ? folded(counted(choices.length, "other"), [list(choices)])
    : choices.join("; ");
}

export function best({ all }: Subject): Child[] {
  // A size may vary on only some of the targets, and is named on all.
  const sizes = distinct(all.flatMap((each) => each.sizes)).sort();
  const found = all
    .flatMap((measurement) =>
      measurement.best.map((each) => {
        const cell = cellWith(measurement, each.cell);
        return { ...each, measurement, cell, work: cell ? nameBy(cell, sizes) : each.work };
      }),
    )
    .sort((a, b) => inOrder(a.work, b.work));
  const metrics = distinct(found.map((each) => each.metric));
  const rows = found.map(({ measurement, cell, work, choice, tied, next, lead, ...named }) => {
    const metric = measurement.metrics.find(({ name }) => name === named.metric);
    return [
      work,
      targetText(measurement),
      element("strong", {}, [spelt(choice)]),
      metrics.length > 1 && named.metric,
      cell && metric && figureEntry(cell, metric),
      ties(tied),
      lead > 1 ? `${readable(lead, "ratio")} over ${next}` : "none",
    ];
  });
  const figure = (metrics.length === 1 && metrics[0]) || "figure";
  const hasFewRounds = found.some(
    ({ cell, metric, tied }) =>
      cell && tied.length > 0 && (own(cell.results, metric)?.rounds.length ?? 0) < enoughRounds,
  );
  const unranked = all.filter((each) => each.best.length === 0).map((each) => each.target);
  return [
    table(["for", "target", "best", "metric", figure, "tied with", "lead"], rows),
    note(
      "A cell is tied unless it is clearly worse by the experiment's margin. The lead is over the best of those that are.",
    ),
    hasFewRounds &&
      note(`With fewer than ${enoughRounds} rounds, even a large difference may count as a tie.`),
    unranked.length > 0 && note(`There are no cells to rank on ${unranked.join(", ")}.`),
  ];
}
