// Monte Carlo over field seeds: hands ranges of seeds to the workers, and merges their statistics in order.

import { ProblemError } from "./error.js";
import { canonical, type Coordinates, type Points, split, toCoordinates, toJson } from "./input.js";
import { LIMITS } from "./limits.js";
import { type CallOptions, inOrder, longCalls, shortCalls } from "./pool.js";
import type { EnsembleSettings, Problem } from "./types.js";

/** A worker takes at most this many seeds at a time. The first ranges are shorter, so that pictures come early. */
const LONGEST_RANGE = 16;

export interface EnsembleOptions extends EnsembleSettings, CallOptions<Ensemble> {
  points: Points;
  /** Whether `points` stands for every combination of its coordinates. */
  grid?: boolean;
  /** An ensemble to continue, up to `realizations` in all. */
  from?: Ensemble | undefined;
}

/** Plain data. Each statistic has a Float64Array per formula, with a value per point. */
export interface Ensemble {
  mean: Float64Array[];
  variance: Float64Array[];
  /** The standard errors of the two. */
  meanError: Float64Array[];
  varianceError: Float64Array[];
  realizations: number;
  /** The first and the last seed of each run of seeds, ascending. */
  seeds: [number, number][];
  problem: Problem;
  /** What else ensembles must share to be merged, with the automatic choices filled in. */
  settings: Omit<EnsembleSettings, "realizations" | "firstSeed">;
  points: Coordinates;
  /** The running sums. */
  records: Float64Array;
}

type Part = Pick<Ensemble, "seeds" | "problem" | "settings" | "points" | "records">;

/** Whether it has a range of seeds, and a record for each formula at each point. */
function isWhole({ seeds, settings, points, records }: Part): boolean {
  if (!(records instanceof Float64Array && Array.isArray(seeds) && Array.isArray(points?.columns))) return false;
  const lengths = points.columns.map((column) => column?.length);
  const count = points.isGrid ? lengths.reduce((a, b) => a * b, 1) : (lengths.find((own) => own !== 1) ?? 1);
  const isRange = (own: unknown): boolean => Array.isArray(own) && own.every(Number.isSafeInteger) && own[0] <= own[1];
  const size = settings?.histograms === true ? LIMITS.recordNumbers[1] : LIMITS.recordNumbers[0];
  return seeds.length > 0 && seeds.every(isRange) && records.length === count * settings?.formulas?.length * size;
}

function requireAlike(one: Omit<Part, "seeds" | "records">, other: Part, path: string): void {
  if (!other || !isWhole(other)) throw new ProblemError(path, "This is not what `ensemble` gave, or it is damaged.");
  for (const key of ["problem", "settings", "points"] as const) {
    if (canonical(one[key]) !== canonical(other[key]))
      throw new ProblemError(path, `The ensembles differ in their ${key}, so their statistics do not merge.`);
  }
}

function joinSeeds(ranges: Ensemble["seeds"]): Ensemble["seeds"] {
  const joined: Ensemble["seeds"] = [];
  for (const [first, last] of ranges.toSorted(([a], [b]) => a - b)) {
    const previous = joined.at(-1);
    if (previous && first <= previous[1]) throw new ProblemError("ensembles", `Seed ${first} would be counted twice.`);
    if (previous?.[1] === first - 1) previous[1] = last;
    else joined.push([first, last]);
  }
  return joined;
}

async function merge(one: Part, other: Part | undefined): Promise<Ensemble> {
  const { problem, settings, points } = one;
  const seeds = joinSeeds([...one.seeds, ...(other?.seeds ?? [])]);
  const { records, statistics } = await shortCalls.call<{ records: Float64Array; statistics: Float64Array[] }>(
    "mergeRecords",
    [one.records, other?.records ?? new Float64Array(), settings.histograms === true],
  );
  const size = statistics[0].length / settings.formulas.length;
  const [mean, variance, meanError, varianceError] = statistics.map((all) =>
    settings.formulas.map((_, index) => all.slice(index * size, (index + 1) * size)),
  );
  const realizations = seeds.reduce((sum, [first, last]) => sum + last - first + 1, 0);
  return { mean, variance, meanError, varianceError, realizations, seeds, problem, settings, points, records };
}

/** The statistics of ensembles that differ only in their seeds. */
export async function mergeEnsembles(ensembles: Ensemble[]): Promise<Ensemble> {
  if (!Array.isArray(ensembles) || ensembles.length === 0)
    throw new ProblemError("ensembles", "Give a list of ensembles.");
  ensembles.forEach((own, index) => requireAlike(ensembles[0], own, `ensembles[${index}]`));
  const [first, ...rest] = ensembles.toSorted((a, b) => a.seeds[0][0] - b.seeds[0][0]);
  let merged = await merge(first, rest.shift());
  for (const next of rest) merged = await merge(merged, next);
  return merged;
}

/** Progress hears of the ensemble so far, which `from` can continue. */
export async function ensemble(problem: Problem, options: EnsembleOptions): Promise<Ensemble> {
  const [{ points: given, grid = false, from, ...asked }, { onProgress, signal }] = split(options, "options");
  const [text, points] = [toJson(problem, "problem"), toCoordinates(given, grid)];
  type Plan = Required<Pick<EnsembleSettings, "firstSeed" | "solver">> & { cells: number[] | null };
  const plan = await shortCalls.call<Plan>("planEnsemble", [text, toJson(asked, "options"), points], { signal });
  const { formulas, settings: training, histograms = false, realizations } = asked;
  const settings = { formulas, solver: plan.solver, cells: plan.cells ?? undefined, settings: training, histograms };
  const shared = { problem: JSON.parse(text) as Problem, settings, points };
  if (from) requireAlike(shared, from, "from");

  const ranges: Ensemble["seeds"] = [];
  let seed = from ? from.seeds[from.seeds.length - 1][1] + 1 : plan.firstSeed;
  for (let done = from?.realizations ?? 0, length; done < realizations; done += length, seed += length) {
    length = Math.min(realizations - done, LONGEST_RANGE, Math.ceil((done + 1) / LONGEST_RANGE));
    ranges.push([seed, seed + length - 1]);
  }
  const run = async ([first, last]: [number, number], own: AbortSignal): Promise<Part> => {
    const range = toJson({ ...settings, firstSeed: first, realizations: last - first + 1 }, "options");
    return {
      ...shared,
      seeds: [[first, last]],
      records: await longCalls.call("runEnsemble", [text, range, points], { signal: own }),
    };
  };
  let merged = from;
  for await (const part of inOrder(ranges, run, signal)) {
    merged = await (merged ? merge(merged, part) : merge(part, undefined));
    onProgress?.(merged);
  }
  return merged as Ensemble;
}

/** Bins of equal width, from `start` on. */
export interface Counts {
  start: number;
  width: number;
  counts: number[];
}

/** Every realization's value of one formula at one point, for an ensemble that was run with `histograms`. */
export async function histogram(
  { records, mean, settings }: Ensemble,
  formula: number,
  point: number,
): Promise<Counts> {
  if (!settings.histograms) throw new ProblemError("ensemble", "Run the ensemble with histograms: true.");
  if (mean[formula]?.[point] === undefined)
    throw new ProblemError("point", "Give the index of a formula and of a point.");
  const size = records.length / (mean.length * mean[0].length);
  const start = (formula * mean[0].length + point) * size;
  return shortCalls.call("histogram", [records.slice(start, start + size)]);
}
