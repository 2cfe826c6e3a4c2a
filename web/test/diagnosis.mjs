// A diagnosed program's page, against the trace that database.mjs writes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { hostile } from "./database.mjs";
import { redrawn, rowsOf, show, visit, withPage } from "./pages.mjs";

const shown = (page) =>
  page.$eval(".zoomable .chart", (chart) => chart.scale("x").domain.map(Math.round));
const spanOf = (page, name) => page.locator(".zoomable rect", { hasText: name });

test("a diagnosis has its findings, shares that add up, its kernels and one typical frame", () =>
  withPage({}, async (page) => {
    await redrawn(page, () =>
      page.locator("tr", { hasText: "camera" }).getByRole("link").last().click(),
    );
    assert.equal(await page.getByRole("alert").count(), 0);
    assert.deepEqual(await page.locator("nav a").allTextContents(), ["diagnosis", "setup"]);
    assert.deepEqual(await page.locator("h2").allTextContents(), [
      "Findings",
      "Where the time goes",
      "Kernels",
      "Timeline",
    ]);
    assert.match(
      await page.textContent("article"),
      /^1\. host_bound: .*at most [\d.]+ ms to win, at /,
    );
    assert.deepEqual(
      (await rowsOf(page)).map((row) => row.slice(0, 3)),
      [
        ["start_up", "30 ms", "75.0%"],
        ["kernels", "3.6 ms", "9.0%"],
        ["copies", "0", "0.0%"],
        ["idle", "6.4 ms", "16.0%"],
        ["exit", "0", "0.0%"],
        ["all", "40 ms", "100.0%"],
      ],
    );
    assert.deepEqual(await rowsOf(page, 1), [
      ["sharpen", "2700 µs", "75.0%", "9", "300 µs"],
      ["blur", "900 µs", "25.0%", "9", "100 µs"],
    ]);
    assert.match(await page.textContent(".zoomable"), /time in frame 6 of 9/);
    assert.deepEqual(await shown(page), [0, 1000]);
    assert.deepEqual(
      (await rowsOf(page, 2)).map((row) => row.slice(0, 4)),
      [
        ["frame", "host thread 1, ranges 1", "0", "1000 µs"],
        [hostile, "host thread 1, ranges 2", "0", "25 µs"],
        ["cudaLaunchKernel", "host thread 1", "10 µs", "10 µs"],
        ["cudaLaunchKernel", "host thread 1", "30 µs", "10 µs"],
        ["cudaDeviceSynchronize", "host thread 1", "50 µs", "400 µs"],
        ["blur", "stream 1", "20 µs", "100 µs"],
        ["sharpen", "stream 1", "120 µs", "300 µs"],
      ],
    );
    await spanOf(page, "onerror").first().hover();
    assert.equal(await page.textContent(".pointed"), `${hostile}: 25 µs`);
    assert.equal(await page.locator("img").count(), 0);
    await spanOf(page, "sharpen").hover();
    assert.match(await page.textContent(".pointed"), /^sharpen: 300 µs, at .*onerror/);
  }));

test("a timeline zooms and pans by keys, wheel, drag and buttons, and a link keeps the stretch", () =>
  withPage({}, async (page) => {
    await show(page, "camera");
    for (const [key, stretch] of [
      ["+", [250, 750]],
      ["ArrowRight", [375, 875]],
      ["ArrowRight", [500, 1000]],
      ["ArrowRight", [500, 1000]],
      ["0", [0, 1000]],
      ["-", [0, 1000]],
    ]) {
      await page.press(".zoomable", key);
      assert.deepEqual(await shown(page), stretch, key);
    }

    const assertNear = async (stretch) => {
      const found = await shown(page);
      assert.ok(
        stretch.every((each, i) => Math.abs(each - found[i]) <= 3),
        `${found}`,
      );
    };
    await spanOf(page, "sharpen").scrollIntoViewIfNeeded();
    const { x, y, width } = await spanOf(page, "sharpen").boundingBox();
    await page.mouse.move(x, y + 5);
    await page.mouse.wheel(0, -200);
    await page.waitForURL(/zoom=[56]\d/);
    await assertNear([60, 560]);
    await page.mouse.move(x + width, y + 5);
    await page.mouse.down();
    await page.mouse.move(x, y + 5, { steps: 3 });
    await page.mouse.up();
    await assertNear([210, 710]);
    await page.waitForURL(/zoom=2\d\d/);
    assert.equal((await rowsOf(page, 2)).length, 3);
    await page.reload();
    await assertNear([210, 710]);
    await page.getByRole("button", { name: "show all" }).click();
    assert.deepEqual(await shown(page), [0, 1000]);

    await visit(page, { experiment: "traced", view: "timeline" });
    const length = () =>
      page.$eval(".zoomable .chart", (chart) => chart.scale("x").domain.reduce((a, b) => b - a));
    const whole = await length();
    await page.getByRole("button", { name: "zoom in" }).click();
    assert.ok(Math.abs((await length()) / whole - 0.5) < 1e-6);
  }));
