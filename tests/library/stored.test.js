// What a released version saved must open in every later one. Never regenerate these fixtures: add new ones beside them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { Ajv2020 } from "ajv/dist/2020.js";
import { evaluate, load, readProblem } from "pinnlab";
import { example } from "../shared.js";

const read = (name) => readFileSync(`tests/fixtures/${name}`);
const saved = JSON.parse(read("v1-values.json"));
const pinnlab = (...words) => JSON.parse(execFileSync(process.execPath, ["pkg/cli.js", ...words]));

function assertSame(found, wanted, tolerance = 1e-12) {
  assert.equal(found.length, wanted.length);
  wanted.forEach((value, index) =>
    assert.ok(Math.abs(found[index] / value - 1) <= tolerance, `${found[index]} is not ${value}`),
  );
}

test("a saved model of each form gives the values that it gave", async () => {
  const names = readdirSync("tests/fixtures").filter((name) => name.endsWith(".safetensors"));
  assert.deepEqual(names.sort(), Object.keys(saved.models).sort());
  for (const [name, { formula, points, values, iterations }] of Object.entries(saved.models)) {
    const model = await load(read(name));
    assertSame(await model.evaluate(formula, points), values);
    assert.equal(model.report.iterations, iterations);
  }
});

test("a saved problem and link keep their fields and their answer", async () => {
  const { points, fields, heads } = saved.problem;
  for (const [name, values] of Object.entries(fields))
    assertSame(await evaluate(JSON.parse(read("v1-problem.json")), name, points), values);
  const reading = ["--formula", "h", "--at", `x=${points.x}`, "--at", `y=${points.y}`];
  // A later solver may be more accurate, so its answer need only be near.
  assertSame(pinnlab("solve", "tests/fixtures/v1-problem.json", ...reading).values.h, heads, 1e-4);
  const { values, report } = pinnlab("solve", String(read("v1-link.txt")).trim(), ...reading);
  assertSame(values.h, heads, 1e-4);
  assert.equal(report.asked.seed, 12);
});

test("a saved ensemble gives the statistics that it gave", () => {
  const [merged, kept] = [pinnlab("merge", "tests/fixtures/v1-ensemble.json"), JSON.parse(read("v1-ensemble.json"))];
  for (const key of ["mean", "variance"]) assertSame(merged[key][0], kept[key][0]);
});

test("the schema and the reader agree on which problems have the right shape", async () => {
  const isValid = new Ajv2020({ strict: false, validateFormats: false }).compile(
    JSON.parse(readFileSync("pkg/problem.schema.json")),
  );
  const wave = example("wave");
  const good = readdirSync("www/examples")
    .filter((name) => name.endsWith(".json"))
    .map((name) => example(name.slice(0, -5)));
  for (const problem of [...good, JSON.parse(read("v1-problem.json")), { ...wave, $schema: "problem.schema.json" }]) {
    assert.ok(isValid(problem), JSON.stringify(isValid.errors));
    await readProblem(problem);
  }
  const changes = [
    { titel: "" },
    { unknowns: "u" },
    { domain: { w: [0, 1] } },
    { equations: undefined },
    { format: 2 },
  ];
  for (const change of [...changes, { fields: { K: { kind: "noise" } } }, { conditions: [{ on: 0 }] }]) {
    assert.ok(!isValid(JSON.parse(JSON.stringify({ ...wave, ...change }))), JSON.stringify(change));
    await assert.rejects(readProblem({ ...wave, ...change }), { name: "ProblemError" });
  }
});
