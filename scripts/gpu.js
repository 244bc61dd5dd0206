// Builds the WebGPU module into pkg/ and dist/. The first build compiles burn, which takes several minutes.

import { build } from "esbuild";
import { buildModule, copyLibrary } from "./steps.js";

console.log("Building the WebGPU module. Everything else already works.");
buildModule({ name: "pinnlab-gpu", profile: "gpu", features: "gpu" });
await build({ entryPoints: ["target/bindings/pinnlab-gpu.js"], outdir: "pkg", format: "esm", minify: true });
copyLibrary();
console.log("The WebGPU module is built.");
