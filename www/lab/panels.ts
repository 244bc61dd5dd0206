// Decides which pictures a run gets, and computes them.

import type { Axis, Points, Solution } from "../library/pinnlab.js";
import { rangeOf } from "../plots/format.js";
import type { MapData } from "../plots/map.js";
import type { Run } from "./run.js";
import {
  axesOf,
  type Curve,
  type Cut,
  endsOf,
  frameOf,
  gridOf,
  hasExact,
  sample,
  type Source,
  spaceOf,
} from "./slice.js";
import { labelOf, logLabelOf, unitOf, withUnit } from "./units.js";
import type { Panel } from "./widgets.js";

export interface View extends Cut {
  formula: string;
  showsPoints: boolean;
  /** Whether the second picture is the exact answer, in place of finite differences. */
  showsExact: boolean;
}

const POINTS = 180;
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

function errorTitle(run: Run): string {
  return hasExact(run.problem) ? "Error: network − exact" : "Network − finite differences";
}

function fieldsOf({ problem }: Run, grid: Points): Promise<[string, Float64Array][]> {
  const names = Object.keys(problem.fields ?? {});
  return Promise.all(
    names.map(async (name): Promise<[string, Float64Array]> => [name, await sample(problem, `log(${name})`, grid)]),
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

async function slicePanels(run: Run, view: View, shown?: Axis[]): Promise<Panel[]> {
  const [{ problem }, frame] = [run, frameOf(run, view, POINTS, shown)];
  const [layers, fields, whole] = await Promise.all([
    layersOn(run, view.formula, frame.grid),
    fieldsOf(run, frame.grid),
    overall(run, view),
  ]);
  const other: Curve =
    view.showsExact && layers.exact
      ? ["Exact", layers.exact, "dashed"]
      : ["Finite differences", layers.reference, "dashed"];
  const [label, range] = [labelOf(problem, view.formula), rangeOf(whole, layers.exact ?? other[1] ?? layers.network)];
  const fieldPanels = fields.map(([name, values]) =>
    frame.panel(`ln ${name}`, values, "field", logLabelOf(problem, name)),
  );
  const dots = view.showsPoints ? dotsOn(run.solution, run, view, frame.shown) : undefined;
  if (frame.shown.length === 1) {
    const [main, [low, high]] = [
      frame.lines(260, ["Network", layers.network], other),
      endsOf(run.outline, frame.shown[0]),
    ];
    const marks = dots && layers.network?.map(() => NaN);
    for (const [at] of dots ?? []) if (marks) marks[Math.round(((at - low) / (high - low)) * (marks.length - 1))] = 0;
    return [
      { title: label, size: "wide", lines: main && { ...main, range: rangeOf(range, layers.network) } },
      ...fieldPanels.map((panel) => ({ ...panel, lines: panel.lines && { ...panel.lines, height: 170 } })),
      { title: errorTitle(run), lines: frame.lines(170, ["Error", layers.error]) },
      { title: "Residual", lines: frame.lines(170, ["Residual", layers.residual], ["Training points", marks, "dots"]) },
    ];
  }
  const signed = (values: Values, bar: string): MapData | undefined => {
    const size = Math.max(...rangeOf(values, [0]).map(Math.abs));
    return values && frame.map(values, "signed", bar, [-size, size]);
  };
  const large = ([name, values]: Curve): Panel => ({
    title: `${name}: ${view.formula}`,
    size: "large",
    map: values && frame.map(values, "solution", label, range),
  });
  const residual = signed(layers.residual, "residual");
  return [
    large(["Network", layers.network]),
    large(other),
    ...fieldPanels,
    { title: errorTitle(run), map: signed(layers.error, withUnit("difference", unitOf(problem, view.formula))) },
    { title: dots ? "Residual and training points" : "Residual", map: residual && { ...residual, dots } },
  ];
}

/** Lines for one axis, a line and space-time maps for one in space and time, and otherwise maps of a slice. */
export async function panelsOf(run: Run, view: View): Promise<Panel[]> {
  const axes = axesOf(run.outline);
  if (axes.length !== 2 || spaceOf(run.outline).length === 2) return slicePanels(run, view);
  const [[profile], maps] = await Promise.all([slicePanels(run, view), slicePanels(run, view, axes)]);
  return [profile, ...maps];
}
