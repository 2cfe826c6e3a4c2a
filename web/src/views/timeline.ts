import * as Plot from "@observablehq/plot";
import { distinct, type Cell, type Subject, type TimelinePhase, type TimelineRow } from "../data";
import { code, controls, note, type Child } from "../dom";
import { chooseCell } from "../focus";
import { counted, readable } from "../format";
import { draw, letterWidth, marginRight, namesDown, palette, width } from "../plot";
import { stretchScale } from "../scales";
import { choose, isFilled } from "../state";
import { Amount, amount, table } from "../table";
import { zoomable, type Stretch } from "../zoom";

/** Its times count from the start of its phase. */
interface Span {
  row: string;
  kind: TimelineRow["spans"][number][3];
  from: number;
  to: number;
  name: string;
  place: string;
}

// In the order of the palette.
const kinds: Span["kind"][] = ["kernel", "copy", "call", "block", "range", "wait"];
const mostListed = 20;

function spansIn(rows: TimelineRow[], { start: origin, length }: TimelinePhase): Span[] {
  return rows.flatMap((row) =>
    row.spans
      .filter(
        ([start, duration]) =>
          start <= origin + length && (start >= origin || start + duration > origin),
      )
      .map(([start, duration, name, kind, place]) => ({
        row: row.name,
        kind,
        from: start - origin,
        to: start - origin + duration,
        name,
        place,
      })),
  );
}

function inView(spans: Span[], [from, to]: Stretch): Span[] {
  return spans.filter((each) => each.to >= from && each.from <= to);
}

// Each is at least a pixel wide, and one that adds no pixel to its row is left out.
function barsOf(
  spans: Span[],
  [from, to]: Stretch,
  pixels: number,
): (Span & { left: number; right: number })[] {
  const pixel = (to - from) / pixels;
  const ends = new Map<string, number>();
  return inView(spans, [from, to]).flatMap((each) => {
    const left = Math.max(each.from, from);
    const right = Math.max(Math.min(each.to, to), left + pixel);
    if (right < (ends.get(each.row) ?? -Infinity) + pixel / 2) return [];
    ends.set(each.row, right);
    return { ...each, left, right };
  });
}

function titleOf({ name, from, to, place }: Span): string {
  return `${name}: ${readable(to - from, "us")}${place && `, at ${place}`}`;
}

function longest(spans: Span[]): Child[] {
  const listed = [...spans].sort((a, b) => b.to - b.from - (a.to - a.from)).slice(0, mostListed);
  return [
    table(
      ["span", "row", "start", "duration", "place"],
      spans
        .filter((each) => listed.includes(each))
        .map((each) => [
          code(each.name),
          each.row,
          new Amount([each.from], "us", "", 5),
          amount(each.to - each.from, "us"),
          each.place !== "" && code(each.place),
        ]),
    ),
    spans.length > mostListed &&
      note(
        `These are the ${mostListed} longest of the ${spans.length} spans in view. Each is drawn at least a pixel wide, so a crowded row looks busier than it is.`,
      ),
  ];
}

function chartOf(spans: Span[], { length, label: phase }: TimelinePhase, end: number): Child[] {
  const label = "Ranges, calls, kernels, copies and blocks over time";
  const rows = namesDown(
    "row",
    distinct(spans.map((each) => each.row)),
    22,
    Math.max(104, width() / 4),
  );
  const present = kinds.filter((kind) => spans.some((each) => each.kind === kind));
  const pixels = width() - marginRight - rows.marginLeft;
  const picture = ([from, to]: Stretch): Element => {
    const bars = barsOf(spans, [from, to], pixels);
    const named = bars.flatMap((each) => {
      const letters = Math.floor(
        (((each.right - each.left) / (to - from)) * pixels - 6) / letterWidth,
      );
      const text = each.name.length > letters ? `${each.name.slice(0, letters - 1)}…` : each.name;
      return letters >= 4 ? { ...each, text } : [];
    });
    return draw(label, {
      x: stretchScale({ name: `time in ${phase}`, unit: "us" }, from, to, pixels),
      ...rows,
      color: {
        type: "categorical",
        domain: present,
        range: present.map((kind) => palette[kinds.indexOf(kind)]),
        legend: true,
      },
      marks: [
        Plot.barX(bars, {
          x1: "left",
          x2: "right",
          y: "row",
          fill: "kind",
          title: titleOf,
          stroke: "var(--ground)",
          strokeWidth: 0.3,
        }),
        Plot.text(named, {
          x: "left",
          y: "row",
          text: "text",
          textAnchor: "start",
          dx: 3,
          fill: ({ kind }: Span) => (kind === "kernel" ? "#fff" : "#000"),
          pointerEvents: "none",
        }),
      ],
    });
  };
  return zoomable({
    label,
    whole: [0, Math.max(end, length, 0.1)],
    shortest: 0.1,
    pixels: [rows.marginLeft, rows.marginLeft + pixels],
    picture,
    details: (shown) => longest(inView(spans, shown)),
  });
}

export function timelineOf(cell: Cell | undefined, cellControl?: HTMLElement): Child[] {
  const { rows = [], phases = [] } = cell?.timeline ?? {};
  if (!isFilled(phases)) return [controls([cellControl])];
  // A program's only phase is its typical frame, which is another in each run.
  const phase = choose("phase", phases, (each) => each.name, {
    textOf: (each) => each.label,
    isKept: phases.length > 1,
  });
  const leftOut = phase.value.left_out;
  const spans = spansIn(rows, phase.value);
  // A program's frame ends where the next begins, and a plugin's phase where its work does.
  const end = cell?.shares.length ? 0 : spans.reduce((most, each) => Math.max(most, each.to), 0);
  return [
    controls([cellControl, phases.length > 1 && phase.control]),
    leftOut > 0 &&
      note(
        `The page has no room for ${counted(leftOut, "span")} of this phase. \`gpusweep timeline\` writes them all.`,
      ),
    ...(spans.length > 0
      ? chartOf(spans, phase.value, end)
      : [leftOut === 0 && note("This phase has no spans.")]),
  ];
}

export function timeline({ chosen }: Subject): Child[] {
  const cell = chooseCell(chosen.cells.filter((each) => each.timeline));
  return timelineOf(cell?.value, cell?.control);
}
