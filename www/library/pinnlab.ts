// The library's public face. `docs/api.md` describes it.

import { toText } from "./input.js";
import { shortCalls } from "./pool.js";

export { type Adapter, findAdapter } from "./adapter.js";
export * from "./aquifer.js";
export * from "./ensemble.js";
export { ProblemError } from "./error.js";
export type { Axis, Points } from "./input.js";
export { Pacer } from "./pacer.js";
export type { Overrides } from "./paths.js";
export * from "./pipeline.js";
export type { CallOptions } from "./pool.js";
export { type EvaluateOptions, Solution } from "./solution.js";
export * from "./solve.js";
export {
  efast,
  morris,
  type Resumable,
  search,
  type Search,
  sensitivity,
  type Sensitivity,
  type Trial,
} from "./tuning.js";
export type * from "./types.js";

/** A formula or an equation as MathML, or undefined if it does not parse. */
export async function typeset(formula: string): Promise<string | undefined> {
  return shortCalls.call("typeset", [toText(formula, "formula")]);
}

/** A seed from the system's entropy. */
export async function randomSeed(): Promise<number> {
  return shortCalls.call("randomSeed", []);
}
