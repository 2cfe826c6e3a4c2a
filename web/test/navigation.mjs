// Links, and the keyboard.
import assert from "node:assert/strict";
import { test } from "node:test";
import { choose, phone, redrawn, show, visit, withPage } from "./pages.mjs";

test("the keyboard changes a choice without losing its place", () =>
  withPage({}, async (page) => {
    await page.keyboard.press("Tab");
    await page.keyboard.press("Tab");
    await redrawn(page, () => page.keyboard.press("ArrowDown"));
    await redrawn(page, () => page.keyboard.press("ArrowDown"));
    const options = await page.locator('select[name="experiment"] option').allTextContents();
    assert.equal(await page.textContent("h1"), options[2]);
  }));

test("typing into a list finds the option, and keeps the focus", () =>
  withPage({}, async (page) => {
    const typeInto = async (name, text) => {
      await page.focus(`select[name="${name}"]`);
      await page.keyboard.type(text, { delay: 120 });
      assert.equal(await page.evaluate(() => document.activeElement.name), name);
      return page.inputValue(`select[name="${name}"]`);
    };
    assert.equal(await typeInto("experiment", "me"), "memory-modes");
    await visit(page, { experiment: "memory-modes", target: "h200" });
    assert.equal(await typeInto("metric", "to_h"), "to_host_time");
    assert.match(await page.textContent("thead"), /to_host_time/);
  }));

test("a link opens at the top of its view, and a choice leaves the page where it is", () =>
  withPage(phone, async (page) => {
    await redrawn(page, () =>
      page.getByRole("link", { name: "persistent-kernel", exact: true }).last().click(),
    );
    assert.equal(await page.evaluate(() => scrollY), 0);
    await page.locator("[name=yscale]").scrollIntoViewIfNeeded();
    await page.evaluate(() => scrollTo(0, 200));
    await choose(page, "yscale", "linear");
    assert.equal(await page.evaluate(() => scrollY), 200);
  }));

test("a stale link says what it misses, and moving between views never does", () =>
  withPage({}, async (page) => {
    for (const name of ["experiment", "target", "view", "cell", "metric"]) {
      await visit(page, { experiment: "frames", view: "history", [name]: "gone" });
      assert.match(await page.getByRole("alert").textContent(), new RegExp(`the ${name} “gone”`));
    }
    await visit(page, { experiment: "frames", x: "size", series: "mode" });
    await choose(page, "x", "mode");
    await show(page, "history");
    await show(page, "chart");
    await page.reload();
    assert.equal(await page.getByRole("alert").count(), 0);
  }));

test("Back returns to the place and the link that the reader left", () =>
  withPage(phone, async (page) => {
    const link = page.getByRole("link", { name: "shared-gpu", exact: true });
    await link.focus();
    const left = await page.evaluate(() => scrollY);
    assert.ok(left > 1000);
    await redrawn(page, () => page.keyboard.press("Enter"));
    assert.equal(await page.evaluate(() => document.activeElement.tagName), "H1");
    await redrawn(page, () => page.goBack());
    assert.equal(await page.evaluate(() => scrollY), left);
    assert.ok(await link.evaluate((each) => each === document.activeElement));
  }));
