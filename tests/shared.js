import { mkdtempDisposableSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const example = (name) => JSON.parse(readFileSync(`www/examples/${name}.json`, "utf8"));

/** An empty folder outside the checkout, which goes when the test ends. */
export function scratch(context) {
  const folder = mkdtempDisposableSync(join(tmpdir(), "pinnlab-"));
  context.after(() => folder.remove());
  return folder.path;
}

/** The code blocks of one language in a Markdown file. */
export function blocksOf(path, language) {
  const blocks = readFileSync(path, "utf8").matchAll(/^```(\w*)\n(.*?)^```/gms);
  return [...blocks].filter(([, own]) => own === language).map(([, , source]) => source);
}
