// Tables that fit any screen, and whose figures can be compared at a glance.
import { figureOf, type Cell, type Figure, type Metric } from "./data";
import { element, note, type Child } from "./dom";
import { middleOf, readable, statusText } from "./format";
import { prose } from "./text";

/** Figures that the table spells, so that all of one kind get the same unit. */
export class Amount {
  constructor(
    readonly values: number[],
    readonly unit: string,
    readonly suffix = "",
    readonly digits = 3,
  ) {}
}

export type Entry = Child | Amount;

export function amount(value: number | undefined | null, unit: string, suffix = ""): Entry {
  return typeof value === "number" && new Amount([value], unit, suffix);
}

/** A cell's figure, or its status if it has none. */
export function figureEntry(cell: Cell, metric: Metric, suffix = ""): Entry {
  const figure = figureOf(cell, metric);
  const status = statusText(cell, figure);
  return figure ? amount(figure.value, metric.unit, status + suffix) : status;
}

export function interval(figure: Figure | undefined, unit: string): Entry {
  const { low = null, high = null } = figure ?? {};
  return low !== null && high !== null && new Amount([low, high], unit);
}

const mostRows = 1000;

function speller(entries: Entry[]): (entry: Entry) => Child {
  const amounts = entries.filter((each) => each instanceof Amount);
  const middles = new Map<string, number>();
  for (const { unit } of amounts) {
    if (middles.has(unit)) continue;
    middles.set(unit, middleOf(amounts.flatMap((each) => (each.unit === unit ? each.values : []))));
  }
  return (entry) => {
    if (!(entry instanceof Amount)) return typeof entry === "string" ? prose(entry) : entry;
    const { values, unit, suffix, digits } = entry;
    const texts = values.map((each) => readable(each, unit, digits, middles.get(unit)));
    return element("span", { class: "amount" }, [texts.join(" to ") + suffix]);
  };
}

// A name may break after each underscore.
function header(name: string): HTMLElement {
  const parts = name.split(/(?<=_)/).flatMap((part) => [element("wbr"), part]);
  return element("th", { scope: "col" }, parts.slice(1));
}

/** A column with nothing in it is left out. */
export function table(columns: string[], all: Entry[][]): HTMLElement {
  const rows = all.slice(0, mostRows);
  const spell = speller(rows.flat());
  const shown = [...columns.entries()].filter(([i]) => rows.some((row) => row[i]));
  const body = rows.map((row) =>
    element(
      "tr",
      {},
      shown.map(([i, name]) => element("td", { "data-column": name }, [spell(row[i])])),
    ),
  );
  return element("div", { class: "table" }, [
    element("table", {}, [
      element("thead", {}, [
        element(
          "tr",
          {},
          shown.map(([, name]) => header(name)),
        ),
      ]),
      element("tbody", {}, body),
    ]),
    all.length > mostRows && note(`The first ${mostRows} of ${all.length} rows.`),
  ]);
}
