// At each limit that memory depends on, the job fits in wasm's 4 GB. One step past it, it is refused.

import assert from "node:assert/strict";
import { test } from "node:test";
import { efast, ensemble, evaluate, finiteDifference, load, morris, readRaster, solve } from "pinnlab";
import { example } from "../shared.js";

const fewModes = (problem) => ({ ...problem, fields: { K: { ...problem.fields.K, modes: 10 } } });
const [wave, aquifer, block] = [example("wave"), fewModes(example("aquifer-2d")), fewModes(example("aquifer-3d"))];
const list = (length, make) => Array.from({ length }, (_, index) => make(index));
const one = (kind) => [{ kind, iterations: 1 }];
const heat = (axes) => ({
  domain: Object.fromEntries([...axes, "t"].map((axis) => [axis, [0, 1]])),
  unknowns: ["u"],
  equations: ["u_t = laplacian(u) + 1"],
  conditions: [{ on: ["boundary", "t = 0"], holds: "u = 0" }],
});
/** Eight unknowns, each tied to all the others and with a mixed derivative, which fills the factors most. */
function system(axes) {
  const unknowns = [..."abcdefgh"];
  const equations = unknowns.map((own) => `${own}_t = laplacian(${own} + (${unknowns.join("+")})/9) + ${own}_xy/9 + 1`);
  const holds = unknowns.map((own) => `${own} = 0`);
  return { ...heat(axes), unknowns, equations, conditions: [{ on: ["boundary", "t = 0"], holds }] };
}
const map = (columns, rows, value = (index) => 1 + Math.sin(index) / 2) => ({
  ...aquifer,
  fields: {
    K: {
      kind: "grid",
      shape: [columns, rows],
      origin: [0, 0],
      spacing: [20 / columns, 20 / rows],
      values: list(columns * rows, value),
    },
  },
});
const padded = (characters) => ({
  ...wave,
  meta: "m".repeat(characters - JSON.stringify({ ...wave, meta: "" }).length),
});
const brief = { optimizers: one("adam"), network: { layers: [2] } };

