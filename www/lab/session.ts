// The run that a lab shows: starting it, pacing it and replacing it.

import type { ReactiveControllerHost } from "lit";
import { Pacer, type Problem, type ProblemError, type Settings, Solution } from "../library/pinnlab.js";
import { toProblemError } from "./drawing.js";
import { perform, type Run } from "./run.js";

export class Session {
  run: Run | undefined;
  error: ProblemError | undefined;
  pacer = new Pacer();
  readonly #host: ReactiveControllerHost & HTMLElement;
  #running = new AbortController();
  /** What the last run was started with. */
  #last: [Problem, Settings | Solution] | undefined;

  constructor(host: ReactiveControllerHost & HTMLElement) {
    this.#host = host;
  }

  get isTraining(): boolean {
    return this.run?.phase === "training";
  }

  stop(): void {
    this.#running.abort();
    if (this.run && this.run.phase !== "finished") this.run = { ...this.run, phase: "stopped" };
    this.#host.requestUpdate();
  }

  pace(act: "pause" | "step" | "resume"): void {
    this.pacer[act]();
    this.#host.requestUpdate();
  }

  /** The settings of the last run, if that was of `problem`. */
  settingsFor(problem: Problem): Settings | undefined {
    const [last, how] = this.#last ?? [];
    return last === problem ? (how instanceof Solution ? how.report.settings : how) : undefined;
  }

  /** Trains by `how`, or shows it if it is a solution. A refused problem leaves the last good run in view. */
  async start(problem: Problem, how: Settings | Solution, isPaused = false): Promise<void> {
    this.stop();
    const [lastGood, { signal }, pacer] = [
      this.run,
      (this.#running = new AbortController()),
      (this.pacer = new Pacer()),
    ];
    [this.error, this.#last] = [undefined, [problem, how]];
    if (isPaused) pacer.pause();
    const publish = (run: Run): void => void ((this.run = run), this.#host.requestUpdate());
    try {
      await perform(problem, how instanceof Solution ? how : { ...how, pacer }, signal, publish);
      signal.throwIfAborted();
      this.#host.dispatchEvent(
        new CustomEvent("solved", { detail: this.run?.solution?.report, bubbles: true, composed: true }),
      );
    } catch (error) {
      if (signal.aborted) return;
      [this.error, this.run] = [toProblemError(error), this.run?.solution ? this.run : lastGood];
      this.stop();
    }
  }
}
