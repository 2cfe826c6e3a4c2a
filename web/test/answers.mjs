// The views that answer a question: which is best, why it is slow, and how old the figures are.
import assert from "node:assert/strict";
import { test } from "node:test";
import { choose, gpusweep, phone, rowsOf, show, sql, visit, withPage } from "./pages.mjs";

const namesBeside = (page) => page.locator(".names text").allTextContents();

test("one table near the top has each board's best memory mode, and names its ties", () =>
  withPage({}, async (page) => {
    await visit(page, { experiment: "boards" });
    await show(page, "best");
    assert.ok((await page.locator("table").boundingBox()).y < 400);
    const rows = (await rowsOf(page)).filter(([work]) => work === "elements=1000 kernel=blur");
    const modes = (best, tied) => `${best}; ${tied}`.match(/(?<=memory=)\w+/g).sort();
    assert.deepEqual(
      Object.fromEntries(
        rows.map(([, target, best, , tied, lead]) => [target, [modes(best, tied), lead]]),
      ),
      {
        nano: [["managed", "pinned"], "2× over memory=pageable"],
        thor: [["pinned"], "1.5× over memory=managed"],
        xavier: [["managed", "pageable", "pinned"], "none"],
      },
    );
  }));

test("shared-gpu opens on the isolation that meets the deadline, and its cost to the neighbour", () =>
  withPage({}, async (page) => {
    await visit(page, { experiment: "shared-gpu" });
    const [{ value }] = sql(
      "SELECT value FROM latest WHERE experiment = 'shared-gpu' AND metric = 'neighbour_share' AND cell LIKE '%partition%'",
    );
    const share = `${value.toPrecision(3)}%`;
    const said = await page.textContent("article");
    assert.match(said, /meets the deadline is isolation=partition/);
    assert.ok(said.includes(`keeps ${share}`), said);
    assert.equal(
      (await rowsOf(page)).find(([name]) => name.includes("partition")).at(-1),
      `${parseFloat(share)}%`,
    );
    assert.ok(!(await page.locator("nav a").allTextContents()).includes("best"));
  }));

