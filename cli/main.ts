#!/usr/bin/env node
// The command line: it reads files, calls the library, and prints JSON. `docs/cli.md` describes it.

import { version } from "../package.json";
import { checkModels, solveProblems } from "./models.js";
import { merge, runEnsemble } from "./ensembles.js";
import { type Command, readArguments, USAGE } from "./options.js";
import { complain, EXIT } from "./output.js";

const COMMANDS: Record<Command, (given: ReturnType<typeof readArguments>) => Promise<number>> = {
  solve: solveProblems,
  check: checkModels,
  ensemble: runEnsemble,
  merge,
};

async function main(words: string[]): Promise<number> {
  if (words.includes("--version")) return (console.log(version), EXIT.done);
  if (words.includes("--help") || words.includes("-h")) return (console.log(USAGE), EXIT.done);
  if (words.length === 0) return (console.error(USAGE), EXIT.refused);
  const given = readArguments(words);
  return COMMANDS[given.command](given);
}

// A reader such as `head` may leave early, which is no fault.
process.stdout.on("error", () => process.exit());
process.exitCode = await main(process.argv.slice(2)).catch(complain);
