// The data that is written into the page, and ways to look things up in it.
import type { Cell, Data, Figure, Measurement, Metric } from "./page_types";

export type * from "./page_types";

export const data = JSON.parse(document.getElementById("data")?.textContent ?? "") as Data;

/** What a view is about: the chosen target's measurement, and those of all targets. */
export interface Subject {
  chosen: Measurement;
  all: Measurement[];
}

/** A name from the data may be "constructor", which every object has. */
export function own<Value>(record: Record<string, Value>, name: string): Value | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}

export function figureOf(cell: Cell, metric: Metric): Figure | undefined {
  return own(cell.results, metric.name)?.figure ?? undefined;
}

export function cellWith({ cells }: Measurement, key: string): Cell | undefined {
  return cells.find((each) => each.key === key);
}

/** The one cell of a run of `diagnose`. */
export function programOf({ cells }: Measurement): Cell | undefined {
  return cells.length === 1 ? cells.find((each) => each.shares.length > 0) : undefined;
}

/** As people sort: "tx2" before "tx10". */
export const inOrder = new Intl.Collator("en", { numeric: true }).compare;

export function extent(values: number[]): [least: number, most: number] {
  return [
    values.reduce((a, b) => Math.min(a, b), Infinity),
    values.reduce((a, b) => Math.max(a, b), -Infinity),
  ];
}

export function distinct<Item>(items: Item[]): Item[] {
  return [...new Set(items)];
}
