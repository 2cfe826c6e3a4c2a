// The orchestrator writes its sentences for a terminal. This spells them for the page.

export function timeText(iso: string): string {
  return `${iso.slice(0, 16).replace("T", " ")} UTC`;
}

/** With microseconds, ratios and dates as the charts have them. */
export function spelt(text: string): string {
  return text
    .replace(/(?<![\w.])(\d+(?:\.\d+)? ?)us\b/g, "$1µs")
    .replace(/(?<![\w.=])(\d+(?:\.\d+)?)x(?![\w=])(?! \d)/g, "$1×")
    .replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z/g, timeText);
}

/** What stands between backticks becomes code, and stays as it was written. */
export function prose(text: string): DocumentFragment {
  const made = document.createDocumentFragment();
  text.split(/`([^`]+)`/).forEach((part, i) => {
    if (i % 2 === 0) made.append(spelt(part));
    else made.appendChild(document.createElement("code")).append(part);
  });
  return made;
}
