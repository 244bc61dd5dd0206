// Times of single features in Chromium, through the public library, and the memory of a solve.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { launchBrowser } from "../scripts/browser.js";
import { serve } from "../scripts/serve.js";
import { example, LIBRARY_URL, median, printHeader, printRow } from "./shared.js";

/**
 * Runs in the page. Gives each job's milliseconds over five runs.
 * @param {[string, import("./shared.js").Stored, import("./shared.js").Stored]} inputs
 * @returns {Promise<[string, number[]][]>}
 */
async function timeFeatures([url, plane, block]) {
  /** @type {import("./shared.js").Library} */
  const { solve, evaluate, finiteDifference, check } = await import(url);
  const time = async (/** @type {() => Promise<unknown>} */ job) => {
    const start = performance.now();
    await job();
    return performance.now() - start;
  };
  /** The difference of two runs leaves out the set-up. @type {(layers: number[], interior: number, steps: number) => Promise<number>} */
  const adamStep = async (layers, interior, steps) => {
    const run = (/** @type {number} */ iterations) =>
      time(() =>
        solve(plane, {
          network: { layers },
          points: { interior, boundary: 128 },
          optimizers: [{ kind: "adam", iterations }],
        }),
      );
    return ((await run(2 * steps)) - (await run(steps))) / steps;
  };
  const line = Array.from({ length: 512 }, (_, index) => (20 * index) / 511);
  const scatter = (/** @type {number} */ count) => ({
    x: Float64Array.from({ length: count }, () => 20 * Math.random()),
    y: Float64Array.from({ length: count }, () => 20 * Math.random()),
  });
  const [few, many, solution] = [scatter(1e4), scatter(1e6), await solve(plane)];
  /** @type {Record<string, () => Promise<number>>} */
  const jobs = {
    "Adam step, 6 × 16, 1,024 interior and 128 boundary points": () => adamStep([16, 16, 16, 16, 16, 16], 1024, 300),
    "Adam step, 2 × 60, 4,096 interior and 128 boundary points": () => adamStep([60, 60], 4096, 30),
    "Field of 1,000 modes on a 512 × 512 grid": () =>
      time(() => evaluate(plane, "K", { x: line, y: line }, { grid: true })),
    "Field of 1,000 modes at 10,000 scattered points": () => time(() => evaluate(plane, "K", few)),
    "Default solve of `darcy-2d`": () => time(() => solve(plane)),
    "`check` of that solution": () => time(() => check(solution)),
    "`evaluate` of its head at a million points": () => time(() => solution.evaluate("h", many)),
    "Finite differences, `darcy-2d`, 512² cells": () => time(() => finiteDifference(plane, { cells: [512, 512] })),
    "Finite differences, `darcy-3d`, 96³ cells": () => time(() => finiteDifference(block, { cells: [96, 96, 96] })),
  };
  /** @type {[string, number[]][]} */
  const results = [];
  for (const [name, job] of Object.entries(jobs))
    results.push([name, [await job(), await job(), await job(), await job(), await job()]]);
  return results;
}

/**
 * The peak resident memory of a Node process that solves one example, in MB. Node itself is about 50 of them.
 * @param {string} name
 */
function peakMemory(name) {
  const source = `await (await import(process.argv[1])).solve(JSON.parse(process.argv[2])); console.log(process.resourceUsage().maxRSS)`;
  const output = execFileSync(process.execPath, [
    "--input-type=module",
    "-e",
    source,
    LIBRARY_URL,
    JSON.stringify(example(name)),
  ]);
  return Math.round(Number(output) / 1024);
}

export async function speed() {
  const [site, browser] = await Promise.all([serve(), launchBrowser()]);
  printHeader(`Work, in Chromium ${browser.version().split(".")[0]}`, "Median of 5");
  const openings = [];
  for (let run = 0; run < 5; run++) {
    const page = await browser.newPage();
    await page.goto(site.url, { waitUntil: "commit" });
    const isDrawn = () =>
      document.querySelector("pinn-lab")?.shadowRoot?.querySelector("pinn-map") && performance.now();
    openings.push(Number(await (await page.waitForFunction(isDrawn)).jsonValue()));
    await page.close();
  }
  printRow("First picture after opening the page, with an empty cache", `${Math.round(median(openings))} ms`);
  const page = await browser.newPage();
  await page.goto(`${site.url}pinnlab.js`);
  /** @type {Parameters<typeof timeFeatures>[0]} */
  const inputs = [`${site.url}pinnlab.js`, example("darcy-2d"), example("darcy-3d")];
  for (const [name, times] of await page.evaluate(timeFeatures, inputs))
    printRow(name, `${Number(median(times).toPrecision(2))} ms`);
  await Promise.all([browser.close(), site.stop()]);

  printHeader("Size", "Measured");
  printRow(
    "CPU module, gzipped",
    `${Math.round(gzipSync(readFileSync("pkg/pinnlab.wasm"), { level: 9 }).length / 1000)} kB`,
  );
  for (const name of ["darcy-2d", "darcy-front", "elastodynamics", "allen-cahn"])
    printRow(`Peak memory of Node, solving \`${name}\``, `${peakMemory(name)} MB`);
}
