// Elements, always from text and never from markup.
import { prose } from "./text";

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

function asProse(child: Child): Child {
  return typeof child === "string" ? prose(child) : child;
}

export function paragraph(children: Child[], className = ""): HTMLElement {
  return element("p", className ? { class: className } : {}, children.map(asProse));
}

export function note(text: string): HTMLElement {
  return paragraph([text], "faint");
}

export function link(href: string, text: string): HTMLElement {
  return element("a", { href }, [prose(text)]);
}

export function heading(text: string): HTMLElement {
  return element("h2", {}, [text]);
}

export function list(items: Child[]): HTMLElement {
  return element(
    "ul",
    {},
    items.map((each) => element("li", {}, [asProse(each)])),
  );
}

/** A name that stays as it was written. */
export function code(text: string): HTMLElement {
  return element("code", { class: "name" }, [text]);
}

export function folded(summary: string, children: Child[]): HTMLElement {
  const made = element("details", {}, [element("summary", {}, [summary]), ...children]);
  made.addEventListener("toggle", () => {
    fitTables(made);
  });
  return made;
}

export function controls(children: Child[]): HTMLElement {
  return element("div", { class: "controls" }, children);
}

const phoneWidth = 640;

/** In a table that is too wide, or on a phone, each figure follows its column's name. */
function fitTables(outer: Element): void {
  const tooWide = [...outer.querySelectorAll(".table")].filter(
    (each) => innerWidth <= phoneWidth || each.scrollWidth > each.clientWidth,
  );
  for (const each of tooWide) each.classList.add("stacked");
}

function valuesOf(select: HTMLSelectElement): string {
  return JSON.stringify([...select.options].map((each) => each.value));
}

function pathTo(inner: Element | null, outer: Element): Element[] {
  return inner && inner !== outer ? [...pathTo(inner.parentElement, outer), inner] : [];
}

/**
 * Gives `outer` new children. A list that has the focus stays in the page, and all around it is
 * replaced, since the browser would otherwise forget what has been typed into it.
 */
export function fill(outer: Element, children: Child[]): void {
  const fresh = element("div", {}, children);
  const focused = outer.contains(document.activeElement) ? document.activeElement : null;
  const twin = focused?.id ? fresh.querySelector(`#${CSS.escape(focused.id)}`) : null;
  const [kept, twins] = [pathTo(focused, outer), pathTo(twin, fresh)];
  if (
    focused instanceof HTMLSelectElement &&
    twin instanceof HTMLSelectElement &&
    valuesOf(focused) === valuesOf(twin) &&
    kept.length === twins.length
  ) {
    focused.value = twin.value;
    kept.forEach((old, depth) => {
      const siblings: Node[] = [...(twins[depth]?.parentNode?.childNodes ?? [])];
      const place = siblings.findIndex((each) => each === twins[depth]);
      for (const each of [...(old.parentNode?.childNodes ?? [])]) if (each !== old) each.remove();
      old.before(...siblings.slice(0, place));
      old.after(...siblings.slice(place + 1));
    });
  } else {
    outer.replaceChildren(...fresh.childNodes);
    if (twin instanceof HTMLElement) twin.focus({ preventScroll: true });
  }
  fitTables(outer);
}
