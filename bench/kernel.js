// The rate of the normal matrix's kernel in wasm on one core, beside a bare loop of the same operations.

import { readFileSync } from "node:fs";
import { run, WASM_TARGET } from "../scripts/tools.js";
import { printHeader, printRow, rounded } from "./shared.js";

export async function kernel() {
  run("cargo", "build", "--quiet", "--locked", "--release", "--target", WASM_TARGET, "--example", "kernel");
  // The loops call none of the library's imports.
  const imports = new Proxy({}, { get: () => new Proxy({}, { get: () => () => undefined }) });
  const bytes = readFileSync(`target/${WASM_TARGET}/release/examples/kernel.wasm`);
  const { exports } = (await WebAssembly.instantiate(bytes, imports)).instance;
  /** @type {(name: string, size: number) => number} */
  const rate = (name, size) => {
    const once = () => {
      const start = performance.now();
      return /** @type {(size: number) => number} */ (exports[name])(size) / (performance.now() - start) / 1e6;
    };
    return Math.max(...Array.from({ length: 30 }, once));
  };
  const [bare, normal] = [rate("bare_loop", 4e6), rate("normal_matrix", 80)];
  printHeader("Bare multiply and add loop", "Normal matrix", "Share");
  printRow(`${rounded(bare)} GFLOP/s`, `${rounded(normal)} GFLOP/s`, `${Math.round((100 * normal) / bare)}%`);
}
