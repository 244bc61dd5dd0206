// Decides which pictures a run gets, and computes them.

import type { Axis, Points, Solution } from "../library/pinnlab.js";
import { rangeOf } from "../plots/format.js";
import type { LineData, Series } from "../plots/lines.js";
import type { MapData } from "../plots/map.js";
import type { Run } from "./run.js";
import { axesOf, coordinate, endsOf, gridOf, hasExact, line, sample, type Source } from "./slice.js";

export interface View {
  formula: string;
  /** Where each axis is held when it is not drawn, from 0 to 1. */
  shares: Record<Axis, number>;
  /** The space axis that a 3-D slice holds. */
  across: Axis;
  showsPoints: boolean;
  /** Whether the second picture is the exact answer, in place of finite differences. */
  showsExact: boolean;
}

export interface Panel {
  title: string;
  /** A large picture, or one that takes the whole width. */
  size?: "large" | "wide";
  map?: MapData | undefined;
  lines?: LineData | undefined;
}

const MAP_POINTS = 180;
const LINE_POINTS = 800;
/** Training points within this share of a slice are drawn on it. */
const SLAB = 0.06;

type Values = Float64Array | undefined;

interface Layers {
  network: Values;
  reference: Values;
  exact: Values;
  error: Values;
  residual: Values;
}

async function layersOn(run: Run, formula: string, grid: Points): Promise<Layers> {
  const of = async (source: Source | undefined, own: string): Promise<Values> => source && sample(source, own, grid);
  const equation = `equations[${Math.max(0, run.problem.unknowns.indexOf(formula))}]`;
  const [network, reference, exact, residual] = await Promise.all([
    of(run.solution, formula),
    of(run.reference, formula),
    of(hasExact(run.problem) ? run.problem : undefined, formula),
    of(run.solution, equation),
  ]);
  const truth = exact ?? reference;
  return { network, reference, exact, residual, error: truth && network?.map((value, index) => value - truth[index]) };
}

function labelOf(run: Run, name: string): string {
  const unit = run.problem.units?.[name];
  return typeof unit === "string" ? `${name} (${unit})` : name;
}

function errorTitle(run: Run): string {
  return hasExact(run.problem) ? "Error: network − exact" : "Network − finite differences";
}

function fieldsOf(run: Run, grid: Points): Promise<[string, Float64Array][]> {
  const names = Object.keys(run.problem.fields ?? {});
  return Promise.all(
    names.map(async (name): Promise<[string, Float64Array]> => [
      `ln ${name}`,
      await sample(run.problem, `log(${name})`, grid),
    ]),
  );
}

/** The values over the whole domain, coarsely, so that colours keep their meaning as a slice moves. */
async function overall(run: Run, view: View): Promise<Values> {
  const axes = axesOf(run.outline);
  const source = hasExact(run.problem) ? run.problem : (run.reference ?? run.solution);
  return (
    source && sample(source, view.formula, gridOf(run.outline, axes, [0, 200, 48, 17, 9][axes.length], view.shares))
  );
}

function dotsOn(solution: Solution | undefined, run: Run, view: View, [a, b]: Axis[]): [number, number][] {
  const points = solution?.points ?? {};
  const isNear = (axis: Axis, index: number): boolean => {
    const [low, high] = endsOf(run.outline, axis);
    const at = points[axis]?.[index];
    return (
      axis === a || axis === b || at === undefined || Math.abs((at - low) / (high - low) - view.shares[axis]) < SLAB
    );
  };
  const all = Array.from(points[a] ?? [], (x, index): [number, number] => [x, points[b]?.[index] ?? 0]);
  return all.filter((_, index) => axesOf(run.outline).every((axis) => isNear(axis, index)));
}

