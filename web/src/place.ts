// Where the reader was on each page of the browser's history. The browser can't restore that itself,
// since it would do so before the page is drawn.

interface Place {
  scroll?: number;
  /** These count among the page's elements of their kind. */
  focused?: number;
  unfolded?: number[];
}

const pauseMs = 200;
let pause: number | undefined;

const focusable = (): HTMLElement[] => [
  ...document.querySelectorAll<HTMLElement>("a, select, button, summary, [tabindex='0']"),
];
const folds = (): HTMLDetailsElement[] => [...document.querySelectorAll("details")];

function savePlace(): void {
  const place: Place = {
    scroll: scrollY,
    focused: focusable().findIndex((each) => each === document.activeElement),
    unfolded: folds().flatMap((each, i) => (each.open ? i : [])),
  };
  history.replaceState(place, "");
}

export function watchPlace(): void {
  history.scrollRestoration = "manual";
  for (const type of ["click", "change"]) addEventListener(type, savePlace, { capture: true });
  // Browsers limit how often their history may be written.
  addEventListener("scroll", () => {
    clearTimeout(pause);
    pause = setTimeout(savePlace, pauseMs);
  });
}

/** Null on a page that is drawn for the first time. */
export function savedPlace(): Place | null {
  clearTimeout(pause);
  return history.state as Place | null;
}

export function returnTo({ scroll = 0, focused = -1, unfolded }: Place): void {
  if (unfolded) folds().forEach((each, i) => (each.open = unfolded.includes(i)));
  focusable()[focused]?.focus({ preventScroll: true });
  scrollTo(0, scroll);
}
