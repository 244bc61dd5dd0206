// What the experiments share: results kept on disk, and tables.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";

const FOLDER = "target/reproduce";

/** @typedef {{ claim: string, held: boolean, evidence: string }} Claim */
/** @typedef {{ text: string, claims: Claim[] }} Section */

/**
 * Runs `job` unless a result for the same `inputs` is on disk.
 * @template Result
 * @param {string} name
 * @param {unknown} inputs
 * @param {() => Promise<Result>} job
 * @returns {Promise<Result>}
 */
export async function kept(name, inputs, job) {
  const path = `${FOLDER}/${createHash("sha1")
    .update(JSON.stringify([name, inputs]))
    .digest("hex")}.json`;
  if (!existsSync(path)) {
    mkdirSync(FOLDER, { recursive: true });
    writeFileSync(`${path}.part`, JSON.stringify(await job()));
    renameSync(`${path}.part`, path);
    console.log(`done: ${name}`);
  }
  return JSON.parse(readFileSync(path, "utf8"));
}

/** @type {(titles: string[], rows: (string | number)[][]) => string} */
export const table = (titles, rows) =>
  [titles, titles.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");

/** @param {number | undefined} error */
export const short = (error) => error?.toExponential(0) ?? "none";

/** @param {number[]} values */
export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/** @param {import("../../www/library/pinnlab.js").Solution} solution */
export const brief = ({ report: { error = NaN, work = 0, seconds, stopReason } }) => ({
  error,
  work,
  seconds,
  stopReason,
});
