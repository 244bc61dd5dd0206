// Reads and changes a problem by the paths that errors and controls use, such as `conditions[0].holds[1]`.

import type { Problem } from "./types.js";

type Tree = Record<string, unknown>;

function keysOf(path: string): string[] {
  return path.split(/[.[\]]+/).filter(Boolean);
}

export function valueAt(problem: Problem, path: string): unknown {
  const child = (tree: unknown, key: string): unknown =>
    Object.hasOwn(Object(tree) as Tree, key) ? (tree as Tree)[key] : undefined;
  return keysOf(path).reduce(child, problem);
}

function replace(tree: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const child = replace((tree as Tree | undefined)?.[key], rest, value);
  if (Array.isArray(tree))
    return (tree as unknown[]).toSpliced(Number(key), 1, ...(child === undefined ? [] : [child]));
  return Object.fromEntries(Object.entries({ ...(tree as Tree), [key]: child }).filter(([, own]) => own !== undefined));
}

/** A copy of the problem with `value` at `path`. Undefined removes what is there. */
export function withValue(problem: Problem, path: string, value: unknown): Problem {
  return replace(problem, keysOf(path), value) as Problem;
}

/** Values by their paths, such as `{ "fields.K.seed": 3 }`. */
export type Overrides = Record<string, unknown>;

export function withOverrides(problem: Problem, overrides: Overrides): Problem {
  return Object.entries(overrides ?? {}).reduce((changed, [path, value]) => withValue(changed, path, value), problem);
}

/** Whether `path` is `parent` or lies under it. */
export function isUnder(path: string, parent: string): boolean {
  const keys = keysOf(path);
  return keysOf(parent).every((key, index) => keys[index] === key);
}

/** Typed text as a number if it reads back the same, so that typing is never rewritten, and otherwise as a formula. */
export function toScalar(text: string): number | string {
  return Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : text;
}
