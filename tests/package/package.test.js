// Installs the package as users do, in empty folders outside the checkout.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { build, createServer, preview } from "vite";
import { launchBrowser } from "../../scripts/browser.js";
import { serve } from "../../scripts/serve.js";
import { blocksOf, scratch } from "../shared.js";

const [EXAMPLE] = blocksOf("README.md", "js");
const run = (cwd, env, program, ...words) => String(execFileSync(program, words, { cwd, env, stdio: "pipe" }));

/** The page must log the verdict, and throw nothing first. */
async function assertAgrees(url) {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    const verdict = page.waitForEvent("console", {
      predicate: (message) => message.text() === "agrees",
      timeout: 90_000,
    });
    await Promise.race([
      verdict,
      page
        .goto(url)
        .then(() => once(page, "pageerror"))
        .then(([error]) => Promise.reject(error)),
    ]);
  } finally {
    await browser.close();
  }
}

async function assertWorks(context, source, env) {
  const root = scratch(context);
  const write = (name, text) => writeFileSync(join(root, name), text);
  write("package.json", JSON.stringify({ type: "module" }));
  run(root, env, "npm", "install", "--no-audit", source);

  write("main.js", EXAMPLE);
  assert.match(run(root, env, "node", "main.js"), /agrees/);
  const problem = resolve("www/examples/wave.json");
  assert.equal(JSON.parse(run(root, env, "npx", "pinnlab", "solve", problem, "--check")).check.verdict, "agrees");

  write(
    "typed.ts",
    `${EXAMPLE}\n// @ts-expect-error There is no such effort.\nawait solve(solution.problem, { effort: "most" });`,
  );
  for (const module of ["nodenext", "preserve"])
    run(
      root,
      env,
      "node",
      resolve("node_modules/@typescript/native/bin/tsc"),
      "--noEmit",
      "--strict",
      "--target",
      "es2022",
      "--module",
      module,
      "typed.ts",
    );

  const imports = { pinnlab: "./node_modules/pinnlab/pkg/pinnlab.js" };
  const script = `<script type="module" src="./main.js"></script>`;
  write("plain.html", `<script type="importmap">${JSON.stringify({ imports })}</script>${script}`);
  const plain = await serve(undefined, root);
  await assertAgrees(`${plain.url}plain.html`).finally(plain.stop);

  write("index.html", script);
  const config = { root, logLevel: "error", server: { host: "127.0.0.1" }, preview: { host: "127.0.0.1" } };
  await build(config);
  for (const start of [preview, async (own) => (await createServer(own)).listen()]) {
    const server = await start(config);
    await assertAgrees(server.resolvedUrls.local[0]).finally(() => server.close());
  }
  return root;
}

test("the packed package needs no Rust, and works in Node, a plain page and Vite", async (context) => {
  const folder = scratch(context);
  run(".", process.env, "npm", "pack", "--pack-destination", folder);
  const packed = join(folder, readdirSync(folder)[0]);
  const tools = join(folder, "bin");
  mkdirSync(tools);
  for (const name of ["node", "npm", "npx", "sh"])
    symlinkSync(run(".", process.env, "sh", "-c", `command -v ${name}`).trim(), join(tools, name));
  const root = await assertWorks(context, packed, { ...process.env, PATH: tools });
  assert.ok(readdirSync(join(root, "dist/assets")).some((name) => /pinnlab-gpu.*wasm/.test(name)));
});

test("the package builds itself when it is installed from git", async (context) => {
  const [repository, ignored] = [scratch(context), /^(\.|target|node_modules|dist|pkg\/(?!README))/];
  const isSource = (path) => path === "." || /^\.(cargo|gitignore)/.test(path) || !ignored.test(path);
  cpSync(".", repository, { recursive: true, filter: isSource });
  const git = (...words) =>
    run(repository, process.env, "git", "-c", "user.name=test", "-c", "user.email=test@example.org", ...words);
  for (const words of [["init"], ["add", "."], ["commit", "-m", "The working tree"]]) git(...words);
  // The build would otherwise compile its own wasm-bindgen again.
  const PATH = [resolve("target/tools/bin"), process.env.PATH].join(delimiter);
  await assertWorks(context, `git+${pathToFileURL(repository)}`, { ...process.env, PATH });
});

test("npm start serves the page", async (context) => {
  const server = spawn("npm", ["start"], { detached: true, stdio: ["ignore", "pipe", "inherit"] });
  context.after(() => process.kill(-server.pid));
  let printed = "";
  for await (const text of server.stdout.iterator({ destroyOnReturn: false }))
    if ((printed += text).includes("WebGPU module is built")) break;
  const response = await fetch(/pinnlab is at (\S+)/.exec(printed)[1]);
  assert.equal(await response.text(), readFileSync("dist/index.html", "utf8"));
});
