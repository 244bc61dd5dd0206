// The default search and pipeline, and the work that transfer saves.

import { example, LIBRARY_URL, printHeader, printRow, timed } from "./shared.js";

/** @type {import("./shared.js").Library} */
const { pipeline, search, solve } = await import(LIBRARY_URL);

/**
 * Changes after which the answer is another one.
 * @type {[string, string, string, number, number][]}
 */
const CHANGES = [
  ["breather", "ω from 0.5 to 0.55", "omega", 0.55, 3e-4],
  ["burgers", "viscosity times 0.8", "nu", 0.008 / Math.PI, 1e-3],
  ["kink-kink", "c from 0.5 to 0.55", "c", 0.55, 3e-4],
];

/**
 * The GFLOP after which a run's residual on fresh points is first below `goal`.
 * @param {import("./shared.js").Stored} problem
 * @param {number} goal
 * @param {import("../www/library/pinnlab.js").Solution} [from]
 */
async function workToReach(problem, goal, from) {
  const stop = new AbortController();
  let work = Infinity;
  /** @param {import("../www/library/pinnlab.js").Progress} progress */
  const onProgress = (progress) => {
    if (Math.sqrt(progress.loss) > goal) return;
    work = progress.work;
    stop.abort();
  };
  await solve(problem, { from, onProgress, signal: stop.signal }).catch(
    (error) => stop.signal.aborted || Promise.reject(error),
  );
  return work;
}

/** @returns {Promise<[example: string, change: string, goal: number, cold: number, warm: number][]>} */
export function savings() {
  return Promise.all(
    CHANGES.map(async ([name, change, key, value, goal]) => {
      const problem = example(name);
      const changed = { ...problem, define: { ...problem.define, [key]: value } };
      return [
        name,
        change,
        goal,
        await workToReach(changed, goal),
        await workToReach(changed, goal, await solve(problem)),
      ];
    }),
  );
}

export async function tuning() {
  printHeader("On every core, with no options", "Time", "Searched", "Best trial's error", "Final error", "Verdict");
  const [{ best, ranges }, seconds] = await timed(() => search(example("darcy-1d")));
  printRow(
    "`search`, `darcy-1d`",
    `${seconds.toFixed(0)} s`,
    Object.keys(ranges).join(", "),
    best.report.error?.toExponential(0) ?? "",
    "",
    "",
  );
  for (const name of ["darcy-1d", "darcy-2d"]) {
    const [found, own] = await timed(() => pipeline(example(name)));
    const errors = [found.search.best, found.solution].map(({ report }) => report.error?.toExponential(0) ?? "");
    printRow(
      `\`pipeline\`, \`${name}\``,
      `${own.toFixed(0)} s`,
      Object.keys(found.search.ranges).join(", "),
      ...errors,
      found.check.verdict,
    );
  }
}
