// A chart whose x axis the reader zooms and pans. The stretch in view is kept in the URL.
import { controls, element, fill, type Child } from "./dom";
import { chosen, remember } from "./state";

export type Stretch = [from: number, to: number];

export interface Zoomable {
  label: string;
  whole: Stretch;
  shortest: number;
  /** Where the axis starts and ends in the picture, in pixels. */
  pixels: Stretch;
  picture: (shown: Stretch) => Element;
  /** What follows the picture. It is made only once the reader pauses. */
  details: (shown: Stretch) => Child[];
}

const pauseMs = 150;

function stretchInUrl([least, most]: Stretch): Stretch {
  const [from = NaN, to = NaN] = (chosen("zoom") ?? "").split("_").map(Number);
  return least <= from && from < to && to <= most ? [from, to] : [least, most];
}

function button(text: string, label: string, action: () => void): HTMLElement {
  const made = element("button", { type: "button", "aria-label": label }, [text]);
  made.addEventListener("click", action);
  return made;
}

/** Below the chart stands the title of the mark that was last pointed at or touched. */
export function zoomable({ label, whole, shortest, pixels, picture, details }: Zoomable): Child[] {
  let [from, to] = stretchInUrl(whole);
  const frame = element(
    "div",
    { id: "zoomable", class: "zoomable", tabindex: "0", role: "group", "aria-label": label },
    [picture([from, to])],
  );
  const below = element("div", {}, details([from, to]));
  const pointed = element("p", { class: "pointed" }, [
    "Point at a span to read it, and drag to pan. After a click, the wheel or + and − zoom, ← and → pan, and 0 shows all.",
  ]);

  let pause: number | undefined;
  // Scales the stretch about the point at `anchor`, and moves it. Both are shares of its length.
  const change = (factor: number, anchor = 0.5, shift = 0): void => {
    const length = Math.min(Math.max((to - from) * factor, shortest), whole[1] - whole[0]);
    const start = from + anchor * (to - from - length) + shift * length;
    from = Math.max(whole[0], Math.min(start, whole[1] - length));
    to = Math.min(from + length, whole[1]);
    frame.replaceChildren(picture([from, to]));
    clearTimeout(pause);
    pause = setTimeout(() => {
      if (!frame.isConnected) return;
      remember("zoom", `${from}_${to}`);
      fill(below, details([from, to]));
    }, pauseMs);
  };
  const shareAt = ({ clientX }: MouseEvent): number =>
    (clientX - frame.getBoundingClientRect().left - pixels[0]) / (pixels[1] - pixels[0]);

  const steps: [keys: string[], text: string, label: string, factor: number, shift: number][] = [
    [["+", "="], "+", "zoom in", 0.5, 0],
    [["-"], "−", "zoom out", 2, 0],
    [["ArrowLeft"], "←", "earlier", 1, -0.25],
    [["ArrowRight"], "→", "later", 1, 0.25],
    [["0"], "all", "show all", Infinity, 0],
  ];
  frame.addEventListener("keydown", (event) => {
    const step = steps.find(([keys]) => keys.includes(event.key));
    if (!step || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    change(step[3], 0.5, step[4]);
  });
  // Until the reader turns to the chart, the wheel scrolls the page. A pinch comes with Ctrl.
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && document.activeElement !== frame) return;
    event.preventDefault();
    change(2 ** (event.deltaY / 200), shareAt(event), event.deltaX / (pixels[1] - pixels[0]));
  });

  let held = 0;
  frame.addEventListener("pointerdown", (event) => {
    held = shareAt(event);
    if (event.button === 0) frame.setPointerCapture(event.pointerId);
  });
  frame.addEventListener("pointermove", (event) => {
    if (!frame.hasPointerCapture(event.pointerId)) return;
    const moved = held - shareAt(event);
    held -= moved;
    change(1, 0, moved);
  });
  frame.addEventListener("pointerover", ({ target }) => {
    const title = target instanceof SVGElement && target.querySelector(":scope > title");
    if (!title) return;
    pointed.textContent = title.textContent;
    pointed.classList.add("in-sight");
  });

  const buttons = steps.map(([, text, name, factor, shift]) =>
    button(text, name, () => {
      change(factor, 0.5, shift);
    }),
  );
  return [controls(buttons), element("div", {}, [frame, pointed]), below];
}
