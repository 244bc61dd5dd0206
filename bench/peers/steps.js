// Single pieces of work in Node, beside the peers' best.

import { writeFileSync } from "node:fs";
import { range } from "d3-array";
import { example, LIBRARY_URL, printHeader, printRow, rounded, timed } from "../shared.js";
import { askPython, HOME, installPeers } from "./install.js";
import { tensorflowStep } from "./tensorflow.js";

/** @type {import("../shared.js").Library} */
const { evaluate, finiteDifference, solve } = await import(LIBRARY_URL);

/** @type {import("../shared.js").Stored} */
const POISSON = {
  domain: { x: [-1, 1], y: [-1, 1] },
  unknowns: ["u"],
  equations: ["laplacian(u) = 1"],
  conditions: [{ on: "boundary", holds: "u = 0" }],
};

/** The least milliseconds of three runs. @param {() => Promise<unknown>} job */
async function least(job) {
  return 1000 * Math.min((await timed(job))[1], (await timed(job))[1], (await timed(job))[1]);
}

/** @type {(work: string, own: number, peer: string, other: number) => void} */
const printRatio = (work, own, peer, other) =>
  printRow(work, `${rounded(own)} ms`, peer, `${rounded(other)} ms`, rounded(other / own));

/** @type {(layers: number[], interior: number, steps: number) => Promise<void>} */
async function adamStep(layers, interior, steps) {
  const [work, job] = [
    `Adam step, ${layers.length} × ${layers[0]}, ${interior} points`,
    { layers, interior, boundary: 128 },
  ];
  /** @type {import("../../www/library/pinnlab.js").Settings} */
  const settings = {
    network: { layers },
    points: { interior, boundary: job.boundary },
    optimizers: [{ kind: "adam", iterations: 5 * steps }],
  };
  const own = (await least(() => solve(POISSON, settings))) / (5 * steps);
  printRatio(work, own, "JAX", askPython("adam_step", { ...job, steps, peer: "jax" }));
  printRatio(work, own, "DeepXDE", askPython("adam_step", { ...job, steps, peer: "deepxde" }));
  printRatio(work, own, "TensorFlow.js", await tensorflowStep({ ...job, steps: steps / 10 }));
}

/** @type {(work: string, count: number, grid: boolean) => Promise<void>} */
async function field(work, count, grid) {
  const line = () => range(count).map((index) => 20 * (grid ? index / (count - 1) : Math.random()));
  const points = { x: line(), y: line() };
  const own = await least(() => evaluate(example("aquifer-2d"), "K", points, { grid }));
  printRatio(work, own, "GSTools", 1000 * askPython("classical", { count, grid }));
}

/**
 * The peer is given K in each cell, while pinnlab's time includes computing it.
 * @type {(axes: string[], count: number) => Promise<void>}
 */
async function volumes(axes, count) {
  const plane = example("aquifer-2d");
  const conditions = [...(plane.conditions ?? []).slice(0, 2), { on: "rest", holds: "dn(h) = 0" }];
  const problem = { ...plane, conditions, domain: Object.fromEntries(axes.map((axis) => [axis, [0, 20]])) };
  const [cells, file] = [axes.map(() => count), `${HOME}/conductivity.bin`];
  const centres = Object.fromEntries(axes.map((axis) => [axis, range(count).map((at) => (20 * (at + 0.5)) / count)]));
  writeFileSync(file, await evaluate(problem, "K", centres, { grid: true }));
  const { name, seconds, mean } = askPython("classical", { cells, file });
  const heads = await (await finiteDifference(problem, { cells })).evaluate("h", centres, { grid: true });
  if (Math.abs(heads.reduce((sum, head) => sum + head) / heads.length - mean) > 1e-3)
    throw new Error("The peer solved another problem.");
  const own = await least(() => finiteDifference(problem, { cells }));
  printRatio(`Finite differences, ${cells.join(" × ")}`, own, name, 1000 * seconds);
}

export async function peers() {
  installPeers();
  printHeader("Work", "pinnlab", "Peer", "Its time", "Times faster");
  await adamStep([16, 16, 16, 16, 16, 16], 1024, 300);
  await adamStep([60, 60], 4096, 60);
  await field("Field of 1,000 modes, 512 × 512 grid", 512, true);
  await field("Field of 1,000 modes, 50,000 scattered points", 50_000, false);
  await volumes(["x", "y"], 512);
  await volumes(["x", "y", "z"], 96);
}
