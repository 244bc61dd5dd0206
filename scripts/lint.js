import { buildModule } from "./steps.js";
import { run, runPackage, WASM_TARGET } from "./tools.js";

// The type checker reads the module's generated bindings.
buildModule();
run("cargo", "fmt", "--all", "--check");
run(
  "cargo",
  "clippy",
  "--locked",
  "--workspace",
  "--all-targets",
  "--profile",
  "unoptimized",
  "--all-features",
  "--",
  "-D",
  "warnings",
);
for (const features of ["", "gpu"]) {
  run(
    "cargo",
    "clippy",
    "--locked",
    "--lib",
    "--tests",
    "--profile",
    "unoptimized",
    "--target",
    WASM_TARGET,
    "--features",
    features,
    "--",
    "-D",
    "warnings",
  );
}
runPackage("prettier/bin/prettier.cjs", "--check", "**/*.{ts,js,css,html}");
runPackage("eslint/bin/eslint.js", "--max-warnings=0");
runPackage("@typescript/native/bin/tsc");
