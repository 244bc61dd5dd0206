// What the command line reads and writes.

import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { withSet } from "../www/lab/source.js";
import { fromFragment, isRecord, parseJson, settingsOf, toState } from "../www/lab/state.js";
import { requireBytes } from "../www/library/input.js";
import { LIMITS } from "../www/library/limits.js";
import { load, type Problem, ProblemError, type Settings, type Solution } from "../www/library/pinnlab.js";
import type { Given } from "./options.js";

export const MODEL = /\.safetensors$/i;

export const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

/** Each folder gives way to the files at any depth in it that match. */
export function expand(paths: string[], pattern: RegExp): string[] {
  return paths.flatMap((path) => {
    if (!isFolder(path)) return [path];
    // Hidden files are no one's work: macOS puts one beside each file in a zip.
    const names = readdirSync(path, { recursive: true, encoding: "utf8" }).filter((name) => !/(^|[/\\])\./.test(name));
    const files = names.filter((name) => pattern.test(name)).sort();
    if (files.length === 0) throw new ProblemError(path, "This folder has no file that this command takes.");
    return files.map((name) => join(path, name));
  });
}

function read(path: string, limit: number): Uint8Array {
  requireBytes(statSync(path).size, limit);
  return readFileSync(path);
}

export const readJson = (path: string, limit: number): unknown =>
  parseJson(new TextDecoder().decode(read(path, limit)), "");
export const readModel = (path: string): Promise<Solution> => load(read(path, LIMITS.modelBytes));

async function savedJob(path: string): Promise<[Problem, Settings]> {
  if (MODEL.test(path)) {
    const { problem, report } = await readModel(path);
    if (report.asked) return [problem, report.asked];
    throw new ProblemError(
      "file",
      "This model was not trained from new weights, so it cannot be made again. Check it instead.",
    );
  }
  const fragment = !existsSync(path) && /#v\d+\..*/.exec(path);
  const state = await (fragment ? fromFragment(fragment[0]) : toState(readJson(path, LIMITS.jsonBytes)));
  return [state.problem, settingsOf(state)];
}

/** A problem file, a file or link from Share, or a model: its problem and settings as the page would use them. */
export async function readJob(
  path: string,
  { set = [], settings = "{}", effort }: Given,
): Promise<[Problem, Settings]> {
  const [[problem, saved], asked] = [await savedJob(path), parseJson(settings, "--settings")];
  if (!isRecord(asked)) throw new ProblemError("--settings", "This must be an object, written {...}.");
  return [set.reduce(withSet, problem), { ...saved, ...asked, ...(effort && { effort }) } as Settings];
}

/** Refuses, before any work, a place where the result would be lost or would replace something. */
export function reserve(path: string, force: boolean | undefined): (contents: string | Uint8Array) => void {
  if (existsSync(path) && !(force && statSync(path).isFile()))
    throw new ProblemError("--out", `${path} is already there. Choose another name, or add --force to replace a file.`);
  mkdirSync(dirname(path), { recursive: true });
  accessSync(dirname(path), constants.W_OK);
  // A job that is killed while it writes must not leave half a file under the real name.
  const partial = `${path}.${process.pid}.partial`;
  return (contents) => (writeFileSync(partial, contents), renameSync(partial, path));
}
