// Turns what callers pass into what the wasm module reads.

import { ProblemError } from "./error.js";

export type Axis = "x" | "y" | "z" | "t";

/** Coordinates for each axis of the domain. A single number serves every point. */
export type Points = Partial<Record<Axis, number | ArrayLike<number>>>;

/** JSON would write NaN as null, which reads as "not given". As text it is refused by name. */
function keepMeaning(_key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  return ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
}

export function toJson(value: unknown, path: string): string {
  try {
    return JSON.stringify(value ?? null, keepMeaning);
  } catch (error) {
    throw new ProblemError(path, `This cannot be written as JSON: ${(error as Error).message}`);
  }
}

function toColumn(axis: string, given: unknown): Float64Array {
  if (given instanceof Float64Array) return given;
  const column: unknown = typeof given === "number" ? [given] : given;
  const isList =
    ArrayBuffer.isView(column) || (Array.isArray(column) && column.every((entry) => typeof entry === "number"));
  if (!isList) throw new ProblemError(`points.${axis}`, "This must be a number or a list of numbers.");
  return Float64Array.from(column as ArrayLike<number>);
}

/** The formula, the axes' names and their columns. */
export function toQuery(formula: unknown, points: unknown): [string, string[], Float64Array[]] {
  if (typeof formula !== "string") throw new ProblemError("formula", 'This must be text, such as "u_x".');
  if (typeof points !== "object" || points === null || Array.isArray(points)) {
    throw new ProblemError("points", "Give a list for each axis, such as { x: [1, 2], y: [5, 5] }.");
  }
  const entries = Object.entries(points);
  return [formula, entries.map(([axis]) => axis), entries.map(([axis, given]) => toColumn(axis, given))];
}

export function toBytes(bytes: unknown): Uint8Array {
  if (bytes instanceof ArrayBuffer) return new Uint8Array(bytes);
  if (bytes instanceof Uint8Array) return bytes;
  throw new ProblemError("file", "Give the bytes of a saved model, as a Uint8Array or an ArrayBuffer.");
}
