// All that a user has chosen, as one value that a link or a file can hold. `docs/embedding.md` gives the format.

import { extrasOf } from "../examples/index.js";
import { type Problem, ProblemError, readProblem, type Settings } from "../library/pinnlab.js";

const LINK_VERSION = 1;
/** Course sites and mail programs cut longer links. */
const LONGEST_LINK = 8000;
/** A link that unpacks to more characters than this is refused. */
const LARGEST_STATE = 4_000_000;

/** For each view, the choices made in it. */
export type Display = Record<string, Record<string, unknown> | undefined>;

export interface LabState {
  problem: Problem;
  settings: Settings;
  /** The example that the problem began as. */
  example?: string | undefined;
  /** The only controls to offer. */
  controls?: string[] | undefined;
  display?: Display | undefined;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function parseJson(text: string, path: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new ProblemError(path, `This is not valid JSON: ${(error as Error).message}`);
  }
}

/** A state, or a bare problem, from outside. Its formulas may be half typed, but its shape is one that the page can draw. */
export async function toState(given: unknown): Promise<LabState> {
  const own = isRecord(given) && "problem" in given ? given : { problem: given };
  if (Number(own.version) > LINK_VERSION) throw new ProblemError("", "This was made by a newer pinnlab.");
  return {
    problem: await readProblem(own.problem),
    settings: isRecord(own.settings) ? own.settings : {},
    example: typeof own.example === "string" ? own.example : undefined,
    controls: Array.isArray(own.controls) ? own.controls.map(String) : undefined,
    display: isRecord(own.display) ? (own.display as Display) : undefined,
  };
}

export function toFile(state: LabState): string {
  return JSON.stringify({ version: LINK_VERSION, ...state }, undefined, 1);
}

/** Undefined if the state is too large for a link. */
export async function toFragment(state: LabState): Promise<string | undefined> {
  const text = JSON.stringify(state);
  if (text.length > LARGEST_STATE) return undefined;
  const bytes = await new Response(
    new Blob([text]).stream().pipeThrough(new CompressionStream("deflate")),
  ).arrayBuffer();
  if ((4 / 3) * bytes.byteLength > LONGEST_LINK) return undefined;
  const letters = btoa(String.fromCharCode(...new Uint8Array(bytes)));
  return `#v${LINK_VERSION}.${letters.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

export async function fromFragment(fragment: string): Promise<LabState> {
  const [, version, letters = ""] = /^#v(\d+)\.(.*)$/.exec(fragment) ?? [];
  if (Number(version) > LINK_VERSION) throw new ProblemError("", "This link was made by a newer pinnlab.");
  let text = "";
  let given: unknown;
  try {
    const bytes = Uint8Array.from(atob(letters.replaceAll("-", "+").replaceAll("_", "/")), (letter) =>
      letter.charCodeAt(0),
    );
    const gather = new WritableStream<string>({
      write: (part) => ((text += part).length > LARGEST_STATE ? Promise.reject(new Error()) : undefined),
    });
    await new Blob([bytes])
      .stream()
      .pipeThrough(new DecompressionStream("deflate"))
      .pipeThrough(new TextDecoderStream())
      .pipeTo(gather);
    given = JSON.parse(text);
  } catch {
    const cause = text.length > LARGEST_STATE ? "holds more than a link may" : "is damaged or cut short";
    throw new ProblemError("", `This link ${cause}. Ask for it again, or for the problem as a file.`);
  }
  return toState(given);
}

/** What the page solves with: the problem's own settings, and over them the user's. */
export function settingsOf({ problem, settings }: LabState): Settings {
  return { ...extrasOf(problem).settings, ...settings };
}

/** Whether these settings cost at most standard effort, so that a link or a file may start them unasked. */
export function isModest(settings: Settings): boolean {
  const isPlain = Object.keys(settings).every((key) => ["effort", "device", "seed", "method"].includes(key));
  return isPlain && settings.effort !== "thorough" && settings.device !== "webgpu";
}
