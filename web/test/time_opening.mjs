// node time_opening.mjs PAGE FRAGMENT prints the seconds until a chart is on the screen.
import { pathToFileURL } from "node:url";
import { launch } from "./browser.mjs";

const browser = await launch();
const page = await browser.newPage();
const start = performance.now();
await page.goto(`${pathToFileURL(process.argv[2])}#${process.argv[3]}`);
await page.waitForSelector(".chart");
await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
console.log(((performance.now() - start) / 1000).toFixed(2));
await browser.close();
