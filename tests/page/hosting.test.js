import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { solve } from "pinnlab";
import { host } from "./host.js";
import { box, choose, picture, status, tab, useSite } from "./site.js";

const open = useSite();
const wave = JSON.parse(readFileSync("www/examples/wave.json", "utf8"));

/** A course page on one origin, that takes the element from another. */
async function course(context, body, options) {
  const lab = await host(context);
  const page = `<!doctype html><meta charset="utf-8"><script type="module" src="${lab.site}pinn-lab.js"></script>${body.replaceAll("SITE/", lab.site)}`;
  const { origin } = await host(context, { "/page.html": page, "/wave.json": JSON.stringify(wave) });
  return [await open(context, { url: `${origin}/page.html`, waits: false, ...options }), lab];
}

test("the first view is at most 800 kB gzipped, from one host, and the site then works offline", async (context) => {
  const lab = await host(context);
  const hosts = new Set();
  const page = await open(context, {
    url: lab.site,
    prepare: (own) => own.on("request", (request) => hosts.add(new URL(request.url()).origin)),
  });
  await page.getByText("Water budget").waitFor();
  await page.evaluate(() => navigator.serviceWorker.ready);
  const first = lab.served.slice(
    0,
    lab.served.findIndex(({ url }) => url.endsWith("offline.js")),
  );
  const bytes = first.reduce((sum, { body }) => sum + gzipSync(body).length, 0);
  assert.ok(first.length > 2 && bytes <= 800_000, `${bytes} bytes`);
  assert.deepEqual([...hosts], [lab.origin]);
  lab.stop();
  await page.reload();
  await status(page, "Agrees");
  await choose(page, "wave");
  await page.getByRole("link", { name: "Lessons" }).click();
  await page.getByText("Why optimisers matter").waitFor();
});

test("several elements share a hostile page and one pool, and none works before it is seen", async (context) => {
  const [page, lab] = await course(
    context,
    `<style>* { font: 60px/3 fantasy !important; color: red !important; letter-spacing: 9px; text-align: right } pinn-lab, button, canvas { display: none }</style>
    <div style="height: 2000px"></div>
    <pinn-lab id="a" example="aquifer-2d" controls="fields.K.variance fields.K.seed" set="fields.K.seed=20231234" settings='{"effort": "quick"}' autorun></pinn-lab>
    <pinn-lab id="b" src="wave.json" controls="" autorun></pinn-lab>
    <pinn-lab id="c"><script type="application/json">${JSON.stringify({ ...wave, define: { c: 1 }, controls: { "define.c": { min: 0, max: 2, label: "Speed" } } })}</script></pinn-lab>
    <pinn-lab id="d" src="nothing.json"></pinn-lab><pinn-lab id="e" example="wave" set="define.nothing=1"></pinn-lab>`,
  );
  await page.locator("#a").getByText("Loading…").waitFor();
  assert.ok(page.workers().length === 0 && !lab.served.some(({ url }) => url.includes("wasm")));
  const seen = async (id) => (await page.locator(id).scrollIntoViewIfNeeded(), page.locator(id));
  const first = await seen("#a");
  await status(first, "Agrees");
  assert.deepEqual(await Promise.all((await first.getByRole("textbox").all()).map((own) => own.inputValue())), [
    "1",
    "20231234",
  ]);
  assert.equal(await first.getByRole("button", { name: "Edit" }).count(), 0);
  const style = await first
    .locator(".about")
    .evaluate((own) =>
      (({ fontSize, letterSpacing, textAlign, color }) => [fontSize, letterSpacing, textAlign, color])(
        getComputedStyle(own),
      ),
    );
  assert.deepEqual(style, ["13px", "normal", "start", "rgb(86, 97, 117)"]);
  await status(await seen("#b"), "Agrees");
  const third = await seen("#c");
  await third.getByText("Press Solve").waitFor();
  await box(third, "Speed").fill("2");
  await status(third, "Agrees");
  await (await seen("#d")).getByText("nothing.json could not be downloaded: status 404").waitFor();
  await (await seen("#e")).getByText("names nothing in the problem").waitFor();
  assert.equal(lab.served.filter(({ url }) => url.endsWith("pinnlab.wasm")).length, 1);
});

test("it solves in a sandboxed frame from another origin, and fits 500 × 450 there", async (context) => {
  const [page] = await course(
    context,
    `<iframe sandbox="allow-scripts" src="SITE/" width="500" height="450" style="border: 0"></iframe>`,
  );
  const frame = page.frameLocator("iframe");
  await status(frame, "Agrees");
  await box(frame, "Seed").fill("8");
  await frame.locator(":root").evaluate(() => new Promise((resolve) => addEventListener("solved", () => resolve())));
  const { y, height } = await frame.locator("pinn-map").first().boundingBox();
  assert.ok(height > 250 && y + height < 458);
  assert.deepEqual(await frame.locator(":root").evaluate((root) => [root.scrollWidth, root.scrollHeight]), [500, 450]);
});

test("the single file runs from disk, and fetches nothing", async (context) => {
  const [url, fetched] = [pathToFileURL("dist/pinnlab.html").href, []];
  const page = await open(context, {
    url,
    prepare: (own) => own.on("request", (request) => fetched.push(request.url())),
  });
  await choose(page, "darcy-3d");
  await tab(page, "3-D");
  await picture(page, "Exact").waitFor();
  assert.deepEqual(
    fetched.filter((own) => !/^(blob|data):/.test(own)),
    [url],
  );
});

const firefox = [process.env.FIREFOX, "firefox-esr", "firefox"].find(
  (name) => name && spawnSync(name, ["--version"]).status === 0,
);

test(
  "Firefox solves, to the same bits",
  { skip: !firefox && "Firefox is not installed", timeout: 120_000 },
  async (context) => {
    const tell = `(what) => fetch("/told?" + encodeURIComponent(JSON.stringify(what)))`;
    const lab = await host(context, {
      "/page.html": `<!doctype html><script>const tell = ${tell}; onerror = tell;
      addEventListener("solved", (event) => tell([event.detail.loss, event.target.run.check.verdict]));</script>
      <script type="module" src="/course/lab/pinn-lab.js"></script><pinn-lab example="wave" autorun></pinn-lab>`,
    });
    const browser = spawn(
      firefox,
      ["--headless", "--profile", mkdtempSync(join(tmpdir(), "pinnlab-")), `${lab.origin}/page.html`],
      { stdio: "ignore" },
    );
    context.after(() => browser.kill());
    const [request] = await once(lab.server, "/told");
    assert.deepEqual(JSON.parse(decodeURIComponent(request.url.split("?")[1])), [
      (await solve(wave)).report.loss,
      "agrees",
    ]);
  },
);
