import * as Plot from "@observablehq/plot";
import { chooseCell } from "../axes";
import { distinct, type Subject } from "../data";
import { controls, note, table, type Child } from "../dom";
import { readable } from "../format";
import { coloured, draw, namesDown } from "../plot";
import { scaleOf } from "../scales";
import { choose, isFilled } from "../state";

function kindOf(row: string, name: string): string {
  if (row === "device") return /^(copy|memset)[ ,]/.test(name) ? "copy" : "kernel";
  return row === "call" ? "host call" : row;
}

export function timeline({ chosen }: Subject): Child[] {
  const cell = chooseCell(chosen.cells.filter((each) => each.timeline));
  const { rows = [], left_out: leftOut = 0 } = cell?.value.timeline ?? {};
  const rest =
    leftOut > 0 &&
    note(`${leftOut} spans are left out here. \`gpusweep timeline\` writes them all.`);
  const phases = rows.find((row) => row.kind === "phase")?.spans ?? [];
  if (!isFilled(phases)) return [controls([cell?.control]), rest];
  const phase = choose("phase", phases, ([, , name]) => name);
  const [origin, length] = phase.value;

  const spans = rows
    .filter((row) => row.kind !== "phase")
    .flatMap((row) =>
      row.spans
        .filter(([start]) => start >= origin && start <= origin + length)
        .map(([start, duration, name]) => ({
          row: row.name,
          kind: kindOf(row.kind, name),
          from: start - origin,
          to: start - origin + duration,
          name,
          title: `${name}: ${readable(duration, "us")}`,
        })),
    );
  const names = distinct(spans.map((each) => each.row));
  const picture = draw("Calls, kernels, copies and blocks over time", {
    x: {
      ...scaleOf("x", { name: "time in this phase", unit: "us" }, [
        0,
        ...spans.map((each) => each.to),
      ]),
      inset: 0,
    },
    ...namesDown("row", names),
    ...coloured(["kernel", "copy", "host call", "block"]),
    marks: [
      Plot.barX(spans, {
        x1: "from",
        x2: "to",
        y: "row",
        fill: "kind",
        title: "title",
        insetLeft: 0.5,
      }),
    ],
  });
  return [
    controls([cell?.control, phase.control]),
    picture,
    rest,
    table(
      ["row", "span", "start", "duration"],
      spans.map((each) => [
        each.row,
        each.name,
        readable(each.from, "us", 5),
        readable(each.to - each.from, "us"),
      ]),
    ),
  ];
}
