import { data, extent, own, type Cell, type Figure } from "./data";
import { timeText } from "./text";

const scales: Record<string, [number, string][]> = {
  us: [
    [1e6, "s"],
    [1e3, "ms"],
    [1, "µs"],
    [1e-3, "ns"],
  ],
  "GB/s": [
    [1e3, "TB/s"],
    [1, "GB/s"],
    [1e-3, "MB/s"],
  ],
  "GFLOP/s": [
    [1e3, "TFLOP/s"],
    [1, "GFLOP/s"],
    [1e-3, "MFLOP/s"],
  ],
  "1/s": [
    [1e6, "M/s"],
    [1e3, "k/s"],
    [1, "/s"],
  ],
  mJ: [
    [1e3, "J"],
    [1, "mJ"],
    [1e-3, "µJ"],
  ],
  B: [
    [1e9, "GB"],
    [1e6, "MB"],
    [1e3, "kB"],
    [1, "B"],
  ],
  ratio: [[1, "×"]],
  count: [[1, ""]],
};

/** In the unit that keeps the number short, or that would keep `like` short. */
export function readable(value: number, unit: string, digits = 3, like = value): string {
  if (value === 0) return "0";
  const steps = own(scales, unit) ?? [];
  const [factor, name] = steps.find(([least]) => Math.abs(like) >= least) ??
    steps.at(-1) ?? [1, unit];
  const scaled = value / factor;
  const number =
    Math.abs(scaled) >= 1000 && digits < 5
      ? Math.round(scaled)
      : Number(scaled.toPrecision(digits));
  return `${number}${["", "×", "%"].includes(name) ? "" : " "}${name}`;
}

/** The value whose unit suits all of these best. */
export function middleOf(values: number[]): number {
  const [least, most] = extent(values.map(Math.abs).filter((each) => each > 0));
  return most > 0 ? Math.sqrt(least) * Math.sqrt(most) : 0;
}

/** "2 ms (1.9 ms to 2.1 ms)" */
export function withInterval({ value, low, high }: Omit<Figure, "p99">, unit: string): string {
  const text = (each: number): string => readable(each, unit, 3, value);
  return low === null || high === null
    ? text(value)
    : `${text(value)} (${text(low)} to ${text(high)})`;
}

/** What follows a cell's figure, or stands in its place. */
export function statusText({ status }: Cell, figure: Figure | undefined): string {
  if (!figure) return status === "ok" ? "" : status;
  return status === "unverified" ? " (unverified)" : "";
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function runText(id: number): string {
  const run = data.runs[id];
  if (!run) return `run ${id}`;
  const parts = [
    run.label ? `run ${id} (${run.label})` : `run ${id}`,
    run.device,
    timeText(run.started_at),
    run.power_mode && `power mode ${run.power_mode}`,
    run.commit && `commit ${run.commit}`,
    run.branch && `branch ${run.branch}`,
    run.kind === "full" ? "" : run.kind,
    run.source === "measured" ? "" : run.source,
  ];
  return parts.filter(Boolean).join(", ");
}
