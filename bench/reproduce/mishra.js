// Mishra et al.'s table of transient problems.

import { example, LIBRARY_URL } from "../shared.js";
import { brief, kept, short, table } from "./shared.js";

/** @type {import("../shared.js").Library} */
const { solve } = await import(LIBRARY_URL);

/** Each example, and the paper's relative L2 error if it gives one. @type {[string, number?][]} */
const CASES = [
  ["wave", 2.03e-2],
  ["wave-runge-kutta", 3.22e-2],
  ["breather"],
  ["kink-kink"],
  ["kink-antikink"],
  ["annulus-wave", 3.86e-3],
  ["elastodynamics", 4.33e-2],
];
/** The paper's grids have up to 69,000 points, and take hours. Unless it is told to use them, each has about this many. */
const POINTS = 4096;

/**
 * @param {boolean} isFull
 * @returns {Promise<import("./shared.js").Section>}
 */
export async function transient(isFull) {
  /** @type {(name: string, activation?: "tanh" | "relu2") => Promise<ReturnType<typeof brief>>} */
  const byRecipe = (name, activation = "tanh") => {
    const { network, points, ...rest } = example(name).meta?.recipe?.settings ?? {};
    const grid = Array.isArray(points?.interior) && !isFull ? points.interior : [];
    const factor = (POINTS / grid.reduce((all, count) => all * count, 1)) ** (1 / grid.length);
    const thinned = grid.length > 0 && { interior: grid.map((count) => Math.round(count * factor)) };
    const settings = { ...rest, network: { ...network, activation }, points: { ...points, ...thinned } };
    return kept(`${name} by its recipe`, [example(name), settings], async () =>
      brief(await solve(example(name), settings)),
    );
  };
  const byDefault = (/** @type {string} */ name) =>
    kept(name, example(name), async () => brief(await solve(example(name), example(name).meta?.settings)));
  const [relu, ...rows] = await Promise.all([
    byRecipe("breather", "relu2"),
    ...CASES.map(async ([name, published]) => ({
      name,
      published,
      recipe: await byRecipe(name),
      usual: await byDefault(name),
    })),
  ]);
  const cell = (/** @type {ReturnType<typeof brief>} */ { error, work }) =>
    `${short(error)} in ${work.toFixed(0)} GFLOP`;
  const text = `## Mishra: transient problems

The recipes have the paper's networks. It gives no iteration counts, and these are 2,000 of Adam and 3,000 of L-BFGS.
${isFull ? "The points are the paper's grids." : `Its grids are thinned to about ${POINTS.toLocaleString("en")} points; \`npm run reproduce -- --full\` keeps them, and takes hours.`}
A core does about 20 GFLOP a second, and the paper's runs took 1,052 to 2,977 s.

${table(
  ["Example", "Paper", "Recipe", "Default"],
  rows.map(({ name, published, recipe, usual }) => [
    `\`${name}\``,
    published?.toExponential(1) ?? "not given",
    cell(recipe),
    cell(usual),
  ]),
)}`;
  const given = rows.filter(({ published }) => published);
  const reached = (/** @type {"recipe" | "usual"} */ way) =>
    given.filter((row) => row[way].error <= 2 * (row.published ?? 0)).length;
  const [wave, steps, breather] = rows;
  const solitons = rows.slice(2, 5).map(({ recipe }) => recipe.error);
  const claims = [
    {
      claim: "Its networks reach its errors",
      held: reached("recipe") === given.length,
      evidence: `At this budget the recipes came within twice them on ${reached("recipe")} of ${given.length} problems, and pinnlab's default on ${reached("usual")}`,
    },
    {
      claim: "Sine-Gordon solitons are solved to about 1%",
      held: Math.max(...solitons) < 0.02,
      evidence: `The recipe's errors were ${solitons.map(short).join(", ")}`,
    },
    {
      claim: "The Runge–Kutta form is about as accurate as the space-time form",
      held: steps.recipe.error < 3 * wave.recipe.error && wave.recipe.error < 0.1,
      evidence: `On the wave: ${short(steps.recipe.error)} and ${short(wave.recipe.error)} by the recipes, and ${short(steps.usual.error)} and ${short(wave.usual.error)} by default`,
    },
    {
      claim: "ReLU² is less accurate than tanh",
      held: relu.error > breather.recipe.error,
      evidence: `On the breather: ${short(relu.error)} and ${short(breather.recipe.error)}`,
    },
  ];
  return { text, claims };
}
