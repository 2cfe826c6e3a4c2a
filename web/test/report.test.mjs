// With GPUSWEEP_SCREENSHOTS set, a picture of every view is left in that directory.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { browserPath, launch } from "./browser.mjs";
import { hostile, makeDatabase } from "./database.mjs";

if (!browserPath) {
  console.log("SKIPPED: no Chromium");
  process.exit(0);
}
const { directory, sql } = makeDatabase();
process.on("exit", () => rmSync(directory, { recursive: true }));

// Runs `use` on a page, which must log no error and fetch nothing but itself.
async function withPage(settings, use, file = "report.html") {
  const browser = await launch();
  try {
    const page = await browser.newPage(settings);
    const url = pathToFileURL(`${directory}/${file}`).href;
    const faults = [];
    page.on("console", (message) => faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
    await page.goto(url);
    await use(page);
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

// The page's own listener was there first, so it has drawn by the time that ours is called.
async function redrawn(page, action) {
  await page.evaluate(() => {
    window.done = new Promise((done) =>
      addEventListener("hashchange", () => done(), { once: true }),
    );
  });
  await action();
  await page.evaluate(() => window.done);
}

const choose = (page, name, value) =>
  redrawn(page, () => page.selectOption(`select[name="${name}"]`, value));
const show = (page, view) =>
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

async function assertPlots(page, view, condition) {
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

test("the chart follows the axis and the target, and plots what SQL has", () =>
  withPage({}, async (page) => {
    await choose(page, "experiment", "frames");
    await assertPlots(page, "latest", "experiment = 'frames' AND target = 'orin'");
    await choose(page, "target", "tx2");
    await choose(page, "x", "mode");
    await choose(page, "series", "none");
    await choose(page, "only.size", "256");
    const chosen = "experiment = 'frames' AND cell LIKE '%size=256'";
    await assertPlots(page, "latest", `${chosen} AND target = 'tx2'`);
    await page.reload();
    await assertPlots(page, "latest", `${chosen} AND target = 'tx2'`);
    await show(page, "targets");
    await assertPlots(page, "latest", chosen);

    await choose(page, "experiment", "persistent-kernel");
    await choose(page, "x", "grid");
    await choose(page, "series", "poll");
    await choose(page, "only.dispatch", "persistent");
    await assertPlots(
      page,
      "latest",
      "experiment = 'persistent-kernel' AND metric = 'round_trip' AND cell LIKE '%=persistent%'",
    );
  }));

test("it opens on what needs attention, and a regression leads to its history", () =>
  withPage({}, async (page) => {
    assert.deepEqual(await page.locator("h2.alarm").allTextContents(), [
      "Silent targets (1)",
      "Regressions (1)",
      "Failed cells (1)",
      "Failed claims (1)",
    ]);
    assert.match(await page.textContent("main"), /tx2no complete run for 10 days/);
    await show(page, "mode=plain size=256");
    await assertPlots(page, "results", "target = 'orin' AND cell = 'mode=plain size=256'");
    assert.match(await page.textContent("table"), /night 22/);
  }));

test("an experiment that has only been tuned shows its winners, and each try", () =>
  withPage({}, async (page) => {
    await show(page, "tuned");
    const stored = sql("SELECT cell FROM winners ORDER BY cell").map((row) => row.cell);
    const shown = await page.$$eval("tbody tr", (rows) =>
      rows.map(({ cells }) => `${cells[0].textContent} ${cells[2].textContent}`),
    );
    assert.deepEqual(shown, stored);
    await choose(page, "sizes", "n=5");
    await assertPlots(page, "results", "experiment = 'tuned' AND metric = 'time' AND cell LIKE 'n=5 %'");
  }));

test("nightly writes it too", () =>
  withPage(
    {},
    async (page) =>
      assert.match(await page.textContent("main"), /wrong_result: y\[3\] is 1, not 2/),
    "reports/report.html",
  ));

test("names stay text", () =>
  withPage({}, async (page) => {
    await choose(page, "experiment", hostile);
    assert.equal(await page.textContent("h1"), hostile);
    await show(page, "setup");
    assert.ok((await page.textContent("main pre")).startsWith(`# ${hostile}\n`));
    assert.equal(await page.locator("img").count(), 0);
    assert.match(await page.textContent("footer"), /@observablehq\/plot [\d.]+\s+Copyright/);
  }));

test("the keyboard changes a choice without losing its place", () =>
  withPage({}, async (page) => {
    await page.keyboard.press("Tab");
    await page.keyboard.press("Tab");
    await redrawn(page, () => page.keyboard.press("ArrowDown"));
    await redrawn(page, () => page.keyboard.press("ArrowDown"));
    assert.equal(await page.textContent("h1"), "concurrent-kernels");
  }));

for (const [device, settings] of [
  ["desktop", { viewport: { width: 1100, height: 760 } }],
  ["phone", { viewport: { width: 375, height: 760 }, colorScheme: "dark" }],
]) {
  test(`every view of every experiment fits a ${device}`, () =>
    withPage(settings, async (page) => {
      const seen = new Set();
      const check = async (name) => {
        assert.ok(
          await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
          name,
        );
        assert.doesNotMatch(await page.innerHTML("main"), /NaN|undefined|\[object/, name);
        const pictures = process.env.GPUSWEEP_SCREENSHOTS;
        if (pictures)
          await page.screenshot({ path: `${pictures}/${device}-${name.replace(/\W+/g, "-")}.png` });
      };
      await check("overview");
      for (const { experiment, target } of sql("SELECT DISTINCT experiment, target FROM latest")) {
        const visit = (view) =>
          redrawn(page, () =>
            page.evaluate(
              (hash) => (location.hash = hash),
              `${new URLSearchParams({ experiment, target, view })}`,
            ),
          );
        await visit("");
        for (const view of await page.locator("nav a").allTextContents()) {
          await visit(view);
          await check(`${experiment} ${target} ${view}`);
          seen.add(view);
        }
      }
      assert.equal(seen.size, 12);
    }));
}
