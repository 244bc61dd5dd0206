import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ensemble, finiteDifference, solve } from "pinnlab";
import { example, scratch } from "../shared.js";

const CLI = resolve("pkg/cli.js");
const AQUIFER = resolve("www/examples/aquifer-2d.json");
const READING = ["--formula", "h", "--at", "x=5:15:3", "--at", "y=10", "--cells", "24,24"];

function pinnlab(cwd, ...words) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...words], { cwd, encoding: "utf8" });
  return { status, stderr, results: stdout.split("\n").filter(Boolean).map(JSON.parse) };
}

test("a teacher gets the numbers that students saw, from their models and by training again", async (context) => {
  const folder = scratch(context);
  mkdirSync(join(folder, "class/late"), { recursive: true });
  const [wave, points] = [example("wave"), { x: [0.2, 0.7], t: 0.3 }];
  const short = { seed: 5, optimizers: [{ kind: "adam", iterations: 20 }] };
  const models = { "ada b": await solve(wave, { seed: 3 }), "late/bo": await solve(wave, short) };
  for (const [name, model] of Object.entries(models))
    writeFileSync(join(folder, `class/${name}.safetensors`), model.bytes);
  writeFileSync(join(folder, "class/._ada b.safetensors"), "resource fork");
  const seen = await Promise.all(Object.values(models).map(async (own) => [...(await own.evaluate("-u_x", points))]));
  const reading = ["--formula=-u_x", "--at", "x=0.2,0.7", "--at", "t=0.3"];
  const valuesOf = ({ results }) => results.map(({ values }) => values?.["-u_x"]);

  const checked = pinnlab(folder, "check", "class", ...reading);
  assert.deepEqual(valuesOf(checked), seen);
  assert.deepEqual([checked.status, ...checked.results.map(({ check }) => check.verdict)], [2, "agrees", "disagrees"]);
  const again = pinnlab(folder, "solve", "class", "--out", "again", ...reading);
  assert.deepEqual([again.status, again.stderr, valuesOf(again)], [0, "", seen]);
  assert.deepEqual(valuesOf(pinnlab(folder, "check", "again/late/bo.safetensors", ...reading)), [seen[1]]);

  writeFileSync(
    join(folder, "shared.json"),
    `\ufeff${JSON.stringify({ version: 1, problem: wave, settings: short })}\r\n`,
  );
  writeFileSync(join(folder, "bare.json"), JSON.stringify({ ...wave, meta: { settings: { seed: 3 } } }));
  assert.deepEqual(valuesOf(pinnlab(folder, "solve", "bare.json", "shared.json", ...reading)), seen);

  writeFileSync(join(folder, "class/cut.safetensors"), models["ada b"].bytes.subarray(0, 900));
  const mixed = pinnlab(folder, "check", "class", ...reading);
  assert.deepEqual([mixed.status, valuesOf(mixed)], [3, [seen[0], undefined, seen[1]]]);
  assert.match(mixed.stderr, /cut\.safetensors.*cut short/);
});

