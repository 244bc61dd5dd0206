// Turns what callers pass into what the wasm module reads.

import { ProblemError } from "./error.js";
import { LIMITS } from "./limits.js";
import type { CallOptions } from "./pool.js";

export type Axis = "x" | "y" | "z" | "t";

/** Coordinates for each axis of the domain. A single number serves every point. */
export type Points = Partial<Record<Axis, number | ArrayLike<number>>>;

/** JSON would write NaN as null, which reads as "not given". As text it is refused by name. */
function keepMeaning(_key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  return ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
}

export function requireBytes(bytes: number, limit: number, path = "file"): void {
  if (bytes > limit)
    throw new ProblemError(path, `This has ${Math.ceil(bytes / 1e6)} MB, and the limit is ${limit / 1e6} MB.`);
}

export function toJson(value: unknown, path: string): string {
  const text = stringify(value, path);
  requireBytes(text.length, LIMITS.jsonBytes, path);
  return text;
}

function stringify(value: unknown, path: string): string {
  try {
    return JSON.stringify(value ?? null, keepMeaning) ?? "null";
  } catch (error) {
    throw new ProblemError(path, `This cannot be written as JSON: ${(error as Error).message}`);
  }
}

function toColumn(axis: string, given: unknown): Float64Array {
  if (Number((given as ArrayLike<number> | undefined)?.length) > LIMITS.evaluationPoints)
    throw new ProblemError(
      "points",
      `One call takes at most ${LIMITS.evaluationPoints} points. Split them over several.`,
    );
  if (given instanceof Float64Array) return given;
  const column: unknown = typeof given === "number" ? [given] : given;
  const isList =
    ArrayBuffer.isView(column) || (Array.isArray(column) && column.every((entry) => typeof entry === "number"));
  if (!isList) throw new ProblemError(`points.${axis}`, "This must be a number or a list of numbers.");
  return Float64Array.from(column as ArrayLike<number>);
}

export function toText(text: unknown, path: string): string {
  if (typeof text !== "string") throw new ProblemError(path, "This must be text in quotes.");
  return text;
}

export interface Coordinates {
  axes: string[];
  columns: Float64Array[];
  isGrid: boolean;
}

export function toCoordinates(points: unknown, isGrid: boolean): Coordinates {
  if (typeof points !== "object" || points === null || Array.isArray(points)) {
    throw new ProblemError("points", "Give a list for each axis, such as { x: [1, 2], y: [5, 5] }.");
  }
  const axes = Object.keys(points).sort();
  return {
    axes,
    columns: axes.map((axis) => toColumn(axis, (points as Points)[axis as Axis])),
    isGrid: Boolean(isGrid),
  };
}

/** Parts a call's own options from those that every long call takes. */
export function split<Given extends CallOptions<never>>(
  options: Given | undefined,
  path: string,
): [Omit<Given, keyof CallOptions<never>>, Pick<Given, keyof CallOptions<never>>] {
  if (typeof (options ?? {}) !== "object") throw new ProblemError(path, "This must be an object, written {...}.");
  const { onProgress, onDownload, signal, ...own } = options ?? ({} as Given);
  return [own, { onProgress, onDownload, signal }];
}

export function toBytes(bytes: unknown): Uint8Array {
  if (!(bytes instanceof ArrayBuffer || bytes instanceof Uint8Array))
    throw new ProblemError("file", "Give the bytes of a saved model, as a Uint8Array or an ArrayBuffer.");
  requireBytes(bytes.byteLength, LIMITS.modelBytes);
  return bytes instanceof Uint8Array ? bytes : new Uint8Array(bytes);
}

/** JSON in which the order of keys does not matter. */
export function canonical(value: unknown): string {
  return JSON.stringify(JSON.parse(stringify(value, "options")), (_, own: unknown) =>
    own?.constructor === Object ? Object.fromEntries(Object.entries(own).sort(([a], [b]) => (a < b ? -1 : 1))) : own,
  );
}
