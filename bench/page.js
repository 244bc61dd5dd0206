// What a visitor waits for on the page, in Chromium.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { launchBrowser } from "../scripts/browser.js";
import { serve } from "../scripts/serve.js";
import { median, printHeader, printRow, timed } from "./shared.js";

/**
 * Runs in the page. The longest gap between the ticks of a fast timer, until the example is solved and checked.
 * @param {string} name
 * @returns {Promise<number>}
 */
function longestStall(name) {
  let [last, longest] = [performance.now(), 0];
  const timer = setInterval(
    () => ([longest, last] = [Math.max(longest, performance.now() - last), performance.now()]),
    4,
  );
  document.querySelector("pinn-lab")?.choose(name);
  return new Promise((resolve) =>
    addEventListener("solved", () => (clearInterval(timer), resolve(longest)), { once: true }),
  );
}

/**
 * A matrix of conductivities, as a file to open.
 * @param {number} side
 */
function mapFile(side) {
  const row = () => Array.from({ length: side }, () => Math.exp(Math.random()).toFixed(6)).join(" ");
  const header = `ncols ${side}\nnrows ${side}\nxllcorner 0\nyllcorner 0\ncellsize 1\n`;
  return {
    name: "map.asc",
    mimeType: "text/plain",
    buffer: Buffer.from(header + Array.from({ length: side }, row).join("\n")),
  };
}

export async function page() {
  const [site, browser] = await Promise.all([serve(), launchBrowser()]);
  /** @type {Map<string, number[]>} */
  const times = new Map();
  /** @type {(name: string, milliseconds: number) => void} */
  const note = (name, milliseconds) => void times.set(name, [...(times.get(name) ?? []), Math.round(milliseconds)]);
  for (let run = 0; run < 3; run++) {
    const tab = await browser.newPage();
    /** @type {(name: string, act: () => Promise<unknown>, selector: string) => Promise<void>} */
    const until = async (name, act, selector) => {
      // A 3-D view's canvas is there before its scene has loaded.
      const isThere = (/** @type {string} */ own) => {
        const found = document.querySelector("pinn-lab")?.shadowRoot?.querySelector(own);
        const pen = found?.shadowRoot?.querySelector("canvas")?.getContext("2d");
        return found?.localName === "pinn-volume" ? pen?.getImageData(480, 360, 1, 1).data[3] : Boolean(found);
      };
      note(name, 1000 * (await timed(() => act().then(() => tab.waitForFunction(isThere, selector))))[1]);
    };
    await until(
      "Open it with an empty cache, to the first picture",
      () => tab.goto(site.url, { waitUntil: "commit" }),
      "pinn-map",
    );
    for (const name of ["aquifer-2d", "wave", "darcy-front", "aquifer-3d"]) {
      await tab.locator(".verdict:not(.busy)").waitFor();
      const [stall, seconds] = await timed(() => tab.evaluate(longestStall, name));
      note(`Choose \`${name}\`, to the verdict`, 1000 * seconds);
      note(`Longest stall while \`${name}\` is solved`, stall);
    }
    const open = (/** @type {string} */ name) => () => tab.getByRole("tab", { name }).dispatchEvent("click");
    await until("Open its plots of the solution", open("Solution"), "pinn-pictures pinn-map");
    await until("Open its slices and isosurfaces", open("3-D"), "pinn-volume");
    for (const side of [30, 316, 1000]) {
      await tab.locator("input[type=file]").setInputFiles(mapFile(side));
      const answer = () => tab.getByLabel("The numbers are").selectOption("K");
      await tab.getByLabel("The numbers are").waitFor();
      await until(`Preview a map of ${side} × ${side} cells`, answer, "pinn-import pinn-map");
      await tab.getByRole("button", { name: "Cancel" }).click();
    }
    await tab.close();
  }
  printHeader(`On the page, in Chromium ${browser.version().split(".")[0]}`, "Median of 3", "Worst");
  times.forEach((own, name) => printRow(name, `${median(own)} ms`, `${Math.max(...own)} ms`));
  await Promise.all([browser.close(), site.stop()]);

  const size = (/** @type {string} */ name) =>
    `${Math.round(gzipSync(readFileSync(`dist/${name}`), { level: 9 }).length / 1000)} kB`;
  printHeader("CPU module, gzipped: the part that loads first", "The rest");
  printRow(size("pinnlab.wasm"), size("pinnlab-more.wasm"));
}
