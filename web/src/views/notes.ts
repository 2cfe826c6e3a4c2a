import { data, type Measurement } from "../data";
import { element, list, type Child } from "../dom";
import { counted } from "../format";

const mostNotes = 50;

/** What to know when reading the figures. Of published ones it is open from the start. */
export function notes({ cells, run }: Measurement): Child {
  const names = new Map<string, string[]>();
  for (const { name, status, detail } of cells) {
    if (!detail || !["ok", "unverified"].includes(status)) continue;
    if (!names.has(detail)) names.set(detail, []);
    names.get(detail)?.push(name);
  }
  if (names.size === 0) return false;
  const which = (some: string[]): string =>
    some.length === cells.length
      ? "Every cell"
      : some.length > 3
        ? counted(some.length, "cell")
        : some.join("; ");
  const items = [...names].slice(0, mostNotes).map(([text, some]) => `${which(some)}: ${text}`);
  const isPublished = data.runs[run]?.source === "published";
  return element("details", { class: "notes", ...(isPublished && { open: "" }) }, [
    element("summary", {}, [
      `${counted(names.size, "note")} on ${isPublished ? "these published figures" : "these figures"}`,
    ]),
    list(items),
  ]);
}
