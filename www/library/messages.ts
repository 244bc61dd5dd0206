// What the pool and its workers say to each other.

export interface Request {
  /** The addresses of the WebGPU module's files, if this build has them. */
  gpuFiles: { glue: string; module: string } | undefined;
  /** An export of the wasm module. */
  name: string;
  inputs: unknown[];
  /** If so, a listener follows the inputs. */
  wantsProgress: boolean;
  /** For a call that can be paused, the rounds that it may take. */
  rounds?: number | undefined;
}

export type Message =
  /** A worker's first. */
  | { module: WebAssembly.Module }
  | Request
  /** Changes the running call's `rounds`. */
  | { allow: number }
  /** Replaces the running call's helpers. */
  | { helpers: MessagePort[] }
  /** Makes the worker a helper. */
  | { leader: MessagePort };

export type Reply =
  | { progress: unknown }
  | { download: number }
  | { result: unknown; isSpent: boolean }
  | { refusal: { path: string; message: string; span: [number, number] | null }; isSpent: boolean }
  | { failure: string }
  | { wantsHelp: true }
  /** The call reached a function of the module's second part. */
  | { needsMore: true };
