import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** @typedef {typeof import("../www/library/pinnlab.js")} Library */
/** @typedef {import("../www/library/pinnlab.js").Problem & { meta?: import("../www/examples/index.js").Extras }} Stored */

export const LIBRARY_URL = new URL("../pkg/pinnlab.js", import.meta.url).href;

/**
 * @param {string} path
 * @returns {Stored}
 */
export function readProblem(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}

/** @param {string} name */
export function example(name) {
  return readProblem(`www/examples/${name}.json`);
}

/** @param {(string | number)[]} cells */
export function printRow(...cells) {
  console.log(`| ${cells.join(" | ")} |`);
}

/** @param {string[]} titles */
export function printHeader(...titles) {
  console.log();
  printRow(...titles);
  printRow(...titles.map(() => "---"));
}

/** @param {number[]} values */
export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/**
 * What a function gives in a process of its own, and that process's peak memory in MB. Node itself is about 50 of them.
 * @template Input, Result
 * @param {(input: Input) => Promise<Result>} job
 * @param {Input} input
 * @returns {[Result, number]}
 */
export function inFreshNode(job, input) {
  const source = `const result = await (${job})(JSON.parse(process.argv[1]));
    console.log(JSON.stringify([result, Math.round(process.resourceUsage().maxRSS / 1024)]))`;
  return JSON.parse(
    String(execFileSync(process.execPath, ["--input-type=module", "-e", source, JSON.stringify(input)])),
  );
}

/** @param {Stored} problem */
export function peakMemory(problem) {
  return inFreshNode(async (own) => void (await (await import(own.url)).solve(own.problem)), {
    url: LIBRARY_URL,
    problem,
  })[1];
}

/**
 * What a job gives, and its seconds.
 * @template Result
 * @param {() => Promise<Result>} job
 * @returns {Promise<[Result, number]>}
 */
export async function timed(job) {
  const start = performance.now();
  return [await job(), (performance.now() - start) / 1000];
}

/** @type {(found: Float64Array, wanted: Float64Array) => number} */
export const relativeError = (found, wanted) =>
  Math.hypot(...found.map((value, index) => value - wanted[index])) / Math.hypot(...wanted);

/** To two digits. @type {(value: number) => number} */
export const rounded = (value) => Number(value.toPrecision(2));
