// The manual's examples run. The package tests cover its commands to install and start, and the page tests its HTML.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";
import { inspect } from "pinnlab";
import { blocksOf, example, scratch } from "../shared.js";

const PAGES = [
  "README.md",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

for (const page of PAGES) {
  test(`the examples in ${page} run, and its links lead somewhere`, async (context) => {
    const cwd = scratch(context);
    mkdirSync(join(cwd, "node_modules/.bin"), { recursive: true });
    symlinkSync(resolve("."), join(cwd, "node_modules/pinnlab"));
    symlinkSync(resolve("pkg/cli.js"), join(cwd, "node_modules/.bin/pinnlab"));
    writeFileSync(join(cwd, "package.json"), "{}");
    for (const given of blocksOf(page, "json").map((source) => JSON.parse(source))) {
      await (given.domain ? inspect(given) : inspect(example("darcy-2d"), given));
      if (given.domain) writeFileSync(join(cwd, "problem.json"), JSON.stringify(given));
    }
    const run = (program, ...words) => execFileSync(program, words, { cwd, stdio: "pipe", timeout: 200_000 });
    for (const source of blocksOf(page, "js")) run(process.execPath, "--input-type=module", "-e", source);
    for (const source of blocksOf(page, "sh").filter((own) => own.includes("npx pinnlab")))
      run("env", "SLURM_ARRAY_TASK_ID=3", "bash", "-euo", "pipefail", "-c", source);

    const [text, { scripts }] = [readFileSync(page, "utf8"), JSON.parse(readFileSync("package.json"))];
    for (const [, name] of text.matchAll(/npm run ([\w:]+)/g)) assert.ok(name in scripts, name);
    for (const [, path, anchor] of text.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(target), path);
      const slug = ([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-");
      if (anchor)
        assert.ok([...readFileSync(target, "utf8").matchAll(/^#+ (.*)/gm)].map(slug).includes(anchor), anchor);
    }
  });
}
