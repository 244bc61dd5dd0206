// The command line's words, as a command, its files and its options.

import { parseArgs } from "node:util";
import { LIMITS } from "../www/library/limits.js";
import { type Points, ProblemError } from "../www/library/pinnlab.js";

export const USAGE = `Usage:
  pinnlab solve PROBLEM...     Train on problems or links, or train saved models again as they were made
  pinnlab check MODEL...       Compare saved models with finite differences
  pinnlab ensemble PROBLEM     Monte Carlo over the seeds of a random field
  pinnlab merge ENSEMBLE...    Join ensembles that differ only in their seeds

A folder stands for the .json and .safetensors files in it. Each result is one line of JSON.

For solve, check and ensemble:
  --formula F          A formula to evaluate, such as --formula="-K*h_x". May be repeated.
  --at x=1,2,5         An axis's coordinates, or x=0:20:41 for 41 from 0 to 20. Give one for each axis.
  --grid               Take every combination of the coordinates
For solve and ensemble:
  --set PATH=VALUE     Change the problem, as in fields.K.seed=3. May be repeated.
  --effort E           quick, standard or thorough
  --settings JSON      Any settings for training
For solve and check:
  --timeout SECONDS    Give up on a file after this long, and go on to the next
For solve:
  --check              Compare with finite differences too
For ensemble:
  --seeds 1-100        The field's seeds, or --realizations N from its own seed on
  --solver S           finite-difference (default) or network
  --cells 200,200      The finite-difference grid
  --histograms         Keep a histogram at each point
For solve, ensemble and merge:
  --out PATH           Save the model or the ensemble. For several problems, PATH is a folder.
  --force              Replace a file that is already there

Exit codes: 0 done, 1 undecided, 2 disagrees, 3 bad input, 4 failed, 130 interrupted.`;

const [TEXT, TEXTS, FLAG] = [{ type: "string" }, { type: "string", multiple: true }, { type: "boolean" }] as const;
const READING = { formula: TEXTS, at: TEXTS, grid: FLAG };
const TRAINING = { set: TEXTS, effort: TEXT, settings: TEXT };
const SAVING = { out: TEXT, force: FLAG };
const SEEDING = { seeds: TEXT, realizations: TEXT, solver: TEXT, cells: TEXT, histograms: FLAG };
const OPTIONS = {
  solve: { ...READING, ...TRAINING, ...SAVING, timeout: TEXT, check: FLAG },
  check: { ...READING, timeout: TEXT },
  ensemble: { ...READING, ...TRAINING, ...SAVING, ...SEEDING },
  merge: SAVING,
};

export type Command = keyof typeof OPTIONS;
type Every = { options: typeof OPTIONS.solve & typeof SEEDING };
export type Given = ReturnType<typeof parseArgs<Every>>["values"] & { command: Command; paths: string[] };

export function readArguments([word, ...args]: string[]): Given {
  if (!Object.hasOwn(OPTIONS, word))
    throw new ProblemError("", `There is no command "${word}". Use one of: ${Object.keys(OPTIONS).join(", ")}.`);
  const command = word as Command;
  const { values, positionals } = parseArgs({ args, options: OPTIONS[command], allowPositionals: true });
  if (positionals.length === 0) throw new ProblemError("", `Name a file to ${command}. See pinnlab --help.`);
  return { ...values, command, paths: positionals } as Given;
}

export function toNumbers(text: string, option: string, separator = ","): number[] {
  return text.split(separator).map((part) => {
    if (part.trim() && Number.isFinite(Number(part))) return Number(part);
    throw new ProblemError(option, `"${part}" is not a number.`);
  });
}

function toLine(text: string): Float64Array {
  if (!text.includes(":")) return Float64Array.from(toNumbers(text, "--at"));
  const [low, high, count, ...rest] = toNumbers(text, "--at", ":");
  if (!Number.isInteger(count) || count < 2 || count > LIMITS.printedValues || rest.length > 0)
    throw new ProblemError("--at", `Write a range as first:last:count, with 2 to ${LIMITS.printedValues} points.`);
  return new Float64Array(count).map((_, index) => low + ((high - low) * index) / (count - 1));
}

export interface Reading {
  formulas: string[];
  points: Points;
  grid: boolean;
}

export function readingOf({ formula: formulas = [], at = [], grid = false }: Given): Reading {
  if ((formulas.length === 0) !== (at.length === 0))
    throw new ProblemError("--at", "--formula says what to evaluate and --at says where. Give both.");
  const lines = new Map<string, Float64Array>();
  for (const entry of at) {
    const [, axis, text] = /^([xyzt])=(.*)$/.exec(entry) ?? [];
    if (!axis || lines.has(axis)) throw new ProblemError("--at", `Give each axis once, as in x=1,2. Found: ${entry}.`);
    lines.set(axis, toLine(text));
  }
  const count = [...lines.values()].reduce((all, { length }) => (grid ? all * length : Math.max(all, length)), 1);
  if (count * formulas.length > LIMITS.printedValues)
    throw new ProblemError("--at", `Points times formulas can be at most ${LIMITS.printedValues}.`);
  return { formulas, points: Object.fromEntries(lines), grid };
}
