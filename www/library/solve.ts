// Solving, checking and evaluating one problem.

import { type Axis, type Points, split, toBytes, toCoordinates, toJson, toText } from "./input.js";
import type { Pacer } from "./pacer.js";
import { type CallOptions, longCalls, shortCalls } from "./pool.js";
import { bytesOf, type EvaluateOptions, Solution, type SolutionData } from "./solution.js";
import { spread } from "./spread.js";
import type { GridSettings, Judgement, Problem, Resolution, Settings, TrainingProgress } from "./types.js";

export interface SolveOptions extends Settings, CallOptions<Progress> {
  /** A solution to fine-tune. */
  from?: Solution | undefined;
  pacer?: Pacer | undefined;
}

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
  /** Whether `flow` and the formula `flux.x` apply. */
  hasFlow: boolean;
  /** Whether there is a flow, with a field or a conductivity that varies. */
  isAquifer: boolean;
}

/** Trains a network on the problem. */
export async function solve(problem: Problem, settings?: SolveOptions): Promise<Solution> {
  const [{ from, pacer, ...own }, { onProgress, ...call }] = split(settings, "settings");
  type Heard = Omit<Progress, "solution"> & { solution: SolutionData };
  const relay =
    onProgress && ((heard: Heard): void => onProgress({ ...heard, solution: new Solution(heard.solution) }));
  return new Solution(
    await longCalls.call(
      "solve",
      [toJson(problem, "problem"), toJson(own, "settings"), from && bytesOf(from, "from")],
      { ...call, pacer, onProgress: relay },
    ),
  );
}

/** Solves the problem with the classical solver. Progress names each grid as it is begun. */
export async function finiteDifference(
  problem: Problem,
  options?: GridSettings & CallOptions<Resolution>,
): Promise<Solution> {
  const [own, call] = split(options, "options");
  return new Solution(
    await longCalls.call("finiteDifference", [toJson(problem, "problem"), toJson(own, "options")], call),
  );
}

/** Compares a solution with finite differences. */
export async function check(solution: Solution, options?: CallOptions<Resolution>): Promise<Check> {
  const found = await longCalls.call<Judgement & { reference?: SolutionData }, Resolution>(
    "check",
    [bytesOf(solution)],
    options,
  );
  return { ...found, reference: found.reference && new Solution(found.reference) };
}

/** A formula of fields and definitions, with no solve. With `exact`, it may read the unknowns' exact formulas. */
export async function evaluate(
  problem: Problem,
  formula: string,
  points: Points,
  { grid = false, exact = false, signal }: EvaluateOptions & { exact?: boolean } = {},
): Promise<Float64Array> {
  const text = toJson(problem, "problem");
  return spread("evaluateProblem", [text, exact, toText(formula, "formula")], toCoordinates(points, grid), signal);
}

/** Opens what `solution.save()` wrote. */
export async function load(bytes: Uint8Array | ArrayBuffer): Promise<Solution> {
  return new Solution(await shortCalls.call("load", [toBytes(bytes)]));
}

/** Runs the checks that come before solving, and rejects as `solve` would. */
export async function inspect(problem: Problem, settings: Settings = {}): Promise<Outline> {
  return shortCalls.call("inspect", [toJson(problem, "problem"), toJson(settings, "settings")]);
}

/** Accepts anything with a problem's keys and kinds of value, even if it cannot be solved as it stands. */
export async function readProblem(given: unknown): Promise<Problem> {
  await shortCalls.call("requireOutline", [toJson(given, "problem")]);
  // The module reads null as a key that is left out.
  const withoutNulls = (own: object): object =>
    Object.fromEntries(Object.entries(own).filter(([, value]) => value !== null));
  const problem = withoutNulls(given as object) as Problem;
  return { ...problem, domain: withoutNulls(problem.domain) };
}
