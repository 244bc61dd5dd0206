// `ensemble` and `merge`, and the file between them.

import { isRecord } from "../www/lab/state.js";
import { LIMITS } from "../www/library/limits.js";
import { type Ensemble, ensemble, type EnsembleSolver, mergeEnsembles, ProblemError } from "../www/library/pinnlab.js";
import { expand, readJob, readJson, reserve } from "./files.js";
import { type Given, readingOf, toNumbers } from "./options.js";
import { complain, EXIT, print, showProgress, toLine } from "./output.js";

const FORMAT = 1;

/** Prints the ensemble, or saves it and prints what it holds. The running sums go in base 64, which keeps every bit. */
function deliverer({ out, force }: Given): (result: Ensemble) => void {
  const save = out && reserve(out, force);
  return ({ records, ...rest }) => {
    const sums = Buffer.from(records.buffer, records.byteOffset, records.byteLength).toString("base64");
    const whole = { format: FORMAT, ...rest, records: sums };
    if (save) save(toLine(whole));
    print(save ? { file: out, realizations: rest.realizations, seeds: rest.seeds } : whole);
  };
}

function readEnsemble(path: string): Ensemble {
  const saved = readJson(path, LIMITS.ensembleBytes);
  if (!isRecord(saved) || typeof saved.records !== "string" || typeof saved.format !== "number")
    throw new ProblemError("", "This is not a file from pinnlab ensemble.");
  if (saved.format > FORMAT) throw new ProblemError("", "This was made by a newer pinnlab.");
  const bytes = new Uint8Array(Buffer.from(saved.records, "base64"));
  return { ...saved, records: new Float64Array(bytes.buffer, 0, bytes.length >> 3) } as Ensemble;
}

function seedsOf({ seeds, realizations }: Given): { realizations: number; firstSeed?: number } {
  if (realizations && !seeds) return { realizations: toNumbers(realizations, "--realizations", " ")[0] };
  const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(seeds ?? "") ?? [];
  if (realizations || !(Number(first) <= Number(last)))
    throw new ProblemError("--seeds", "Give either --seeds FIRST-LAST, such as 1-100, or --realizations N.");
  return { firstSeed: Number(first), realizations: Number(last) - Number(first) + 1 };
}

export async function runEnsemble(given: Given): Promise<number> {
  if (given.paths.length > 1) throw new ProblemError("", "An ensemble takes one problem.");
  const [[problem, settings], seeds, stop] = [
    await readJob(given.paths[0], given),
    seedsOf(given),
    new AbortController(),
  ];
  const [solver, deliver] = [given.solver as EnsembleSolver | undefined, deliverer(given)];
  // Ctrl-C, or a scheduler's time limit, keeps the seeds that are done.
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => stop.abort());
  let done: Ensemble | undefined;
  try {
    await ensemble(problem, {
      ...readingOf(given),
      ...seeds,
      solver,
      settings: solver === "network" || given.settings || given.effort ? settings : undefined,
      cells: given.cells ? toNumbers(given.cells, "--cells") : undefined,
      histograms: given.histograms,
      signal: stop.signal,
      onProgress: (own) => showProgress(`${(done = own).realizations} of ${seeds.realizations} realizations`),
    });
    return EXIT.done;
  } catch (error) {
    return stop.signal.aborted ? EXIT.interrupted : complain(error);
  } finally {
    if (done) deliver(done);
  }
}

/** Files are read one at a time, so memory does not grow with their number. */
export async function merge(given: Given): Promise<number> {
  const deliver = deliverer(given);
  let merged: Ensemble | undefined;
  for (const file of expand(given.paths, /\.json$/i)) {
    try {
      merged = await mergeEnsembles([...(merged ? [merged] : []), readEnsemble(file)]);
    } catch (error) {
      return complain(error, file);
    }
  }
  if (merged) deliver(merged);
  return EXIT.done;
}
