// Inside a worker: fetches the WebGPU module when the CPU module first asks for it, and passes commands to it.

import { findAdapter } from "./adapter.js";
import type { Request } from "./messages.js";

/** The exports of `src/bindings/gpu.rs`. They are written out here so that the CPU build does not need that module. */
interface Gpu {
  execute(command: Uint8Array): Promise<Float32Array>;
}
interface Glue {
  default(options: { module_or_path: BufferSource }): Promise<unknown>;
  Gpu: { open(onPanic: (message: string) => void): Promise<Gpu> };
}

async function download(url: URL, onDownload: (bytes: number) => void): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url.href} could not be downloaded (status ${response.status})`);
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      onDownload((bytes += chunk.length));
      next.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(counter)).arrayBuffer();
}

export class Bridge {
  files: Request["gpuFiles"];
  onDownload: (bytes: number) => void = () => undefined;
  /** After a failure the module's state cannot be trusted, and the worker must not be used again. */
  hasFailed = false;
  #gpu: Gpu | undefined;
  /** Set while the module is at work. */
  #reject: ((error: Error) => void) | undefined;

  /**
   * Takes the blame for an error that nothing caught, if the module is at work or has failed, and says whether it did.
   * A trap inside the module's own tasks reaches no promise.
   */
  claim(cause: unknown): boolean {
    this.hasFailed ||= this.#reject !== undefined;
    this.#reject?.(cause instanceof Error ? cause : new Error(String(cause)));
    return this.hasFailed;
  }

  #guard<Result>(work: () => Promise<Result>): Promise<Result> {
    return new Promise<Result>((resolve, reject) => {
      this.#reject = reject;
      work().then(resolve, (cause) => this.claim(cause));
    }).finally(() => (this.#reject = undefined));
  }

  async open(needsHardware: boolean): Promise<string> {
    const [{ name, isHardware }, { files }] = [await findAdapter(), this];
    if (!files) throw new Error("the single file has no WebGPU module");
    if (needsHardware && !isHardware) throw new Error("the adapter is emulated in software");
    this.#gpu ??= await this.#guard(async () => {
      const bytes = await download(new URL(files.module), this.onDownload);
      const glue = (await import(files.glue)) as Glue;
      await glue.default({ module_or_path: bytes });
      return glue.Gpu.open((message) => this.claim(message));
    });
    return name;
  }

  execute(command: Uint8Array): Promise<Float32Array | undefined> {
    return this.#guard(async () => this.#gpu?.execute(command));
  }
}
