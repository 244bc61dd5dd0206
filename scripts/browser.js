import { chromium } from "playwright-core";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/**
 * Starts the browser that the CHROME variable names, or a Chromium on the path, or else the installed Chrome.
 * @param {string[]} [args]
 * @returns {Promise<import("playwright-core").Browser>}
 */
export function launchBrowser(args = []) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = ["chromium", "chromium-browser"].flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.CHROME ?? candidates.find((path) => existsSync(path));
  return chromium.launch({ args, ...(executablePath ? { executablePath } : { channel: "chrome" }) });
}
