// Evaluates many points on several workers. The parts depend only on the input, so the values do not depend on the cores.

import type { Coordinates } from "./input.js";
import { LIMITS } from "./limits.js";
import { shortCalls } from "./pool.js";

/** The fewest scattered points, and points of a grid, that pay for a part of their own. */
const LEAST = [1 << 14, 1 << 17];
const MOST_PARTS = 4;

/** Equal ranges of the points, or of a grid's slowest axis. Each repeats the reading of `bytes` of problem or model. */
function partsOf(whole: Coordinates, bytes: number): Coordinates[] {
  const { axes, columns, isGrid } = whole;
  const lengths = columns.map(({ length }) => length);
  const slowest = [..."tzyx"].map((axis) => axes.indexOf(axis)).find((index) => lengths[index] > 1) ?? -1;
  const [length, isCut] = [
    lengths[slowest],
    (index: number): boolean => (isGrid ? index === slowest : lengths[index] !== 1),
  ];
  const count = isGrid ? lengths.reduce((a, b) => a * b, 1) : length;
  const parts =
    2 ** Math.floor(Math.log2(Math.min(MOST_PARTS, length, count / Math.max(LEAST[Number(isGrid)], bytes / 8))));
  // What the module will refuse goes to it whole.
  if (!(parts > 1) || count > LIMITS.evaluationPoints || lengths.some((own, index) => isCut(index) && own !== length))
    return [whole];
  const bound = (part: number): number => Math.floor((part * length) / parts);
  return Array.from({ length: parts }, (_, part) => ({
    ...whole,
    columns: columns.map((column, index) => (isCut(index) ? column.slice(bound(part), bound(part + 1)) : column)),
  }));
}

/** Calls one of the module's evaluators, whose first input is a problem or a model and whose last is the points. */
export async function spread(
  name: string,
  inputs: [string | Uint8Array, ...unknown[]],
  points: Coordinates,
  signal: AbortSignal | undefined,
): Promise<Float64Array> {
  const call = (part: Coordinates): Promise<Float64Array> => shortCalls.call(name, [...inputs, part], { signal });
  const parts = await Promise.all(partsOf(points, inputs[0].length).map(call));
  if (parts.length === 1) return parts[0];
  const values = new Float64Array(parts.reduce((sum, { length }) => sum + length, 0));
  parts.reduce((at, part) => (values.set(part, at), at + part.length), 0);
  return values;
}
