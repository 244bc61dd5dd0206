import { ProblemError } from "./error.js";
import { type Axis, type Points, toCoordinates, toText } from "./input.js";
import { spread } from "./spread.js";
import type { Problem, Report } from "./types.js";

export interface EvaluateOptions {
  /** Evaluate at every combination of the coordinates, with x varying fastest. Fields are far faster this way. */
  grid?: boolean;
  signal?: AbortSignal;
}

/** A solution as it comes from a worker. */
export interface SolutionData {
  problem: Problem;
  report: Report;
  /** x, y, z and t of one point after another. */
  points: Float64Array;
  bytes: Uint8Array;
}

/** A solved problem. It is plain data: it outlives any worker, and needs no disposal. */
export class Solution {
  readonly problem: Problem;
  readonly report: Report;
  /** Up to about 4,000 of the points that training last used. */
  readonly points: Partial<Record<Axis, Float64Array>> = {};
  /** The safetensors file that holds all of this. */
  readonly bytes: Uint8Array;

  /** Solutions come from `solve`, `finiteDifference` and `load`. */
  constructor({ problem, report, points, bytes }: SolutionData) {
    this.problem = problem;
    this.report = report;
    this.bytes = bytes;
    for (const [index, axis] of (["x", "y", "z", "t"] as const).entries()) {
      if (problem.domain[axis]) this.points[axis] = points.filter((_, entry) => entry % 4 === index);
    }
  }

  /** Any formula at the points. It is NaN outside the region. */
  async evaluate(
    formula: string,
    points: Points,
    { grid = false, signal }: EvaluateOptions = {},
  ): Promise<Float64Array> {
    return spread("evaluateSolution", [this.bytes, toText(formula, "formula")], toCoordinates(points, grid), signal);
  }

  /** One safetensors file with the weights, the problem and the report. */
  save(): Promise<Uint8Array> {
    return Promise.resolve(this.bytes.slice());
  }
}

export function bytesOf(solution: unknown, path = "solution"): Uint8Array {
  const bytes: unknown = (solution as Solution | undefined)?.bytes;
  if (!(bytes instanceof Uint8Array)) throw new ProblemError(path, "Give a Solution, such as await solve(problem).");
  return bytes;
}
