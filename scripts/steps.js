// The steps of a build: the wasm module, the library in pkg/, and the site in dist/.

import { cpSync, existsSync, rmSync, statSync } from "node:fs";
import { ensureBuildTools, run, runPackage, WASM_TARGET } from "./tools.js";

const LIBRARY_FILES = ["pinnlab.js", "pinnlab.wasm", "pinnlab-gpu.js", "pinnlab-gpu.wasm"];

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
  runPackage("binaryen/bin/wasm-opt", ...options, bound, "-o", module);
}

/** The WebGPU module is copied if it has been built. */
export function copyLibrary() {
  for (const name of LIBRARY_FILES.filter((own) => existsSync(`pkg/${own}`))) cpSync(`pkg/${name}`, `dist/${name}`);
}

export async function bundle() {
  const { build } = await import("esbuild");
  const common = { bundle: true, target: "es2022", charset: /** @type {const} */ ("utf8") };
  const worker = await build({ ...common, entryPoints: ["www/library/worker.ts"], minify: true, write: false });
  const define = { WORKER_SOURCE: JSON.stringify(worker.outputFiles[0].text) };
  await build({ ...common, format: "esm", entryPoints: ["www/library/pinnlab.ts"], outdir: "pkg", define });
  runPackage("typescript/bin/tsc", "--project", "www/library");

  rmSync("dist", { recursive: true, force: true });
  await build({
    ...common,
    format: "esm",
    entryPoints: ["www/lab/pinn-lab.ts"],
    outdir: "dist",
    loader: { ".css": "text" },
    minify: true,
    define,
  });
  cpSync("www/index.html", "dist/index.html");
  copyLibrary();
}

export async function buildAll() {
  buildModule();
  await bundle();
}
