// npm run fuzz -- TARGET [SECONDS] fuzzes one of the parsers, for ten minutes by default. Findings go in target/fuzz.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { ask, run } from "./tools.js";

const [target = "", seconds = "600"] = process.argv.slice(2);
const filesIn = (/** @type {string} */ folder, /** @type {string} */ ending) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(ending))
    .map((name) => readFileSync(`${folder}/${name}`));
const problems = [...filesIn("www/examples", ".json"), ...filesIn("bench/problems", ".json")].map((bytes) =>
  // Fewer modes make each run quicker.
  JSON.parse(String(bytes), (key, value) => (key === "meta" ? undefined : key === "modes" ? 3 : value)),
);

/** What each target's mutations start from. @type {Record<string, (string | Buffer)[]>} */
const SEEDS = {
  formula: problems.flatMap(({ equations, define = {} }) => [...equations, ...Object.values(define)].map(String)),
  problem: [...problems.map((problem) => JSON.stringify(problem)), ...filesIn("tests/fixtures", "problem.json")],
  raster: [
    "ncols 3\nnrows 2\nxllcorner 0\nyllcenter 5\ncellsize 2\nNODATA_value -9999\n1 2 3\n4 -9999 6\n",
    "A site (2x2x1)\n2\nK\nporosity\n1 .3\n2 .3\n3e-1 .2\n4 .1\n",
    "Title\r\nx;y;K (m/d)\r\n0,5;0,5;1,5\r\n1,5;0,5;2\r\n0,5;1,5;3\r\n1,5;1,5;\r\n",
    '1,2,"3"\n4,5,6\n# note\n7,8,0\n',
  ].flatMap((text) => ["\x00", "\x1f"].map((answers) => answers + text)),
  model: filesIn("tests/fixtures", ".safetensors").map((bytes) => {
    const end = 8 + bytes.readUInt32LE();
    return Buffer.concat([bytes.subarray(8, end), Buffer.of(0), bytes.subarray(end)]);
  }),
};

if (target === "link") {
  await (await import("./steps.js")).buildAll();
  await (await import("../fuzz/link.js")).fuzzLinks(problems, Number(seconds));
} else if (target in SEEDS) {
  const [corpus, host] = [`target/fuzz/${target}`, ask("rustc", "--print", "host-tuple")];
  mkdirSync(corpus, { recursive: true });
  SEEDS[target].forEach((seed, index) => writeFileSync(`${corpus}/seed-${index}`, seed));
  // These are cargo-fuzz's flags, without the sanitizer, which needs nightly Rust and is of use only on unsafe code.
  const coverage = ["level=4", "inline-8bit-counters", "pc-table", "trace-compares"];
  process.env.RUSTFLAGS = `-Cpasses=sancov-module ${coverage.map((own) => `-Cllvm-args=-sanitizer-coverage-${own}`).join(" ")}`;
  const flags = [`-max_total_time=${seconds}`, "-timeout=60", "-rss_limit_mb=3000", `-artifact_prefix=${corpus}-`];
  run(
    "cargo",
    "run",
    "--package",
    "pinnlab-fuzz",
    "--profile",
    "fuzz",
    "--target",
    host,
    "--bin",
    target,
    "--",
    corpus,
    ...flags,
    ...process.argv.slice(4),
  );
} else {
  console.error(`Name a target: ${[...Object.keys(SEEDS), "link"].join(", ")}.`);
  process.exit(1);
}
