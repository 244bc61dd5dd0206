// One solve and its check, as state that the page draws.

import {
  check,
  type Check,
  inspect,
  type Outline,
  type Problem,
  type Progress,
  type SolveOptions,
  Solution,
  solve,
} from "../library/pinnlab.js";

/** A run that has lasted this long gets a first finite-difference picture while it trains. */
const PREVIEW_SECONDS = 0.6;

export type Moment = Pick<Progress, "iterations" | "terms" | "work">;

/** A run's state. It is replaced, never changed, so that views can tell what is new. */
export interface Run {
  problem: Problem;
  outline: Outline;
  phase: "training" | "checking" | "finished" | "stopped";
  history: Moment[];
  /** Bytes of the WebGPU module so far. */
  download?: number;
  progress?: Progress;
  /** The final solution, or the one so far. */
  solution?: Solution;
  /** By finite differences. */
  reference?: Solution | undefined;
  check?: Check;
}

/** Solves by `settings`, or takes a finished solution, and checks it. Publishes each new state. Once `signal` aborts, it publishes nothing more, and rejects. */
export async function perform(
  problem: Problem,
  settings: SolveOptions | Solution,
  signal: AbortSignal,
  publish: (run: Run) => void,
): Promise<void> {
  let run: Run = { problem, outline: await inspect(problem), phase: "training", history: [] };
  const update = (change: Partial<Run>): void => {
    if (!signal.aborted) publish((run = { ...run, ...change }));
  };
  update({});
  const preview = new AbortController();
  let hasPreview = false;
  const onProgress = (progress: Progress): void => {
    const { iterations, terms, work, solution } = progress;
    update({ progress, solution, history: [...run.history, { iterations, terms, work }] });
    const isPaused = !(settings instanceof Solution) && settings.pacer?.isPaused;
    if (hasPreview || (progress.seconds < PREVIEW_SECONDS && !isPaused)) return;
    hasPreview = true;
    // The preview is only a picture. Whatever stops it will stop the real check too, and be reported there.
    check(solution, { signal: preview.signal }).then(
      ({ reference }) => update({ reference }),
      () => undefined,
    );
  };
  const solution =
    settings instanceof Solution
      ? settings
      : await solve(problem, {
          ...settings,
          signal,
          onProgress,
          onDownload: (download) => update({ download }),
        }).finally(() => preview.abort());
  const { iterations, terms, work = 0 } = solution.report;
  const earlier = run.history.filter((moment) => moment.iterations < iterations);
  update({ solution, phase: "checking", history: [...earlier, { iterations, terms, work }] });
  const verdict = await check(solution, { signal });
  update({ check: verdict, reference: verdict.reference, phase: "finished" });
}
