import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { load, readRaster } from "pinnlab";
import { host } from "./host.js";
import { box, choose, click, download, picture, solved, status, tab, useSite } from "./site.js";

const open = useSite();
const aquifer = JSON.parse(readFileSync("www/examples/aquifer-2d.json", "utf8"));
const fragmentOf = (state) => `#v1.${deflateSync(JSON.stringify(state)).toString("base64url")}`;
const TRICK = `=1+1"'</script><img src=x onerror=alert(1)>`;

async function drop(page, { name, buffer }) {
  const dataTransfer = await page.evaluateHandle(
    ([own, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(bytes), (letter) => letter.charCodeAt(0))], own));
      return transfer;
    },
    [name, buffer.toString("base64")],
  );
  await page.dispatchEvent("header", "drop", { dataTransfer });
}

test("a reload keeps edits and the view, even half typed, and the back button undoes a change", async (context) => {
  const page = await open(context);
  await solved(page, () => box(page, "Seed").fill("11"));
  await choose(page, "aquifer-lens");
  await tab(page, "Solution");
  await box(page, "Formula to show").fill("flux.x");
  await click(page, "Edit");
  await box(page, "Equation 1").fill("div(K*grad(h)) + ");
  await page.waitForFunction(() => history.state.problem.equations[0].endsWith("+ "));
  await page.reload();
  await click(page, "Edit");
  assert.equal(await box(page, "Equation 1").inputValue(), "div(K*grad(h)) + ");
  await solved(page, () => page.goBack());
  await picture(page, "Network: flux.x").waitFor();
  await solved(page, () => page.goBack());
  assert.equal(await box(page, "Seed").inputValue(), "11");
  await solved(page, () => page.goBack());
  assert.equal(await box(page, "Seed").inputValue(), "7");
});

test("a link and the snippets give the same problem, with the teacher's controls and with text as text", async (context) => {
  const lab = await host(context);
  const page = await open(context, {
    url: lab.site + fragmentOf({ problem: { ...aquifer, title: TRICK, description: TRICK, units: { x: TRICK } } }),
  });
  await solved(page, () => box(page, "Seed").fill("5"));
  await click(page, "Share");
  const first = await box(page, "Element").inputValue();
  for (const name of ["Correlation length", "The editor", "Other examples"])
    await page.getByRole("checkbox", { name }).uncheck();
  await page.waitForFunction(
    (own) => !own.value.includes("examples") && own.value.includes("controls"),
    await box(page, "Element").elementHandle(),
  );
  const [link, frame, element] = await Promise.all(
    ["Link", "Iframe", "Element"].map((name) => box(page, name).inputValue()),
  );
  assert.notEqual(element, first);
  Object.assign(lab.pages, {
    "/frame.html": `<meta charset="utf-8">${frame}`,
    "/element.html": `<meta charset="utf-8">${element}`,
  });
  for (const url of [link, `${lab.origin}/frame.html`, `${lab.origin}/element.html`]) {
    const other = await open(context, { url, waits: false });
    const student = url.endsWith("frame.html") ? other.frameLocator("iframe") : other;
    await status(student, "Agrees");
    assert.deepEqual(
      [await box(student, "Seed").inputValue(), await student.locator(".title").innerText()],
      ["5", TRICK],
    );
    const gone = [
      box(student, "Correlation length"),
      student.getByRole("button", { name: "Edit" }),
      student.locator("img"),
      other.locator("img"),
    ];
    assert.deepEqual(await Promise.all(gone.map((own) => own.count())), [0, 0, 0, 0]);
    await other.close();
  }
});

