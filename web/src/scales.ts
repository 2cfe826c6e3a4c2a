// Scales whose ticks are chosen here, so that each has a label in the metric's own units.
import type * as Plot from "@observablehq/plot";
import { day } from "./age";
import { extent, type Metric } from "./data";
import { readable } from "./format";
import { width } from "./plot";
import { chooseWord } from "./state";

export type Quantity = Pick<Metric, "name" | "unit"> & Partial<Pick<Metric, "better">>;

type Direction = "x" | "y" | "colour";

const exact = (value: number): number => Number(value.toPrecision(12));

function multiples(step: number, least: number, most: number): number[] {
  const [first, last] = [Math.floor(exact(least / step)), Math.ceil(exact(most / step))];
  return Array.from({ length: Math.max(2, last - first + 1) }, (_, i) => exact((first + i) * step));
}

function linearTicks(least: number, most: number, room: number): number[] {
  const power = 10 ** Math.floor(Math.log10((most - least || Math.abs(most) || 1) / room));
  const tries = [1, 2, 5, 10, 20].map((each) => multiples(each * power, least, most));
  return tries.find((each) => each.length <= room) ?? multiples(50 * power, least, most);
}

function logTicks(least: number, most: number, room: number): number[] {
  if (most < 3 * least) {
    const even = linearTicks(least, most, room);
    if (even.every((each) => each > 0)) return even;
  }
  const powers = (step: number): number[] =>
    multiples(step, Math.log10(least), Math.log10(most)).map((each) => exact(10 ** each));
  const fine = powers(1).flatMap((each) => [each, exact(2 * each), exact(5 * each)]);
  let ticks = fine.filter((_, i) => (fine[i + 1] ?? Infinity) > least && (fine[i - 1] ?? 0) < most);
  for (let step = 1; ticks.length > room || ticks.length < 2; ++step) ticks = powers(step);
  return ticks;
}

/** From the tick below the least of the values to the tick above the greatest. */
export function scaleOf(
  direction: Direction,
  { name, unit, better = "neither" }: Quantity,
  values: number[],
  isLog = false,
): Plot.ScaleOptions {
  const usable = values.filter((each) => Number.isFinite(each) && (!isLog || each > 0));
  const [least, most] = usable.length > 0 ? extent(usable) : [1, 1];
  const room = { x: Math.max(3, Math.floor(width() / 110)), y: 8, colour: 4 }[direction];
  const ticks = (isLog ? logTicks : linearTicks)(least, most, room);
  return {
    type: isLog ? "log" : "linear",
    label: better === "neither" ? name : `${name} (${better} is better)`,
    domain: extent(ticks),
    ticks,
    tickFormat: (value: number) => readable(value, unit, 8),
    grid: true,
    inset: 8,
  };
}

/** Exactly from `least` to `most`, over so many pixels. */
export function stretchScale(
  quantity: Quantity,
  least: number,
  most: number,
  pixels: number,
): Plot.ScaleOptions {
  const ticks = linearTicks(least, most, 2 + Math.max(2, Math.floor(pixels / 130)));
  return {
    ...scaleOf("x", quantity, [least, most]),
    domain: [least, most],
    ticks: ticks.filter((each) => each >= least && each <= most),
    inset: 0,
  };
}

/** Logarithmic by default where the values span a wide range, and only where all are positive. */
export function chooseIsLog(
  direction: Direction,
  values: number[],
): { value: boolean; control: HTMLElement } {
  const [least, most] = extent(values);
  const words: [string, ...string[]] = least > 0 ? ["linear", "log"] : ["linear"];
  if (most >= 20 * least) words.reverse();
  const { value, control } = chooseWord(`${direction}scale`, words, {
    label: `${direction} scale`,
    isKept: false,
  });
  return { value: value === "log", control };
}

/** A linear axis starts at 0. It also holds the `margins`, such as the ends of intervals. */
export function chooseScale(
  direction: Direction,
  quantity: Quantity,
  values: number[],
  margins: number[] = [],
): { options: Plot.ScaleOptions; isLog: boolean; control: HTMLElement } {
  const { value: isLog, control } = chooseIsLog(direction, values);
  return {
    options: scaleOf(direction, quantity, [0, ...values, ...margins], isLog),
    isLog,
    control,
  };
}

/** Whole days from `first` to `last`, which are in milliseconds. */
export function dateScale(first: number, last: number): Plot.ScaleOptions {
  const [from, to] = [Math.ceil(first / day), Math.floor(last / day)];
  const step = Math.ceil((to - from + 1) / Math.max(4, Math.floor(width() / 110)));
  const count = Math.floor((to - from) / step) + 1;
  return {
    type: "utc",
    label: "date (UTC)",
    domain: [first, last],
    ticks: Array.from({ length: count }, (_, i) => new Date((to - i * step) * day)).reverse(),
    // From "Thu, 05 Mar 2026 00:00:00 GMT", whose form is the same in every browser.
    tickFormat: (date: Date) => date.toUTCString().replace(/^\w+, 0?(\d+ \w+) (\d+).*/, "$1\n$2"),
    inset: 8,
  };
}

/** For things that are counted from 1, such as rounds. */
export function countScale(direction: Direction, name: string, most: number): Plot.ScaleOptions {
  return scaleOf(direction, { name, unit: "count" }, [
    0,
    Math.max(most, direction === "x" ? 10 : 7),
  ]);
}