async function mapPanels(run: Run, view: View, shown: Axis[]): Promise<Panel[]> {
  const grid = gridOf(run.outline, shown, MAP_POINTS, view.shares);
  const [layers, fields, whole] = await Promise.all([
    layersOn(run, view.formula, grid),
    fieldsOf(run, grid),
    overall(run, view),
  ]);
  const [x, y] = shown.map((axis) => ({
    label: labelOf(run, axis),
    range: endsOf(run.outline, axis),
    count: MAP_POINTS,
  }));
  const isSpaceTime = shown[1] === "t";
  const aspect = isSpaceTime ? 1.6 : Math.min(5, Math.max(0.5, (x.range[1] - x.range[0]) / (y.range[1] - y.range[0])));
  const cursor = isSpaceTime ? coordinate(run.outline, "t", view.shares.t) : undefined;
  const map = (values: Values, scheme: MapData["scheme"], range = rangeOf(values)): MapData | undefined =>
    values && { values, x, y, range, scheme, aspect, cursor };
  const signed = (values: Values): MapData | undefined => {
    const size = Math.max(...rangeOf(values, [0]).map(Math.abs));
    return map(values, "signed", [-size, size]);
  };
  const other = view.showsExact && layers.exact ? layers.exact : layers.reference;
  const range = rangeOf(whole, layers.exact ?? other ?? layers.network);
  const [residual, name] = [signed(layers.residual), labelOf(run, view.formula)];
  const dots = view.showsPoints ? dotsOn(run.solution, run, view, shown) : undefined;
  return [
    { title: `Network: ${name}`, size: "large", map: map(layers.network, "solution", range) },
    {
      title: `${other && other === layers.exact ? "Exact" : "Finite differences"}: ${name}`,
      size: "large",
      map: map(other, "solution", range),
    },
    ...fields.map(([title, values]) => ({ title, map: map(values, "field") })),
    { title: errorTitle(run), map: signed(layers.error) },
    { title: dots ? "Residual and training points" : "Residual", map: residual && { ...residual, dots } },
  ];
}

async function linePanels(run: Run, view: View, axis: Axis): Promise<Panel[]> {
  const grid = gridOf(run.outline, [axis], LINE_POINTS, view.shares);
  const [layers, fields, whole] = await Promise.all([
    layersOn(run, view.formula, grid),
    fieldsOf(run, grid),
    overall(run, view),
  ]);
  const x = line(run.outline, axis, LINE_POINTS);
  const plot = (height: number, ...all: [string, Values, Series["style"]?][]): LineData | undefined => {
    const series = all.flatMap(([label, values, style]) => (values ? [{ label, values, style }] : []));
    return series.length > 0 ? { x, xLabel: labelOf(run, axis), series, height } : undefined;
  };
  const other =
    view.showsExact && layers.exact
      ? (["Exact", layers.exact] as const)
      : (["Finite differences", layers.reference] as const);
  const main = plot(260, ["Network", layers.network], [...other, "dashed"]);
  const dots = view.showsPoints ? new Float64Array(LINE_POINTS).fill(NaN) : undefined;
  for (const [at] of dots ? dotsOn(run.solution, run, view, [axis]) : []) {
    if (dots) dots[Math.round(((at - x[0]) / (x[LINE_POINTS - 1] - x[0])) * (LINE_POINTS - 1))] = 0;
  }
  return [
    {
      title: labelOf(run, view.formula),
      size: "wide",
      lines: main && { ...main, range: rangeOf(whole, other[1], layers.network) },
    },
    ...fields.map(([title, values]) => ({ title, lines: plot(170, [title, values]) })),
    { title: errorTitle(run), lines: plot(170, ["Error", layers.error]) },
    { title: "Residual", lines: plot(170, ["Residual", layers.residual], ["Training points", dots, "dots"]) },
  ];
}

/** Lines for one axis, a line and space-time maps for one in space and time, and otherwise maps of a slice. */
export async function panelsOf(run: Run, view: View): Promise<Panel[]> {
  const axes = axesOf(run.outline);
  const space = axes.filter((axis) => axis !== "t");
  if (axes.length === 1) return linePanels(run, view, axes[0]);
  if (space.length > 1)
    return mapPanels(
      run,
      view,
      space.filter((axis) => space.length === 2 || axis !== view.across),
    );
  const [[profile], maps] = await Promise.all([linePanels(run, view, space[0]), mapPanels(run, view, axes)]);
  return [profile, ...maps];
}
