import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { efast, load, morris, pipeline, search, sensitivity, solve } from "pinnlab";

const darcy = JSON.parse(readFileSync("www/examples/darcy-1d.json", "utf8"));
const settings = {
  points: { interior: 64 },
  optimizers: [
    { kind: "adam", iterations: 10 },
    { kind: "lbfgs", iterations: 35 },
  ],
};
const outline = ({ trials }) => trials.map(({ values, score }) => [values, score]);

test("any function can be analysed", async () => {
  const ranges = [
    [0, 2],
    [-1, 1],
    [5, 6],
  ];
  assert.deepEqual(
    (await morris(([a, b]) => 3 * a - b, ranges)).muStar.map((own) => own.toFixed(6)),
    ["6.000000", "2.000000", "0.000000"],
  );
  const { firstOrder } = await efast(async ([a, b]) => 3 * a - b, ranges);
  [0.9, 0.1, 0].forEach((share, input) => assert.ok(Math.abs(firstOrder[input] - share) < 0.01));
  await assert.rejects(
    morris(() => NaN, ranges),
    { path: "model" },
  );
});

test("a search that is stopped in mid-batch resumes to the same trials", async () => {
  for (const method of ["bayesian", "hyperband"]) {
    const options = { method, trials: 7, settings };
    const whole = await search(darcy, options);
    assert.equal(whole.best.report.error, Math.min(...whole.trials.map(({ score }) => score)));
    const stop = new AbortController();
    let from;
    const onProgress = (own) => (from = own).trials.length === 5 && stop.abort();
    await assert.rejects(search(darcy, { ...options, onProgress, signal: stop.signal }), { name: "AbortError" });
    assert.deepEqual(outline(await search(darcy, { ...options, from })), outline(whole));
    await assert.rejects(search(darcy, { ...options, seed: 1, from }), { path: "from" });
  }
});

test("Hyperband's survivors go on from their own weights", async () => {
  const { trials } = await search(darcy, { method: "hyperband", trials: 3, settings });
  assert.deepEqual(
    [0, 9, 12].map((index) => trials[index].solution.report.iterations),
    [5, 10, 30],
  );
  for (const own of trials.slice(9)) assert.ok(own.solution.report.loss < trials[own.resumes].solution.report.loss);
});

test("without an exact answer the score is the residual, and a diverged trial is only a bad one", async () => {
  const line = {
    domain: { x: [0, 1] },
    unknowns: ["u"],
    equations: ["u_xx = exp(50u^2)"],
    conditions: [{ on: "boundary", holds: "u = 0" }],
  };
  const { trials, best } = await search(line, { method: "random", trials: 12, ranges: { rate: [1e-3, 10] }, settings });
  assert.ok(trials.some(({ score }) => score === Infinity));
  assert.equal(
    Math.hypot(...best.report.terms.map(({ residual }) => residual)),
    Math.min(...trials.map(({ score }) => score)),
  );
});

test("the pipeline searches what the screening chose, and fine-tunes the winner", async () => {
  const found = await pipeline(darcy, {
    sensitivity: { trajectories: 2, samples: 17, ranges: { iterations: [10, 60], points: [32, 64] }, settings },
    search: { trials: 4, settings },
    settings: { effort: "quick" },
    changes: [{ "fields.K.variance": 2 }],
  });
  assert.equal(found.sensitivity.trials.length, 63);
  assert.deepEqual(Object.keys(found.search.ranges).sort(), found.sensitivity.chosen.toSorted());
  assert.deepEqual(found.solution.report.settings.network, found.search.best.report.settings.network);
  assert.ok(found.solution.report.error < found.search.best.report.error);
  assert.deepEqual([found.check.verdict, found.transfers[0].solution.problem.fields.K.variance], ["agrees", 2]);
});

test("bad options are refused before any trial", async () => {
  const onProgress = () => assert.fail("a trial ran");
  for (const [call, options, path] of [
    [search, { method: "genetic" }, "method"],
    [search, { ranges: { layers: [4, 2] } }, "ranges.layers"],
    [search, { ranges: { layers: [1, 60], neurons: [1, 2000] } }, "network.layers"],
    [sensitivity, { samples: 3 }, "samples"],
    [pipeline, { search: { trails: 3 } }, "trails"],
    [pipeline, { changes: [{ "fields.K.variance": -1 }] }, "changes[0]"],
    [pipeline, { settings: { effort: "most" } }, "effort"],
  ])
    await assert.rejects(call(darcy, { ...options, onProgress }), { name: "ProblemError", path });
});

test("a loaded model is fine-tuned as the original is", async () => {
  const first = await solve(darcy, settings);
  const [direct, loaded] = await Promise.all(
    [first, await load(await first.save())].map((from) => solve(darcy, { ...settings, from })),
  );
  assert.ok(direct.report.loss === loaded.report.loss && direct.report.loss < first.report.loss);
  await assert.rejects(solve(darcy, { from: {} }), { path: "from" });
});
