// When a target or an experiment has missed its turns.
import { data, type Measurement } from "./data";
import { counted } from "./format";

export const day = 864e5;

export interface Gap {
  from: Date;
  to: Date;
}

export function dateOf(run: number): Date {
  return new Date(data.runs[run]?.started_at ?? 0);
}

/** Where a turn was missed twice, up to the report's day. Runs on one day are one turn. */
export function gapsIn(runDates: Date[]): Gap[] {
  const dates = [...runDates, new Date(data.written_at)];
  const spans = dates.slice(1).map((to, i) => ({ from: dates[i] ?? to, to }));
  const lengthOf = ({ from, to }: Gap): number => to.getTime() - from.getTime();
  const turns = spans
    .slice(0, -1)
    .map(lengthOf)
    .filter((each) => each > day / 2)
    .sort((a, b) => a - b);
  const usual = turns.length >= 2 ? (turns[Math.floor(turns.length / 2)] ?? day) : Infinity;
  return spans.filter(
    (each) => lengthOf(each) > (each === spans.at(-1) ? 2 : 2.5) * Math.max(day, usual),
  );
}

export function daysIn({ from, to }: Gap): string {
  return counted(Math.round((to.getTime() - from.getTime()) / day), "day");
}

/** "10 days", if the experiment ran regularly on this target and has stopped. */
export function silenceOf({ history_runs: runs, run }: Measurement): string | undefined {
  const dates = runs.map(dateOf).sort((a, b) => a.getTime() - b.getTime());
  const gap = gapsIn(dates).at(-1);
  const isSilent = gap && gap.from === dates.at(-1) && dateOf(run) <= gap.from;
  return isSilent ? daysIn(gap) : undefined;
}

/** For a view of several targets, in which old figures stand beside new ones. */
export function targetText(measurement: Measurement): string {
  const silence = silenceOf(measurement);
  return silence ? `${measurement.target} (${silence} old)` : measurement.target;
}
