// The state that an element's attributes and child script ask for.

import { EXAMPLES } from "../examples/index.js";
import { toScalar, valueAt, withValue } from "../library/paths.js";
import { type Problem, ProblemError } from "../library/pinnlab.js";
import { isRecord, type LabState, parseJson, toState } from "./state.js";

export interface Attributes {
  example: string | undefined;
  src: string | undefined;
  settings: string;
  set: string;
  controls: string | undefined;
}

export function stateOfExample(example: string): LabState {
  const problem = EXAMPLES.get(example);
  if (!problem)
    throw new ProblemError(
      "example",
      `There is no example "${example}". Use one of: ${[...EXAMPLES.keys()].join(", ")}.`,
    );
  return { problem, example, settings: {} };
}

async function download(address: string): Promise<string> {
  const response = await fetch(address).catch(() => undefined);
  if (response?.ok) return response.text();
  const cause = response
    ? `status ${response.status}`
    : "it is unreachable, or its host does not allow other sites to read it";
  throw new ProblemError("src", `${address} could not be downloaded: ${cause}.`);
}

/** `set` is `path=value`, several times over with spaces between. */
export function withSet(problem: Problem, set: string): Problem {
  const apply = (changed: Problem, entry: string): Problem => {
    const [, path, value] = /^([^=]+)=(.*)$/s.exec(entry.trim()) ?? [];
    // A field's seed and modes have defaults, so they may be new. Anything else that is new is a slip.
    if (!path || (valueAt(changed, path) === undefined && !/^fields\..+\.(seed|modes)$/.test(path)))
      throw new ProblemError("set", `"${entry}" names nothing in the problem. Write it like fields.K.seed=3.`);
    return withValue(changed, path, toScalar(value));
  };
  return set
    .split(/[\s;,]+(?=[^\s=;,]+=)/)
    .filter((entry) => entry.trim())
    .reduce(apply, problem);
}

export async function stateOf(
  { example, src, settings, set, controls }: Attributes,
  inline: string | undefined,
): Promise<LabState> {
  const text = src ? await download(src) : example ? undefined : inline;
  const state =
    text === undefined
      ? stateOfExample(example ?? "aquifer-2d")
      : await toState(parseJson(text, src ? "src" : "problem"));
  const given = parseJson(settings, "settings");
  if (!isRecord(given)) throw new ProblemError("settings", "This must be an object, written {...}.");
  return {
    ...state,
    problem: await (set.trim() ? toState(withSet(state.problem, set)).then((own) => own.problem) : state.problem),
    settings: { ...state.settings, ...given },
    controls: controls?.split(/[\s,]+/).filter(Boolean) ?? state.controls,
  };
}