/** Each job takes 0 at its limit and 1 past it. Then comes the path of the refusal. */
const CASES = {
  "characters in a problem": [(past) => solve(padded(32e6 - 20 + 21 * past), brief), "problem"],
  "entries in a problem": [
    (past) => solve({ ...wave, meta: list(past ? 2.5e6 : 2.499e6, () => [0]) }, brief),
    "problem",
  ],
  "cells in a map": [
    (past) => finiteDifference(map(1000, 1000 + past)).then((own) => load(own.bytes)),
    "fields.K.shape",
  ],
  "bytes in a map's file": [
    (past) =>
      readRaster(`${"1.5 ".repeat(1000).padEnd(63_999)}\n`.repeat(1000) + " ".repeat(past), {
        values: "K",
        cellSize: 1,
        firstRow: "top",
      }),
    "file",
  ],
  "fields and modes": [
    (past) => {
      const fields = Object.fromEntries(
        list(16, (index) => [`K${index || ""}`, { ...aquifer.fields.K, modes: 1e5 + past }]),
      );
      return evaluate(
        { ...aquifer, fields },
        Object.keys(fields).join("+"),
        { x: list(40, Math.sqrt), y: list(40, Math.sqrt) },
        { grid: true },
      );
    },
    "fields.K.modes",
  ],
  "points to evaluate": [
    (past) => {
      const column = new Float64Array(16e6 + past).fill(0.5);
      return evaluate(heat("xyz"), "x + t", { x: column, y: column.slice(), z: column.slice(), t: column.slice() });
    },
    "points",
  ],
  "points to train on": [
    (past) =>
      solve(wave, { ...brief, points: { interior: 1e6 + past, boundary: 1e6, initial: 1e6, sampling: "adaptive" } }),
    "points.interior",
  ],
  "coefficients at those points": [
    (past) => {
      const equations = [`u_tt = u_xx + ${list(past ? 32 : 30, (index) => `(u + x*${index + 2})^2`).join(" + ")}`];
      return solve(
        { ...wave, equations },
        { ...brief, points: { interior: 1e6, boundary: 32, initial: 32, sampling: "adaptive" } },
      );
    },
    "points",
  ],
  weights: [
    (past) =>
      solve(wave, { network: { layers: [2048, 240 + past] }, points: { interior: 32 }, optimizers: one("lbfgs") }),
    "network.layers",
  ],
  layers: [
    (past) =>
      solve(heat("xyz"), {
        network: { layers: list(64 + past, (index) => (index % 2 ? 1 : 2048)) },
        points: { interior: 32 },
        optimizers: [{ kind: "adam", iterations: 0 }],
      }),
    "network.layers",
  ],
  "weights for Gauss–Newton": [
    (past) =>
      solve(wave, { network: { layers: [999 + past] }, points: { interior: 128 }, optimizers: one("gauss-newton") }),
    "optimizers[0]",
  ],
  "Runge–Kutta stages": [
    (past) => solve(wave, { method: "runge-kutta", stages: 100 + past, steps: 1, effort: "quick" }),
    "stages",
  ],
  "Runge–Kutta points": [
    (past) =>
      solve(wave, {
        method: "runge-kutta",
        stages: 32,
        steps: 1,
        network: { layers: [16] },
        points: { interior: 2e4 + past },
      }),
    "points.interior",
  ],
  "Runge–Kutta steps": [
    (past) => solve(wave, { method: "runge-kutta", stages: 2, steps: 256 + past, effort: "quick" }),
    "steps",
  ],
  "memory of the energy method": [
    (past) => solve(aquifer, { network: { layers: [1], patches: list(2, () => 750 + 50 * past) } }),
    "network.patches",
  ],
  "cells for finite volumes, and bytes in a model": [
    (past) => finiteDifference(block, { cells: [200, 200, 200 + past] }).then((own) => load(own.bytes)),
    "cells",
  ],
  "cells for stencils in 2-D": [
    (past) => finiteDifference(heat("xy"), { cells: [600, 500 + past], steps: 2 }),
    "cells",
  ],
  "cells for stencils in 3-D": [
    (past) => finiteDifference(heat("xyz"), { cells: [40, 40, 25 + past], steps: 2 }),
    "cells",
  ],
  "stencils for a system in 2-D": [
    (past) => finiteDifference(system("xy"), { cells: [125, 112 + past], steps: 1 }),
    "cells",
  ],
  "stencils for a system in 3-D": [
    (past) => finiteDifference(system("xyz"), { cells: [17, 17, 17 + past], steps: 1 }),
    "cells",
  ],
  "time steps": [(past) => finiteDifference(heat("x"), { cells: [8], steps: 2 ** 20 + past }), "steps"],
  "points in an ensemble": [
    (past) => {
      const points = { x: list(2000, (index) => index / 100), y: list(1000 + past, (index) => index / 51) };
      return ensemble(aquifer, { realizations: 2, cells: [8, 8], formulas: ["h"], points, grid: true });
    },
    "points",
  ],
  "formulas in an ensemble": [
    (past) =>
      ensemble(aquifer, {
        realizations: 1,
        cells: [8, 8],
        formulas: list(64 + past, (index) => `h^${index}`),
        points: { x: 1, y: 1 },
      }),
    "formulas",
  ],
  realizations: [
    async (past) => {
      // Memory does not grow with them, so a start is enough.
      const stop = new AbortController();
      const options = {
        realizations: 1e6 + past,
        cells: [8, 8],
        formulas: ["h"],
        points: { x: 1, y: 1 },
        signal: stop.signal,
      };
      await ensemble(aquifer, { ...options, onProgress: () => stop.abort() }).catch(
        (error) => stop.signal.aborted || Promise.reject(error),
      );
    },
    "realizations",
  ],
  "Morris's paths": [
    (past) =>
      morris(
        ([first]) => first,
        list(32, () => [0, 1]),
        { trajectories: 1e4 + past },
      ),
    "trajectories",
  ],
  "eFAST's samples": [
    (past) =>
      efast(
        ([first]) => first,
        list(32, () => [0, 1]),
        { samples: 10_001 + past },
      ),
    "samples",
  ],
};

for (const [name, [job, path]] of Object.entries(CASES)) {
  test(`the limit on ${name}`, async () => {
    await assert.rejects(job(1), { name: "ProblemError", path });
    await job(0);
  });
}

test("a model past its limit is refused unread", async () => {
  await assert.rejects(load(new Uint8Array(700e6 + 1)), { path: "file", message: /limit is 700 MB/ });
});
