// The URL's fragment has all that decides which cells are shown, whether the reader chose it or the
// page did. So a link shows the same cells in a later report, and a control changes only its choice.
import { element } from "./dom";
import { width } from "./plot";
import { spelt } from "./text";

// The page's own controls and tabs put this in the URL. They bring choices that may not suit.
const carried = "carried";

let choices = new URLSearchParams();
let wasCarried = false;

/** What was asked for in vain, and what is shown in its place. */
export interface Unmet {
  name: string;
  wanted: string;
  shown: string;
}

const unmet = new Map<string, Unmet>();

/** Starts a drawing. */
export function readUrl(): void {
  choices = new URLSearchParams(location.hash.slice(1));
  wasCarried = choices.has(carried);
  choices.delete(carried);
  unmet.clear();
}

/** Ends a drawing. A stale link stays stale, so that it warns again when the page is reloaded. */
export function writeUrl(): { unmet: Unmet[]; wasCarried: boolean } {
  const written = new URLSearchParams(choices);
  if (!wasCarried) for (const { name, wanted } of unmet.values()) written.set(name, wanted);
  history.replaceState(history.state ?? {}, "", `#${written.toString()}`);
  return { unmet: [...unmet.values()], wasCarried };
}

export function chosen(name: string): string | null {
  return choices.get(name);
}

export function chosenNames(): string[] {
  return [...choices.keys()];
}

export function keep(name: string, value: string): void {
  choices.set(name, value);
}

export function forget(name: string): void {
  choices.delete(name);
}

export function noteUnmet(name: string, wanted: string, shown: string): void {
  unmet.set(name, { name, wanted, shown });
}

/** Puts a choice into the URL after the drawing. */
export function remember(name: string, value: string): void {
  keep(name, value);
  writeUrl();
}

/** The current choices with some changed, for a view that takes those which suit it. */
export function hashWith(changes: Record<string, string>): string {
  const all = { ...Object.fromEntries(choices), ...changes, [carried]: "1" };
  return `#${new URLSearchParams(all).toString()}`;
}

/** Only these choices, and the reader's theme. */
export function hashOf(only: Record<string, string>): string {
  const theme = chosen("theme");
  return `#${new URLSearchParams(theme ? { ...only, theme } : only).toString()}`;
}

/** The option that the URL names, or else the first. That then joins the URL, if it `isKept`. */
export function pick<Option>(
  name: string,
  options: [Option, ...Option[]],
  keyOf: (option: Option) => string,
  isKept = true,
): Option {
  const wanted = chosen(name);
  const found = options.find((each) => keyOf(each) === wanted);
  if (found !== undefined) return found;
  if (wanted) noteUnmet(name, wanted, keyOf(options[0]));
  if (isKept) keep(name, keyOf(options[0]));
  else forget(name);
  return options[0];
}

export interface Choice<Option> {
  value: Option;
  control: HTMLElement;
}

// A list can't wrap its text. No usual font is wider than this on average.
const widestLetter = 10;

/** A drop-down list. Unless the URL names an option, `usual` is chosen. */
export function choose<Option>(
  name: string,
  options: [Option, ...Option[]],
  keyOf: (option: Option) => string,
  {
    label = name,
    usual = options[0],
    isKept = true,
    textOf = keyOf,
    hashFor = (key: string): string => hashWith({ [name]: key }),
  } = {},
): Choice<Option> {
  const value = pick(name, [usual, ...options], keyOf, isKept);
  const items = options.map((each) =>
    element("option", { value: keyOf(each) }, [spelt(textOf(each))]),
  );
  const select = element("select", { id: `choice-${name}`, name }, items);
  select.value = keyOf(value);
  select.addEventListener("change", () => {
    location.hash = hashFor(select.value);
  });
  const text = spelt(textOf(value));
  const whole =
    widestLetter * (text.length + 3) > width() &&
    element("span", { class: "whole", "aria-hidden": "true" }, [text]);
  return { value, control: element("label", {}, [label, select, whole]) };
}

export function chooseWord(
  name: string,
  words: [string, ...string[]],
  options: { label?: string; usual?: string; isKept?: boolean } = {},
): Choice<string> {
  return choose(name, words, (word) => word, options);
}

export function isFilled<Item>(items: Item[]): items is [Item, ...Item[]] {
  return items.length > 0;
}
