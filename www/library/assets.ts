// Where the library's files are. The single-file build puts `assets.single.ts` in its place.

// Bundlers copy a file only if its address is written in exactly this way.
export const FIRST_PART = new URL("./pinnlab.wasm", import.meta.url);
export const SECOND_PART = new URL("./pinnlab-more.wasm", import.meta.url);
export const GPU_FILES = {
  glue: new URL("./pinnlab-gpu.js", import.meta.url).href,
  module: new URL("./pinnlab-gpu.wasm", import.meta.url).href,
};
/** The address of the site that these files belong to. */
export const home = (): string => new URL(".", FIRST_PART).href;
export const IS_SINGLE_FILE: boolean = false;
