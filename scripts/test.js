import { buildAll } from "./steps.js";
import { ensureTestTools, run, runInBrowser, runNodeTests } from "./tools.js";

await buildAll();
ensureTestTools();
run("cargo", "test", "--locked");
runInBrowser("--test", "browser");
runNodeTests("tests/library", "tests/page");
