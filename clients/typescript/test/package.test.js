// Packs the client, installs it in another project, and there compiles and runs the example of the manual.
import { deepEqual, equal, ok } from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const HOME = fileURLToPath(new URL("..", import.meta.url));
const PAGES = ["docs/typescript.md", "docs/zh-CN/typescript.md"];

const run = (cwd, program, ...words) => execFileSync(program, words, { cwd, encoding: "utf8" });

test("another project installs the package, and the manual's example prints what it says", context => {
  const folder = mkdtempSync(join(tmpdir(), "aoi-client-")), source = join(folder, "source");
  context.after(() => rmSync(folder, { recursive: true }));
  // Without dist/, to show that packing builds it.
  cpSync(HOME, source, { recursive: true, filter: path => !["node_modules", "dist"].includes(basename(path)) });
  symlinkSync(join(HOME, "node_modules"), join(source, "node_modules"));
  const archive = run(source, "npm", "pack", "--silent", "--pack-destination", folder).trim();

  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  run(folder, "npm", "install", "--offline", "--no-audit", `./${archive}`);
  deepEqual(readdirSync(join(folder, "node_modules")).filter(name => name[0] !== "."), ["aoi-client"]);

  const examples = PAGES.map(page => readFileSync(join(HOME, "../..", page), "utf8").match(/```ts\n(.*?)```/s)[1]);
  const CONSOLE = "declare const console: { log(...values: unknown[]): void };\n";
  examples.forEach((example, index) => writeFileSync(join(folder, `${index}.ts`), CONSOLE + example));
  run(folder, join(HOME, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--lib", "es2019",
    ...examples.map((_, index) => `${index}.ts`));
  examples.forEach((example, index) => {
    const lines = Array.from(example.matchAll(/\/\/=> (.*\n)/g), match => match[1]);
    ok(lines.length > 0);
    equal(run(folder, "node", `${index}.js`), lines.join(""));
  });
});

test("the lock file names no registry", () => {
  const { packages } = JSON.parse(readFileSync(join(HOME, "package-lock.json"), "utf8"));
  deepEqual(Object.keys(packages).filter(name => packages[name].resolved), []);
});
