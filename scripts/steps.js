// The steps of a build: the wasm module, the library in pkg/, and the site in dist/.

import { cpSync, existsSync, mkdirSync, rmSync, statSync } from "node:fs";
import { ensureBuildTools, run, runPackage, WASM_TARGET } from "./tools.js";

const COMPILED = `target/${WASM_TARGET}/release/pinnlab.wasm`;
const MODULE = "pkg/pinnlab.wasm";

export function buildModule() {
  ensureBuildTools();
  run("cargo", "build", "--locked", "--release", "--lib", "--target", WASM_TARGET);
  if (existsSync(MODULE) && existsSync("target/bindings") && statSync(MODULE).mtimeMs > statSync(COMPILED).mtimeMs)
    return;
  run("wasm-bindgen", COMPILED, "--target", "web", "--omit-default-module-path", "--out-dir", "target/bindings");
  mkdirSync("pkg", { recursive: true });
  runPackage("binaryen/bin/wasm-opt", "-O2", "target/bindings/pinnlab_bg.wasm", "-o", MODULE);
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
  for (const name of ["pinnlab.js", "pinnlab.wasm"]) cpSync(`pkg/${name}`, `dist/${name}`);
}

export async function buildAll() {
  buildModule();
  await bundle();
}
