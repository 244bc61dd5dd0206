import { buildAll } from "./steps.js";
import { run, runNodeTests } from "./tools.js";

await buildAll();
run("cargo", "package", "--locked", "--allow-dirty");
runNodeTests("tests/limits", "tests/package");
