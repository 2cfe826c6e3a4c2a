// All that the reader has chosen is in the URL's fragment, so a link shows the same view.
import { element } from "./dom";

export function chosen(name: string): string | null {
  return new URLSearchParams(location.hash.slice(1)).get(name);
}

/** The current choices with some changed. */
export function hashWith(changes: Record<string, string>): string {
  const choices = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(changes)) choices.set(name, value);
  return `#${choices.toString()}`;
}

/** Only these choices, and the reader's theme. */
export function hashOf(choices: Record<string, string>): string {
  const theme = chosen("theme");
  return `#${new URLSearchParams(theme ? { ...choices, theme } : choices).toString()}`;
}

export interface Choice<Option> {
  value: Option;
  control: HTMLElement;
}

/** A drop-down list. Unless the URL names an option, the first is chosen. */
export function choose<Option>(
  name: string,
  options: [Option, ...Option[]],
  textOf: (option: Option) => string,
  { label = name, hashFor = (text: string): string => hashWith({ [name]: text }) } = {},
): Choice<Option> {
  const wanted = chosen(name);
  const value = options.find((each) => textOf(each) === wanted) ?? options[0];
  const items = options.map((each) => element("option", { value: textOf(each) }, [textOf(each)]));
  const select = element("select", { id: `choice-${name}`, name }, items);
  select.value = textOf(value);
  select.addEventListener("change", () => (location.hash = hashFor(select.value)));
  return { value, control: element("label", {}, [label, select]) };
}

export function chooseWord(
  name: string,
  words: [string, ...string[]],
  label = name,
): Choice<string> {
  return choose(name, words, (word) => word, { label });
}

export function isFilled<Item>(items: Item[]): items is [Item, ...Item[]] {
  return items.length > 0;
}
