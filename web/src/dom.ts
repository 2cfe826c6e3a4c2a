// Elements, always from text and never from markup.

export type Child = Node | string | false | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  children: Child[] = [],
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children) if (child) made.append(child);
  return made;
}

export function note(text: string): HTMLElement {
  return element("p", { class: "faint" }, [text]);
}

export function heading(text: string): HTMLElement {
  return element("h2", {}, [text]);
}

export function list(items: string[]): HTMLElement {
  return element(
    "ul",
    {},
    items.map((each) => element("li", {}, [each])),
  );
}

export function controls(children: Child[]): HTMLElement {
  return element("div", { class: "controls" }, children);
}

const mostRows = 1000;

export function table(columns: string[], rows: Child[][]): HTMLElement {
  const head = element(
    "tr",
    {},
    columns.map((each) => element("th", { scope: "col" }, [each])),
  );
  const body = rows.slice(0, mostRows).map((row) =>
    element(
      "tr",
      {},
      row.map((each) => element("td", {}, [each])),
    ),
  );
  return element("div", { class: "scroll", tabindex: "0" }, [
    element("table", {}, [element("thead", {}, [head]), element("tbody", {}, body)]),
    rows.length > mostRows && note(`The first ${mostRows} of ${rows.length} rows.`),
  ]);
}
