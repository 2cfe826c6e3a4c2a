// What stands above a view that isn't what the reader would take it for.
import { silenceOf } from "../age";
import type { Measurement } from "../data";
import { element, paragraph, type Child } from "../dom";
import { onlyPrefix } from "../focus";
import type { Unmet } from "../state";

export function oldFigures(measurement: Measurement): Child {
  const silence = silenceOf(measurement);
  if (!silence) return false;
  const text = `These figures are ${silence} old. The experiment ran regularly on ${measurement.target}, and has stopped.`;
  return element("article", { class: "alert old" }, [paragraph([text])]);
}

// The others only arrange what is shown.
function decidesFigures({ name }: Unmet): boolean {
  return (
    ["experiment", "target", "view", "cell", "metric", "time", "phase", "sizes"].includes(name) ||
    name.startsWith(onlyPrefix)
  );
}

function wantedText({ name, wanted }: Unmet): string {
  return `${name.startsWith(onlyPrefix) ? name.slice(onlyPrefix.length) : name} “${wanted}”`;
}

/** A link that asks in vain is stale. What a control or a tab has carried along only doesn't suit. */
export function unmetChoices(unmet: Unmet[], wasCarried: boolean): Child {
  if (wasCarried) {
    const sentences = unmet
      .filter(decidesFigures)
      .map(
        (each) =>
          `There is no ${wantedText(each)} here${each.shown && `, so this shows “${each.shown}”`}.`,
      );
    return (
      sentences.length > 0 &&
      element("article", { role: "status" }, [paragraph([sentences.join(" ")])])
    );
  }
  if (unmet.length === 0) return false;
  const named = unmet.map((each) => `the ${wantedText(each)}`);
  return element("article", { class: "alert", role: "alert" }, [
    paragraph([
      `This link asks for ${named.join(" and ")}, which the report doesn't have here. What follows is something else.`,
    ]),
  ]);
}
