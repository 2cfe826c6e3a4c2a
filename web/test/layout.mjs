// Every view of every experiment, on a desktop and on a phone, light and dark.
// With GPUSWEEP_SCREENSHOTS set, a picture of each is left in that directory.
import assert from "node:assert/strict";
import { test } from "node:test";
import { phone, sql, visit, withPage } from "./pages.mjs";

// It runs in the page.
function faultsInPage() {
  const faults = [];
  const outside = (inner, outer) => inner.left < outer.left - 1 || inner.right > outer.right + 1;
  if (document.documentElement.scrollWidth > innerWidth) faults.push("too wide");
  for (const table of document.querySelectorAll("table")) {
    if (table.parentNode.scrollWidth > table.parentNode.clientWidth) faults.push("a cut table");
    const units = new Map();
    for (const { cellIndex, textContent } of table.querySelectorAll("td")) {
      const unit = textContent.match(/^[\d.]+ (ns|µs|ms|s)(?!\w)/)?.[1];
      if (unit && (units.get(cellIndex) ?? unit) !== unit) faults.push(`mixed: ${textContent}`);
      if (unit) units.set(cellIndex, unit);
    }
  }
  for (const key of document.querySelectorAll(".chart span"))
    if (parseFloat(getComputedStyle(key).fontSize) < 12) faults.push("a small legend");

  for (const chart of document.querySelectorAll("svg[aria-label]")) {
    const frame = chart.getBoundingClientRect();
    for (const axis of ["x", "y"]) {
      const texts = (kind) => [
        ...chart.querySelectorAll(`g[aria-label="${axis}-axis ${kind}"] text`),
      ];
      const [ticks, [title]] = [texts("tick label"), texts("label")];
      // A card's own text names the figure of its small chart, which may have a single level.
      const isSmall = chart.matches(".small-chart");
      const isOrdered =
        !isSmall && !["band", "point"].includes(chart.closest(".chart").scale(axis).type);
      if (!isSmall && !/[^\s…]$/.test(title?.textContent ?? ""))
        faults.push(`no whole ${axis} title`);
      if (
        ticks.length < (isOrdered && axis === "y" ? 2 : 1) ||
        ticks.some((each) => !each.textContent)
      )
        faults.push(`no ${axis} labels`);
      for (const text of [...ticks, title ?? chart]) {
        const box = text.getBoundingClientRect();
        if (outside(box, frame) || box.top < frame.top - 1 || box.bottom > frame.bottom)
          faults.push(`clipped: ${text.textContent}`);
      }
    }
  }

  const copy = document.querySelector("main").cloneNode(true);
  for (const each of copy.querySelectorAll("pre, code, style, option")) each.remove();
  for (const each of copy.querySelectorAll("text, td, li, p")) each.append(" ");
  const raw = /NaN|undefined|\[object|⚠|`|\d ?us\b|\dT\d\d:|\d\.0{4,}\b/;
  return [...faults, ...(copy.textContent.match(raw) ?? [])];
}

for (const [device, settings] of [
  ["desktop", { viewport: { width: 1100, height: 760 } }],
  ["phone", phone],
]) {
  test(`every view is whole and labelled on a ${device}`, () =>
    withPage(settings, async (page) => {
      const seen = new Set();
      const faults = [];
      const check = async (name) => {
        faults.push(...(await page.evaluate(faultsInPage)).map((each) => `${name}: ${each}`));
        const pictures = process.env.GPUSWEEP_SCREENSHOTS;
        if (pictures)
          await page.screenshot({ path: `${pictures}/${device}-${name.replace(/\W+/g, "-")}.png` });
      };
      await check("overview");
      await visit(page, { experiment: "tuned" });
      await check("winners");
      const all = sql("SELECT DISTINCT experiment, target FROM latest");
      for (const [i, { experiment, target }] of all.entries()) {
        const theme = (i % 2 === 0) === (device === "phone") ? "dark" : "light";
        await visit(page, { experiment, target, theme });
        for (const view of await page.locator("nav a").allTextContents()) {
          await visit(page, { experiment, target, view, theme });
          await check(`${experiment} ${target} ${view}`);
          await visit(page, { experiment, target, view, theme, xscale: "log", yscale: "log" });
          faults.push(
            ...(await page.evaluate(faultsInPage)).map(
              (each) => `${experiment} ${view}, log: ${each}`,
            ),
          );
          seen.add(view);
        }
      }
      assert.deepEqual(faults, []);
      assert.equal(seen.size, 16);
    }));
}
