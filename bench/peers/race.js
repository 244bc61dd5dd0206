// How much sooner a default solve reaches the best error that DeepXDE reaches in 150 s.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { LIBRARY_URL, median, printHeader, printRow, relativeError, rounded } from "../shared.js";
import { byAxis, CASES, describe } from "./cases.js";
import { askPython, HOME, installPeers } from "./install.js";

/** @type {import("../shared.js").Library} */
const { solve } = await import(LIBRARY_URL);

const SEEDS = [0, 1, 2];
const PEER_SECONDS = 150;
/** Errors that are timed whatever DeepXDE reaches. @type {Record<string, number>} */
const MARKS = { breather: 1e-4, burgers: 1e-3 };

/** @typedef {Awaited<ReturnType<typeof describe>>} Job */

/**
 * DeepXDE's least error, and the seconds at which it first came within a tenth of it.
 * @param {string} name
 * @param {Job} job
 * @returns {[number, number]}
 */
function peerResult(name, job) {
  const kept = `${HOME}/deepxde-${name}.json`;
  const settings = { seconds: PEER_SECONDS, penalty: CASES[name].penalty ?? 1 };
  if (!existsSync(kept)) writeFileSync(kept, JSON.stringify(askPython("deepxde_solve", { ...job, ...settings })));
  /** @type {[number, number][]} */
  const curve = JSON.parse(readFileSync(kept, "utf8"));
  const least = Math.min(...curve.map(([, error]) => error));
  return [least, curve.filter(([, error]) => error <= 1.1 * least)[0][0]];
}

/**
 * The seconds from the call until a solution within each error has reached the caller.
 * @type {(name: string, job: Job, errors: number[], seed: number) => Promise<number[]>}
 */
async function secondsTo(name, job, errors, seed) {
  const [points, times] = [byAxis(job.axes, job.tests), errors.map(() => Infinity)];
  /** @type {[number, import("../../www/library/pinnlab.js").Solution][]} */
  const heard = [];
  const start = performance.now();
  /** @param {import("../../www/library/pinnlab.js").Solution} solution */
  const hear = (solution) => heard.push([(performance.now() - start) / 1000, solution]);
  hear(await solve(CASES[name].problem, { seed, onProgress: ({ solution }) => hear(solution) }));
  for (const [seconds, solution] of heard) {
    if (times.every(Number.isFinite)) break;
    const found = await Promise.all(job.unknowns.map((unknown) => solution.evaluate(unknown, points)));
    const error = Math.max(...found.map((own, index) => relativeError(own, Float64Array.from(job.answers[index]))));
    errors.forEach((wanted, index) => error <= wanted && (times[index] = Math.min(times[index], seconds)));
  }
  return times;
}

export async function race() {
  installPeers();
  printHeader(
    "Problem",
    "DeepXDE's best error",
    "Reached after",
    "pinnlab: median",
    "Slowest seed",
    "Times sooner",
    "Than 150 s",
  );
  const [ratios, marks] = [/** @type {number[][]} */ ([]), /** @type {string[][]} */ ([])];
  for (const [name, given] of Object.entries(CASES)) {
    const job = await describe(given);
    const [error, seconds] = peerResult(name, job);
    /** @type {number[][]} */
    const runs = [];
    for (const seed of SEEDS) runs.push(await secondsTo(name, job, [error, MARKS[name] ?? error], seed));
    const [own, marked] = [0, 1].map((index) => runs.map((times) => times[index]));
    const figures = (/** @type {number[]} */ all) => [median(all), Math.max(...all)].map((one) => `${rounded(one)} s`);
    const sooner = [seconds, PEER_SECONDS].map((other) => other / median(own));
    ratios.push(sooner);
    printRow(
      `\`${name}\``,
      error.toExponential(1),
      `${Math.round(seconds)} s`,
      ...figures(own),
      ...sooner.map(rounded),
    );
    if (name in MARKS) marks.push([`\`${name}\``, MARKS[name].toExponential(0), ...figures(marked)]);
  }
  const means = [0, 1].map((column) => ratios.reduce((all, own) => all * own[column], 1) ** (1 / ratios.length));
  printRow("Geometric mean", "", "", "", "", ...means.map(rounded));
  printHeader("Problem", "Error", "Reached after: median", "Slowest seed");
  marks.forEach((row) => printRow(...row));
}
