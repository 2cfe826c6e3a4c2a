// All that the reader has chosen is in the URL's fragment, so a link shows the same view.
import { element } from "./dom";
import { spelt } from "./text";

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

const unmet = new Map<string, string>();
let isCarrying = false;

/** Goes to another view of the same thing, which takes those of the choices that suit it. */
export function carryTo(hash: string): void {
  isCarrying = hash !== location.hash;
  location.hash = hash;
}

/**
 * Ends a drawing. It says what the URL asked for in vain, unless the page itself carried that along,
 * and whether the reader has come by a link, rather than by a control or the browser's Back.
 */
export function settle(): { missing: [name: string, value: string][]; isArrival: boolean } {
  const choices = new URLSearchParams(location.hash.slice(1));
  if (isCarrying) for (const name of unmet.keys()) choices.delete(name);
  const outcome = {
    missing: isCarrying ? [] : [...unmet],
    isArrival: !isCarrying && history.state === null,
  };
  history.replaceState("drawn", "", `#${choices.toString()}`);
  unmet.clear();
  isCarrying = false;
  return outcome;
}

/** The option that the URL names, or else the first. */
export function pick<Option>(
  name: string,
  options: [Option, ...Option[]],
  keyOf: (option: Option) => string,
): Option {
  const wanted = chosen(name);
  const found = options.find((each) => keyOf(each) === wanted);
  if (wanted && found === undefined) unmet.set(name, wanted);
  return found ?? options[0];
}

export interface Choice<Option> {
  value: Option;
  control: HTMLElement;
}

/** A drop-down list. Unless the URL names an option, `usual` is chosen. */
export function choose<Option>(
  name: string,
  options: [Option, ...Option[]],
  keyOf: (option: Option) => string,
  {
    label = name,
    usual = options[0],
    textOf = keyOf,
    hashFor = (key: string): string => hashWith({ [name]: key }),
  } = {},
): Choice<Option> {
  const value = pick(name, [usual, ...options], keyOf);
  const items = options.map((each) =>
    element("option", { value: keyOf(each) }, [spelt(textOf(each))]),
  );
  const select = element("select", { id: `choice-${name}`, name }, items);
  select.value = keyOf(value);
  select.addEventListener("change", () => {
    carryTo(hashFor(select.value));
  });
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
