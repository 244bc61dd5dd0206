import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { solved, unfold, useSite } from "../page/site.js";

const open = useSite(["--enable-unsafe-webgpu"]);
const problem = JSON.parse(readFileSync("www/examples/darcy-1d.json", "utf8"));
const tiny = {
  network: { layers: [8] },
  points: { interior: 64 },
  optimizers: [{ kind: "adam", iterations: 8, rate: 0.01 }],
};

function solveIn(page, settings) {
  const solve = async (inputs) => (await (await import("./pinnlab.js")).solve(...inputs)).report;
  return page.evaluate(solve, [problem, settings]);
}

function assertSameLoss(found, wanted) {
  assert.ok(Math.abs(found.loss / wanted.loss - 1) < 1e-3, `${found.loss} against ${wanted.loss}`);
}

test("the page fetches the module only when asked, and trains on WebGPU as the CPU does", async (context) => {
  const fetched = [];
  const page = await open(context, { prepare: (own) => own.on("request", (request) => fetched.push(request.url())) });
  await unfold(page);
  await page.getByText("WebGPU adapter:").waitFor();
  await solved(page, () =>
    page.locator("pinn-lab").evaluate((lab, settings) => lab.setAttribute("settings", settings), JSON.stringify(tiny)),
  );
  const onCpu = await solved(page, () => page.getByLabel("Example").selectOption("darcy-1d"));
  assert.ok(onCpu.device === "cpu" && !fetched.some((url) => url.includes("gpu")));

  const onGpu = await solved(page, () => page.getByLabel("Engine").selectOption("webgpu"));
  assert.deepEqual([onGpu.device, onGpu.deviceFailure, onGpu.iterations], ["webgpu", undefined, 8]);
  assertSameLoss(onGpu, onCpu);
  assert.match(await page.locator(".outcome table").innerText(), new RegExp(`steps/s on ${onGpu.adapter}`));
});

/** Each replaces a method of the device in the page's workers, so that it fails after a while. */
const FAULTS = {
  "a lost device"() {
    const { createCommandEncoder } = GPUDevice.prototype;
    const { mapAsync } = GPUBuffer.prototype;
    let readbacks = 0;
    GPUBuffer.prototype.mapAsync = function (...args) {
      readbacks++;
      return mapAsync.apply(this, args);
    };
    GPUDevice.prototype.createCommandEncoder = function (...args) {
      if (readbacks > 1) this.destroy();
      return createCommandEncoder.apply(this, args);
    };
  },
  "an allocation that fails"() {
    const { createBuffer } = GPUDevice.prototype;
    let buffers = 0;
    GPUDevice.prototype.createBuffer = function (descriptor) {
      return createBuffer.call(this, ++buffers > 30 ? { ...descriptor, size: 2 ** 45 } : descriptor);
    };
  },
};

for (const [name, fault] of Object.entries(FAULTS)) {
  test(`after ${name}, the CPU finishes the run and the report says so`, async (context) => {
    const page = await open(context);
    const onCpu = await solveIn(page, tiny);
    // The list may still hold workers that ended when the module's second part came.
    await Promise.allSettled(page.workers().map((own) => own.evaluate(`({ ${fault} })[${JSON.stringify(name)}]()`)));
    const recovered = await solveIn(page, { ...tiny, device: "webgpu" });
    assert.match(recovered.deviceFailure, /went on with the CPU/);
    assert.equal(recovered.iterations, 8);
    assertSameLoss(recovered, onCpu);
    assert.equal((await solveIn(page, { ...tiny, device: "webgpu" })).deviceFailure, undefined);
  });
}

test("a tiny pipeline runs its trials on WebGPU", async (context) => {
  const page = await open(context);
  const run = async ([own, settings]) => {
    const options = { sensitivity: false, search: { trials: 2, ranges: { neurons: [4, 8] }, settings }, changes: [] };
    const { search, check } = await (
      await import("./pinnlab.js")
    ).pipeline(own, { ...options, settings: { effort: "quick" } });
    return [
      search.trials.map(({ solution }) => [solution.report.device, solution.report.deviceFailure]),
      check.difference,
    ];
  };
  const [devices, difference] = await page.evaluate(run, [problem, { ...tiny, device: "webgpu" }]);
  assert.deepEqual(devices, Array(2).fill(["webgpu", undefined]));
  assert.ok(Number.isFinite(difference));
});

test("one button times both engines", async (context) => {
  // A software adapter would take minutes over these kernels, and only the timing is under test.
  const skipKernels = (worker) =>
    worker.evaluate("GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {}").catch(() => undefined);
  const page = await open(context, { prepare: (own) => own.on("worker", skipKernels) });
  await unfold(page);
  await page.getByRole("button", { name: "Time both engines" }).click();
  await page.getByText(/CPU: [\d.]+ steps\/s\. WebGPU: [\d.]+ steps\/s/).waitFor();
});

test("a module that cannot be fetched is named in the refusal", async (context) => {
  const page = await open(context, {
    prepare: (own) => own.route("**/pinnlab-gpu.wasm", (route) => route.fulfill({ status: 404 })),
  });
  await assert.rejects(solveIn(page, { ...tiny, device: "webgpu" }), /pinnlab-gpu.wasm could not be downloaded/);
});

test("the module is at most 4 MB gzipped", () => {
  assert.ok(gzipSync(readFileSync("pkg/pinnlab-gpu.wasm"), { level: 9 }).length <= 4e6);
});
