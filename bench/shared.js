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
