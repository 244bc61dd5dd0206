// Guo's pipeline: screen, search, train the winner, check it, and fine-tune it to changed problems.

import { ProblemError } from "./error.js";
import { canonical, split } from "./input.js";
import { LIMITS } from "./limits.js";
import { type Overrides, withOverrides } from "./paths.js";
import { inOrder } from "./pool.js";
import type { Solution } from "./solution.js";
import { check, type Check, inspect, solve, type SolveOptions } from "./solve.js";
import { plan, type Resumable, search, type Search, sensitivity, type Sensitivity } from "./tuning.js";
import type { Parameter, Problem, SearchSettings, SensitivitySettings, Settings } from "./types.js";

const STEPS = ["sensitivity", "search", "solution", "transfers"] as const;
const KEYS = ["sensitivity", "search", "settings", "transfer", "changes", "cold", "through", "from"];

export interface PipelineOptions extends Resumable<Partial<Pipeline>> {
  /** False skips the screening. */
  sensitivity?: SensitivitySettings | false;
  /** It searches what the screening chose, unless this names parameters or ranges. */
  search?: SearchSettings;
  /** For finishing the winner, and for fine-tuning it. */
  settings?: Settings;
  transfer?: Settings;
  /** The problems to fine-tune to, each as changes by path, such as `{ "fields.K.variance": 3 }`. */
  changes?: Overrides[];
  /** Whether to train each of those from new weights too, for comparison. */
  cold?: boolean;
  /** The last step to do. */
  through?: (typeof STEPS)[number];
}

export interface Training {
  solution: Solution;
  /** The loss on fresh points against the work done, in GFLOP. */
  history: { work: number; loss: number }[];
}

export interface Transfer extends Training {
  change: Overrides;
  check: Check;
  cold?: Training | undefined;
}

export interface Pipeline {
  sensitivity: Sensitivity | undefined;
  search: Search;
  solution: Solution;
  check: Check;
  transfers: Transfer[];
  /** Whether every step is done. */
  isFinished?: boolean;
}

/** Another variance, seed, covariance and count of modes for the first random field, or else a tenth more of each number that has a slider. */
function usualChanges(problem: Problem): Overrides[] {
  const [name, field] = Object.entries(problem.fields ?? {}).find(([, own]) => own.kind === "random") ?? [];
  if (field) {
    const changed = (own: number | string, term: string, apply: (value: number) => number): number | string =>
      typeof own === "number" ? apply(own) : `(${own})${term}`;
    return Object.entries({
      variance: changed(field.variance ?? 0, "*2", (own) => 2 * own),
      seed: changed(field.seed ?? 0, " + 1", (own) => own + 1),
      covariance: field.covariance === "gaussian" ? "exponential" : "gaussian",
      modes: field.modes === 500 ? 1000 : 500,
    }).map(([key, value]) => ({ [`fields.${name}.${key}`]: value }));
  }
  const numbers = Object.entries(problem.define ?? {}).filter(
    (entry): entry is [string, number] => typeof entry[1] === "number",
  );
  const slid = numbers.filter(([own]) => problem.controls?.[`define.${own}`]);
  return (slid.length > 0 ? slid : numbers.slice(0, 1)).map(([own, value]) => ({
    [`define.${own}`]: Number((1.1 * value).toPrecision(12)),
  }));
}

async function train(problem: Problem, settings: SolveOptions): Promise<Training> {
  const history: Training["history"] = [];
  const solution = await solve(problem, { ...settings, onProgress: ({ work, loss }) => history.push({ work, loss }) });
  const { work = 0, terms } = solution.report;
  return {
    solution,
    history: [...history, { work, loss: terms.reduce((sum, { residual }) => sum + residual ** 2, 0) }],
  };
}

export async function pipeline(problem: Problem, options?: PipelineOptions): Promise<Pipeline> {
  const [own, { onProgress, ...call }] = split(options, "options");
  const stray = Object.keys(own).find((key) => !KEYS.includes(key));
  if (stray) throw new ProblemError(stray, `There is no key "${stray}" here. Use any of: ${KEYS.join(", ")}.`);
  const last = STEPS.indexOf(own.through ?? "transfers");
  if (last < 0) throw new ProblemError("through", `Use one of: ${STEPS.join(", ")}.`);
  // Everything that can be refused is refused before the first trial.
  await inspect(problem, own.settings);
  const changes = own.changes ?? usualChanges(problem);
  if (!Array.isArray(changes) || changes.length > LIMITS.pipelineChanges)
    throw new ProblemError("changes", `Give a list of at most ${LIMITS.pipelineChanges}.`);
  for (const [index, change] of changes.entries()) {
    await inspect(withOverrides(problem, change), own.transfer).catch((error: ProblemError) => {
      throw new ProblemError(`changes[${index}]`, `${error.path}: ${error.message}`);
    });
  }
  await plan("planSearch", problem, own.search ?? {}, [], call.signal);

  let state = { ...own.from };
  const update = (change: Partial<Pipeline>): void => void ((state = { ...state, ...change }), onProgress?.(state));
  if (own.sensitivity !== false) {
    const hear = (found: Sensitivity): void => update({ sensitivity: found });
    state.sensitivity = await sensitivity(problem, {
      ...own.sensitivity,
      ...call,
      from: state.sensitivity,
      onProgress: hear,
    });
  }
  if (last === 0) return state as Pipeline;

  // Neurons before layers, as the paper draws them.
  const chosen = state.sensitivity?.chosen?.toSorted(
    (a: Parameter, b: Parameter) => Number(a === "layers") - Number(b === "layers"),
  );
  const screened = chosen &&
    !own.search?.ranges && { parameters: chosen, ranges: (own.sensitivity || undefined)?.ranges };
  const { best } = (state.search = await search(problem, {
    ...screened,
    ...own.search,
    ...call,
    from: state.search,
    onProgress: (found) => update({ search: found }),
  }));
  if (last === 1) return state as Pipeline;

  const { network } = best.report.settings;
  const solution = state.solution ?? (await solve(problem, { network, ...own.settings, ...call, from: best }));
  update({ solution });
  update({ check: state.check ?? (await check(solution, call)), transfers: state.transfers ?? [] });
  if (last === 2) return state as Pipeline;

  const done = state.transfers ?? [];
  if (done.some(({ change }, index) => canonical(change) !== canonical(changes[index])))
    throw new ProblemError("from", "That pipeline has other changes.");
  const transfer = async (change: Overrides, signal: AbortSignal): Promise<Transfer> => {
    const [changed, settings] = [
      withOverrides(problem, change),
      { effort: "quick" as const, network, ...own.transfer, signal },
    ];
    const warm = await train(changed, { ...settings, from: solution });
    const cold = own.cold ? await train(changed, { ...settings, frozen: undefined }) : undefined;
    return { change, ...warm, check: await check(warm.solution, { signal }), cold };
  };
  for await (const next of inOrder(changes.slice(done.length), transfer, call.signal))
    update({ transfers: [...(state.transfers ?? []), next] });
  return { ...state, isFinished: true } as Pipeline;
}
