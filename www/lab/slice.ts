// Which cut through the domain is drawn, and the values on it.

import { range } from "d3-array";
import { type Axis, evaluate, type Outline, type Points, type Problem, Solution } from "../library/pinnlab.js";

const AXES = ["x", "y", "z", "t"] as const;

export function axesOf({ domain }: Outline): Axis[] {
  return AXES.filter((axis) => domain[axis]);
}

export function endsOf({ domain }: Outline, axis: Axis): [number, number] {
  return domain[axis] ?? [0, 1];
}

export function coordinate(outline: Outline, axis: Axis, share: number): number {
  const [low, high] = endsOf(outline, axis);
  return low + share * (high - low);
}

export function line(outline: Outline, axis: Axis, count: number): number[] {
  return range(count).map((index) => coordinate(outline, axis, index / (count - 1)));
}

/** `count` points along each of `shown`, with every other axis held at its share of the way along. */
export function gridOf(outline: Outline, shown: Axis[], count: number, shares: Record<Axis, number>): Points {
  const entry = (axis: Axis): [Axis, number | number[]] => [
    axis,
    shown.includes(axis) ? line(outline, axis, count) : coordinate(outline, axis, shares[axis]),
  ];
  return Object.fromEntries(axesOf(outline).map(entry));
}

/** A solution, or a problem for its fields and exact formulas. */
export type Source = Solution | Problem;

const KEPT = 12;
const caches = new WeakMap<Source, Map<string, Promise<Float64Array>>>();

/** A formula on a grid. The latest few are remembered, since most pictures stay as they are while one changes. */
export function sample(source: Source, formula: string, grid: Points): Promise<Float64Array> {
  const cache = caches.get(source) ?? new Map<string, Promise<Float64Array>>();
  caches.set(source, cache);
  const key = JSON.stringify([formula, grid]);
  const fresh = (): Promise<Float64Array> =>
    source instanceof Solution
      ? source.evaluate(formula, grid, { grid: true })
      : evaluate(source, formula, grid, { grid: true, exact: hasExact(source) });
  const values = cache.get(key) ?? fresh();
  cache.delete(key);
  cache.set(key, values);
  for (const old of [...cache.keys()].slice(0, -KEPT)) cache.delete(old);
  return values;
}

export function hasExact(problem: Problem): boolean {
  return problem.unknowns.every((name) => problem.exact?.[name] !== undefined);
}
