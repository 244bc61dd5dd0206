// Runs programs, and installs the ones that a fresh machine lacks. Cargo's go under target/tools.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";

export const WASM_TARGET = "wasm32-unknown-unknown";
/** The lock file of 0.15.2 names a webpki-roots that cannot be fetched. */
const WASM_PACK_VERSION = "0.15.1";

process.chdir(join(import.meta.dirname, ".."));
const TOOLS = join(process.cwd(), "target", "tools");
process.env.PATH = [join(TOOLS, "bin"), process.env.PATH].join(delimiter);

/**
 * Runs a program with its output shown, and ends this process if it fails.
 * @param {string} program
 * @param {string[]} args
 */
export function run(program, ...args) {
  const { status, error } = spawnSync(program, args, { stdio: "inherit" });
  if (status === 0) return;
  console.error(error ? `Could not run ${program}: ${error.message}` : `Failed: ${program} ${args.join(" ")}`);
  process.exit(status ?? 1);
}

/**
 * Runs a script from an installed npm package.
 * @param {string} script
 * @param {string[]} args
 */
export function runPackage(script, ...args) {
  run(process.execPath, join("node_modules", script), ...args);
}

/**
 * What a program prints, or "" if it cannot run.
 * @param {string} program
 * @param {string[]} args
 * @returns {string}
 */
export function ask(program, ...args) {
  const { status, stdout } = spawnSync(program, args, { encoding: "utf8" });
  return status === 0 ? stdout.trim() : "";
}

/**
 * @param {string} program
 * @param {string} crate
 * @param {string} version
 */
function ensureCrate(program, crate, version) {
  if (ask(program, "--version").split(" ")[1] === version) return;
  console.log(`Installing ${crate} ${version}. This takes a few minutes, once.`);
  run("cargo", "install", "--locked", "--force", "--root", TOOLS, `${crate}@${version}`);
}

export function ensureBuildTools() {
  const installed = "node_modules/.package-lock.json";
  if (!existsSync(installed) || statSync(installed).mtimeMs < statSync("package-lock.json").mtimeMs) {
    // npm names its own script here, which also works where `npm` is a batch file.
    const npm = process.env.npm_execpath;
    // Without its scripts, since this package's own `prepare` would come back here.
    const words = ["ci", "--include=dev", "--ignore-scripts"];
    if (npm) run(process.execPath, npm, ...words);
    else run("npm", ...words);
  }
  if (!existsSync(ask("rustc", "--print", "target-libdir", "--target", WASM_TARGET)))
    run("rustup", "target", "add", WASM_TARGET);
  // The command must be of exactly the library's version.
  const locked = /name = "wasm-bindgen"\s+version = "(.+)"/.exec(readFileSync("Cargo.lock", "utf8"));
  ensureCrate("wasm-bindgen", "wasm-bindgen-cli", locked?.[1] ?? "");
}

export function ensureTestTools() {
  ensureCrate("wasm-pack", "wasm-pack", WASM_PACK_VERSION);
}

/**
 * Runs Rust tests in headless Chrome, with the flags in webdriver.json.
 * @param {string[]} args
 */
export function runInBrowser(...args) {
  // Without a chromedriver on the path, wasm-pack downloads one.
  const mode = ask("chromedriver", "--version") ? "no-install" : "normal";
  process.env.WASM_BINDGEN_TEST_TIMEOUT ??= "1200";
  run("wasm-pack", "test", "--mode", mode, "--headless", "--chrome", ".", ...args);
}

/** @param {string[]} folders */
export function runNodeTests(...folders) {
  run(process.execPath, "--test", "--test-concurrency=1", ...folders.map((folder) => `${folder}/*.test.js`));
}
