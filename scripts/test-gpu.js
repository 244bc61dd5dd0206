import { buildAll } from "./steps.js";
import { ensureTestTools, run, runInBrowser, runNodeTests } from "./tools.js";

await buildAll();
ensureTestTools();
run("cargo", "test", "--locked", "--profile", "unoptimized", "--features", "flex", "--test", "engines");
run(process.execPath, "scripts/gpu.js");
// The module's profile, so that burn's WebGPU stack is compiled once for both.
runInBrowser("--profile", "gpu", "--features", "gpu", "--test", "engines");
runNodeTests("tests/gpu");
