import assert from "node:assert/strict";
import { setMaxListeners } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { check, evaluate, finiteDifference, inspect, load, ProblemError, solve } from "pinnlab";
import { example } from "../shared.js";

const darcy = example("darcy-2d");
const endless = { optimizers: [{ kind: "adam", iterations: 1e7 }] };

function assertClose(found, wanted, tolerance) {
  assert.equal(found.length, wanted.length);
  wanted.forEach((value, index) =>
    assert.ok(Math.abs(found[index] - value) <= tolerance, `${found[index]} is not ${value}`),
  );
}

test("a solve gives values, fluxes, a report and a verdict", async () => {
  const solution = await solve(darcy);
  const points = { x: [1, 2], y: Float32Array.of(5, 6) };
  const conductivity = await evaluate(darcy, "K", points);
  assertClose(
    await solution.evaluate("-K*h_x", points),
    [-2 * conductivity[0] * Math.cos(7), -2 * conductivity[1] * Math.cos(10)],
    1e-4,
  );
  assert.ok(solution.report.error < 1e-6);
  assert.equal(solution.report.stopReason, "converged");
  assert.deepEqual(JSON.parse(JSON.stringify(solution.report)), solution.report);
  const { verdict, difference, uncertainty, reference } = await check(structuredClone(solution));
  assert.equal(verdict, "agrees");
  assert.ok(difference < 0.01 && uncertainty < 0.01 && reference.report.cells.length === 2);
});

test("points may be a grid, share a coordinate, be none, or lie outside", async () => {
  assert.deepEqual([...(await evaluate(darcy, "10x + y", { y: [3, 4], x: [1, 2] }, { grid: true }))], [13, 23, 14, 24]);
  assert.deepEqual([...(await evaluate(darcy, "10x + y", { x: [1, 21], y: 3 }))], [13, NaN]);
  assert.equal((await evaluate(darcy, "K", { x: [], y: [] })).length, 0);
  assert.equal((await evaluate(darcy, "K", { x: [], y: [1] }, { grid: true })).length, 0);
});

test("many points, which are spread over workers, come back in order", async () => {
  const [line, count] = [Float64Array.from({ length: 1001 }, (_, index) => index / 64), 100_003];
  const x = new Float64Array(count).map((_, index) => line[index % 1001]);
  assert.deepEqual(
    await evaluate(darcy, "x + y", { x, y: 3 }),
    x.map((own) => own + 3),
  );
  const grid = await evaluate(darcy, "x + 32y", { y: line, x: line }, { grid: true });
  assert.ok(
    grid.length === 1001 ** 2 && grid.every((own, at) => own === line[at % 1001] + 32 * line[Math.floor(at / 1001)]),
  );
  await assert.rejects(evaluate(darcy, "x", { x, y: x.subarray(1) }), { path: "points.y" });
});

test("equal seeds give equal bits, however many solves run at once", async () => {
  const bits = async (seed) => (await solve(example("darcy-3d"), { seed })).evaluate("h", { x: [1, 2], y: 1, z: 0.5 });
  const [first, ...others] = await Promise.all([3, 3, 3, 3, 3, 4].map(bits));
  assert.notDeepEqual(others.pop(), first);
  for (const other of others) assert.deepEqual(other, first);
});

test("a saved solution loads with the same values", async () => {
  const solution = await finiteDifference(
    { ...darcy, format: undefined, meta: { mine: [1, "é"] } },
    { cells: [40, 30] },
  );
  const loaded = await load(await solution.save());
  assert.deepEqual(await loaded.evaluate("h", { x: 3, y: 4 }), await solution.evaluate("h", { x: 3, y: 4 }));
  assert.deepEqual(
    [loaded.problem.format, loaded.problem.meta, loaded.report],
    [1, { mine: [1, "é"] }, solution.report],
  );
});

test("progress carries the solution so far, and a cancelled call frees its worker", async () => {
  const cancelled = async () => {
    const controller = new AbortController();
    let latest;
    const onProgress = (progress) => (latest = progress).iterations > 0 && controller.abort();
    await assert.rejects(solve(darcy, { ...endless, signal: controller.signal, onProgress }), { name: "AbortError" });
    assert.equal(latest.terms.length, 5);
    assert.ok(Number.isFinite((await latest.solution.evaluate("h", { x: 1, y: 1 }))[0]));
  };
  await Promise.all([cancelled(), cancelled(), cancelled()]);
  await assert.rejects(solve(darcy, { signal: AbortSignal.abort() }), { name: "AbortError" });
  assert.equal((await solve(example("darcy-1d"))).report.stopReason, "converged");
});

test("calls that wait their turn can be cancelled, and short calls do not wait", async () => {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const busy = Array.from({ length: 70 }, () => solve(example("darcy-1d"), { ...endless, signal: controller.signal }));
  const inspected = await inspect(darcy);
  controller.abort();
  assert.deepEqual(inspected, { domain: { x: [0, 20], y: [0, 20] }, hasFlow: false, isAquifer: false });
  for (const { reason } of await Promise.allSettled(busy)) assert.equal(reason.name, "AbortError");
  assert.equal((await solve(example("darcy-1d"))).report.stopReason, "converged");
});

test("bad input rejects with a ProblemError that names the place", async () => {
  const field = (change) => ({ ...darcy, fields: { K: { ...darcy.fields.K, ...change } } });
  const cases = [
    [() => solve(), "problem"],
    [() => solve(field({ variance: NaN })), "fields.K.variance"],
    [() => solve(field({ seed: 7n })), "problem"],
    [() => solve(darcy, "quick"), "settings"],
    [() => solve(darcy, { seed: Infinity }), "seed"],
    [() => finiteDifference(darcy, { cell: [9, 9] }), "cell"],
    [() => evaluate(darcy, "h", { x: 1, y: 1 }), "formula"],
    [() => evaluate(darcy, "K", { x: 1 }), "points"],
    [() => evaluate(darcy, "K", { x: [1, 2], y: [1, 2, 3] }), "points.y"],
    [() => evaluate(darcy, "K", { x: [null], y: 1 }), "points.x"],
    [() => evaluate(darcy, "K", { x: 1, y: 1, t: 1 }), "points.t"],
    [() => evaluate(darcy, "K", { x: new Float64Array(1e5), y: new Float64Array(1e5) }, { grid: true }), "points"],
    [() => solve(darcy, { device: "webgpu" }), "device"],
    [() => check(darcy), "solution"],
    [() => load(new Uint8Array(100)), "file"],
  ];
  for (const [call, path] of cases)
    await assert.rejects(call, (error) => error instanceof ProblemError && error.path === path, path);
  await assert.rejects(solve({ ...darcy, equations: ["div(k*grad(h)) = 0"] }), {
    name: "ProblemError",
    span: [4, 5],
    message: /Did you mean K/,
  });
});

test("the part of the module that loads first is at most 600 kB gzipped", () => {
  assert.ok(gzipSync(readFileSync("pkg/pinnlab.wasm"), { level: 9 }).length <= 600_000);
});
