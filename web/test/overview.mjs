// The first page, and where its cards lead.
import assert from "node:assert/strict";
import { test } from "node:test";
import { hostile } from "./database.mjs";
import { assertPlots, gpusweep, redrawn, rowsOf, show, sql, visit, withPage } from "./pages.mjs";

test("it opens on what needs attention, and a regression leads to its history", () =>
  withPage({}, async (page) => {
    assert.deepEqual(await page.locator("h2.alarm").allTextContents(), [
      "Silent targets (2)",
      "Regressions (2)",
      "Failed cells (1)",
      "Failed claims (1)",
    ]);
    assert.match(await page.textContent("main"), /tx2no complete run for 10 days/);
    await show(page, "mode=plain size=256");
    await assertPlots(page, "results", "target = 'orin' AND cell = 'mode=plain size=256'");
    assert.match(await page.textContent("table"), /night 22/);
  }));

test("a silent board's card leads to its last results, and their history shows the gap", () =>
  withPage({}, async (page) => {
    await redrawn(page, () =>
      page.locator("article", { hasText: "no complete run" }).getByRole("link").click(),
    );
    await assertPlots(
      page,
      "results",
      "target = 'tx2' AND cell = " + `'${await page.inputValue("[name=cell]")}'`,
    );
    assert.match(await page.textContent("main"), /no figure for 10 days after \d{4}-/);
    const [gap, chart] = [
      await page.locator('g[aria-label="rect"] rect').boundingBox(),
      await page.locator(".chart").boundingBox(),
    ];
    assert.ok(gap.width > chart.width / 5 && gap.x > chart.width / 2);
  }));

test("a regression that the nightly job confirmed names its commit, also beside its history", () =>
  withPage({}, async (page) => {
    const [{ first_bad_commit: commit }] = sql(
      "SELECT first_bad_commit FROM nightly_changes WHERE verdict = 'regressed'",
    );
    const card = page.locator("article", { hasText: "Cause: commit" });
    const said = new RegExp(`from 100 µs to 130 µs.*${commit.slice(0, 7)}`);
    assert.match(await card.textContent(), said);
    await redrawn(page, () => card.getByRole("link").click());
    assert.match(await page.textContent("article"), said);
  }));

test("a finding's card has a small chart, and its acceptance marks the history instead", async () => {
  const [{ id, since }] = sql("SELECT id, since FROM findings WHERE experiment = 'frames'");
  const cardOf = (page) => page.locator("article", { hasText: `gpusweep accept ${id} ` });
  await withPage({}, async (page) => {
    assert.match(await cardOf(page).textContent(), /orin · frames.*went from 51\d µs to 66\d µs/);
    assert.match(await cardOf(page).textContent(), new RegExp(`${since.slice(0, 10)}.*for 7 days`));
    assert.equal(await cardOf(page).locator("svg").count(), 1);
  });
  gpusweep("import", "nights.csv", "--db", "accepted.db");
  gpusweep("accept", "1", "--why", hostile, "--db", "accepted.db");
  gpusweep("report", "--db", "accepted.db", "-o", "accepted.html");
  await withPage(
    {},
    async (page) => {
      assert.deepEqual(await page.locator("h2.alarm").allTextContents(), ["Silent targets (1)"]);
      const cell = "mode=plain size=256";
      await visit(page, { experiment: "frames", target: "orin", view: "history", cell });
      assert.equal(await page.textContent("article q"), hostile);
      assert.match(await page.textContent(".chart"), /accepted: <\/script>/);
    },
    "accepted.html",
  );
});

test("the nightly job's own page has its problems, failed cells and failed claims", () =>
  withPage(
    {},
    async (page) => {
      const under = (title) => page.textContent(`h2:has-text("${title}") + article`);
      assert.match(await under("Problems"), /off.*before/);
      assert.match(
        await under("Failed cells"),
        /behaviour=wrong.*wrong_result: y\[3\] is 1, not 2/,
      );
      assert.match(await under("Failed claims"), /It is quick: .*, claimed /);
    },
    "reports/report.html",
  ));

test("the latest results are in order, under the true number of nights", () =>
  withPage({}, async (page) => {
    assert.match(await page.textContent("main"), /with 30 nights of history/);
    const rows = (await rowsOf(page)).map(([experiment, target]) => `${experiment} ${target}`);
    const places = ["frames orin", "frames tx2", "many 2 board", "many 10 board"].map((each) =>
      rows.indexOf(each),
    );
    assert.deepEqual(
      places,
      [...places].sort((a, b) => a - b),
    );
    assert.ok(!places.includes(-1));
  }));

test("an empty database says how to fill it", () =>
  withPage(
    {},
    async (page) => {
      assert.equal(await page.textContent("h1"), "Nothing needs attention");
      assert.equal(await page.textContent("main code"), "gpusweep run FILE");
    },
    "empty.html",
  ));
