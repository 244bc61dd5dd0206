import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before } from "node:test";
import axe from "axe-core";
import { launchBrowser } from "../../scripts/browser.js";
import { serve } from "../../scripts/serve.js";

/** Serves the built site for a file's tests, and returns a function that opens it. */
export function useSite(browserArguments) {
  let site, browser;
  before(async () => ([site, browser] = await Promise.all([serve(), launchBrowser(browserArguments)])));
  after(() => Promise.all([browser.close(), site.stop()]));
  return async (context, { prepare, url = site.url, waits = true, ...options } = {}) => {
    const page = await browser.newPage(options);
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    page.setDefaultTimeout(Number(process.env.PAGE_TIMEOUT ?? 90_000));
    context.after(async () => {
      await page.close();
      assert.deepEqual(errors, []);
    });
    await prepare?.(page);
    await page.goto(url);
    if (waits) await status(page, "Agrees");
    return page;
  };
}

export function status(page, text) {
  return page.locator(".verdict strong").getByText(text, { exact: true }).waitFor();
}

/** Does `act`, and gives the report of the solve that it starts. */
export async function solved(page, act) {
  await page.evaluate(() => {
    window.report = new Promise((resolve) =>
      addEventListener("solved", (event) => resolve(event.detail), { once: true }),
    );
  });
  await act();
  return page.evaluate(() => window.report);
}

export function picture(page, title) {
  return page
    .locator("figure:visible", { has: page.locator("figcaption").getByText(title, { exact: true }) })
    .locator("canvas");
}

/** Does `act`, and waits until the picture differs. */
export async function redrawn(page, title, act) {
  const contents = () => picture(page, title).evaluate((canvas) => canvas.toDataURL());
  const earlier = await contents();
  await act();
  for (let tries = 0; (await contents()) === earlier; tries++) {
    assert.ok(tries < 600, `"${title}" did not change`);
    await page.waitForTimeout(100);
  }
}

export const choose = (page, name) => solved(page, () => page.getByLabel("Example").selectOption(name));
export const box = (page, label) => page.getByRole("textbox", { name: label, exact: true });
export const click = (page, name) => page.getByRole("button", { name }).first().click();
export const tab = (page, name) => page.getByRole("tab", { name }).click();

export async function assertAccessible(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id}: ${nodes[0].target} ${nodes[0].failureSummary}`),
    [],
  );
}

export const unfold = (page) => page.getByText("More settings").click();

export async function download(page, act) {
  const [file] = await Promise.all([page.waitForEvent("download"), act()]);
  return { name: file.suggestedFilename(), buffer: readFileSync(await file.path()) };
}
