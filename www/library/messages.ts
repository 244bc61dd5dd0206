// What the pool and its workers say to each other.

export interface Request {
  module: WebAssembly.Module;
  /** An export of the wasm module. */
  name: string;
  inputs: unknown[];
  /** If so, a listener follows the inputs. */
  wantsProgress: boolean;
}

export type Reply =
  | { progress: unknown }
  | { result: unknown }
  | { refusal: { path: string; message: string; span: [number, number] | null } }
  | { failure: string };
