import type { ReactiveControllerHost } from "lit";
import { ProblemError } from "../library/pinnlab.js";

export function toProblemError(error: unknown): ProblemError {
  return error instanceof ProblemError ? error : new ProblemError("", (error as Error).message);
}

/** Computes what a view draws, one job at a time. Of the requests that come meanwhile, only the last is run. */
export class Drawing<Value> {
  /** From the last job that succeeded. */
  value: Value | undefined;
  error: ProblemError | undefined;
  readonly #host: ReactiveControllerHost;
  #inputs: unknown[] = [];
  #waiting: (() => Promise<Value>) | undefined;
  #isRunning = false;

  constructor(host: ReactiveControllerHost) {
    this.#host = host;
  }

  /** Does nothing if `inputs` are those of the last request. */
  request(inputs: unknown[], job: () => Promise<Value>): void {
    if (inputs.every((input, index) => Object.is(input, this.#inputs[index]))) return;
    [this.#inputs, this.#waiting] = [inputs, job];
    if (!this.#isRunning) void this.#run();
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    for (let job; (job = this.#waiting); this.#host.requestUpdate()) {
      this.#waiting = undefined;
      try {
        [this.value, this.error] = [await job(), undefined];
      } catch (error) {
        this.error = toProblemError(error);
      }
    }
    this.#isRunning = false;
  }
}
