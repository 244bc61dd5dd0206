// Runs calls on workers. Cancelling a call ends its worker, so it takes effect at once at any stage.

import { ProblemError } from "./error.js";
import type { Reply, Request } from "./messages.js";
import { detectPlatform, type Platform, type Thread } from "./platform.js";

/** Wasm memory never shrinks, so a worker that has had no work for this long is ended. */
const IDLE_MILLISECONDS = 30_000;

export interface CallOptions<Progress> {
  onProgress?: ((progress: Progress) => void) | undefined;
  /** Hears how many bytes of the WebGPU module have come, if this call fetches it. */
  onDownload?: ((bytes: number) => void) | undefined;
  signal?: AbortSignal | undefined;
}

interface Slot {
  thread: Thread;
  hear: (reply: Reply) => void;
  timer?: ReturnType<typeof setTimeout>;
}

let runtime: Promise<[Platform, WebAssembly.Module]> | undefined;

/** A failed download is forgotten, so that the next call tries again. */
function loadRuntime(): Promise<[Platform, WebAssembly.Module]> {
  runtime ??= (async () => {
    const platform = await detectPlatform();
    return [platform, await WebAssembly.compile(await platform.read(new URL("pinnlab.wasm", import.meta.url)))];
  })();
  runtime.catch(() => (runtime = undefined));
  return runtime;
}

const idle = new Set<Slot>();

function acquire(platform: Platform): Slot {
  const slot: Slot = [...idle].pop() ?? { thread: platform.start((reply) => slot.hear(reply)), hear: () => undefined };
  idle.delete(slot);
  clearTimeout(slot.timer);
  slot.thread.hold(true);
  return slot;
}

function retire(slot: Slot): void {
  slot.hear = () => undefined;
  idle.delete(slot);
  slot.thread.stop();
}

function rest(slot: Slot): void {
  slot.hear = () => retire(slot);
  slot.thread.hold(false);
  slot.timer = setTimeout(() => retire(slot), IDLE_MILLISECONDS);
  (slot.timer as { unref?: () => void }).unref?.();
  idle.add(slot);
}

function exchange(
  slot: Slot,
  request: Request,
  { onProgress, onDownload, signal }: CallOptions<never>,
): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const end = (next: (slot: Slot) => void): void => {
      signal?.removeEventListener("abort", abort);
      next(slot);
    };
    const fail = (error: unknown): void => {
      end(retire);
      reject(error);
    };
    const abort = (): void => fail(signal?.reason);
    signal?.addEventListener("abort", abort);
    slot.hear = (reply) => {
      if ("progress" in reply || "download" in reply) {
        try {
          if ("progress" in reply) onProgress?.(reply.progress as never);
          else onDownload?.(reply.download);
        } catch (error) {
          fail(error);
        }
      } else if ("failure" in reply) {
        fail(new Error(`pinnlab's worker failed: ${reply.failure}`));
      } else {
        end(reply.isSpent ? retire : rest);
        if ("result" in reply) resolve(reply.result);
        else reject(new ProblemError(reply.refusal.path, reply.refusal.message, reply.refusal.span));
      }
    };
    slot.thread.send(request);
  });
}

/** A queue that runs at most one call per core. */
export class Lane {
  #running = 0;
  readonly #waiting = new Set<() => void>();

  async call<Result, Progress = never>(
    name: string,
    inputs: unknown[],
    options: CallOptions<Progress> = {},
  ): Promise<Result> {
    const [platform, module] = await loadRuntime();
    options.signal?.throwIfAborted();
    if (this.#running < platform.cores) this.#running++;
    else await this.#turn(options.signal);
    try {
      options.signal?.throwIfAborted();
      const request = { module, base: import.meta.url, name, inputs, wantsProgress: options.onProgress !== undefined };
      return (await exchange(acquire(platform), request, options)) as Result;
    } finally {
      const [next] = this.#waiting;
      if (next) next();
      else this.#running--;
    }
  }

  #turn(signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        this.#waiting.delete(leave);
        signal?.removeEventListener("abort", abort);
        resolve();
      };
      const abort = (): void => {
        reject(signal?.reason as Error);
        leave();
      };
      signal?.addEventListener("abort", abort);
      this.#waiting.add(leave);
    });
  }
}

/** Solves and checks. */
export const longCalls = new Lane();
/** Everything that a page waits for in order to draw, which must not queue behind training. */
export const shortCalls = new Lane();
