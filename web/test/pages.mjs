// The tests' database and its reports, and ways to use a page as a reader does.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { browserPath, launch } from "./browser.mjs";
import { makeDatabase } from "./database.mjs";

if (!browserPath) {
  console.log("SKIPPED: no Chromium");
  process.exit(0);
}
export const { directory, gpusweep, sql } = makeDatabase();
process.on("exit", () => rmSync(directory, { recursive: true }));

export const phone = { viewport: { width: 375, height: 760 } };

// Starting a browser takes longer than most tests, so it stays until no test has followed.
let browser;
let closing;

function closeBrowser() {
  browser.close();
  browser = undefined;
}

// Runs `use` on a page, which must log no error and fetch nothing but itself.
export async function withPage(settings, use, file = "report.html") {
  clearTimeout(closing);
  browser ??= await launch();
  const page = await browser.newPage(settings);
  try {
    const url = pathToFileURL(`${directory}/${file}`).href;
    const faults = [];
    page.on("console", (message) => faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
    await page.goto(url);
    await use(page);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
    closing = setTimeout(closeBrowser, 1000);
  }
}

// The page's own listener was there first, so it has drawn by the time that ours is called.
export async function redrawn(page, action) {
  await page.evaluate(() => {
    window.done = new Promise((done) =>
      addEventListener("hashchange", () => done(), { once: true }),
    );
  });
  await action();
  await page.evaluate(() => window.done);
}

export const choose = (page, name, value) =>
  redrawn(page, () => page.selectOption(`select[name="${name}"]`, value));
export const show = (page, view) =>
  redrawn(page, () => page.getByRole("link", { name: view, exact: true }).click());

// From where the dots are drawn, not from the data behind them.
function plotted(page) {
  return page.$eval(".chart", (chart) =>
    [...chart.querySelectorAll('g[aria-label="dot"] > *')]
      .map((dot) => dot.getAttribute("cy") ?? dot.transform.baseVal[0].matrix.f)
      .map((y) => chart.scale("y").invert(Number(y)))
      .sort((a, b) => a - b),
  );
}

export async function assertPlots(page, view, condition) {
  const stored = sql(`SELECT value FROM ${view} WHERE ${condition} ORDER BY value`).map(
    (row) => row.value,
  );
  const drawn = await plotted(page);
  assert.ok(stored.length > 0);
  assert.equal(drawn.length, stored.length);
  stored.forEach((value, i) =>
    assert.ok(Math.abs(drawn[i] / value - 1) < 1e-3, `${drawn[i]} is not ${value}`),
  );
}

export const visit = (page, choices) =>
  redrawn(page, () =>
    page.evaluate((hash) => (location.hash = hash), `${new URLSearchParams(choices)}`),
  );

export const rowsOf = (page, table = 0) =>
  page
    .locator("table")
    .nth(table)
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map(({ cells }) => [...cells].map((each) => each.textContent)));
