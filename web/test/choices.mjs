// The same cells stay in view, from report to report, from board to board and from view to view.
import assert from "node:assert/strict";
import { test } from "node:test";
import { choose, redrawn, rowsOf, show, visit, withPage } from "./pages.mjs";

const namesIn = async (page) => (await rowsOf(page)).map(([name]) => name);
const valuesIn = async (page, axis) => [
  ...new Set((await namesIn(page)).map((name) => name.match(`${axis}=(\\w+)`)?.[1])),
];
const choicesIn = (page) =>
  page.$$eval("select:not([name$=scale])", (all) =>
    Object.fromEntries(all.map(({ name, value }) => [name, value])),
  );
const warnings = (page) => page.locator("[role=alert], [role=status]").allTextContents();

async function reopened(page, file) {
  const { hash } = new URL(page.url());
  await page.goto(`${new URL(file, page.url()).href}${hash}`);
}

test("a link shows the same cells in a later report, whose defaults differ", () =>
  withPage(
    {},
    async (page) => {
      for (const view of ["chart", "heat map", "targets", "distribution", "history", "energy"]) {
        await visit(page, { experiment: "boards", view });
        const today = await choicesIn(page);
        await reopened(page, "tomorrow.html");
        assert.deepEqual(await choicesIn(page), today, view);
        assert.deepEqual(await warnings(page), []);
        await reopened(page, "today.html");
      }

      // Here thor has one kernel, and so no choice of it. Tomorrow it has two.
      await visit(page, { experiment: "boards", target: "thor" });
      await reopened(page, "tomorrow.html");
      assert.equal(await page.inputValue('[name="only.kernel"]'), "blur");
      await visit(page, { experiment: "boards", target: "thor", series: "memory" });
      assert.equal(await page.inputValue('[name="only.kernel"]'), "add");
    },
    "today.html",
  ));

test("a change of the board, the metric or the size leaves the kernel, or says why not", () =>
  withPage({}, async (page) => {
    await visit(page, { experiment: "boards", x: "memory", series: "none" });
    assert.deepEqual(await valuesIn(page, "kernel"), ["sharpen"]);
    for (const [name, value] of [
      ["metric", "latency"],
      ["target", "xavier"],
      ["only.elements", "10000"],
      ["metric", "energy"],
    ]) {
      const before = await choicesIn(page);
      await choose(page, name, value);
      const after = await choicesIn(page);
      for (const each of ["target", "metric", "only.kernel", "only.elements", "x", "series"])
        assert.equal(after[each], each === name ? value : before[each], `${each} after ${name}`);
      assert.deepEqual(await warnings(page), []);
    }
    await choose(page, "target", "thor");
    assert.deepEqual(await warnings(page), [
      "There is no kernel “sharpen” here, so this shows “blur”.",
    ]);
    await choose(page, "target", "xavier");
    assert.deepEqual(await valuesIn(page, "kernel"), ["blur"]);
    assert.deepEqual(await valuesIn(page, "elements"), ["10000"]);
  }));

test("a cell's history leads to that cell in the other views, and back", () =>
  withPage({}, async (page) => {
    const cell = "elements=10000 kernel=blur memory=managed";
    await visit(page, { experiment: "boards", target: "nano", series: "memory" });
    await show(page, "history");
    await choose(page, "cell", cell);
    for (const view of ["targets", "heat map", "chart", "energy"]) {
      await show(page, view);
      assert.ok((await page.textContent(".readout")).includes(cell), view);
      assert.ok((await page.locator("td mark").count()) > 0, view);
      assert.deepEqual(await warnings(page), []);
    }
    await show(page, "history");
    assert.equal(await page.inputValue("[name=cell]"), cell);

    await show(page, "chart");
    await choose(page, "only.kernel", "sharpen");
    await show(page, "history");
    assert.equal(await page.inputValue("[name=cell]"), cell.replace("blur", "sharpen"));
  }));

test("no tab's own link is stale, and each view has its own title", () =>
  withPage({}, async (page) => {
    for (const start of [
      { experiment: "roofs", metric: "bandwidth", view: "history", yscale: "log" },
      { experiment: "concurrent-kernels", target: "h200", x: "event" },
    ]) {
      await visit(page, start);
      const titles = [];
      for (const href of await page.$$eval("nav a", (all) => all.map((each) => each.href))) {
        await redrawn(page, () => page.goto(href));
        assert.equal(await page.getByRole("alert").count(), 0, href);
        titles.push(await page.title());
      }
      assert.equal(new Set(titles).size, titles.length);
    }
  }));

test("a heat map opens with several rows and several columns", () =>
  withPage({}, async (page) => {
    for (const experiment of ["memory-modes", "persistent-kernel", "concurrent-kernels"]) {
      await visit(page, { experiment, target: "h200" });
      await show(page, "heat map");
      for (const axis of ["x", "y"]) {
        const names = await page.$eval(".chart", (chart, axis) => chart.scale(axis).domain, axis);
        assert.ok(names.filter((each) => each !== "n/a").length > 1, `${experiment}: ${names}`);
      }
    }
  }));

test("evidence that compares two metrics leads to a chart of both", () =>
  withPage({}, async (page) => {
    await visit(page, { experiment: "launch-queue", target: "h200", view: "findings" });
    const link = page.locator("article a", { hasText: /, over [a-z_]+ / }).first();
    const [, first, second] = (await link.textContent()).match(/^(\w+) .*, over (\w+) /);
    await redrawn(page, () => link.click());
    const columns = await page.locator("th").allTextContents();
    assert.ok(columns.includes(first) && columns.includes(second), `${columns}`);
    assert.deepEqual(await page.$eval(".chart", (chart) => chart.scale("color").domain), [
      first,
      second,
    ]);
  }));

test("after any walk through the controls and tabs, the URL opens what is shown, without a warning", () =>
  withPage({}, async (page) => {
    for (const experiment of ["boards", "memory-modes", "persistent-kernel"]) {
      await visit(page, { experiment });
      const faults = await page.evaluate(async () => {
        let seed = 1;
        const oneOf = (items) => items[(seed = (seed * 48271) % 2147483647) % items.length];
        const after = (action) =>
          new Promise((done) => {
            addEventListener("hashchange", done, { once: true });
            action();
          });
        const shown = () => [...document.querySelectorAll("td")].map((td) => td.textContent).join();
        const found = [];
        for (let step = 0; step < 25; ++step) {
          const control = oneOf(document.querySelectorAll("nav a, main select, [name=target]"));
          await after(() => {
            if (!control.options) return control.click();
            control.value = oneOf(control.options).value;
            control.dispatchEvent(new Event("change"));
          });
          const [before, { hash }] = [shown(), location];
          await after(() => (location.hash = `${hash}&step=${step}`));
          if (shown() !== before || document.querySelector("[role=alert]")) found.push(hash);
          await after(() => (location.hash = hash));
        }
        return found;
      });
      assert.deepEqual(faults, []);
    }
  }));
