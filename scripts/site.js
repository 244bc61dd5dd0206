// Builds the site in dist/: its scripts, the gallery's pictures, the service worker and the single file.

import { build, transform } from "esbuild";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [WIDTH, HEIGHT] = [56, 36];
const KEPT = "target/thumbnails.json";

/** @param {(string | Buffer)[]} parts */
const hashOf = (parts) => parts.reduce((hash, part) => hash.update(part), createHash("sha1")).digest("hex");

/**
 * A coarse finite-difference answer as shades: the flux of an aquifer, and otherwise the first unknown.
 * @param {import("../bench/shared.js").Library} library
 * @param {import("../bench/shared.js").Stored} problem
 */
async function thumbnail({ finiteDifference, inspect }, problem) {
  const { domain, isAquifer } = await inspect(problem);
  const axes = Object.entries(domain);
  const space = axes.filter(([name]) => name !== "t");
  const cells = space.map(() => [0, 400, 64, 24][space.length]);
  const solution = await finiteDifference(problem, { cells, ...(domain.t && { steps: space.length > 1 ? 16 : 200 }) });
  /** @type {(ends: [number, number], count: number) => number[]} */
  const line = ([low, high], count) =>
    Array.from({ length: count }, (_, index) => low + ((index + (count > 1 ? 0.5 : 0.3)) / count) * (high - low));
  const points = Object.fromEntries(axes.map(([name, ends], slot) => [name, line(ends, [WIDTH, HEIGHT, 1, 1][slot])]));
  const found = await solution.evaluate(isAquifer && axes.length > 1 ? "flux.size" : problem.unknowns[0], points, {
    grid: true,
  });
  const sorted = found.filter(Number.isFinite).sort();
  const [low, high] = [sorted[0], sorted[Math.floor((axes.length > 1 ? 0.99 : 1) * (sorted.length - 1))]];
  // Every fourth shade is enough, and compresses far better.
  const shade = (/** @type {number} */ value) =>
    Number.isFinite(value) ? 1 + 4 * Math.round(63 * Math.min(1, (value - low) / (high - low))) : 0;
  return [WIDTH, Buffer.from(Array.from(found, shade)).toString("base64")];
}

async function thumbnails() {
  const names = readdirSync("www/examples").filter((name) => name.endsWith(".json"));
  const sources = names.map((name) => readFileSync(`www/examples/${name}`, "utf8"));
  const key = hashOf([...names, ...sources, String(thumbnail)]);
  const kept = existsSync(KEPT) && JSON.parse(readFileSync(KEPT, "utf8"));
  if (kept?.key === key) return kept.pictures;
  const library = await import(pathToFileURL("pkg/pinnlab.js").href);
  const all = await Promise.all(sources.map((source) => thumbnail(library, JSON.parse(source))));
  const pictures = Object.fromEntries(names.map((name, index) => [name.replace(".json", ""), all[index]]));
  writeFileSync(KEPT, JSON.stringify({ key, pictures }));
  return pictures;
}

/**
 * @param {import("esbuild").BuildOptions} shared
 * @param {() => void} copyLibrary
 */
export async function buildSite(shared, copyLibrary) {
  rmSync("dist", { recursive: true, force: true });
  const define = { ...shared.define, THUMBNAILS: JSON.stringify(await thumbnails()) };
  const options = {
    ...shared,
    define,
    format: /** @type {const} */ ("esm"),
    loader: /** @type {const} */ ({ ".css": "text" }),
    minify: true,
  };
  const entryPoints = { "pinn-lab": "www/lab/pinn-lab.ts", site: "www/site/site.ts" };
  const { metafile } = await build({ ...options, entryPoints, outdir: "dist", splitting: true, metafile: true });
  copyLibrary();

  const style = `<style>${(await transform(readFileSync("www/site/site.css"), { loader: "css", minify: true })).code}</style>`;
  const page = (/** @type {string} */ scripts) =>
    readFileSync("www/index.html", "utf8").replace("<!-- assets -->", () => style + scripts);
  const chunks = metafile.outputs["dist/site.js"].imports.filter(({ kind }) => kind === "import-statement");
  const preloads = chunks
    .map(({ path }) => `<link rel="modulepreload" href="${path.slice("dist/".length)}" />`)
    .join("");
  writeFileSync(
    "dist/index.html",
    page(
      `<link rel="preload" href="pinnlab.wasm" as="fetch" crossorigin />${preloads}<script type="module" src="site.js"></script>`,
    ),
  );

  const files = readdirSync("dist").filter((name) => !/gpu|schema/.test(name) && name !== "pinnlab.js");
  const site = { version: hashOf(files.map((name) => readFileSync(`dist/${name}`))), files };
  writeFileSync(
    "dist/offline.js",
    `self.SITE = ${JSON.stringify(site)};\n${readFileSync("www/site/offline.js", "utf8")}`,
  );

  const parts = ["pinnlab.wasm", "pinnlab-more.wasm"].map(
    (name) => `data:application/wasm;base64,${readFileSync(`pkg/${name}`, "base64")}`,
  );
  /** @type {import("esbuild").Plugin} */
  const inside = {
    name: "assets",
    setup: (own) =>
      own.onResolve({ filter: /\/assets\.js$/ }, () => ({ path: resolve("www/library/assets.single.ts") })),
  };
  const single = await build({
    ...options,
    entryPoints: [entryPoints.site],
    define: { ...define, PARTS: JSON.stringify(parts) },
    plugins: [inside],
    write: false,
  });
  // In a script, "<!--" would change how the page's parser looks for the end.
  writeFileSync(
    "dist/pinnlab.html",
    page(`<script type="module">${single.outputFiles[0].text.replaceAll("<!--", "<\\x21--")}</script>`),
  );
}
