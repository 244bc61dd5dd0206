// The library's public face. `docs/api.md` describes it.

import { ProblemError } from "./error.js";
import { type Axis, type Points, toBytes, toJson, toQuery } from "./input.js";
import { type CallOptions, longCalls, shortCalls } from "./pool.js";
import { type EvaluateOptions, Solution, type SolutionData } from "./solution.js";
import type { GridSettings, Judgement, Problem, Resolution, Settings, TrainingProgress } from "./types.js";

export { type Adapter, findAdapter } from "./adapter.js";
export type * from "./types.js";
export type { Axis, CallOptions, EvaluateOptions, Points };
export { ProblemError, Solution };

export interface Progress extends TrainingProgress {
  seconds: number;
  /** The solution so far. */
  solution: Solution;
}

export interface Check extends Judgement {
  /** The finite-difference solution that the verdict rests on. */
  reference: Solution | undefined;
}

export interface Outline {
  /** Each axis's ends, as numbers. */
  domain: Partial<Record<Axis, [number, number]>>;
}

function split<Own, Heard>(
  options: (Own & CallOptions<Heard>) | undefined,
  path: string,
): [string, CallOptions<Heard>] {
  if (typeof (options ?? {}) !== "object") throw new ProblemError(path, "This must be an object, written {...}.");
  const { onProgress, onDownload, signal, ...own } = options ?? ({} as CallOptions<Heard>);
  return [toJson(own, path), { onProgress, onDownload, signal }];
}

/** Trains a network on the problem. */
export async function solve(problem: Problem, settings?: Settings & CallOptions<Progress>): Promise<Solution> {
  const [own, { onProgress, ...call }] = split(settings, "settings");
  type Heard = Omit<Progress, "solution"> & { solution: SolutionData };
  const relay =
    onProgress && ((heard: Heard): void => onProgress({ ...heard, solution: new Solution(heard.solution) }));
  return new Solution(await longCalls.call("solve", [toJson(problem, "problem"), own], { ...call, onProgress: relay }));
}

/** Solves the problem with the classical solver. Progress names each grid as it is begun. */
export async function finiteDifference(
  problem: Problem,
  options?: GridSettings & CallOptions<Resolution>,
): Promise<Solution> {
  const [own, call] = split(options, "options");
  return new Solution(await longCalls.call("finiteDifference", [toJson(problem, "problem"), own], call));
}

/** Compares a solution with finite differences. */
export async function check(solution: Solution, options?: CallOptions<Resolution>): Promise<Check> {
  const bytes: unknown = (solution as Solution | undefined)?.bytes;
  if (!(bytes instanceof Uint8Array))
    throw new ProblemError("solution", "Give a Solution, as in check(await solve(problem)).");
  const found = await longCalls.call<Judgement & { reference?: SolutionData }, Resolution>("check", [bytes], options);
  return { ...found, reference: found.reference && new Solution(found.reference) };
}

/** A formula of fields and definitions, with no solve. With `exact`, it may read the unknowns' exact formulas. */
export async function evaluate(
  problem: Problem,
  formula: string,
  points: Points,
  { grid = false, exact = false, signal }: EvaluateOptions & { exact?: boolean } = {},
): Promise<Float64Array> {
  return shortCalls.call("evaluateProblem", [toJson(problem, "problem"), exact, ...toQuery(formula, points), grid], {
    signal,
  });
}

/** Opens what `solution.save()` wrote. */
export async function load(bytes: Uint8Array | ArrayBuffer): Promise<Solution> {
  return new Solution(await shortCalls.call("load", [toBytes(bytes)]));
}

/** Runs the checks that come before solving, and rejects as `solve` would. */
export async function inspect(problem: Problem): Promise<Outline> {
  return shortCalls.call("inspect", [toJson(problem, "problem")]);
}

/** A formula or an equation as MathML, or undefined if it does not parse. */
export async function typeset(formula: string): Promise<string | undefined> {
  return shortCalls.call("typeset", toQuery(formula, {}).slice(0, 1));
}

/** A seed from the system's entropy. */
export async function randomSeed(): Promise<number> {
  return shortCalls.call("randomSeed", []);
}
