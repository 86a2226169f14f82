// One headless Chromium for the tests of a file.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { after } from "node:test";

// The project has one Node install, beside the TypeScript client.
const { chromium } = createRequire(new URL("../../clients/typescript/", import.meta.url))("playwright-core");

const SEARCH = 'command -v "${CHROMIUM:-chromium}" || command -v chromium-browser || command -v google-chrome';
const executablePath = spawnSync("sh", ["-c", SEARCH], { encoding: "utf8" }).stdout.trim();

/** Without Chromium the tests are skipped on a developer's machine, and fail in CI. */
export const skip = !executablePath && !process.env.CI && "Chromium is not installed";

export const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };

let launching;

after(async () => (await launching)?.close());

export async function newPage(options) {
  assert.ok(executablePath, "Chromium is not installed");
  launching ??= chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  return (await launching).newPage(options);
}
