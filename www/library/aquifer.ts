// What a hydrogeologist brings and reads: maps of conductivity, their statistics, and the flow through them.

import { ProblemError } from "./error.js";
import { requireBytes, toJson, toText } from "./input.js";
import { LIMITS } from "./limits.js";
import { type CallOptions, shortCalls } from "./pool.js";
import { bytesOf, type Solution } from "./solution.js";
import type { DomainSpec, FieldSpec, Flow, Heterogeneity, Problem, RasterFormat, RasterOptions } from "./types.js";

export interface Raster {
  format: RasterFormat;
  field: Required<Pick<FieldSpec, "kind" | "shape" | "origin" | "spacing" | "values">>;
  /** The smallest box that holds every active cell. */
  domain: DomainSpec;
}

/** Reads a file's text as a `grid` field. Where the file does not say something, it rejects with that option as `path`. */
export async function readRaster(text: string, options: RasterOptions = {}): Promise<Raster> {
  if (typeof text !== "string") throw new ProblemError("file", "Give the file's text.");
  requireBytes(text.length, LIMITS.rasterBytes);
  return shortCalls.call("readRaster", [text, toJson(options, "options")]);
}

/** The water budget, the effective conductivity and streamlines. */
export async function flow(solution: Solution, { signal }: CallOptions<never> = {}): Promise<Flow> {
  return shortCalls.call("flow", [bytesOf(solution)], { signal });
}

/** The histogram and the covariance of a field's logarithm. */
export async function heterogeneity(problem: Problem, field: string): Promise<Heterogeneity> {
  return shortCalls.call("heterogeneity", [toJson(problem, "problem"), toText(field, "field")]);
}
