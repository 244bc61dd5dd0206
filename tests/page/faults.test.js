import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { box, choose, click, solved, status, useSite } from "./site.js";

const open = useSite();
const alert = (page, text) => page.getByRole("alert").getByText(text).first().waitFor();
const stateOf = (page) => page.locator("pinn-lab").evaluate((lab) => lab.state);

/** Solves again, and finds the seed that the user typed. */
async function assertRecovers(page) {
  await solved(page, () => click(page, "Solve"));
  await status(page, "Agrees");
  assert.equal(await box(page, "Seed").inputValue(), "11");
  assert.equal(await page.getByRole("alert").count(), 0);
}

test("after 200 quick changes of a slider, the last one is what is solved", async (context) => {
  const page = await open(context);
  await page.getByLabel("Variance of ln K slider").evaluate(async (slider) => {
    for (let change = 1; change <= 200; change++) {
      slider.value = change / 100;
      slider.dispatchEvent(new Event("input"));
      // The rests let a solve start, and then cut it off at a different stage each time.
      await new Promise((resolve) => setTimeout(resolve, change % 20 === 10 ? 250 + 3 * change : 5));
    }
  });
  await page.waitForFunction(() => {
    const { run } = document.querySelector("pinn-lab");
    return run.phase === "finished" && run.solution.problem.fields.K.variance === 2;
  });
  await status(page, "Agrees");
  await page.waitForFunction(() => history.state.problem.fields.K.variance === 2);
  // A browser takes a few seconds to end a worker that is busy. Idle ones outlast this wait.
  const most = 2 * (await page.evaluate(() => navigator.hardwareConcurrency));
  for (let waits = 0; page.workers().length > most; waits++) {
    assert.ok(waits < 100, `${page.workers().length} workers`);
    await page.waitForTimeout(100);
  }
});

test("when workers die, the page says so and keeps the edits", async (context) => {
  const page = await open(context);
  await solved(page, () => box(page, "Seed").fill("11"));
  await click(page, "Reset");
  await page.getByRole("button", { name: "Resume" }).waitFor();
  await page.waitForFunction(() => document.querySelector("pinn-lab").run.phase === "training");
  const crash = () => void setTimeout(() => WebAssembly.Module.exports("a fault"));
  // The solve's own worker may still be starting.
  for (let tries = 0; tries < 20 && (await page.getByRole("alert").count()) === 0; tries++) {
    await Promise.allSettled(page.workers().map((worker) => worker.evaluate(crash)));
    await page.waitForTimeout(500);
  }
  await alert(page, "worker failed");
  await assertRecovers(page);
});

for (const [file, fault, message] of [
  ["pinnlab.wasm", (route) => route.abort(), "Could not download"],
  ["pinnlab.wasm", (route) => route.fulfill({ body: "<html>Sign in to the network</html>" }), "damaged or cut short"],
  ["pinnlab-more.wasm", (route) => route.fulfill({ status: 503 }), "status 503"],
  [
    "pinnlab-more.wasm",
    (route) => route.fulfill({ body: readFileSync("dist/pinnlab-more.wasm").subarray(0, 9999) }),
    "cut short",
  ],
]) {
  test(`a download of ${file} that fails with "${message}" is tried again`, async (context) => {
    const prepare = (own) => own.route(`**/${file}`, fault);
    const page = await open(context, { prepare, waits: false, serviceWorkers: "block" });
    await page.getByLabel("Example").selectOption("darcy-2d");
    await box(page, "Seed").fill("11");
    await page.waitForFunction(() => history.state?.problem.fields.K.seed === 11);
    await alert(page, message);
    await page.unroute(`**/${file}`);
    await assertRecovers(page);
  });
}

test("a file that is cut short or too large is refused, and the problem stays", async (context) => {
  const page = await open(context);
  await solved(page, () => box(page, "Seed").fill("11"));
  const [before, buffer] = [await stateOf(page), readFileSync("tests/fixtures/v1-network.safetensors")];
  const pick = (name, own) =>
    page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: own });
  await pick("mine.safetensors", buffer.subarray(0, -9));
  await alert(page, /mine.safetensors: .*cut short/);
  for (const name of ["huge.json", "huge.safetensors", "huge.asc"]) {
    // Reading this file would fail in another way, since it has nothing but a size.
    await page.locator("pinn-lab").evaluate((lab, own) => lab.open({ name: own, size: 8e8 }), name);
    await alert(page, new RegExp(`${name}: .*800 MB, and the limit`));
  }
  assert.deepEqual(await stateOf(page), before);
  await assertRecovers(page);
});

test("a link of format 1 opens whole", async (context) => {
  const page = await open(context);
  const link = new URL(readFileSync("tests/fixtures/v1-link.txt", "utf8"));
  await solved(page, () => page.evaluate((hash) => (location.hash = hash), link.hash));
  const { problem, settings, controls } = await stateOf(page);
  assert.deepEqual(problem, JSON.parse(readFileSync("tests/fixtures/v1-problem.json")));
  assert.deepEqual([settings, controls], [{ seed: 12 }, ["define.R", "files"]]);
  await page.getByRole("tab", { name: "Field", selected: true }).waitFor();
});

/** Makes each worker's wasm memory visible, as `memory`. */
function exposeMemory() {
  const spy = `const Real = WebAssembly.Instance;
    WebAssembly.Instance = function (...inputs) { const own = new Real(...inputs); self.memory = own.exports.memory; return own; };`;
  window.Blob = class extends Blob {
    constructor(parts, options) {
      super(options?.type === "text/javascript" ? [spy, ...parts] : parts, options);
    }
  };
}

test("500 solves in one tab leave its memory flat", async (context) => {
  const page = await open(context, { prepare: (own) => own.addInitScript(exposeMemory) });
  await choose(page, "darcy-1d");
  const devtools = await page.context().newCDPSession(page);
  const after = async (count) => {
    await page.locator("pinn-lab").evaluate(async (lab, solves) => {
      for (let done = 0; done < solves; done++) {
        const { problem } = lab.state;
        const K = { ...problem.fields.K, modes: 20, seed: problem.fields.K.seed + 1 };
        const settings = { effort: "quick", method: done % 2 ? "energy" : "auto" };
        lab.show({ problem: { ...problem, fields: { K } }, settings });
        await new Promise((resolve) => lab.addEventListener("solved", resolve, { once: true }));
      }
    }, count);
    await devtools.send("HeapProfiler.collectGarbage");
    const { usedSize, backingStorageSize = 0 } = await devtools.send("Runtime.getHeapUsage");
    const { nodes, jsEventListeners } = await devtools.send("Memory.getDOMCounters");
    const memories = await Promise.all(
      page.workers().map((worker) => worker.evaluate(() => self.memory.buffer.byteLength).catch(() => 0)),
    );
    return { heap: usedSize + backingStorageSize, nodes, jsEventListeners, wasm: Math.max(...memories) };
  };
  const [early, late] = [await after(100), await after(400)];
  context.diagnostic(JSON.stringify({ early, late }));
  assert.ok(early.wasm > 0);
  for (const key of Object.keys(early))
    assert.ok(late[key] <= 1.2 * early[key], `${key}: ${early[key]}, then ${late[key]}`);
});
