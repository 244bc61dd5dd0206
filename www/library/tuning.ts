// Sensitivity analysis and search: runs the trials that the module plans, a batch at a time.

import { ProblemError } from "./error.js";
import { canonical, split, toJson } from "./input.js";
import { type CallOptions, inOrder, shortCalls } from "./pool.js";
import type { Solution } from "./solution.js";
import { solve } from "./solve.js";
import type {
  Efast,
  Landscape,
  Morris,
  PlannedTrial,
  Problem,
  Screening,
  SearchSettings,
  SensitivitySettings,
} from "./types.js";

export interface Trial extends PlannedTrial {
  /** The error where `exact` is given, and otherwise the residual on fresh points. Infinite if training diverged. */
  score: number;
  solution: Solution;
}

interface Study {
  trials: Trial[];
  isFinished: boolean;
  /** The problem and the options, which a study that is continued must share. */
  identity: string;
}

export interface Sensitivity extends Screening, Study {}

export interface Search extends Landscape, Study {
  /** The best trial's solution. */
  best: Solution;
}

/** Progress hears of the result so far, and `from` continues one. */
export type Resumable<Result> = CallOptions<Result> & { from?: Result | undefined };

function scoreOf({ report }: Solution): number {
  return report.stopReason === "diverged"
    ? Infinity
    : (report.error ?? Math.hypot(...report.terms.map(({ residual }) => residual)));
}

/** What `trials` show, and which to run next. */
export function plan<Findings>(
  planner: string,
  problem: Problem,
  options: object,
  trials: Trial[],
  signal?: AbortSignal,
): Promise<{ pending: PlannedTrial[]; findings: Findings }> {
  const history = JSON.stringify({ trials: trials.map(({ values, score }) => ({ values, score })) });
  return shortCalls.call(planner, [toJson(problem, "problem"), toJson(options, "options"), history], { signal });
}

async function study<Findings, Result extends Study>(
  planner: string,
  problem: Problem,
  options: Resumable<Result> | undefined,
  complete: (found: Findings & Study) => Result,
): Promise<Result> {
  const [{ from, ...own }, { onProgress, onDownload, signal }] = split(options, "options");
  const [identity, trials] = [canonical([planner, problem, own]), [...(from?.trials ?? [])]];
  if (from && from.identity !== identity)
    throw new ProblemError("from", "That study has another problem or other options.");
  const run = async (trial: PlannedTrial, stop: AbortSignal): Promise<Trial> => {
    const solution = await solve(problem, {
      ...trial.settings,
      from: trials[trial.resumes ?? -1]?.solution,
      onDownload,
      signal: stop,
    });
    return { ...trial, solution, score: scoreOf(solution) };
  };
  let { pending, findings } = await plan<Findings>(planner, problem, own, trials, signal);
  const result = (): Result =>
    complete({ ...findings, trials: [...trials], isFinished: pending.length === 0, identity });
  while (pending.length > 0) {
    const end = trials.length + pending.length;
    for await (const trial of inOrder(pending, run, signal)) {
      if (trials.push(trial) === end)
        ({ pending, findings } = await plan<Findings>(planner, problem, own, trials, signal));
      onProgress?.(result());
    }
  }
  return result();
}

/** Screens five hyper-parameters by Morris's method, and ranks the middle three by eFAST. */
export function sensitivity(
  problem: Problem,
  options?: SensitivitySettings & Resumable<Sensitivity>,
): Promise<Sensitivity> {
  return study<Screening, Sensitivity>("planSensitivity", problem, options, (found) => found);
}

/** Searches hyper-parameters for the lowest score. */
export function search(problem: Problem, options?: SearchSettings & Resumable<Search>): Promise<Search> {
  return study<Landscape, Search>("planSearch", problem, options, (found) => ({
    ...found,
    best: found.trials.reduce((best, own) => (own.score < best.score ? own : best)).solution,
  }));
}

type Model = (inputs: number[]) => number | Promise<number>;

async function analyze<Indices>(
  isMorris: boolean,
  model: Model,
  ranges: [number, number][],
  options: object,
): Promise<Indices> {
  const isRange = (own: unknown): boolean =>
    Array.isArray(own) && own.length === 2 && own.every(Number.isFinite) && own[0] < own[1];
  if (!Array.isArray(ranges) || !ranges.every(isRange))
    throw new ProblemError("ranges", "Give [low, high] for each input.");
  const inputs = [isMorris, ranges.length, toJson(options, "options")];
  const design = await shortCalls.call<Float64Array>("analyze", [...inputs, undefined]);
  const outputs = new Float64Array(design.length / ranges.length);
  for (const index of outputs.keys()) {
    const point = ranges.map(([low, high], input) => low + design[index * ranges.length + input] * (high - low));
    outputs[index] = await model(point);
    if (!Number.isFinite(outputs[index]))
      throw new ProblemError("model", `The function is not a finite number at ${point.join(", ")}.`);
  }
  return shortCalls.call("analyze", [...inputs, outputs]);
}

/** Morris's indices of any function, with inputs uniform on `ranges`. */
export function morris(
  model: Model,
  ranges: [number, number][],
  options: { trajectories?: number; seed?: number } = {},
): Promise<Morris> {
  return analyze(true, model, ranges, options);
}

/** eFAST's indices of any function, with inputs uniform on `ranges`. */
export function efast(
  model: Model,
  ranges: [number, number][],
  options: { samples?: number; seed?: number } = {},
): Promise<Efast> {
  return analyze(false, model, ranges, options);
}
