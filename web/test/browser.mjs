import { existsSync } from "node:fs";
import { chromium } from "playwright-core";

export const browserPath = process.env.PATH.split(":")
  .flatMap((directory) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => `${directory}/${name}`),
  )
  .find(existsSync);

export function launch() {
  return chromium.launch({ executablePath: browserPath });
}
