import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, box, choose, click, picture, redrawn, solved, status, tab, useSite } from "./site.js";

const open = useSite();

test("reset, step and resume give the run that was not paused", async (context) => {
  const page = await open(context);
  const whole = await solved(page, () =>
    page.locator("#gallery").getByRole("button", { name: "A vibrating string", exact: true }).click(),
  );
  await click(page, "Reset");
  await status(page, "Paused");
  await page.getByText("iteration 0").waitFor();
  await redrawn(page, "Network: u", () => click(page, "Step"));
  await page.getByText(/iteration [1-9]/).waitFor();
  await status(page, "Paused");
  const paced = await solved(page, () => click(page, "Resume"));
  assert.deepEqual([paced.iterations, paced.loss], [whole.iterations, whole.loss]);
});

test("two runs are pinned and compared, and hovering or the keyboard reads a value", async (context) => {
  const page = await open(context);
  await click(page, /^Pin$/);
  await solved(page, () => box(page, "Seed").fill("8"));
  await click(page, /^Pin$/);
  await choose(page, "wave");
  await page.getByRole("tab", { name: "Solution" }).press("End");
  for (const title of ["A: h (m)", "B: h (m)", "B − A", "Loss on fresh points"]) await picture(page, title).waitFor();
  const map = page.locator("pinn-map[label='A: h (m)']");
  await map.getByRole("img").hover({ position: { x: 1, y: 100 }, force: true });
  await map.getByText(/^1 at \(0, /).waitFor();
  await map.getByRole("img").press("ArrowRight");
  await map.getByText(/^0\.9\d* at \(1\.01, /).waitFor();
  await assertAccessible(page);
  await click(page, "Unpin A");
  await picture(page, "B: u").waitFor();
});

test("3-D loads on demand, and its slices, surface and angle move", async (context) => {
  const fetched = [];
  const page = await open(context, { prepare: (own) => own.on("request", (request) => fetched.push(request.url())) });
  await choose(page, "darcy-3d");
  assert.ok(!fetched.some((url) => url.includes("scene")));
  await tab(page, "3-D");
  const inked = (canvas) => canvas.getContext("2d").getImageData(480, 360, 1, 1).data[3] > 0;
  await page.waitForFunction(inked, await picture(page, "Exact").elementHandle());
  await redrawn(page, "Network", () => page.getByRole("slider", { name: "x", exact: true }).fill("0.6"));
  await redrawn(page, "Network", () => page.getByRole("slider", { name: "Level" }).fill("0.8"));
  await redrawn(page, "Exact", () => picture(page, "Network").press("ArrowLeft"));
  for (const label of ["ln K", "speed"])
    await redrawn(page, "Network", () => page.getByRole("combobox", { name: "Show" }).selectOption({ label }));
  await assertAccessible(page);
});

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 360],
]) {
  test(`axe finds nothing in any view, ${colorScheme} and ${width} wide, and nothing scrolls sideways`, async (context) => {
    const page = await open(context, { viewport: { width, height: 800 } });
    await page.getByLabel("Theme").selectOption(colorScheme);
    const inspect = async () => {
      await assertAccessible(page);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    };
    await page.getByText("More settings").click();
    await page.getByText("Water budget").waitFor();
    await inspect();
    for (const [name, act, title] of [
      ["Solution", "", "Residual"],
      ["Field", "", "Covariance along y"],
      ["Monte Carlo", "Start the ensemble", "The mean of h"],
    ]) {
      await tab(page, name);
      if (act) await click(page, act);
      await picture(page, title).waitFor();
      if (act) await click(page, "Stop the ensemble");
      await inspect();
    }
    for (const name of ["Share", "Export"]) {
      await click(page, name);
      await page.getByRole("dialog").getByRole("textbox").first().waitFor();
      await inspect();
      await page.keyboard.press("Escape");
    }
    await choose(page, "wave");
    await click(page, "Edit");
    await page
      .locator("input[type=file]")
      .setInputFiles({ name: "k.csv", mimeType: "text/csv", buffer: Buffer.from("x,y,K\n0,0,1\n1,0,2\n0,1,3") });
    await page.getByText("1 are inactive").waitFor();
    await inspect();
  });
}

test("each lesson fills its numbers from runs that bear it out, and marks its answers", async (context) => {
  const page = await open(context);
  await page.getByRole("link", { name: "Lessons" }).click();
  await page.getByRole("link", { name: /^1\./ }).waitFor();
  await assertAccessible(page);
  const claims = [
    ([, , error]) => error < 1e-3,
    ([network, grid]) => Math.abs(network / grid - 1) < 0.02,
    ([adam, , lbfgs, , newton]) => adam > lbfgs && lbfgs > newton,
    ([loss, error, , , , ,], texts) => loss < 1e-4 && error > 0.1 && texts[2] === "disagrees" && texts[5] === "agrees",
    ([whole, , few, , enough]) => whole < 1e-2 && few > 0.3 && enough < 1e-2,
    (numbers) => numbers[1] < 1e-6,
  ];
  for (const [index, holds] of claims.entries()) {
    await page.getByRole("link", { name: index ? /^Next/ : /^1\./ }).click();
    const lesson = page.locator("pinn-lesson");
    await page.waitForFunction(
      (number) =>
        location.hash === `#lesson-${number}` &&
        !document.querySelector("pinn-lesson input:checked") &&
        document.querySelector("pinn-lesson"),
      index + 1,
    );
    for (const lab of await lesson.locator("pinn-lab").all()) {
      await lab.scrollIntoViewIfNeeded();
      await lab.locator(".verdict:not(.busy)").waitFor();
    }
    const texts = await lesson.locator("p > mark").allInnerTexts();
    assert.ok(
      holds(
        texts.map((text) => Number(text.replaceAll("−", "-"))),
        texts,
      ),
      `lesson ${index + 1}: ${texts}`,
    );
    const question = lesson.locator("> fieldset").first();
    const marks = [];
    for (const radio of await question.getByRole("radio").all())
      marks.push((await radio.check(), await question.getByRole("status").innerText()));
    assert.equal(marks.filter((own) => own.startsWith("Right")).length, 1);
    await assertAccessible(page);
  }
});
