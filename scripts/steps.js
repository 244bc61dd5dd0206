// The steps of a build: the wasm module, the library in pkg/, and the site in dist/.

import { createHash } from "node:crypto";
import { cpSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { encode, putTogether, takeApart } from "../www/library/parts.js";
import { ensureBuildTools, run, runPackage, WASM_TARGET } from "./tools.js";

/** Functions that go in the CPU module's second part, which is fetched when one is first called. Any choice is correct. */
const DEFERRED = new RegExp(
  [
    "engine::(cpu|dual|normal|shards|team|tensor)|optimizer|import|tuning|network::(kernel|pass|start)",
    "train::(batches|collocate|candidate|fixed|frequencies|points|race|runge_kutta|schedule|stages|windows)",
    "finite_difference::(lattice|newton|rows|stencils)|sparse",
  ]
    // A name's type arguments do not count, since code that every call needs can mention a deferred type.
    .map((modules) => `^\\d+:<*\\w+\\[\\w+\\]::(${modules})::`)
    .join("|") + "|csv|postcard",
);

const LIBRARY_FILES = [
  "pinnlab.js",
  "pinnlab.wasm",
  "pinnlab-more.wasm",
  "pinnlab-gpu.js",
  "pinnlab-gpu.wasm",
  "problem.schema.json",
];

/** Builds a wasm module into pkg/, and its bindings into target/bindings/. With no options it is the CPU module. */
export function buildModule({ name = "pinnlab", profile = "release", features = "" } = {}) {
  ensureBuildTools();
  // Named here and not in Cargo.toml, so that tests do not link it too.
  run(
    "cargo",
    "rustc",
    "--crate-type",
    "cdylib",
    "--locked",
    "--lib",
    "--target",
    WASM_TARGET,
    "--profile",
    profile,
    "--features",
    features,
    "--",
    // Unrolling loops of unknown length adds 3% to the module, and no speed.
    "-Cllvm-args=-unroll-runtime=false",
    "-Cllvm-args=-unroll-allow-partial=false",
  );
  const [compiled, bound, module] = [
    `target/${WASM_TARGET}/${profile}/pinnlab.wasm`,
    `target/bindings/${name}_bg.wasm`,
    `pkg/${name}.wasm`,
  ];
  if ([bound, module].every((path) => existsSync(path) && statSync(path).mtimeMs > statSync(compiled).mtimeMs)) return;
  run(
    "wasm-bindgen",
    compiled,
    "--target",
    "web",
    "--omit-default-module-path",
    "--out-dir",
    "target/bindings",
    "--out-name",
    name,
  );
  // Large functions left apart and sorted by name lie beside their like, and compress better.
  const options = ["--one-caller-inline-max-function-size=30", "-Oz", "--reorder-functions-by-name"];
  const names = `target/bindings/${name}.txt`;
  runPackage("binaryen/bin/wasm-opt", ...options, `--symbolmap=${names}`, bound, "-o", module);
  if (!features) splitModule(module, readFileSync(names, "utf8").trimEnd().split("\n"));
}

/**
 * @param {string} path
 * @param {string[]} names Of every function, with the imported ones first.
 */
function splitModule(path, names) {
  const [before, bodies, after] = takeApart(readFileSync(path));
  const isDeferred = names.slice(-bodies.length).map((name) => DEFERRED.test(name));
  const asker = names.findIndex((name) => /^\d+:askForMore$/.test(name));
  // No locals; call; unreachable; end.
  const stub = [0, 0x10, ...encode(asker), 0, 0x0b];
  // A custom section with no name, by which parts of different builds are told apart.
  const stamp = [0, 21, 0, ...createHash("sha1").update(readFileSync(path)).digest()];
  const second = putTogether(
    before.subarray(0, 8),
    bodies.map((body, index) => (isDeferred[index] ? body : [])),
    stamp,
  );
  writeFileSync("pkg/pinnlab-more.wasm", second);
  writeFileSync(
    path,
    putTogether(
      before,
      bodies.map((body, index) => (isDeferred[index] ? stub : body)),
      [...after, ...stamp],
    ),
  );
}

/** The WebGPU module is copied if it has been built. */
export function copyLibrary() {
  for (const name of LIBRARY_FILES.filter((own) => existsSync(`pkg/${own}`))) cpSync(`pkg/${name}`, `dist/${name}`);
}

/** Writes pkg/, and gives the options that the site's bundles share with it. */
export async function buildLibrary() {
  buildModule();
  const { build } = await import("esbuild");
  const common = { bundle: true, target: "es2022", charset: /** @type {const} */ ("utf8") };
  const worker = await build({ ...common, entryPoints: ["www/library/worker.ts"], minify: true, write: false });
  const shared = { ...common, define: { WORKER_SOURCE: JSON.stringify(worker.outputFiles[0].text) } };
  await build({ ...shared, format: "esm", entryPoints: ["www/library/pinnlab.ts"], outdir: "pkg" });
  await build({ ...shared, format: "esm", entryPoints: ["cli/main.ts"], outfile: "pkg/cli.js", platform: "node" });
  runPackage("@typescript/native/bin/tsc", "--project", "www/library");
  cpSync("docs/problem.schema.json", "pkg/problem.schema.json");
  return shared;
}

export async function buildAll() {
  const shared = await buildLibrary();
  await (await import("./site.js")).buildSite(shared, copyLibrary);
}
