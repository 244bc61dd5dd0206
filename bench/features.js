// Each feature at three sizes, through the library in Node and in Chromium, and through the native crate.

import { execFileSync } from "node:child_process";
import { launchBrowser } from "../scripts/browser.js";
import { serve } from "../scripts/serve.js";
import { run } from "../scripts/tools.js";
import { example, inFreshNode, LIBRARY_URL, printHeader, printRow, rounded } from "./shared.js";

/** @typedef {{ call: string, problem: import("./shared.js").Stored, size: number }} Job */

/**
 * An aquifer that no default was tuned on.
 * @param {number} side
 * @returns {import("./shared.js").Stored}
 */
const aquifer = (side) => ({
  domain: { x: [0, side], y: [0, side] },
  fields: { K: { kind: "random", covariance: "gaussian", mean: 3, variance: 1.7, length: [1.3, 0.8], seed: 99 } },
  unknowns: ["h"],
  equations: ["div(K*grad(h)) + 0.001 = 0"],
  conditions: [
    { on: "x = 0", holds: "h = 12" },
    { on: "rest", holds: "K*dn(h) + 0.2*(h - 10) = 0" },
  ],
});

/** @type {import("./shared.js").Stored} */
const PLUME = {
  domain: { x: [0, 3], t: [0, 2] },
  unknowns: ["c"],
  equations: ["c_t + 0.7*c_x = 0.05*c_xx - c^2"],
  conditions: [
    { on: "boundary", holds: "c_x = 0" },
    { on: "t = 0", holds: "c = exp(-20*(x - 1)^2)" },
  ],
};

/** @type {[string, string, number[], (size: number) => import("./shared.js").Stored][]} */
const FEATURES = [
  ["Start-up, to the first answer", "start", [1], () => PLUME],
  ["`solve` by collocation: GFLOP of effort", "collocate", [30, 230], () => PLUME],
  ["`solve` an aquifer: side", "solve", [5, 20, 63], aquifer],
  ["`check` it: side", "check", [5, 20, 63], aquifer],
  ["`evaluate` its flux: points", "evaluate", [100, 1e5, 1e6], () => aquifer(20)],
  ["`evaluate` its head: points", "head", [100, 1e6, 1e7], () => aquifer(20)],
  ["`evaluate` a network: points", "network", [100, 1e6, 1e7], () => PLUME],
  ["`finiteDifference`: cells a side", "finiteDifference", [64, 512, 1620], () => aquifer(20)],
  ["`save` and `load` that: cells a side", "load", [64, 512, 1620], () => aquifer(20)],
  ["`readRaster`: cells a side", "readRaster", [30, 316, 1000], () => PLUME],
  ["`ensemble` on 64 × 64 cells: realizations", "ensemble", [4, 100, 1000], () => aquifer(10)],
  ["`search`, 100 iterations a trial: trials", "search", [4, 20, 200], () => example("darcy-1d")],
];

/**
 * Runs in a fresh page or process, so it may use nothing outside itself. `bench/features.rs` does the same natively.
 * @param {[string, Job]} inputs
 * @returns {Promise<number>} Milliseconds: the median of up to five runs, as many as fit in a second.
 */
async function timeJob([url, { call, problem, size }]) {
  const opened = performance.now();
  /** @type {import("./shared.js").Library} */
  const lab = await import(url);
  await lab.inspect(problem);
  if (call === "start") return performance.now() - opened;
  const reading = async (/** @type {string} */ formula) => {
    const solution = await lab.solve(problem, { effort: problem.domain.t ? "quick" : "standard" });
    const column = (/** @type {unknown[]} */ ends) => new Float64Array(size).map(() => Number(ends[1]) * Math.random());
    const points = Object.fromEntries(Object.entries(problem.domain).map(([axis, ends]) => [axis, column(ends)]));
    return () => solution.evaluate(formula, points);
  };
  const onGrid = () => lab.finiteDifference(problem, { cells: [size, size] });
  const row = () => Array.from({ length: size }, () => Math.exp(Math.random()).toFixed(6)).join(" ");
  /** Each prepares what is to be timed. @type {Record<string, () => Promise<() => Promise<unknown>>>} */
  const jobs = {
    collocate: async () => () => lab.solve(problem, { effort: size > 30 ? "standard" : "quick" }),
    solve: async () => () => lab.solve(problem),
    check: () => lab.solve(problem).then((solution) => () => lab.check(solution)),
    evaluate: () => reading("flux.x"),
    head: () => reading("h"),
    network: () => reading("c"),
    finiteDifference: async () => onGrid,
    load: () => onGrid().then((solution) => async () => lab.load(await solution.save())),
    readRaster: async () => {
      const text = Array.from({ length: size }, row).join("\n");
      return () => lab.readRaster(text, { values: "K", cellSize: 1, firstRow: "top" });
    },
    ensemble: async () => () =>
      lab.ensemble(problem, { realizations: size, cells: [64, 64], formulas: ["h"], points: { x: 5, y: 5 } }),
    search: async () => () => lab.search(problem, { trials: size, ranges: { iterations: [50, 100] } }),
  };
  const [job, times] = [await jobs[call](), /** @type {number[]} */ ([])];
  while (times.length < 5 && times.reduce((sum, time) => sum + time, 0) < 1000) {
    const start = performance.now();
    await job();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[(times.length - 1) >> 1];
}

export async function features() {
  run("cargo", "build", "--quiet", "--locked", "--profile", "native", "--example", "features");
  const [site, browser] = await Promise.all([serve(), launchBrowser()]);
  printHeader("Feature", "Sizes", "Chromium, ms", "Node, ms", "Native, ms", "Peak MB of Node");
  for (const [title, call, sizes, problemOf] of FEATURES) {
    /** @type {(number | string)[][]} */
    const rows = [];
    for (const size of sizes) {
      const [job, page] = [{ call, size, problem: problemOf(size) }, await browser.newPage()];
      await page.goto(`${site.url}offline.js`);
      const inPage = await page.evaluate(timeJob, /** @type {[string, Job]} */ ([`${site.url}pinnlab.js`, job]));
      await page.close();
      const [inNode, megabytes] = inFreshNode(timeJob, [LIBRARY_URL, job]);
      const native = String(execFileSync("target/native/examples/features", { input: JSON.stringify(job) }));
      const figures = [size, rounded(inPage), rounded(inNode), native ? rounded(Number(native)) : "–", megabytes];
      rows.push(figures.map((figure) => figure.toLocaleString("en")));
    }
    printRow(title, ...rows[0].map((_, column) => rows.map((row) => row[column]).join("; ")));
  }
  await Promise.all([browser.close(), site.stop()]);
}
