import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { solve } from "pinnlab";
import { box, choose, click, picture, redrawn, solved, status, unfold, useSite } from "./site.js";

const open = useSite();

test("a manufactured aquifer shows its error, and each control draws a new field", async (context) => {
  const page = await open(context);
  await choose(page, "darcy-2d");
  for (const title of ["Network: h", "Finite differences: h", "Error: network − exact", "Residual"])
    await picture(page, title).waitFor();
  assert.match(
    await page.locator(".outcome table").innerText(),
    /Network.*e−\d+.*s\s+Finite differences.*cells.*e−\d+.*s/s,
  );
  await unfold(page);
  const changes = [
    () => page.getByLabel("Covariance").selectOption("exponential"),
    () => box(page, "Correlation length").fill("3"),
    () => box(page, "Modes").fill("200"),
    () => click(page, "New seed"),
  ];
  for (const change of changes)
    await redrawn(page, "ln K", async () => assert.ok((await solved(page, change)).error < 1e-6));
  await solved(page, () => page.getByLabel("Variance of ln K slider").fill("3"));
  assert.equal(await box(page, "Variance of ln K").inputValue(), "3");
});

test("a bad value is explained beside its control, and the last result stays", async (context) => {
  const page = await open(context);
  await box(page, "Variance of ln K").fill("-1");
  await page
    .locator(".control", { has: box(page, "Variance of ln K") })
    .getByText("and it is -1")
    .waitFor();
  await status(page, "Agrees");
  await picture(page, "Network").waitFor();
  await solved(page, () => box(page, "Variance of ln K").fill("2"));
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("Guo's recipe is one click, draws as it trains, and can be paused", async (context) => {
  const page = await open(context);
  await choose(page, "darcy-2d");
  await unfold(page);
  await redrawn(page, "Network: h", () => click(page, /Guo's recipe/));
  await page.getByText("tanh 6 × 16, Adam").waitFor();
  await click(page, "Pause");
  await status(page, "Paused");
});

test("1-D gets lines, 3-D gets a slice that moves, and a phone needs no sideways scrolling", async (context) => {
  const page = await open(context, { viewport: { width: 360, height: 740 } });
  await choose(page, "darcy-1d");
  await page.locator("pinn-lines[label='ln K'] canvas").waitFor();
  await choose(page, "darcy-3d");
  await page.locator("pinn-map[label='Finite differences: h']").waitFor();
  await redrawn(page, "ln K", () => page.getByRole("slider", { name: "z", exact: true }).fill("0.9"));
  await redrawn(page, "ln K", () => page.getByLabel("Slice across").selectOption("x"));
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});

test("time plays, and any formula, the exact answer and the points can be shown", async (context) => {
  const page = await open(context);
  await choose(page, "wave");
  await redrawn(page, "u", () => click(page, "Play"));
  await click(page, "Hold");
  await box(page, "Formula to show").fill("u_t^2 + u_x^2");
  await picture(page, "Network: u_t^2 + u_x^2").waitFor();
  await page.getByLabel("Exact answer").check();
  await picture(page, "Exact: u_t^2 + u_x^2").waitFor();
  await page.getByRole("checkbox", { name: "Training points" }).check();
  await page.locator("path.dots[d^='M']").waitFor();
});

test("the editor typesets, marks errors in place, keeps text as text, and solves what is typed", async (context) => {
  const page = await open(context);
  await choose(page, "wave");
  await click(page, "Edit");
  const equation = page.locator("pinn-formula", { has: box(page, "Equation 1") });
  await box(page, "Equation 1").fill("u_tt = u_xx/speed");
  await equation.locator("mark", { hasText: "speed" }).waitFor();
  await equation.locator("mfrac").waitFor();
  await box(page, "Equation 1").fill("<img src=x onerror=alert(1)>");
  await equation.locator("mark", { hasText: /^<$/ }).waitFor();
  assert.equal(await page.locator("img").count(), 0);

  await box(page, "Equation 1").fill("u_tt = a^2*u_xx");
  await click(page, "+ definition");
  await box(page, "Definition of a").fill("0.5");
  await click(page, "Remove Condition 2 holds 2");
  await page.locator(".editor").getByText("initial velocity u_t is missing").waitFor();
  await page.locator(".condition").nth(1).getByRole("button", { name: "+ equation" }).click();
  await box(page, "Condition 2 holds 1").fill("u = 0");
  await box(page, "Condition 2 holds 2").fill("u_t = pi*sin(2pi*x)");
  await box(page, "Exact u").fill("sin(2pi*x)*sin(pi*t)");
  assert.ok((await solved(page, () => box(page, "Exact u").press("Enter"))).error < 1e-6);

  await choose(page, "darcy-1d");
  await choose(page, "wave");
  assert.equal(await box(page, "Equation 1").inputValue(), "u_tt = a^2*u_xx");
});

test("a browser and Node give the same bits", async (context) => {
  const page = await open(context);
  const problem = JSON.parse(readFileSync("www/examples/darcy-front.json", "utf8"));
  const settings = { seed: 2, optimizers: ["adam", "lbfgs", "gauss-newton"].map((kind) => ({ kind, iterations: 8 })) };
  const inBrowser = await page.evaluate(
    async (inputs) => {
      const solution = await (await import("./pinnlab.js")).solve(...inputs);
      return [...(await solution.evaluate("K*h_x", { x: [1, 9], y: 4 }))];
    },
    [problem, settings],
  );
  assert.deepEqual(inBrowser, [...(await (await solve(problem, settings)).evaluate("K*h_x", { x: [1, 9], y: 4 }))]);
});

test("without WebGPU the page says what is lacking, and works", async (context) => {
  const page = await open(context, { prepare: (own) => own.addInitScript(() => delete Navigator.prototype.gpu) });
  await unfold(page);
  await page.getByText("No WebGPU: this browser or runtime has no navigator.gpu").waitFor();
  assert.ok(await page.getByRole("option", { name: "WebGPU" }).evaluate((option) => option.disabled));
  assert.equal((await solved(page, () => page.getByLabel("Engine").selectOption("cpu"))).device, "cpu");
});
