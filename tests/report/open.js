// Opens a page in headless Chromium as a reader would, and prints what happened as JSON.
// Usage: node open.js PAGE.html FOLDER. The saved figures, a screenshot and a print go to FOLDER.

import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const [file, folder] = process.argv.slice(2);
const executablePath =
  process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
page.setDefaultTimeout(180_000);

/** @type {string[]} */
const errors = [];
/** @type {string[]} */
const requests = [];
const address = pathToFileURL(resolve(file)).href;
page.on("pageerror", (error) => errors.push(error.message));
page.on("dialog", (dialog) => errors.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
page.on("request", (request) => {
  if (request.url() !== address && !/^(data|blob):/.test(request.url())) requests.push(request.url());
});
await page.goto(address);
await page.waitForSelector("body[data-drawn]");
await page.screenshot({ path: join(folder, "page.png"), fullPage: true });
await page.pdf({ path: join(folder, "page.pdf"), format: "A4" });

/**
 * @param {import("playwright-core").Locator} figure
 * @param {string} kind
 * @param {string} name
 */
async function save(figure, kind, name) {
  const download = page.waitForEvent("download");
  await figure.locator(`[data-save=${kind}]`).dispatchEvent("click");
  await (await download).saveAs(join(folder, `${name}.${kind}`));
}

/** @type {Record<string, {slidersRedraw: boolean[], rotates?: boolean, prints?: boolean}>} */
const figures = {};
for (const figure of await page.locator("figure").all()) {
  const id = (await figure.getAttribute("id")) ?? "";
  await save(figure, "svg", id);
  await save(figure, "csv", id);
  const plot = figure.locator(".plot");
  const shapes = () => plot.evaluate((area) => [...area.querySelectorAll("path")].map((path) => path.getAttribute("d")).join());
  figures[id] = { slidersRedraw: [] };
  for (const slider of await figure.locator("input").all()) {
    const before = await shapes();
    await slider.fill((await slider.inputValue()) === "0" ? "1" : "0");
    figures[id].slidersRedraw.push((await shapes()) !== before);
  }
  if (figures[id].slidersRedraw.length > 0) await save(figure, "csv", `${id}-moved`);

  const scene = figure.locator(".gl-container canvas");
  if ((await scene.count()) > 0) {
    await page.emulateMedia({ media: "print" });
    figures[id].prints = await figure.locator(".still").isVisible();
    await page.emulateMedia({ media: "screen" });
    const before = await scene.screenshot();
    await scene.dragTo(scene, { sourcePosition: { x: 300, y: 200 }, targetPosition: { x: 450, y: 220 }, steps: 3, force: true });
    figures[id].rotates = !before.equals(await scene.screenshot());
  }
}
const text = await page.locator("body").innerText();
console.log(JSON.stringify({ errors, requests, figures, text }));
await browser.close();
