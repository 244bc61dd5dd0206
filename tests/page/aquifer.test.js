import assert from "node:assert/strict";
import { test } from "node:test";
import { box, click, picture, redrawn, solved, tab, useSite } from "./site.js";

const open = useSite();

test("it opens on flow through an aquifer, with both solvers' streamlines, budgets and conductivities", async (context) => {
  const page = await open(context);
  for (const title of ["Network", "Finite differences"])
    await page.locator(`pinn-map[label='${title}'] path.stream[d^='M']`).first().waitFor();
  const row = async (name) => (await page.getByRole("row", { name }).getByRole("cell").allInnerTexts()).map(Number);
  const [[network, grid], [harmonic], [arithmetic]] = await Promise.all(
    [/Effective/, /Harmonic/, /Arithmetic/].map(row),
  );
  assert.ok(Math.abs(network / grid - 1) < 0.01 && harmonic < network && network < arithmetic);
  await page.getByText("Water budget (m²/d)").waitFor();
  await redrawn(page, "Network", () => page.getByLabel("Colour").selectOption("flux.size"));
  await page.getByText("flux.size (m/d)").first().waitFor();
  await tab(page, "Field");
  await redrawn(page, "Histogram of ln K", () => solved(page, () => click(page, "Borden")));
  assert.equal(await box(page, "Variance of ln K").inputValue(), "0.29");
  await picture(page, "Covariance along y").waitFor();
});

test("an ensemble streams, stops, continues, and has a histogram at any point", async (context) => {
  const page = await open(context);
  await tab(page, "Monte Carlo");
  await click(page, "Start the ensemble");
  await picture(page, "The variance of h").waitFor();
  await click(page, "Stop the ensemble");
  await page.getByRole("button", { name: "Continue the ensemble" }).waitFor();
  const done = parseInt(await page.locator(".realizations").innerText());
  await box(page, "Realizations").fill(String(done + 5));
  await click(page, "Continue the ensemble");
  await page.getByText(`${done + 5} realizations, seeds 7 to ${done + 11}`).waitFor();
  await picture(page, "The mean of h").click({ position: { x: 1, y: 1 } });
  await picture(page, "h at x = 0, y = 20").waitFor();
});

test("a user's matrix is asked about, previewed and solved in its true shape", async (context) => {
  const page = await open(context);
  const buffer = Buffer.from("\ufeffMy site\r\n1,5;0;2;3\r\n1,5;4;2;-1\r\n", "utf16le");
  await page.locator("input[type=file]").setInputFiles({ name: "<b>site</b>.csv", mimeType: "text/csv", buffer });
  await page.getByLabel("The numbers are").selectOption("K");
  await page.getByText("row 2, column 4").waitFor();
  await page.getByLabel("No data is").fill("-1");
  await page.getByLabel("Cell size").fill("250");
  await page.getByLabel("First row").selectOption("top");
  await page.getByText("2 are inactive").waitFor();
  assert.equal((await solved(page, () => click(page, "Solve with this map"))).settings.method, "energy");
  await page.getByRole("row", { name: "Out: x = 1000" }).waitFor();
  const { width, height } = await picture(page, "Network").boundingBox();
  assert.ok(Math.abs(width / height - 2) < 0.02);
});
