import assert from "node:assert/strict";
import { after, before } from "node:test";
import { launchBrowser } from "../../scripts/browser.js";
import { serve } from "../../scripts/serve.js";

/** Serves the built site for a file's tests, and returns a function that opens it. */
export function useSite(browserArguments) {
  let site, browser;
  before(async () => ([site, browser] = await Promise.all([serve(), launchBrowser(browserArguments)])));
  after(() => Promise.all([browser.close(), site.stop()]));
  return async (context, { prepare, ...options } = {}) => {
    const page = await browser.newPage(options);
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    page.setDefaultTimeout(90_000);
    context.after(async () => {
      await page.close();
      assert.deepEqual(errors, []);
    });
    await prepare?.(page);
    await page.goto(site.url);
    await status(page, "Agrees");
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
  return page.locator("figure", { has: page.getByText(title, { exact: true }) }).locator("canvas");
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
