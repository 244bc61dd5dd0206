// Counts the WebGPU engine's kernel launches and readbacks. The kernels are not run, so this needs no GPU.

import { launchBrowser } from "../scripts/browser.js";
import { serve } from "../scripts/serve.js";
import { run } from "../scripts/tools.js";
import { example, printHeader, printRow } from "./shared.js";

/** Runs in a worker. */
function countInsteadOfRunning() {
  const counts = { launches: 0, readbacks: 0 };
  Object.assign(globalThis, { counts });
  GPUComputePassEncoder.prototype.dispatchWorkgroups = () => void counts.launches++;
  const { mapAsync } = GPUBuffer.prototype;
  GPUBuffer.prototype.mapAsync = function (/** @type {Parameters<typeof mapAsync>} */ ...args) {
    counts.readbacks++;
    return mapAsync.apply(this, args);
  };
}

export async function launches() {
  run(process.execPath, "scripts/gpu.js");
  const [site, browser] = await Promise.all([serve(), launchBrowser(["--enable-unsafe-webgpu"])]);
  const page = await browser.newPage();
  await page.goto(`${site.url}pinnlab.js`);
  /** @type {(name: string, settings: object) => Promise<unknown>} */
  const solve = (name, settings) =>
    page.evaluate(
      async ([url, ...inputs]) => (await (await import(String(url))).solve(...inputs)).report,
      [`${site.url}pinnlab.js`, example(name), settings],
    );
  await solve("darcy-1d", {});
  const [worker] = page.workers();
  await worker.evaluate(countInsteadOfRunning);
  /** @type {(name: string, iterations: number) => Promise<{ launches: number, readbacks: number }>} */
  const count = async (name, iterations) => {
    await worker.evaluate("Object.assign(counts, { launches: 0, readbacks: 0 })");
    await solve(name, {
      ...example(name).meta?.recipe?.settings,
      device: "webgpu",
      optimizers: [{ kind: "adam", iterations }],
    });
    return worker.evaluate("counts");
  };
  printHeader("Example, by its paper's recipe", "Launches per Adam step", "Readbacks per Adam step");
  for (const name of ["darcy-2d", "wave", "breather", "elastodynamics", "wave-runge-kutta"]) {
    // The difference leaves out the set-up.
    const [few, many] = [await count(name, 1), await count(name, 6)];
    printRow(`\`${name}\``, Math.round((many.launches - few.launches) / 5), (many.readbacks - few.readbacks) / 5);
  }
  await Promise.all([browser.close(), site.stop()]);
}
