// The report, in the headless Chromium that `CHROMIUM` names. With `SCREENSHOTS`, a folder, it leaves pictures there.

import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

import { folder, run } from "./sandbox.js";

const MARKUP = "</script><img src=x onerror=alert(1)><!--";
const settings = join(folder, "village/world.toml");
writeFileSync(settings, readFileSync(settings, "utf8").replace('"village"', JSON.stringify(MARKUP)));
appendFileSync(join(folder, "village/actors/village.toml"), `\n[[actor]]\nid = '${MARKUP}'\nposition = [1, 0, 1]\nmarker = true\n`);
run("cook village -o pack");
run("run pack --script village/tour.toml --report tour.html");

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
after(() => browser.close());

/**
 * Opens the page for `use`, and requires that it raises no error, opens no dialog and asks for no other file.
 * @param {string} name
 * @param {(page: import("playwright-core").Page, picture: (id: string) => Promise<string>) => Promise<void>} use
 */
function onPage(name, use) {
  test(name, async () => {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true });
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on("dialog", (dialog) => faults.push(dialog.message()));
    page.on("request", (request) => request.isNavigationRequest() || request.url().startsWith("data:") || faults.push(request.url()));
    await page.goto(pathToFileURL(join(folder, "tour.html")).href);
    const picture = (/** @type {string} */ id) =>
      page.locator(id).evaluate(async (canvas) => {
        await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        return /** @type {HTMLCanvasElement} */ (canvas).toDataURL();
      });
    await use(page, picture);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
    assert.deepEqual(faults, []);
  });
}

onPage("the scrubber goes from an empty map to a loaded one and back", async (page, picture) => {
  const seen = [];
  for (const frame of ["0", "1", "300", "1"]) {
    await page.locator("#scrubber").fill(frame);
    seen.push([await picture("#map"), await page.locator("#now").textContent()]);
  }
  assert.match(seen[0][1] ?? "", / 0 cells/);
  assert.equal(new Set(seen.map(([map]) => map)).size, 3);
  assert.deepEqual(seen[3], seen[1]);
});

onPage("each switch changes the map", async (page, picture) => {
  await page.locator("#scrubber").fill("1");
  const seen = [await picture("#map")];
  await page.locator("#colouring").selectOption("grid");
  seen.push(await picture("#map"));
  for (const name of ["minimap", "navmesh", "markers", "distant", "main"]) {
    await page.getByLabel(name, { exact: true }).uncheck();
    seen.push(await picture("#map"));
  }
  assert.equal(new Set(seen).size, seen.length);
});

onPage("a click shows a cell with its actors as text", async (page, picture) => {
  await page.locator("#scrubber").fill("1");
  await picture("#map");
  // The village is at the bottom left of all that the run has seen.
  const box = (await page.locator("#map").boundingBox()) ?? assert.fail();
  const text = () => page.locator("#cell").textContent();
  for (let x = 0.04; x < 0.3 && !(await text())?.includes(MARKUP); x += 0.005) {
    await page.mouse.click(box.x + box.width * x, box.y + box.height / 2 + box.width * 0.11);
    await picture("#map");
  }
  await page.locator("#cell summary").first().click();
  assert.match((await text()) ?? "", /main\/L0\/0,0.*activated.*m from a source that reaches 192 m.*onerror.*group/s);
  assert.equal(await page.locator("h1").textContent(), MARKUP);
  assert.equal(await page.locator("img").count(), 0);
});

onPage("a hitch has a cause, and leads to its frame", async (page, picture) => {
  const [before, second] = [await picture("#charts"), page.locator("#hitches button").nth(1)];
  const [, frame] = (await second.textContent())?.match(/ms in frame (\d+)\D.* ms/) ?? assert.fail();
  await second.click();
  assert.notEqual(await picture("#charts"), before);
  assert.equal(await page.locator("#scrubber").inputValue(), frame);
});
