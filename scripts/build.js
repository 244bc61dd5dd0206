// npm run build [-- --cpu] writes the library to pkg/ and the site to dist/. With --cpu it leaves out WebGPU.

import { buildAll } from "./steps.js";

await buildAll();
console.log("The library is in pkg/, and the site is in dist/.");
if (!process.argv.includes("--cpu")) await import("./gpu.js");
