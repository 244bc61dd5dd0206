// `solve` and `check`. One bad file is reported, and the rest still run.

import { join, relative, basename } from "node:path";
import { check, ProblemError, type Progress, type Solution, solve } from "../www/library/pinnlab.js";
import { expand, isFolder, MODEL, readJob, readModel, reserve } from "./files.js";
import { type Given, readingOf, toNumbers } from "./options.js";
import { complain, EXIT, print, showProgress } from "./output.js";

type Obtain = (file: string, signal: AbortSignal) => Promise<Solution>;

async function report(files: string[], given: Given, isChecked: boolean, obtain: Obtain): Promise<number> {
  const [{ formulas, points, grid }, [seconds]] = [readingOf(given), toNumbers(given.timeout ?? "2e6", "--timeout")];
  if (!(seconds > 0 && seconds <= 2e6))
    throw new ProblemError("--timeout", "Give more than 0 seconds, and at most 2e6.");
  let worst = EXIT.done;
  for (const file of files) {
    const signal = AbortSignal.timeout(Math.ceil(1000 * seconds));
    try {
      const solution = await obtain(file, signal);
      const read = async (formula: string): Promise<[string, Float64Array]> => [
        formula,
        await solution.evaluate(formula, points, { grid, signal }),
      ];
      const values = formulas.length > 0 ? Object.fromEntries(await Promise.all(formulas.map(read))) : undefined;
      const onProgress = ({ cells }: { cells: number[] }): void =>
        showProgress(`Checking on ${cells.join(" × ")} cells: ${file}`);
      const judged = isChecked
        ? { ...(await check(solution, { signal, onProgress })), reference: undefined }
        : undefined;
      print({ file, title: solution.problem.title, values, check: judged, report: solution.report });
      worst = Math.max(worst, EXIT[judged?.verdict ?? "done"]);
    } catch (error) {
      worst = Math.max(worst, complain(signal.aborted ? new Error(`This took over ${seconds} s.`) : error, file));
    }
  }
  return worst;
}

/** With several problems, each model keeps its problem's name and its place in its folder. */
function targetOf(file: string, out: string, { paths }: Given): string {
  if (paths.length === 1 && paths[0] === file && !isFolder(out) && !out.endsWith("/")) return out;
  const folder = paths.find((path) => isFolder(path) && !relative(path, file).startsWith(".."));
  const name = folder ? relative(folder, file) : basename(file).replace(/.*#v\d.*/, "link");
  return join(out, `${name.replace(/\.(json|safetensors)$/i, "")}.safetensors`);
}

export function solveProblems(given: Given): Promise<number> {
  const written = new Set<string>();
  return report(expand(given.paths, /\.(json|safetensors)$/i), given, given.check === true, async (file, signal) => {
    const [problem, settings] = await readJob(file, given);
    const target = given.out && targetOf(file, given.out, given);
    const save = target && reserve(target, given.force && !written.has(target));
    const onProgress = ({ fraction, loss, stage }: Progress): void =>
      showProgress(`${Math.round(100 * fraction)}%, loss ${loss.toExponential(1)}, ${stage}: ${file}`);
    // Node has no WebGPU, so what a student ran there runs on the CPU.
    const solution = await solve(problem, { ...settings, device: "cpu", signal, onProgress });
    if (save) save(solution.bytes);
    if (target) written.add(target);
    return solution;
  });
}

export function checkModels(given: Given): Promise<number> {
  return report(expand(given.paths, MODEL), given, true, (file) => {
    if (!/\.json$/i.test(file)) return readModel(file);
    throw new ProblemError("file", "This takes saved models. For a problem, use pinnlab solve --check.");
  });
}
