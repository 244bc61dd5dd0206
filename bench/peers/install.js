// The peers live under target/peers, apart from the project's own dependencies.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { run } from "../../scripts/tools.js";

export const HOME = "target/peers";
const PYTHON = `${HOME}/venv/bin/python`;

export function installPeers() {
  if (!existsSync(PYTHON)) run("python3", "-m", "venv", `${HOME}/venv`);
  run(PYTHON, "-m", "pip", "install", "--quiet", "--requirement", "bench/peers/requirements.txt");
  if (!existsSync(`${HOME}/node_modules`))
    run("npm", "install", "--prefix", HOME, "--no-save", "@tensorflow/tfjs@4.22", "@tensorflow/tfjs-backend-wasm@4.22");
}

/**
 * Gives a job to one of this folder's Python scripts, with a thread for each core unless it says otherwise.
 * @param {string} script
 * @param {object} job
 */
export function askPython(script, job) {
  const output = execFileSync(PYTHON, ["-B", `bench/peers/${script}.py`], {
    input: JSON.stringify({ threads: availableParallelism(), ...job }),
    env: { ...process.env, DDE_BACKEND: "pytorch", JAX_PLATFORMS: "cpu" },
    stdio: "pipe",
  });
  return JSON.parse(String(output));
}
