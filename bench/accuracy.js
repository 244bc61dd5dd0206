// Error and time of whole solves in Node, beside the finite differences that check them.

import { readdirSync } from "node:fs";
import { example, LIBRARY_URL, printHeader, printRow, readProblem } from "./shared.js";

/** @type {import("./shared.js").Library} */
const { solve, check, finiteDifference } = await import(LIBRARY_URL);

/** @param {import("../www/library/pinnlab.js").Report | undefined} report */
function figures(report) {
  return report ? [report.error?.toExponential(0) ?? "", `${report.seconds.toFixed(1)} s`] : ["none", ""];
}

/**
 * Prints the run with the largest error among the seeds.
 * @param {string} name
 * @param {import("./shared.js").Stored} problem
 * @param {import("../www/library/pinnlab.js").Settings} settings
 * @param {number[]} seeds
 */
async function printWorst(name, problem, settings, seeds) {
  const solutions = [];
  for (const seed of seeds) solutions.push(await solve(problem, { ...settings, seed }));
  const worst = solutions.reduce((a, b) => ((b.report.error ?? 0) > (a.report.error ?? 0) ? b : a));
  const classical = await finiteDifference(problem).catch(() => undefined);
  printRow(name, ...figures(worst.report), (await check(worst)).verdict, ...figures(classical?.report));
}

const COLUMNS = ["Error", "Time", "Verdict", "Finite-difference error", "Time"];

export async function papers() {
  printHeader("Example", ...COLUMNS);
  const transient = ["wave", "breather", "kink-kink", "kink-antikink", "annulus-wave", "elastodynamics"];
  for (const name of ["darcy-1d", "darcy-2d", "darcy-3d", "darcy-front", ...transient])
    await printWorst(`\`${name}\``, example(name), {}, [0]);
  for (const name of ["wave", "breather", "annulus-wave"])
    await printWorst(`\`${name}\`, Runge–Kutta`, example(name), { method: "runge-kutta" }, [0]);
}

export async function recipes() {
  printHeader("Example, by its paper's recipe", "Error", "Time");
  for (const name of ["darcy-1d", "darcy-2d", "wave-runge-kutta"]) {
    printRow(`\`${name}\``, ...figures((await solve(example(name), example(name).meta?.recipe?.settings)).report));
  }
}

export async function networks() {
  printHeader("Example", "Network", "Error", "Time", "On 2,048 given points", "Time");
  for (const [name, depth, width] of /** @type {const} */ ([
    ["darcy-2d", 6, 16],
    ["darcy-front", 3, 32],
    ["wave", 3, 32],
    ["breather", 2, 50],
    ["annulus-wave", 2, 60],
    ["elastodynamics", 2, 100],
  ])) {
    const network = { layers: Array(depth).fill(width) };
    const free = await solve(example(name), { network });
    const given = await solve(example(name), { network, points: { interior: 2048 } });
    printRow(`\`${name}\``, `${depth} × ${width}`, ...figures(free.report), ...figures(given.report));
  }
}

export async function problems() {
  printHeader("Problem", ...COLUMNS);
  for (const file of readdirSync("bench/problems")) {
    const problem = readProblem(`bench/problems/${file}`);
    await printWorst(problem.title ?? file, problem, {}, [0, 1, 2]);
  }
}
