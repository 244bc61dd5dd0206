import { readdirSync } from "node:fs";
import { buildAll } from "./steps.js";
import { ask, ensureTestTools, run } from "./tools.js";

await buildAll();
ensureTestTools();
run("cargo", "test", "--locked");
// Without a chromedriver on the path, wasm-pack downloads one.
const mode = ask("chromedriver", "--version") ? "no-install" : "normal";
process.env.WASM_BINDGEN_TEST_TIMEOUT ??= "600";
run("wasm-pack", "test", "--mode", mode, "--headless", "--chrome", "--test", "browser");
const files = readdirSync("tests", { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".test.js"));
run(process.execPath, "--test", "--test-concurrency=1", ...files.map((name) => `tests/${name}`));
