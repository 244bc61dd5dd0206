// Guo et al.'s experiments: the grid of fields, the screening, the four searches, and finite differences.

import { cross, range } from "d3-array";
import { example, LIBRARY_URL, median, relativeError } from "../shared.js";
import { savings } from "../tuning.js";
import { brief, geometricMean, kept, short, table } from "./shared.js";

/** @type {import("../shared.js").Library} */
const { evaluate, finiteDifference, inspect, search, sensitivity, solve } = await import(LIBRARY_URL);

/** @typedef {import("./shared.js").Section} Section */
/** @typedef {import("../../www/library/pinnlab.js").Settings} Settings */

const NAMES = ["darcy-1d", "darcy-2d", "darcy-3d"];
const COVARIANCES = /** @type {const} */ (["gaussian", "exponential"]);
const [VARIANCES, MODES] = [
  [0.1, 1, 3],
  [500, 1000, 2000],
];
/** @type {Settings["optimizers"]} */
const FINE_TUNING = [
  { kind: "adam", iterations: 200 },
  { kind: "lbfgs", iterations: 300 },
];

/** @type {(name: string, field: object) => import("../shared.js").Stored} */
function changed(name, field) {
  const problem = example(name);
  return { ...problem, fields: { K: { kind: "random", ...problem.fields?.K, ...field } } };
}

/** @param {string} name */
const recipeOf = (name) => example(name).meta?.recipe?.settings ?? {};

/** @returns {Promise<Section>} */
export async function fields() {
  /** @type {{ name: string, covariance: string, variance: number, cells: ReturnType<typeof brief>[][] }[]} */
  const rows = [];
  for (const name of NAMES) {
    const [recipe, first] = [recipeOf(name), changed(name, { covariance: "gaussian", variance: 0.1, modes: 100 })];
    /** @type {Promise<import("../../www/library/pinnlab.js").Solution[]> | undefined} */
    let bases;
    const cell = (/** @type {import("../shared.js").Stored} */ problem) =>
      kept(name, [problem, FINE_TUNING], async () => {
        const [slow, fast] = await (bases ??= Promise.all([solve(first, recipe), solve(first)]));
        const all = [recipe, { ...recipe, optimizers: FINE_TUNING, from: slow }, {}, { from: fast }];
        return Promise.all(all.map(async (settings) => brief(await solve(problem, settings))));
      });
    for (const [covariance, variance] of cross(COVARIANCES, VARIANCES))
      rows.push({
        name,
        covariance,
        variance,
        cells: await Promise.all(MODES.map((modes) => cell(changed(name, { covariance, variance, modes })))),
      });
  }
  const [gaussian, exponential] = COVARIANCES.map((own) =>
    rows.filter(({ covariance }) => covariance === own).flatMap(({ cells }) => cells),
  );
  const [smooth, rough] = [gaussian, exponential].map((cells) => geometricMean(cells.map(([cold]) => cold.error)));
  const all = [...gaussian, ...exponential];
  const [better, diverged] = [
    all.filter(([cold, warm]) => warm.error <= cold.error),
    exponential.filter(([cold]) => cold.stopReason === "diverged" || cold.error > 0.1),
  ];
  const saved = await kept("transfer where the answer changes", String(savings), savings);
  const factors = saved.map(([, , , cold, warm]) => cold / warm);
  const text = `## Guo: fields, with and without transfer

Each cell has the head's error for 500, 1,000 and 2,000 modes. Transfer starts from a Gaussian field of variance 0.1 and
100 modes, and the recipe then takes a tenth of its iterations.

${table(
  ["Example", "Covariance", "Variance", "Recipe", "Recipe, transferred", "Default", "Default, transferred"],
  rows.map(({ name, covariance, variance, cells }) => [
    `\`${name}\``,
    covariance,
    variance,
    ...range(4).map((way) => cells.map((cell) => short(cell[way].error)).join(", ")),
  ]),
)}

A manufactured head is the same for every field, so those networks already held the answer. Where it changes, the
default takes this much work to reach the same residual on fresh points:

${table(
  ["Example", "Change", "Residual", "Cold, GFLOP", "Warm, GFLOP", "Saving"],
  saved.map(([name, change, goal, cold, warm]) => [
    `\`${name}\``,
    change,
    short(goal),
    cold.toFixed(1),
    warm.toFixed(1),
    `${(cold / warm).toFixed(1)} times`,
  ]),
)}`;
  const claims = [
    {
      claim: "Gaussian covariance gives smaller errors than exponential (here: under half)",
      held: rough > 2 * smooth,
      evidence: `The recipe's geometric means are ${smooth.toExponential(1)} and ${rough.toExponential(1)}`,
    },
    {
      claim: "Training fails to converge on exponential covariance (here: in over a quarter of runs)",
      held: diverged.length > exponential.length / 4,
      evidence: `${diverged.length} of ${exponential.length} runs diverged or ended above 0.1. pinnlab scales each point's residual, which the paper does not.`,
    },
    {
      claim: "Transfer is as accurate in far fewer iterations",
      held: better.length >= all.length / 2,
      evidence: `With a tenth of the iterations it was as accurate in ${better.length} of ${all.length} cases`,
    },
    {
      claim: "Transfer cuts the work to a third in each case where the answer changes (not tested in the paper)",
      held: Math.min(...factors) >= 3,
      evidence: `It saved ${Math.min(...factors).toFixed(1)} to ${Math.max(...factors).toFixed(1)} times`,
    },
  ];
  return { text, claims };
}