test("the roofline names its dots, and says why each is bound", () =>
  withPage({}, async (page) => {
    await visit(page, { experiment: "roofs", view: "roofline" });
    assert.deepEqual((await namesBeside(page)).sort(), ["fma", "matmul", "spilling"]);
    const why = Object.fromEntries(
      (await rowsOf(page)).map((row) => [row[0], row.slice(-2).join(": ")]),
    );
    assert.match(why["kernel=copy"], /^memory: Its bytes move at 90.0% of the memory's roof/);
    assert.match(why["kernel=fma"], /^arithmetic: It reaches 90.0% of the arithmetic roof/);
    assert.match(why["kernel=spilling"], /^memory: Counters find .* 85.0% busy.*spilled registers/);
    assert.match(why["kernel=matmul"], /^unknown: It is near neither roof/);
  }));

test("energy has named points with intervals, in order, and says which is the least", () =>
  withPage({}, async (page) => {
    await visit(page, {
      experiment: "boards",
      view: "energy",
      "only.kernel": "sharpen",
      "only.elements": "1000",
    });
    assert.deepEqual(
      (await namesBeside(page)).sort(),
      ["managed", "pageable", "pinned"].flatMap((each) => [each, each]),
    );
    assert.equal(await page.locator('g[aria-label="rule"] line').count(), 12);
    assert.match(
      await page.textContent("main li"),
      /^On nano, .*memory=managed takes the least energy: 2(\.0\d)? mJ \(.* to .*\)\. The quickest, .*pinned, takes 6/,
    );
    const energies = (await rowsOf(page)).map((row) => Math.round(parseFloat(row[2])));
    assert.deepEqual(energies, [2, 2, 6, 6, 8, 8]);
  }));

// With n=5 the program prints 5 × tile % 17 + 3, which is 18 for the default tile of 3.
test("a tuned experiment has its gain over the named defaults, what mattered, and each try", () =>
  withPage({}, async (page) => {
    await visit(page, { experiment: "tuned", sizes: "n=5" });
    const row = await page
      .locator("tr", { hasText: "n=5" })
      .locator("td")
      .evaluateAll((all) =>
        Object.fromEntries(all.map((td) => [td.dataset.column, td.textContent])),
      );
    const time = ((5 * Number(row.winner.slice("tile=".length))) % 17) + 3;
    assert.equal(parseFloat(row.gain), Number((18 / time).toPrecision(3)));
    assert.deepEqual([row["over the defaults"], row["their time"]], ["tile=3", "18 µs"]);
    assert.match(await page.textContent("main"), /What mattered on .*most to time is tile/);
    assert.deepEqual((await namesBeside(page)).sort(), ["defaults", "winner"]);
    for (const dot of await page.locator('g[aria-label="dot"] > *').all()) {
      await dot.hover({ force: true });
      const [, tile, value] = (await page.textContent(".readout")).match(/tile=(\d+): (\d+) µs/);
      assert.equal(Number(value), ((5 * tile) % 17) + 3);
    }
  }));

test("on a phone, a history has the cell's whole name, several dates, and each night's figure", () =>
  withPage(
    { ...phone, hasTouch: true },
    async (page) => {
      await visit(page, { experiment: "going", view: "history" });
      assert.match(await page.textContent(".whole"), /^variant=a_name_.*_of_a_phone$/);
      assert.ok((await page.locator('g[aria-label="x-axis tick label"] text').count()) >= 3);
      const dot = page.locator('g[aria-label="dot"] > *').nth(5);
      await dot.scrollIntoViewIfNeeded();
      const { x, y, width } = await dot.boundingBox();
      await page.touchscreen.tap(x + width / 2, y + 20);
      assert.match(await page.textContent(".readout"), /^115 µs: run \d+/);
      for (const [key, figure] of [
        ["ArrowRight", /^114 µs/],
        ["End", /^100 µs/],
        ["ArrowLeft", /^101 µs/],
      ]) {
        await page.getByRole("group").first().press(key);
        assert.match(await page.textContent(".readout"), figure);
      }
    },
    "today.html",
  ));

test("the figures of a silent board, or of an experiment that has stopped, say that they are old", async () => {
  await withPage({}, async (page) => {
    await visit(page, { experiment: "frames", target: "tx2" });
    assert.match(await page.textContent(".old"), /These figures are 10 days old/);
    await visit(page, { experiment: "frames", target: "orin", view: "targets" });
    assert.equal(await page.locator(".old").count(), 0);
    assert.deepEqual(await page.locator("th").allTextContents(), [
      "cell",
      "orin",
      "tx2 (10 days old)",
    ]);
  });
  await withPage(
    {},
    async (page) => {
      await visit(page, { experiment: "stopped" });
      assert.match(await page.textContent(".old"), /6 days old/);
      await choose(page, "experiment", "going");
      assert.equal(await page.locator(".old").count(), 0);
    },
    "today.html",
  );
});

test("a phase's spans in view and left out add up to those that `timeline` writes", () =>
  withPage({}, async (page) => {
    const experiment = "concurrent-kernels-copies";
    const [{ run_id: run }] = sql(
      `SELECT run_id FROM latest WHERE experiment = '${experiment}' AND target = 'h200'`,
    );
    const events = JSON.parse(gpusweep("timeline", String(run))).traceEvents;
    const optionsOf = (name) =>
      page.$$eval(`[name=${name}] option`, (all) => all.map((each) => each.value));
    await visit(page, { experiment, target: "h200", view: "timeline" });
    const counts = new Set();
    for (const cell of (await optionsOf("cell")).slice(0, 2)) {
      await choose(page, "cell", cell);
      const { pid } = events.find((each) => each.args?.name === `${experiment}: ${cell}`);
      const spans = events.filter((each) => each.pid === pid && each.ph === "X");
      for (const name of await optionsOf("phase")) {
        await choose(page, "phase", name);
        const { ts, dur } = spans.find(
          (each) => each.cat === "phase" && each.name.split(" (the first")[0] === name,
        );
        const stored = spans.filter(
          (each) => each.cat !== "phase" && each.ts >= ts && each.ts <= ts + dur,
        );
        const text = await page.textContent("main");
        const leftOut = Number(text.match(/no room for (\d+) span/)?.[1] ?? 0);
        const shown = Number(
          text.match(/of the (\d+) spans in view/)?.[1] ?? (await rowsOf(page)).length,
        );
        assert.equal(shown + leftOut, stored.length, `${cell}: ${name}`);
        counts.add(leftOut);
      }
    }
    assert.ok(counts.has(0) && counts.size > 1);
  }));
