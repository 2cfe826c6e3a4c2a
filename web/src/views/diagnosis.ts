// What `diagnose` found in a whole program.
import { own, programOf, type Cell, type Subject } from "../data";
import { code, folded, heading, note, type Child } from "../dom";
import { counted, readable } from "../format";
import { amount, table } from "../table";
import { stackedBars, type Part } from "./stacks";
import { timelineOf } from "./timeline";
import { findingCards } from "./words";

const kernelPrefix = "summed_time:";
const mostKernels = 10;

// In this order, kernels and copies get the colours that the timeline gives them.
const meanings: Record<string, string> = {
  kernels: "a kernel runs",
  copies: "memory is copied or set, and no kernel runs",
  start_up: "the device waits before the main part",
  idle: "the device waits within the main part",
  exit: "the device waits after the main part",
};

function valueOf(cell: Cell, metric: string): number {
  return own(cell.results, metric)?.figure?.value ?? 0;
}

function percent(part: number, whole: number): string {
  return `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;
}

function shares(cell: Cell): Child[] {
  const whole = cell.shares.reduce((sum, [, time]) => sum + time, 0);
  const frames = valueOf(cell, "frames");
  const rows = [...cell.shares, ["all", whole] satisfies Part].map(([name, time]) => [
    name,
    amount(time, "us"),
    percent(time, whole),
    own(meanings, name),
  ]);
  return [
    heading("Where the time goes"),
    stackedBars("program", Object.keys(meanings), [["all", cell.shares]]),
    table(["what", "time", "share", "when"], rows),
    note(
      frames > 0
        ? `The main part is what repeats: ${counted(frames, "frame")} of ${readable(valueOf(cell, "frame_time"), "us")}${frames > 1 ? " on average" : ""}.`
        : "No part of the program repeats, so the main part is from its first work to its last.",
    ),
  ];
}

function kernels(cell: Cell): Child[] {
  const whole = valueOf(cell, "traced_time");
  const named = Object.keys(cell.results)
    .filter((metric) => metric.startsWith(kernelPrefix))
    .map((metric) => metric.slice(kernelPrefix.length))
    .map((name) => ({
      name,
      time: valueOf(cell, kernelPrefix + name),
      launches: valueOf(cell, `launches:${name}`),
    }))
    .sort((a, b) => b.time - a.time);
  const tableOf = (some: typeof named): Child =>
    table(
      ["kernel", "time", "share", "launches", "each"],
      some.map(({ name, time, launches }) => [
        code(name),
        amount(time, "us"),
        percent(time, whole),
        String(launches),
        amount(time / launches, "us"),
      ]),
    );
  const rest = named.slice(mostKernels);
  const unnamed = named.reduce((left, each) => left - each.launches, valueOf(cell, "launches"));
  return [
    heading("Kernels"),
    named.length > 0 ? tableOf(named.slice(0, mostKernels)) : note("The trace has no kernels."),
    whole > 1.01 * valueOf(cell, "kernels_time") &&
      note(
        `Kernels overlap, so their times add up to ${readable(whole, "us")}, of which these are shares.`,
      ),
    rest.length > 0 && folded(counted(rest.length, "more kernel"), [tableOf(rest)]),
    unnamed > 0 &&
      note(`Other kernels, whose names aren't stored, have ${unnamed} of the launches.`),
  ];
}

export function diagnosis({ chosen }: Subject): Child[] {
  const cell = programOf(chosen);
  if (!cell) return [];
  // Without any work, there is no main part for the shares to speak of.
  if (valueOf(cell, "kernels_time") + valueOf(cell, "copies_time") === 0)
    return [note("The trace has no kernels and no copies, so there is nothing to diagnose.")];
  return [
    heading("Findings"),
    ...findingCards(chosen, (rule, rank) => `${rank}. ${rule}: `),
    ...shares(cell),
    ...kernels(cell),
    heading("Timeline"),
    ...(cell.timeline ? timelineOf(cell) : [note("The run no longer has its timeline.")]),
  ];
}
