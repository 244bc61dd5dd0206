import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, choose, click, download, picture, solved, tab, useSite } from "./site.js";

const open = useSite();

test("a student follows the pipeline, stops it, resumes it, and opens a trial", async (context) => {
  const page = await open(context);
  const done = (step) => page.getByRole("button", { name: `Done: ${step}` }).waitFor();
  await choose(page, "darcy-1d");
  await tab(page, "Search");
  await page.getByLabel("Size").selectOption("small");
  await page.getByRole("combobox", { name: "Search" }).selectOption("paper");
  await click(page, "Run: Screen");
  await page.getByText(/Screening: \d+ trials/).waitFor();
  await click(page, "Stop: Screen");
  await click(page, "Resume: Screen");
  await done("Screen");
  await page.getByRole("img", { name: /μ\*.*layers: / }).waitFor();
  assert.equal(await page.getByRole("meter").count(), 6);
  for (const name of ["Morris", "eFAST"]) {
    const { buffer } = await download(page, () => click(page, new RegExp(`Save as PNG: ${name}`)));
    assert.ok(buffer.subarray(1, 4).toString() === "PNG" && buffer.length > 15_000, name);
  }
  await click(page, "Run: Compare the searches");
  await done("Compare the searches");
  await picture(page, "The surrogate, and the trials").waitFor();
  await page.locator("pinn-lines").getByText("Hyperband").waitFor();
  await click(page, "Run: Transfer");
  await done("Transfer");
  await page.getByText("Check: agrees").waitFor();
  assert.equal(await page.locator("pinn-lines").getByText("Cold").count(), 4);
  await page.getByText("Bayesian: 8 trials").click();
  await assertAccessible(page);
  const report = await solved(page, () =>
    page.locator("details[open]").getByRole("button", { name: "Open trial 3" }).click(),
  );
  assert.equal(report.settings.optimizers[0].iterations, 60);
  await picture(page, "Residual").waitFor();
});
