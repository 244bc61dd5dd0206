// The problems of the race against DeepXDE, as points, targets and scales that its script can train on.

import { example, LIBRARY_URL, readProblem } from "../shared.js";

/** @type {import("../shared.js").Library} */
const { evaluate, inspect } = await import(LIBRARY_URL);

/**
 * @typedef {object} Case
 * @property {import("../shared.js").Stored} problem
 * @property {string[]} equations Sums of terms that both pinnlab and Python can read.
 * @property {Record<string, string>} [faces] What is prescribed on a face such as `y0`, where it is not the unknown.
 * @property {(unit: number[]) => number[]} [place] From the unit cube to a region that is no box.
 * @property {number} [penalty] DeepXDE's weight on the conditions, where trials found one better than 1.
 * @property {(point: number[]) => number} [answer] For a problem with no `exact`.
 */

/** @param {string} axes */
const darcy = (axes) => [[...axes].map((axis) => `h_${axis}${axis} + K_${axis}/K*h_${axis}`).join(" + ")];
const sineGordon = ["u_tt - u_xx + sin(u)"];
const sides = { y0: "h_y", y1: "h_y" };

/** @param {number[]} unit */
function quarterAnnulus([area, turn, t]) {
  const [radius, angle] = [Math.sqrt(1 + 15 * area), (turn * Math.PI) / 2];
  return [radius * Math.cos(angle), radius * Math.sin(angle), t];
}

/**
 * Burgers' equation from u = −sin πx, by the Cole–Hopf integral.
 * @param {number[]} point
 */
function coleHopf([x, t]) {
  const viscosity = 0.01 / Math.PI;
  let [top, bottom] = [0, 0];
  for (let z = -12; z <= 12; z += 0.02) {
    const angle = Math.PI * (x - z * Math.sqrt(4 * viscosity * t));
    const weight = Math.exp(-Math.cos(angle) / (2 * Math.PI * viscosity) - z * z);
    [top, bottom] = [top - Math.sin(angle) * weight, bottom + weight];
  }
  return top / bottom;
}

/** @type {Record<string, Case>} */
export const CASES = {
  "darcy-1d": { problem: example("darcy-1d"), equations: darcy("x") },
  "darcy-2d": { problem: example("darcy-2d"), equations: darcy("xy"), faces: sides },
  "darcy-3d": { problem: example("darcy-3d"), equations: darcy("xyz"), faces: { ...sides, z0: "h_z", z1: "h_z" } },
  wave: { problem: example("wave"), equations: ["u_tt - u_xx"], penalty: 0.01 },
  breather: { problem: example("breather"), equations: sineGordon },
  "kink-kink": { problem: example("kink-kink"), equations: sineGordon, penalty: 30 },
  "kink-antikink": { problem: example("kink-antikink"), equations: sineGordon, penalty: 5 },
  "annulus-wave": { problem: example("annulus-wave"), equations: ["u_tt - u_xx - u_yy"], place: quarterAnnulus },
  elastodynamics: {
    problem: example("elastodynamics"),
    equations: ["u_tt - 3*u_xx - u_yy - 2*v_xy", "v_tt - v_xx - 3*v_yy - 2*u_xy"],
    place: quarterAnnulus,
  },
  "darcy-front": { problem: example("darcy-front"), equations: darcy("xy"), faces: sides },
  burgers: { problem: example("burgers"), equations: ["u_t + u*u_x - 0.00318309886*u_xx"], answer: coleHopf },
  "ogata-banks": {
    problem: readProblem("bench/problems/ogata-banks.json"),
    equations: ["c_t + 0.00001*c_x - 0.00001*c_xx"],
    faces: { x1: "c_x" },
  },
  "point-charge": {
    problem: readProblem("bench/problems/point-charge.json"),
    equations: ["u_xx + u_yy + u_zz"],
    faces: { x1: "u_x + 2*u" },
    penalty: 30,
  },
};

/** @param {number[]} values */
const size = (values) => Math.hypot(...values) / Math.sqrt(values.length);

/**
 * Evenly spread points in a unit cube, by Roberts's additive recurrence.
 * @type {(dimensions: number, count: number, skip?: number) => number[][]}
 */
function spreadPoints(dimensions, count, skip = 0) {
  const root = [2, 1.618033988749895, 1.324717957244746, 1.2207440846057596][dimensions];
  return Array.from({ length: count }, (_, index) =>
    Array.from({ length: dimensions }, (_, axis) => (0.5 + (index + skip) / root ** (axis + 1)) % 1),
  );
}

/** @type {(axes: string[], points: number[][]) => Record<string, number[]>} */
export const byAxis = (axes, points) =>
  Object.fromEntries(axes.map((axis, index) => [axis, points.map((point) => point[index])]));

/**
 * The peer is told the true size of each unknown and each term, which is better scaling than a user could guess.
 * @param {Case} given
 */
export async function describe({ problem, equations, faces = {}, place, answer }) {
  const { domain } = await inspect(problem);
  const [axes, box] = [Object.keys(domain), Object.values(domain)];
  const locate = place ?? ((unit) => unit.map((share, axis) => box[axis][0] + share * (box[axis][1] - box[axis][0])));
  const known = { exact: { u: "-sin(pi*x)" }, ...problem };
  /** @type {(formula: string, points: number[][]) => Promise<number[]>} */
  const exactly = async (formula, points) => [
    ...(await evaluate(known, formula, byAxis(axes, points), { exact: true })),
  ];
  const inside = spreadPoints(axes.length, [0, 512, 2500, 3000][axes.length]).map(locate);
  /** @type {(formula: string, points: number[][], isZero?: boolean) => Promise<object>} */
  const term = async (formula, points, isZero) => ({
    formula,
    points,
    target: await exactly(isZero ? "0" : formula, points),
    size: Math.max(
      ...(await Promise.all(formula.split(/ [+-] /).map(async (part) => size(await exactly(part, inside))))),
    ),
  });

  const conditions = [];
  for (const [index, axis] of axes.entries()) {
    for (const end of axis === "t" ? [0] : [0, 1]) {
      const units = spreadPoints(axes.length - 1, [0, 1, 128, 192][axes.length]);
      const points = units.map((unit) => locate(unit.toSpliced(index, 0, end)));
      const speeds = axis === "t" && equations[0].includes("_tt") ? problem.unknowns.map((name) => `${name}_t`) : [];
      for (const formula of faces[axis + end] ? [faces[axis + end]] : [...problem.unknowns, ...speeds])
        conditions.push(await term(formula, points));
    }
  }
  const tests = spreadPoints(axes.length, 10_000, 50_000).map(locate);
  const coefficients = [...new Set(equations.join().match(/K\w*/g))];
  return {
    axes,
    box,
    unknowns: problem.unknowns,
    equations: await Promise.all(equations.map((formula) => term(formula, inside, !problem.manufactured))),
    coefficients: Object.fromEntries(await Promise.all(coefficients.map(async (K) => [K, await exactly(K, inside)]))),
    conditions,
    tests,
    answers: answer ? [tests.map(answer)] : await Promise.all(problem.unknowns.map((name) => exactly(name, tests))),
  };
}
