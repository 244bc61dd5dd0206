// Fetches and compiles the CPU module: its first part at once, and the rest when a call needs it.

import { FIRST_PART, SECOND_PART } from "./assets.js";
import { putTogether, takeApart } from "./parts.js";
import { currentPlatform } from "./platform.js";

/** Runs `load` once. A failure, such as a download's, is forgotten, so that the next call tries again. */
function once<Value>(load: () => Promise<Value>): () => Promise<Value> {
  let loading: Promise<Value> | undefined;
  return () =>
    (loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    }));
}

/** Taking a part apart shows whether it came whole, so that a damaged one is never kept. */
async function read(url: URL): Promise<[Uint8Array<ArrayBuffer>, ReturnType<typeof takeApart>]> {
  const bytes = await currentPlatform().read(url);
  return [bytes, takeApart(bytes)];
}

const readFirst = once(() => read(FIRST_PART));
const loadFirst = once(async () => WebAssembly.compile((await readFirst())[0]));
let whole: WebAssembly.Module | undefined;

export const loadWhole = once(async () => {
  const [[, [before, stubs, after]], [, [, rest, stamp]]] = await Promise.all([readFirst(), read(SECOND_PART)]);
  if (String(after.subarray(-stamp.length)) !== String(stamp))
    throw new Error("pinnlab has been updated since this page opened. Reload it.");
  return (whole = await WebAssembly.compile(
    putTogether(
      before,
      stubs.map((body, index) => (rest[index].length > 0 ? rest[index] : body)),
      after,
    ),
  ));
});

/** The most complete module that costs no further download. */
export async function loadModule(): Promise<WebAssembly.Module> {
  return whole ?? (await (currentPlatform().isLocal ? loadWhole() : loadFirst()));
}
