// Runs calls on workers. Cancelling a call ends its worker, so it takes effect at once at any stage.

import { GPU_FILES } from "./assets.js";
import { ProblemError } from "./error.js";
import type { Request } from "./messages.js";
import type { Pacer } from "./pacer.js";
import { currentPlatform, type Platform } from "./platform.js";
import { loadModule, loadWhole } from "./runtime.js";
import { acquire, rest, retire, type Slot, Team } from "./slots.js";

export interface CallOptions<Progress> {
  onProgress?: ((progress: Progress) => void) | undefined;
  /** Hears how many bytes of the WebGPU module have come, if this call fetches it. */
  onDownload?: ((bytes: number) => void) | undefined;
  signal?: AbortSignal | undefined;
}

type Paced<Progress> = CallOptions<Progress> & { pacer?: Pacer | undefined };

/** A call that has its turn. */
interface Running extends Paced<never> {
  /** Once it has work to share. */
  team?: Team | undefined;
}

const NEEDS_MORE = Symbol();

function exchange(
  platform: Platform,
  slot: Slot,
  request: Request,
  call: Running,
  onTeam: () => void,
): Promise<unknown> {
  const { onProgress, onDownload, signal, pacer } = call;
  return new Promise((resolve, reject) => {
    const allow = (event: Event): void => slot.thread.send({ allow: (event as Event & { rounds: number }).rounds });
    pacer?.addEventListener("allow", allow);
    const end = (next: (slot: Slot) => void): void => {
      pacer?.removeEventListener("allow", allow);
      signal?.removeEventListener("abort", abort);
      call.team?.dismiss(next);
      call.team = undefined;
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
      } else if ("wantsHelp" in reply) {
        call.team = new Team(platform, slot);
        onTeam();
      } else if ("needsMore" in reply) {
        end(retire);
        resolve(NEEDS_MORE);
      } else if ("failure" in reply) {
        fail(new Error(`pinnlab's worker failed: ${reply.failure}`));
      } else {
        end(reply.isSpent ? retire : rest);
        if ("result" in reply) resolve(reply.result);
        else reject(new ProblemError(reply.refusal.path, reply.refusal.message, reply.refusal.span));
      }
    };
    slot.thread.send({ ...request, rounds: pacer && (pacer.isPaused ? 0 : Infinity) });
  });
}

/** A queue that runs at most one call per core, and lends the other cores to solves. One that is paused takes none. */
class Lane {
  readonly #running = new Set<Running>();
  /** Each starts its call if a core is free. */
  readonly #waiting = new Set<() => void>();
  #cores = 1;

  readonly #advance = (): void => {
    this.#waiting.forEach((start) => start());
    const teams = this.#busy().filter(({ team }) => team).length;
    const share = 1 + (this.#cores - this.#busy().length) / teams;
    this.#running.forEach(({ team, pacer }) => team?.fit(pacer?.isPaused ? 1 : share));
  };

  #busy(): Running[] {
    return [...this.#running].filter(({ pacer }) => !pacer?.isPaused);
  }

  async call<Result, Progress = never>(name: string, inputs: unknown[], given: Paced<Progress> = {}): Promise<Result> {
    const [options, platform] = [{ ...given }, currentPlatform()];
    await loadModule();
    options.pacer?.addEventListener("allow", this.#advance);
    try {
      this.#cores = platform.cores;
      await this.#turn(options);
      for (let module = await loadModule(); ; module = await loadWhole()) {
        options.signal?.throwIfAborted();
        const request = { gpuFiles: GPU_FILES, name, inputs, wantsProgress: options.onProgress !== undefined };
        const result = await exchange(platform, acquire(platform, module), request, options, this.#advance);
        if (result !== NEEDS_MORE) return result as Result;
      }
    } finally {
      options.pacer?.removeEventListener("allow", this.#advance);
      this.#running.delete(options);
      this.#advance();
    }
  }

  /** Resolves when the call may start, or has been cancelled. */
  #turn(options: Running): Promise<void> {
    return new Promise((resolve) => {
      const start = (): void => {
        if (this.#busy().length >= this.#cores && !options.signal?.aborted) return;
        this.#waiting.delete(start);
        this.#running.add(options);
        options.signal?.removeEventListener("abort", start);
        resolve();
      };
      options.signal?.addEventListener("abort", start);
      this.#waiting.add(start);
      this.#advance();
    });
  }
}

/** Solves and checks. */
export const longCalls = new Lane();
/** Everything that a page waits for in order to draw, which must not queue behind training. */
export const shortCalls = new Lane();

/** The results of `run` on each job, in order. A few jobs run ahead, and leaving the loop cancels them. */
export async function* inOrder<Job, Result>(
  jobs: Job[],
  run: (job: Job, signal: AbortSignal) => Promise<Result>,
  signal: AbortSignal | undefined,
): AsyncGenerator<Result> {
  const [{ cores }, leaving] = [currentPlatform(), new AbortController()];
  const running: Promise<Result>[] = [];
  try {
    for (let started = 0; started < jobs.length || running.length > 0;) {
      signal?.throwIfAborted();
      while (started < jobs.length && running.length < 2 * cores) {
        // A signal of its own for each job keeps Node from warning of many listeners on one.
        running.push(run(jobs[started++], AbortSignal.any([leaving.signal, ...(signal ? [signal] : [])])));
        running.at(-1)?.catch(() => undefined);
      }
      yield await (running.shift() as Promise<Result>);
    }
  } finally {
    leaving.abort();
  }
}
