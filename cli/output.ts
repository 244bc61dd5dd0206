// Results go to the standard output as JSON. Progress and complaints go to the standard error, for people.

import { ProblemError } from "../www/library/pinnlab.js";

/** Of several outcomes, the highest is given. */
export const EXIT = { done: 0, agrees: 0, undecided: 1, disagrees: 2, refused: 3, failed: 4, interrupted: 130 };

/** A student's text must not steer the terminal. */
const printable = (text: string): string => text.replace(/\p{Cc}/gu, " ");

export function showProgress(text = ""): void {
  const { stderr } = process;
  if (stderr.isTTY) stderr.write(`\r\x1b[K${printable(text).slice(0, (stderr.columns || 80) - 1)}`);
}

/** Values that are not finite become null. */
export function toLine(result: object): string {
  const plain = (_: string, own: unknown): unknown => (own instanceof Float64Array ? [...own] : own);
  return `${JSON.stringify(result, plain)}\n`;
}

export function print(result: object): void {
  showProgress();
  process.stdout.write(toLine(result));
}

/** Says what went wrong, and gives its exit code. */
export function complain(cause: unknown, file?: string): number {
  const { message, path, span, code } = cause as ProblemError & { code?: unknown };
  // Node gives a code in letters to a missing file, a forbidden one and an unknown option.
  const isRefusal = cause instanceof ProblemError || typeof code === "string";
  print({ file, error: { path, span, message } });
  const place = [file, cause instanceof ProblemError && path].filter(Boolean);
  console.error(printable(["pinnlab", ...place, message].join(": ")));
  return isRefusal ? EXIT.refused : EXIT.failed;
}
