// Which cut through the domain is drawn, and the values on it.

import { range } from "d3-array";
import { type Axis, evaluate, type Outline, type Points, type Problem, Solution } from "../library/pinnlab.js";
import { formatWithin, rangeOf } from "../plots/format.js";
import type { LineData, Series } from "../plots/lines.js";
import type { MapData } from "../plots/map.js";
import { labelOf } from "./units.js";
import type { Panel } from "./widgets.js";

const AXES = ["x", "y", "z", "t"] as const;
/** A line has this many times the points of one side of a map. */
const LINE_FACTOR = 5;
/** Width over height of a map that need not keep its shape. */
const FREE_ASPECT = 1.6;

export interface Cut {
  /** Where each axis is held when it is not drawn, from 0 to 1. */
  shares: Record<Axis, number>;
  /** The space axis that a 3-D slice holds. */
  across: Axis;
  isStretched: boolean;
}

export function axesOf({ domain }: Outline): Axis[] {
  return AXES.filter((axis) => domain[axis]);
}

export function spaceOf(outline: Outline): Axis[] {
  return axesOf(outline).filter((axis) => axis !== "t");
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

export type Curve = [label: string, values: Float64Array | undefined, style?: Series["style"]];

/** A grid on one or two axes, and the pictures of values on it. */
export interface Frame {
  shown: Axis[];
  grid: Points;
  map(values: Float64Array, scheme: MapData["scheme"], bar: string, range?: [number, number]): MapData;
  lines(height: number, ...curves: Curve[]): LineData | undefined;
  /** Whichever of the two suits the axes. */
  panel(title: string, values: Float64Array, scheme: MapData["scheme"], label: string): Panel;
  /** The place of one of the grid's points. */
  describe(point: number): string;
}

function usualAxes(outline: Outline, cut: Cut): Axis[] {
  const space = spaceOf(outline);
  return space.length === 0 ? ["t"] : space.filter((axis) => space.length < 3 || axis !== cut.across);
}

export function frameOf(
  { problem, outline }: { problem: Problem; outline: Outline },
  cut: Cut,
  side: number,
  shown = usualAxes(outline, cut),
): Frame {
  const count = shown.length === 1 ? LINE_FACTOR * side : side;
  const [x, y] = shown.map((axis) => ({ label: labelOf(problem, axis), range: endsOf(outline, axis), count }));
  const frame: Frame = {
    shown,
    grid: gridOf(outline, shown, count, cut.shares),
    map: (values, scheme, bar, own = rangeOf(values)) => ({
      ...{ values, x, y, scheme, bar, range: own },
      aspect: cut.isStretched || shown[1] === "t" ? FREE_ASPECT : (x.range[1] - x.range[0]) / (y.range[1] - y.range[0]),
      cursor: shown[1] === "t" ? coordinate(outline, "t", cut.shares.t) : undefined,
      contours: scheme === "solution" ? { values, range: own } : undefined,
    }),
    lines(height, ...curves) {
      const series = curves.flatMap(([label, values, style]) => (values ? [{ label, values, style }] : []));
      return series.length > 0 ? { x: line(outline, shown[0], count), xLabel: x.label, series, height } : undefined;
    },
    panel: (title, values, scheme, label) =>
      shown.length === 1
        ? { title, lines: frame.lines(240, [label, values]) }
        : { title, map: frame.map(values, scheme, label) },
    describe(point) {
      const at = (axis: Axis, slot: number): string => {
        const share = (Math.floor(point / count ** slot) % count) / (count - 1);
        return `${axis} = ${formatWithin(coordinate(outline, axis, share), endsOf(outline, axis))}`;
      };
      return shown.map(at).join(", ");
    },
  };
  return frame;
}

/** A solution, or a problem for its fields and exact formulas. */
export type Source = Solution | Problem;

const KEPT = 16;
const caches = new WeakMap<Source, Map<string, Promise<unknown>>>();

/** The latest few results for each source are kept, since most pictures stay as they are while one changes. */
export function remembered<Value>(source: Source, key: string, compute: () => Promise<Value>): Promise<Value> {
  const cache = caches.get(source) ?? new Map<string, Promise<unknown>>();
  caches.set(source, cache);
  const value = (cache.get(key) as Promise<Value> | undefined) ?? compute();
  cache.delete(key);
  cache.set(key, value);
  value.catch(() => cache.delete(key));
  for (const old of [...cache.keys()].slice(0, -KEPT)) cache.delete(old);
  return value;
}

/** A formula on a grid. */
export function sample(source: Source, formula: string, grid: Points): Promise<Float64Array> {
  return remembered(source, JSON.stringify([formula, grid]), () =>
    source instanceof Solution
      ? source.evaluate(formula, grid, { grid: true })
      : evaluate(source, formula, grid, { grid: true, exact: hasExact(source) }),
  );
}

export function hasExact(problem: Problem): boolean {
  return problem.unknowns.every((name) => problem.exact?.[name] !== undefined);
}
