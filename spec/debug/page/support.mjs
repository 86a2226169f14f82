// Runs Lua to make a page, and opens it from a file in headless Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { newPage, skip } from "../../support/chromium.mjs";

const folder = mkdtempSync(join(tmpdir(), "aoi-page-"));

after(() => rmSync(folder, { recursive: true }));

export function runLua(script, ...words) {
  return execFileSync(process.env.LUA ?? "lua5.4", [script, ...words], { encoding: "utf8", maxBuffer: 2 ** 28 });
}

/** The page as a user has it. */
class Visitor {
  constructor(page) {
    Object.assign(this, { page, mouse: page.mouse, keyboard: page.keyboard });
  }

  /** The texts of all that match, joined by bars. */
  async text(selector) { return (await this.page.locator(selector).allTextContents()).join("|"); }

  count(selector) { return this.page.locator(selector).count(); }

  box(selector) { return this.page.locator(selector).boundingBox(); }

  click(selector) { return this.page.locator(selector).first().click(); }

  async frame() { return parseFloat(await this.text("#clock")); }

  slide(place) { return this.page.fill("#time", String(place)); }

  focused() { return this.page.evaluate(() => document.activeElement.id || document.activeElement.textContent); }

  /** Where an entity's dot is, or nothing if that is off the stage. */
  dot(id) {
    return this.page.evaluate(selector => {
      const dot = document.querySelector(selector)?.getBoundingClientRect();
      const stage = document.getElementById("stage").getBoundingClientRect();
      const x = dot?.x + dot?.width / 2, y = dot?.y + dot?.height / 2;
      return x > stage.left && x < stage.right && y > stage.top && y < stage.bottom ? [x, y] : undefined;
    }, `[data-id="${id}"]`);
  }

  /** The length of the scale's ruler, in the scene's units per pixel. */
  async unitsPerPixel() {
    return Number(await this.text("#scale text")) / await this.page.$eval("#scale path", path => path.getBBox().width);
  }
}

/** A test on the page of a scene in scenes.lua. It also fails if the page's script does. */
export function onPage(title, scene, steps, device = {}) {
  test(title, { skip }, async () => {
    const file = join(folder, "page.html"), errors = [];
    writeFileSync(file, runLua("spec/debug/page/scenes.lua", ...[scene].flat()));
    const page = await newPage({ viewport: { width: 1100, height: 700 }, offline: true, ...device });
    page.on("pageerror", error => errors.push(error.stack || error.message));
    try {
      await page.goto(pathToFileURL(file).href);
      await steps(new Visitor(page));
    } finally {
      await page.close();
      assert.deepEqual(errors, []);
    }
  });
}
