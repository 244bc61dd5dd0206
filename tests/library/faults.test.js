import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { check, ensemble, finiteDifference, pipeline, search, sensitivity, solve } from "pinnlab";
import { example } from "../shared.js";

const [wave, aquifer, line] = ["wave", "aquifer-2d", "darcy-1d"].map(example);
/** Enough work for its points to be shared among workers. */
const shared = {
  network: { layers: [16, 16] },
  optimizers: ["adam", "lbfgs", "gauss-newton"].map((kind, index) => ({ kind, iterations: [400, 100, 10][index] })),
};
const bitsOf = async (settings) => (await solve(wave, { ...shared, ...settings })).evaluate("u", { x: 0.3, t: 0.4 });

const workers = [];
process.on("worker", (worker) => workers.push(worker));
const alive = () => workers.filter(({ threadId }) => threadId >= 0);

test("every long call can be cancelled at any stage, and the next one is sound", async () => {
  const [wanted, solution] = [await bitsOf(), await solve(example("darcy-3d"))];
  const calls = [
    (signal) => solve(example("burgers"), { signal }),
    (signal) => solve(example("breather"), { method: "runge-kutta", signal }),
    (signal) => solve(aquifer, { network: { patches: [200, 200] }, signal }),
    (signal) => finiteDifference(aquifer, { cells: [2000, 2000], signal }),
    (signal) => check(solution, { signal }),
    (signal) => ensemble(aquifer, { realizations: 1e5, formulas: ["h"], points: { x: 1, y: 1 }, signal }),
    ...[sensitivity, search, pipeline].map((call) => (signal) => call(line, { signal })),
  ];
  for (const call of calls) {
    for (const delay of [0, 3, 30, 300]) {
      const stop = new AbortController();
      // A call that has already ended has nothing to cancel.
      const outcome = call(stop.signal).then(
        () => (stop.signal.aborted ? "ignored" : "AbortError"),
        ({ name }) => name,
      );
      await sleep(delay);
      stop.abort();
      assert.equal(await outcome, "AbortError", `${call} after ${delay} ms`);
    }
  }
  assert.deepEqual(await bitsOf(), wanted);
});

test("a solve gives the same bits with idle cores to help it, and with none", async () => {
  const [helped, ...crowded] = [await bitsOf(), ...(await Promise.all(Array.from({ length: 5 }, () => bitsOf())))];
  for (const other of crowded) assert.deepEqual(other, helped);
});

test("a worker that dies fails its own call at most, and a helper's death changes nothing", async () => {
  const wanted = await bitsOf();
  const outcomes = new Set();
  for (const victim of [0, 1]) {
    await Promise.all(alive().map((worker) => worker.terminate()));
    let isKilled = false;
    const onProgress = ({ iterations }) => {
      if (iterations < 200 || isKilled) return;
      isKilled = true;
      void alive()[victim]?.terminate();
    };
    outcomes.add(await bitsOf({ onProgress }).then(String, ({ message }) => message));
  }
  assert.deepEqual([...outcomes], ["pinnlab's worker failed: it was ended", String(wanted)]);
  assert.deepEqual(await bitsOf(), wanted);
});