test("bad input is named, no file is replaced unasked, and a slow file is given up", async (context) => {
  const folder = scratch(context);
  copyFileSync("www/examples/wave.json", join(folder, "wave.json"));
  writeFileSync(join(folder, "typo.json"), JSON.stringify({ ...example("wave"), "\x1b[2Jtitel": 1 }));
  writeFileSync(join(folder, "grid.safetensors"), (await finiteDifference(example("darcy-1d"))).bytes);
  const cases = [
    [["salve", "wave.json"], /no command "salve"/],
    [["solve"], /Name a file/],
    [["solve", "nothing.json"], /no such file/],
    [["solve", "wave.json", "--seeds", "1"], /Unknown option '--seeds'/],
    [["solve", "typo.json"], /no key " \[2Jtitel"/],
    [["solve", "wave.json", "--effort", "max"], /effort.*quick, standard, thorough/],
    [["solve", "wave.json", "--set", "define.c=2"], /names nothing/],
    [["solve", "wave.json", "--formula", "u"], /Give both/],
    [["solve", "wave.json", "--formula", "u", "--at", "x=0:1:1e9"], /first:last:count/],
    [["solve", "wave.json", "--out", "wave.json"], /already there/],
    [["solve", "grid.safetensors"], /cannot be made again/],
    [["check", "wave.json"], /solve --check/],
    [["ensemble", AQUIFER, "--seeds", "9-1", ...READING], /FIRST-LAST/],
    [["merge", "wave.json"], /not a file from pinnlab ensemble/],
  ];
  for (const [words, message] of cases) {
    const { status, stderr, results } = pinnlab(folder, ...words);
    assert.match(stderr, message);
    assert.ok(status === 3 && results[0].error.message, words.join(" "));
  }
  assert.deepEqual(JSON.parse(readFileSync(join(folder, "wave.json"))), example("wave"));
  const endless = JSON.stringify({ optimizers: [{ kind: "adam", iterations: 1e7 }] });
  const slow = pinnlab(folder, "solve", "wave.json", "--settings", endless, "--timeout", "0.5");
  assert.deepEqual([slow.status, slow.results[0].error.message], [4, "This took over 0.5 s."]);
});

const lacks = (program) => spawnSync(program, ["--version"]).status !== 0 && `${program} is not installed`;

test("a terminal shows progress", { skip: lacks("script") }, () => {
  const command = `"${process.execPath}" "${CLI}" solve www/examples/wave.json --check`;
  assert.match(String(execFileSync("script", ["-qec", command, "/dev/null"])), /%, loss .*Checking on .*"agrees"/s);
});

test("seed ranges under GNU parallel merge to one run's statistics", { skip: lacks("parallel") }, async (context) => {
  const cwd = scratch(context);
  const command = [process.execPath, CLI, "ensemble", AQUIFER, ...READING, "--histograms", "--seeds", "{}"];
  execFileSync("parallel", ["--quote", ...command, "--out", "parts/{}.json", ":::", "1-5", "6-12", "13", "14-20"], {
    cwd,
  });
  const [merged] = pinnlab(cwd, "merge", "parts").results;
  const options = {
    realizations: 20,
    firstSeed: 1,
    cells: [24, 24],
    formulas: ["h"],
    points: { x: [5, 10, 15], y: 10 },
  };
  const whole = await ensemble(example("aquifer-2d"), options);
  assert.deepEqual([merged.realizations, merged.seeds], [20, [[1, 20]]]);
  for (const key of ["mean", "variance", "varianceError"])
    whole[key][0].forEach((value, index) => assert.ok(Math.abs(merged[key][0][index] / value - 1) < 1e-12, key));
  assert.match(pinnlab(cwd, "merge", "parts", "parts/13.json").stderr, /Seed 13 would be counted twice/);

  const part = JSON.parse(readFileSync(join(cwd, "parts/13.json")));
  for (const damage of [{ records: part.records.slice(0, 64) }, { seeds: [] }, { settings: null }, { points: 1 }]) {
    writeFileSync(join(cwd, "damaged.json"), JSON.stringify({ ...part, ...damage }));
    assert.equal(pinnlab(cwd, "merge", "damaged.json").status, 3, JSON.stringify(damage));
  }
});

test("an interrupted ensemble keeps the seeds that are done", { skip: lacks("script") }, async (context) => {
  const cwd = scratch(context);
  const command = `exec "${process.execPath}" "${CLI}" ensemble "${AQUIFER}" ${READING.join(" ")} --seeds 1-999999 --out part.json`;
  const terminal = spawn("script", ["-qec", command, "/dev/null"], { cwd });
  let shown = "";
  terminal.stdout.on("data", (text) => (shown += text));
  while (!shown.includes("realizations") && terminal.exitCode === null) await sleep(20);
  terminal.stdin.write("\x03");
  assert.deepEqual([(await once(terminal, "exit"))[0], readdirSync(cwd)], [130, ["part.json"]]);
  const [{ realizations, seeds }] = pinnlab(cwd, "merge", "part.json").results;
  assert.deepEqual(seeds, [[1, realizations]]);
});
