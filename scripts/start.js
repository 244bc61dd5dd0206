import { spawn } from "node:child_process";
import { serve } from "./serve.js";
import { buildAll } from "./steps.js";

await buildAll();
const { url } = await serve(process.env.PORT ? Number(process.env.PORT) : undefined);
console.log(`pinnlab is at ${url}`);
// Only a person at a terminal wants a browser window.
if (process.stdout.isTTY) await (await import("open")).default(url);
// If this fails, it says why, and the page goes on working without WebGPU.
spawn(process.execPath, ["scripts/gpu.js"], { stdio: "inherit" });
