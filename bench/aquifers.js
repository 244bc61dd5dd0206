// The energy method beside finite volumes, its growth with area, and Monte Carlo beside published solvers.

import { range } from "d3-array";
import { example, LIBRARY_URL, peakMemory, printHeader, printRow, relativeError, timed } from "./shared.js";

/** @type {import("./shared.js").Library} */
const { ensemble, finiteDifference, solve } = await import(LIBRARY_URL);

/**
 * The least and the greatest flux variance, along the flow and across it, of three solvers (finite differences, finite
 * elements and discontinuous Galerkin) in FlowBenchmark: the data that accompanies Alecsa et al. (2020).
 * @type {Record<"gaussian" | "exponential", [number, string, string][]>}
 */
const PUBLISHED = {
  gaussian: [
    [0.1, "0.0366 to 0.0376", "0.0132 to 0.0167"],
    [0.5, "0.163 to 0.191", "0.0689 to 0.0791"],
    [1.0, "0.379 to 0.432", "0.144 to 0.170"],
    [1.5, "0.589 to 0.676", "0.224 to 0.273"],
    [2.0, "0.776 to 0.871", "0.309 to 0.367"],
  ],
  exponential: [
    [0.1, "0.0396 to 0.0412", "0.0127 to 0.0131"],
    [0.5, "0.200 to 0.202", "0.0689 to 0.0748"],
    [1.0, "0.417 to 0.494", "0.148 to 0.182"],
    [1.5, "0.646 to 0.678", "0.238 to 0.286"],
    [2.0, "0.893 to 1.01", "0.339 to 0.410"],
  ],
};

/**
 * @param {number} length
 * @param {number} width
 * @param {Partial<import("../www/library/pinnlab.js").FieldSpec>} field
 * @returns {import("./shared.js").Stored}
 */
function aquifer(length, width, field = {}) {
  const { fields, conditions = [], ...rest } = example("aquifer-2d");
  return {
    ...rest,
    domain: { x: [0, length], y: [0, width] },
    fields: { K: { kind: "random", ...fields?.K, ...field } },
    conditions: conditions.with(1, { on: `x = ${length}`, holds: "h = 0" }),
  };
}

/** @type {(low: number, high: number, count: number) => number[]} */
const centres = (low, high, count) => range(count).map((index) => low + ((index + 0.5) * (high - low)) / count);

async function accuracy() {
  printHeader(
    "20 × 20 lengths",
    "Network: head, flux",
    "Time",
    "200² cells: head, flux",
    "Time",
    "800² cells: head, flux",
    "Time",
  );
  const points = { x: centres(0, 20, 37), y: centres(0, 20, 41) };
  /** @type {(solution: import("../www/library/pinnlab.js").Solution) => Promise<Float64Array[]>} */
  const read = (solution) =>
    Promise.all(["h", "flux.x"].map((formula) => solution.evaluate(formula, points, { grid: true })));
  for (const field of /** @type {const} */ ([
    { variance: 1 },
    { variance: 4.5 },
    { covariance: "exponential", variance: 1 },
  ])) {
    const problem = aquifer(20, 20, field);
    const truth = await read(await finiteDifference(problem, { cells: [2400, 2400] }));
    const cells = [];
    for (const job of [
      () => solve(problem),
      ...[200, 800].map((count) => () => finiteDifference(problem, { cells: [count, count] })),
    ]) {
      const [solution, seconds] = await timed(job);
      const errors = (await read(solution)).map((own, index) => relativeError(own, truth[index]));
      cells.push(errors.map((error) => error.toExponential(0)).join(", "), `${seconds.toFixed(2)} s`);
    }
    printRow(`${problem.fields?.K.covariance}, variance ${field.variance}`, ...cells);
  }
}

async function growth() {
  printHeader("Lengths", "Patches", "Time", "ms per patch", "Peak memory of Node");
  for (const side of [20, 40, 60, 120]) {
    const [{ report }, seconds] = await timed(() => solve(aquifer(side, side)));
    const [across = 0, up = 0] = report.settings.network?.patches ?? [];
    const perPatch = ((1000 * seconds) / (across * up)).toFixed(2);
    printRow(
      `${side} × ${side}`,
      `${across} × ${up}`,
      `${seconds.toFixed(2)} s`,
      perPatch,
      `${peakMemory(aquifer(side, side))} MB`,
    );
  }
  const options = { realizations: 200, formulas: ["h", "flux.x", "flux.y"], cells: [200, 200], grid: true };
  const [, seconds] = await timed(() =>
    ensemble(aquifer(20, 20), { ...options, points: { x: centres(0, 20, 200), y: centres(0, 20, 200) } }),
  );
  printHeader("Monte Carlo on every core", "Time");
  printRow("200 realizations, 200 × 200 cells, 1,000 modes; maps of head and both fluxes", `${seconds.toFixed(1)} s`);
}

async function variances() {
  printHeader("Covariance", "Variance of ln K", "Along the flow", "Published", "Across it", "Published");
  for (const covariance of /** @type {const} */ (["gaussian", "exponential"])) {
    for (const [variance, ...published] of PUBLISHED[covariance]) {
      const unit = (15 * Math.exp(-variance / 2)) / 20;
      const points = { x: centres(4, 16, 24), y: centres(2, 8, 12) };
      const options = { realizations: 400, formulas: [`-K*h_x/${unit}`, `-K*h_y/${unit}`], points, grid: true };
      const found = await ensemble(aquifer(20, 10, { covariance, variance, modes: 100 }), options);
      const means = found.variance.map((map) => (map.reduce((sum, own) => sum + own) / map.length).toPrecision(3));
      printRow(covariance, variance, means[0], published[0], means[1], published[1]);
    }
  }
}

export async function aquifers() {
  // A child starts with its parent's peak memory, so that is measured first.
  await growth();
  await accuracy();
  await variances();
}
