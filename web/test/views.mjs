// What each view shows, against what SQL has.
import assert from "node:assert/strict";
import { test } from "node:test";
import { hostile } from "./database.mjs";
import { assertPlots, choose, redrawn, rowsOf, show, sql, visit, withPage } from "./pages.mjs";

const sizeOf = (text) =>
  parseFloat(text) * ({ ns: 1e-3, ms: 1e3, s: 1e6 }[text.split(" ")[1]] ?? 1);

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

    await visit(page, { experiment: "persistent-kernel", target: "h200" });
    await choose(page, "x", "grid");
    await choose(page, "series", "poll");
    await choose(page, "only.dispatch", "persistent");
    await assertPlots(
      page,
      "latest",
      "experiment = 'persistent-kernel' AND target = 'h200' AND metric = 'round_trip' AND cell LIKE '%=persistent%'",
    );
  }));

test("an experiment that has only been tuned shows its winners, and each try", () =>
  withPage({}, async (page) => {
    await show(page, "tuned");
    const stored = sql("SELECT cell FROM winners ORDER BY cell").map((row) => row.cell);
    const shown = (await rowsOf(page)).map((row) => `${row[0]} ${row[2]}`);
    assert.deepEqual(shown, stored);
    await choose(page, "sizes", "n=5");
    await assertPlots(
      page,
      "results",
      "experiment = 'tuned' AND metric = 'time' AND cell LIKE 'n=5 %'",
    );
  }));

test("names stay text", () =>
  withPage({}, async (page) => {
    await choose(page, "experiment", hostile);
    assert.equal(await page.textContent("h1"), hostile);
    await show(page, "setup");
    assert.ok((await page.textContent("main pre")).startsWith(`# ${hostile}\n`));
    assert.equal(await page.locator("img").count(), 0);
    assert.match(await page.textContent("footer"), /@observablehq\/plot [\d.]+\s+Copyright/);
  }));

test("a study opens on the chart that shows its effect, and each finding links to its own", () =>
  withPage({}, async (page) => {
    const study = { experiment: "persistent-kernel", target: "h200" };
    await visit(page, study);
    await assertPlots(
      page,
      "latest",
      "experiment = 'persistent-kernel' AND target = 'h200' AND metric = 'round_trip'",
    );
    for (const experiment of ["persistent-kernel", "memory-modes", "concurrent-kernels"]) {
      await visit(page, { ...study, experiment, view: "findings" });
      const evidence = await page.locator("article a").allTextContents();
      assert.ok(evidence.length > 0);
      for (const [i, text] of evidence.entries()) {
        await redrawn(page, () => page.locator("article a").nth(i).click());
        const [, figure, cell] = text.match(/^\S+ (.+?) in ([^,]+)/);
        const row = (await rowsOf(page)).find(([name]) => name === cell);
        assert.ok(Math.abs(sizeOf(row?.[1]) / sizeOf(figure) - 1) < 0.005, text);
        assert.equal(await page.getByRole("alert").count(), 0);
        await redrawn(page, () => page.goBack());
      }
    }
  }));

test("the best memory mode has a name and a lead, even if it is the default", () =>
  withPage({}, async (page) => {
    await visit(page, { experiment: "memory-modes", target: "h200", view: "best" });
    assert.doesNotMatch(await page.textContent("main"), /\bdefault\b/);
    const [row] = await rowsOf(page);
    const [best, lead] = [row[2], row.at(-1)];
    assert.match(best, /memory=\w+/);
    assert.match(lead, /^[\d.]+× over .*memory=\w+/);
  }));

test("boards are compared with a chosen one, on one scale", () =>
  withPage({}, async (page) => {
    await visit(page, { experiment: "frames", view: "targets", "only.mode": "plain" });
    assert.deepEqual(
      (await rowsOf(page))[0].map((each) => each.replace(/\.\d+/g, "")).slice(0, 1),
      ["mode=plain size=16"],
    );
    assert.match((await rowsOf(page))[0][2], /^0\.128 ms \(4×\)$/);
    await choose(page, "base", "tx2");
    assert.match((await rowsOf(page))[0][1], /^0\.032 ms \(0\.25×\)$/);
    assert.match(await page.locator(".chart").nth(1).textContent(), /time over tx2's/);
  }));

test("published figures come with their caveats", () =>
  withPage({}, async (page) => {
    await visit(page, { experiment: "persistent-kernel", target: "orin-nx-published" });
    assert.ok(await page.getByText("one sample under nsys").first().isVisible());
    await visit(page, { experiment: "persistent-kernel", target: "h200", view: "targets" });
    assert.ok(await page.getByText("one sample under nsys").first().isVisible());
  }));

test("twelve series all look different", () =>
  withPage({}, async (page) => {
    await visit(page, { experiment: "many 10", x: "n", series: "variant" });
    const looks = await page.$$eval('g[aria-label="dot"] > *', (dots) =>
      dots.map((each) => each.getAttribute("fill") + each.getAttribute("d")),
    );
    assert.equal(new Set(looks).size, 12);
  }));

test("the deadline view counts the misses that SQL has", () =>
  withPage({}, async (page) => {
    await visit(page, { experiment: "paced", view: "deadline" });
    assert.deepEqual((await rowsOf(page))[0].slice(0, 2), ["default", "2 of 20"]);
  }));
