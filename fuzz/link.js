// Opens mutated links in the real page. An uncaught error, a worker that fails or a page that hangs is a finding.

import { mkdirSync, writeFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { launchBrowser } from "../scripts/browser.js";
import { serve } from "../scripts/serve.js";

const ODD = [null, true, 0, -1, 0.5, 3, 1e9, 1e308, "", "x", "t", "__proto__", "1/0", "<b>", [], [null], [[]], {}];
const KEYS = ["__proto__", "constructor", "x", "z", "t", "seed", "onProgress", "signal", "from", "pacer", "a.b"];
const cut = { shares: { x: 0.5, y: 0.5, z: 0.5, t: 0.5 }, across: "z", isStretched: false };

/** @type {<Own>(all: Own[]) => Own} */
const pick = (all) => all[Math.floor(Math.random() * all.length)];

/**
 * The value with one part, at any depth, replaced, removed or added.
 * @param {unknown} value
 * @returns {unknown}
 */
function mutated(value) {
  const entries = typeof value === "object" && value ? Object.entries(value) : [];
  if (entries.length === 0 || Math.random() < 0.1) return pick([...ODD, undefined]);
  const [key] = Math.random() < 0.1 && !Array.isArray(value) ? [pick(KEYS)] : pick(entries);
  const changed = { ...Object(value), [key]: mutated(Object(value)[key]) };
  return Array.isArray(value) ? Object.values(changed) : changed;
}

/** @param {object} problem */
function randomFragment(problem) {
  const view = { cut, formula: "x", shown: [true, true, true], level: 0.5 };
  /** @type {unknown} */
  let state = {
    problem: {
      ...problem,
      meta: { settings: { seed: 1 }, recipe: { name: "R", settings: { network: { layers: [3] } } } },
    },
    settings: { effort: "quick", device: "cpu" },
    example: "wave",
    controls: pick([undefined, ["fields.K.seed", "settings", "editor"]]),
    display: {
      tabs: { name: pick(["flow", "solution", "3d", "field", "ensemble", "search"]) },
      ...Object.fromEntries(["flow", "pictures", "volumes", "field", "ensemble"].map((name) => [`pinn-${name}`, view])),
    },
  };
  do state = mutated(state);
  while (Math.random() < 0.5);
  const fragment = `v1.${deflateSync(JSON.stringify(state) ?? "").toString("base64url")}`;
  const at = Math.floor(Math.random() * fragment.length);
  return Math.random() < 0.8
    ? fragment
    : fragment.slice(0, at) + pick(["", "%", "=", "é", "A"]) + pick(["", fragment.slice(at + 1)]);
}

/** @type {(problems: object[], seconds: number) => Promise<void>} */
export async function fuzzLinks(problems, seconds) {
  const [site, browser] = await Promise.all([serve(), launchBrowser()]);
  const [page, findings] = [await browser.newPage({ serviceWorkers: "block" }), new Set()];
  let [fragment, runs] = ["", 0];
  /** @param {string} message */
  const found = (message) => {
    if (findings.has(message)) return;
    mkdirSync("target/fuzz", { recursive: true });
    writeFileSync(`target/fuzz/link-${findings.add(message).size}`, `#${fragment}\n${message}\n`);
    console.log(`Finding ${findings.size}: ${message}`);
  };
  page.on("pageerror", (error) => found(error.stack ?? error.message));
  await page.goto(site.url);
  for (const end = Date.now() + 1000 * seconds; Date.now() < end; runs++) {
    await page.evaluate((own) => (location.hash = own), (fragment = randomFragment(pick(problems))));
    await page.waitForTimeout(pick([50, 50, 150, 600]));
    // The search also times out if the page hangs.
    await page.locator("pinn-lab").waitFor({ state: "attached" });
    const faults = page
      .getByRole("alert")
      .filter({ hasText: /worker failed|Cannot read|is not (a function|iterable)/ });
    (await faults.allInnerTexts()).forEach(found);
  }
  console.log(`${runs} links, ${findings.size} findings.`);
  await Promise.all([browser.close(), site.stop()]);
  process.exitCode = findings.size > 0 ? 1 : 0;
}
