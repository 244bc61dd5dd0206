// A solution's values on a grid, as other programs read them.

import { range } from "d3-array";
import { csvFormatRows } from "d3-dsv";
import type { Run } from "../lab/run.js";
import { axesOf, endsOf, hasExact, line, spaceOf } from "../lab/slice.js";
import { unitOf, withUnit } from "../lab/units.js";
import { evaluate, type Points, type Solution } from "../library/pinnlab.js";

interface Column {
  name: string;
  unit: string | undefined;
  values: Float64Array;
}

/** Every unknown, field and flux. Those that are solved for come from each solver, and from `exact`. */
function columnsOn({ problem, outline, reference }: Run, solution: Solution, points: Points): Promise<Column[]> {
  const fluxes = outline.hasFlow ? spaceOf(outline).map((axis) => `flux.${axis}`) : [];
  const column = async (formula: string, suffix: string, source: Solution | undefined): Promise<Column> => ({
    name: formula + suffix,
    unit: unitOf(problem, formula),
    values: await (source
      ? source.evaluate(formula, points, { grid: true })
      : evaluate(problem, formula, points, { grid: true, exact: true })),
  });
  const solved = [...problem.unknowns, ...fluxes];
  return Promise.all([
    ...[...solved, ...Object.keys(problem.fields ?? {})].map((own) => column(own, "", solution)),
    ...(reference ? solved.map((own) => column(own, " finite differences", reference)) : []),
    ...(hasExact(problem) ? solved.map((own) => column(own, " exact", undefined)) : []),
  ]);
}

/** Each heading begins with a declared name, so no text of the user's can start a spreadsheet's formula. */
export async function toCsv(run: Run, solution: Solution, count: number): Promise<Blob> {
  const axes = axesOf(run.outline);
  const lines = axes.map((axis) => line(run.outline, axis, count));
  const columns = await columnsOn(run, solution, Object.fromEntries(axes.map((axis, slot) => [axis, lines[slot]])));
  const all = [...axes.map((name) => ({ name, unit: unitOf(run.problem, name) })), ...columns];
  // A spreadsheet that splits at semicolons or tabs would start a new cell inside a unit.
  const headings = all.map(({ name, unit }) => withUnit(name, unit?.replace(/[;\s"]+/g, " ")));
  const row = (index: number): string =>
    [
      ...lines.map((own, slot) => own[Math.floor(index / count ** slot) % count]),
      ...columns.map(({ values }) => (Number.isFinite(values[index]) ? values[index] : "")),
    ].join();
  return new Blob([
    "\ufeff",
    csvFormatRows([headings]),
    "\n",
    range(count ** axes.length)
      .map(row)
      .join("\n"),
    "\n",
  ]);
}

/** The legacy format, in binary, since its text form cannot hold the NaN that marks the outside. */
export async function toVtk(run: Run, solution: Solution, count: number, t: number): Promise<Blob> {
  const { outline } = run;
  const points = Object.fromEntries(
    axesOf(outline).map((axis) => [axis, axis === "t" ? t : line(outline, axis, count)]),
  );
  const axes = (["x", "y", "z"] as const).map((axis) => outline.domain[axis]);
  const header = [
    "# vtk DataFile Version 3.0\npinnlab\nBINARY\nDATASET STRUCTURED_POINTS",
    `DIMENSIONS ${axes.map((ends) => (ends ? count : 1)).join(" ")}`,
    `ORIGIN ${axes.map((ends) => ends?.[0] ?? 0).join(" ")}`,
    `SPACING ${axes.map((ends) => (ends ? (ends[1] - ends[0]) / (count - 1) : 1)).join(" ")}`,
    `POINT_DATA ${count ** spaceOf(outline).length}\n`,
  ];
  const array = ({ name, values }: Column): BlobPart[] => {
    const bigEndian = new DataView(new ArrayBuffer(values.byteLength));
    values.forEach((value, index) => bigEndian.setFloat64(8 * index, value));
    return [
      `SCALARS ${encodeURIComponent(name.replaceAll(" ", "_"))} double 1\nLOOKUP_TABLE default\n`,
      bigEndian,
      "\n",
    ];
  };
  return new Blob([header.join("\n"), ...(await columnsOn(run, solution, points)).flatMap(array)]);
}

/** Square cells, about `count` along the longer side, or a grid field's own cells so that it comes back as it was. */
export async function toEsri(
  { problem, outline }: Run,
  solution: Solution,
  formula: string,
  count: number,
  held: { t: number; z: number },
): Promise<string> {
  const [across, up] = spaceOf(outline);
  const ends = [across, up].map((axis) => endsOf(outline, axis));
  const [width, height] = problem.fields?.[formula.trim()]?.spacing ?? [];
  const size = width && width === height ? width : Math.max(...ends.map(([low, high]) => high - low)) / (count - 1);
  const [xs, ys] = ends.map(([low, high]) =>
    range(Math.ceil((high - low) / size - 1e-9)).map((cell) => low + (cell + 0.5) * size),
  );
  const rest = axesOf(outline)
    .slice(2)
    .map((axis): [string, number] => [axis, held[axis as "t" | "z"]]);
  const values = await solution.evaluate(
    formula,
    { [across]: xs, [up]: ys, ...Object.fromEntries(rest) },
    { grid: true },
  );
  const row = (index: number): string =>
    Array.from(values.subarray(index * xs.length, (index + 1) * xs.length), (own) =>
      Number.isFinite(own) ? own : -9999,
    ).join(" ");
  const header = {
    ncols: xs.length,
    nrows: ys.length,
    xllcorner: ends[0][0],
    yllcorner: ends[1][0],
    cellsize: size,
    NODATA_value: -9999,
  };
  return [...Object.entries(header).map((pair) => pair.join(" ")), ...range(ys.length).reverse().map(row), ""].join(
    "\n",
  );
}