test("a damaged link is explained, and a costly one waits for a click", async (context) => {
  const lab = await host(context);
  const page = await open(context, { url: lab.site + fragmentOf({ problem: aquifer }).slice(0, -9), waits: false });
  await page.getByText("This link is damaged or cut short").waitFor();
  for (const [fragment, words] of [
    ["#v2.AAAA", "newer pinnlab"],
    [fragmentOf({ problem: { ...aquifer, equations: 3 } }), "This must be a list"],
    [fragmentOf({ problem: { ...aquifer, title: "x".repeat(5e6) } }), "holds more than a link may"],
  ]) {
    await page.goto(lab.site + fragment);
    await page.getByRole("alert").getByText(words).waitFor();
  }
  const endless = { optimizers: [{ kind: "adam", iterations: 1e7 }] };
  for (const state of [
    { settings: { effort: "thorough" } },
    { settings: endless },
    { problem: { ...aquifer, meta: { settings: endless } } },
  ]) {
    const costly = await open(context, { url: lab.site + fragmentOf({ problem: aquifer, ...state }), waits: false });
    await costly.getByText("may take longer than usual").waitFor();
    await click(costly, "Solve");
    await costly.locator(".verdict").waitFor();
    await costly.close();
  }
});

test("a problem too large for a link is offered as a file, and survives a reload", async (context) => {
  const page = await open(context);
  const values = Array.from({ length: 1600 }, (_, index) => 2 + Math.sin(index * index));
  const problem = {
    ...aquifer,
    title: "Large",
    fields: { K: { kind: "grid", shape: [1600, 1], origin: [0, 0], spacing: [0.0125, 20], values } },
  };
  await solved(page, () => drop(page, { name: "large.json", buffer: Buffer.from(JSON.stringify(problem)) }));
  await page.waitForURL(/#large$/);
  await page.reload();
  await status(page, "Agrees");
  await click(page, "Share");
  const file = await download(page, () => click(page, "Save as a file"));
  assert.deepEqual([file.name, JSON.parse(file.buffer).problem], ["large.json", problem]);
});

test("every export holds the solution, and a dropped problem or model opens", async (context) => {
  const lab = await host(context);
  const page = await open(context, {
    url: lab.site + fragmentOf({ problem: { ...aquifer, title: TRICK, units: { x: `;${TRICK}` } } }),
  });
  await page.getByText("Water budget").waitFor();
  const png = await download(page, () => click(page, "Save as PNG: Network"));
  assert.ok(png.buffer.subarray(1, 4).toString() === "PNG" && png.buffer.length > 100_000);
  await click(page, "Export");
  await box(page, "Points per axis").fill("21");
  const files = [];
  for (const kind of ["JSON", "safetensors", "CSV", "VTK", "ESRI"])
    files.push(await download(page, () => click(page, new RegExp(kind))));
  const [json, model, csv, vtk, esri] = files;
  assert.equal(json.name, "1-1-script-img-src-x-onerror-alert-1.json");
  const [node, centre] = await (await load(model.buffer)).evaluate("h", { x: [3, 3.5], y: [2, 2.5] });
  const [headings, ...rows] = csv.buffer.toString().slice(1).split("\n");
  assert.ok(
    headings.split(/[,;\t]/).every((cell) => /^"?[a-z]/i.test(cell)),
    headings,
  );
  assert.deepEqual(rows[2 * 21 + 3].split(",").slice(0, 3).map(Number), [3, 2, node]);
  assert.equal(vtk.buffer.readDoubleBE(vtk.buffer.indexOf("default\n") + 8 + 8 * (2 * 21 + 3)), node);
  const { field } = await readRaster(esri.buffer.toString(), { values: "K" });
  assert.deepEqual([field.shape, field.values[2 * 20 + 3]], [[20, 20], centre]);
  await click(page, "Close");

  for (const file of [json, model]) {
    await choose(page, "wave");
    assert.equal((await solved(page, () => drop(page, file))).settings.method, "energy");
  }
  await drop(page, { name: "<i>cut</i>.safetensors", buffer: model.buffer.subarray(0, 999) });
  await page.getByText("<i>cut</i>.safetensors: This is not a pinnlab model").waitFor();
  await status(page, "Agrees");
});