/** @returns {Promise<Section>} */
export async function searches() {
  const screenings = [];
  for (const name of NAMES.slice(0, 2)) {
    const {
      parameters,
      morris,
      chosen = [],
    } = await kept(`screening ${name}`, example(name), async () => ({
      ...(await sensitivity(example(name))),
      trials: [],
    }));
    screenings.push({ name, parameters, effects: morris?.muStar ?? [], chosen });
  }
  const results = [];
  for (const method of /** @type {const} */ (["bayesian", "random", "hyperband", "jaya"])) {
    const run = (/** @type {number} */ seed) =>
      kept(`${method} search`, [example(NAMES[0]), seed], async () => {
        const { best, trials } = await search(example(NAMES[0]), { method, seed });
        return { error: brief(best).error, work: trials.reduce((sum, { solution }) => sum + brief(solution).work, 0) };
      });
    const runs = await Promise.all(range(5).map(run));
    results.push({
      method,
      errors: runs.map(({ error }) => error).sort((a, b) => a - b),
      work: median(runs.map(({ work }) => work)),
    });
  }
  const text = `## Guo: screening and search

Morris's μ* for log10 of the error, over [the default ranges](tuning.md#parameters). Other ranges would rank them otherwise.

${table(
  ["Example", ...screenings[0].parameters, "Chosen"],
  screenings.map(({ name, effects, chosen }) => [
    `\`${name}\``,
    ...effects.map((own) => own.toFixed(2)),
    chosen.join(", "),
  ]),
)}

Each search of layers and neurons on \`darcy-1d\` has a budget of 20 trials, and ran with five seeds.

${table(
  ["Search", "Median error", "Best and worst", "Median GFLOP"],
  results.map(({ method, errors, work }) => [
    method,
    errors[2].toExponential(1),
    `${errors[0].toExponential(1)}, ${errors[4].toExponential(1)}`,
    work.toFixed(0),
  ]),
)}`;
  const medians = results.map(({ errors }) => errors[2]);
  const claims = [
    {
      claim: "Layers and neurons matter most",
      held: screenings.every(({ chosen }) => String(chosen.toSorted()) === "layers,neurons"),
      evidence: `The screening chose ${screenings.map(({ chosen }) => chosen.join(" and ")).join(" in 1-D, and ")} in 2-D`,
    },
    {
      claim: "L-BFGS's line searches matter least",
      held: screenings.every(({ effects }) => effects[4] === Math.min(...effects)),
      evidence: `Their μ* was ${screenings.map(({ effects }) => effects[4].toFixed(2)).join(" and ")}`,
    },
    {
      claim: "Bayesian search finds the best network",
      held: medians.slice(1).every((own) => own > medians[0]),
      evidence: `Its median error was ${medians[0].toExponential(1)}, and the others' ${medians
        .slice(1)
        .map((own) => own.toExponential(1))
        .join(", ")}. It took ${results[0].work.toFixed(0)} GFLOP, and random search ${results[1].work.toFixed(0)}`,
    },
  ];
  return { text, claims };
}

/**
 * The errors in head and in flux, and the seconds, of the recipe, the default and finite differences.
 * @param {import("../shared.js").Stored} problem
 * @param {Settings} recipe
 */
async function compare(problem, recipe) {
  const ends = Object.entries((await inspect(problem)).domain);
  const points = Object.fromEntries(
    ends.map(([axis, [low, high]]) => [axis, range(23).map((index) => low + ((index + 0.5) / 23) * (high - low))]),
  );
  const finest = problem.exact ? undefined : await finiteDifference(problem, { cells: [2400, 2400] });
  const formulas = ["h", "-K*h_x"];
  const truths = await Promise.all(
    formulas.map(
      (own) =>
        finest?.evaluate(own, points, { grid: true }) ?? evaluate(problem, own, points, { grid: true, exact: true }),
    ),
  );
  const found = [];
  for (const job of [() => solve(problem, recipe), () => solve(problem), () => finiteDifference(problem)]) {
    const solution = await job();
    const errors = await Promise.all(
      formulas.map(async (own, index) =>
        relativeError(await solution.evaluate(own, points, { grid: true }), truths[index]),
      ),
    );
    found.push({ errors, seconds: solution.report.seconds });
  }
  return found;
}

/** @returns {Promise<Section>} */
export async function finiteDifferences() {
  /** @type {{ name: string, found: Awaited<ReturnType<typeof compare>> }[]} */
  const rows = [];
  for (const name of [...NAMES, "aquifer-2d"]) {
    const [problem, recipe] =
      name === "aquifer-2d"
        ? [example(name), recipeOf("darcy-2d")]
        : [changed(name, { variance: 0.1, modes: 1000 }), recipeOf(name)];
    rows.push({
      name,
      found: await kept(`${name} beside finite differences`, problem, () => compare(problem, recipe)),
    });
  }
  const text = `## Guo: the network beside finite differences

Errors in head and in flux, and the time. The manufactured cases have variance 0.1, as in the paper.
\`aquifer-2d\` is its Eq. 8, which it states and does not solve; the reference there has 2,400² cells.

${table(
  ["Example", "Recipe", "Default", "Finite differences"],
  rows.map(({ name, found }) => [
    `\`${name}\``,
    ...found.map(({ errors, seconds }) => `${errors.map(short).join(", ")} in ${seconds.toFixed(1)} s`),
  ]),
)}`;
  const wins = (/** @type {number} */ way) =>
    rows.filter(({ found }) => found[way].errors[0] < found[2].errors[0] && found[way].seconds < found[2].seconds)
      .length;
  const evidence = `The recipe was both more accurate and faster in ${wins(0)} of ${rows.length} cases, and pinnlab's default in ${wins(1)}`;
  return {
    text,
    claims: [{ claim: "The network beats finite differences", held: wins(0) > rows.length / 2, evidence }],
  };
}
