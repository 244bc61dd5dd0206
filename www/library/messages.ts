// What the pool and its workers say to each other.

export interface Request {
  module: WebAssembly.Module;
  /** The library's address. */
  base: string;
  /** An export of the wasm module. */
  name: string;
  inputs: unknown[];
  /** If so, a listener follows the inputs. */
  wantsProgress: boolean;
}

export type Reply =
  | { progress: unknown }
  | { download: number }
  | { result: unknown; isSpent: boolean }
  | { refusal: { path: string; message: string; span: [number, number] | null }; isSpent: boolean }
  | { failure: string };
