import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { ensemble, flow, histogram, mergeEnsembles, readRaster, solve } from "pinnlab";

const aquifer = JSON.parse(readFileSync("www/examples/aquifer-2d.json", "utf8"));
const study = { formulas: ["h", "flux.x"], points: { x: [5, 15, 25], y: 10 }, cells: [40, 40], histograms: true };

test("ranges of seeds merge, and a stopped ensemble continues, to the statistics of one run", async () => {
  const whole = await ensemble(aquifer, { ...study, realizations: 40 });
  assert.deepEqual([whole.seeds, whole.mean.length, whole.mean[0][2]], [[[7, 46]], 2, NaN]);
  const late = await ensemble(aquifer, { ...study, realizations: 15, firstSeed: 32 });
  const merged = await mergeEnsembles([late, structuredClone(await ensemble(aquifer, { ...study, realizations: 25 }))]);
  for (const key of ["mean", "variance", "meanError", "varianceError"])
    assert.ok(Math.abs(merged[key][1][0] / whole[key][1][0] - 1) < 1e-12, key);
  assert.deepEqual(await histogram(merged, 1, 1), await histogram(whole, 1, 1));
  assert.equal(
    (await histogram(whole, 0, 0)).counts.reduce((sum, count) => sum + count),
    40,
  );

  const stop = new AbortController();
  let from;
  const onProgress = (own) => (from = own).realizations >= 20 && stop.abort();
  await assert.rejects(ensemble(aquifer, { ...study, realizations: 40, onProgress, signal: stop.signal }), {
    name: "AbortError",
  });
  assert.deepEqual(await ensemble(aquifer, { ...study, realizations: 40, from }), whole);

  await assert.rejects(mergeEnsembles([whole, late]), /Seed 32 would be counted twice/);
  await assert.rejects(ensemble(aquifer, { ...study, realizations: 50, cells: [20, 20], from }), { path: "from" });
});

test("a bad ensemble is refused before any work", async () => {
  for (const [change, path] of [
    [{ realizations: 1e9 }, "realizations"],
    [{ formulas: ["h", "nothing"] }, "formulas[1]"],
    [{ points: { x: Array(4000).fill(1), y: Array(4000).fill(1) }, grid: true }, "points"],
    [{ realisations: 3 }, "realisations"],
  ])
    await assert.rejects(ensemble(aquifer, { ...study, realizations: 2, ...change }), { name: "ProblemError", path });
});

test("a map is read, solved and read as flow", async () => {
  await assert.rejects(readRaster("1 4\n1 4"), { path: "values" });
  const { field, domain } = await readRaster("0 1 4\n0 1 4", {
    values: "K",
    cellSize: 10,
    firstRow: "top",
    origin: [-10, 0],
  });
  assert.deepEqual(domain, aquifer.domain);
  const { effective, streamlines } = await flow(await solve({ ...aquifer, fields: { K: field } }));
  assert.ok(Math.abs(effective - 1.6) < 1e-6);
  assert.ok(streamlines.every((line) => line[0][0] < 0.01 && line.at(-1)[0] > 19.99));
});
