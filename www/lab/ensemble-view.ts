// Monte Carlo over the field's seeds: maps of the mean and the variance as they come, and a histogram at one point.

import { html, nothing, type TemplateResult } from "lit";
import { customElement, state } from "lit/decorators.js";
import { ensemble, type Ensemble, type EnsembleSolver, histogram, type ProblemError } from "../library/pinnlab.js";
import { formatNumber, formatWithin, rangeOf } from "../plots/format.js";
import { Drawing, toProblemError } from "./drawing.js";
import type { Run } from "./run.js";
import { type Cut, type Frame, frameOf, spaceOf } from "./slice.js";
import { Slicing } from "./slicing.js";
import { labelOf, unitOf, withUnit } from "./units.js";
import { choice, entry, figures, notice, type Panel, slider, toggle } from "./widgets.js";

const POINTS = 81;

/** An ensemble, and the slice and the run that it was started from. */
interface Study {
  run: Run;
  cut: Cut;
  solver: EnsembleSolver;
  ensemble?: Ensemble;
}

function formulasOf({ problem, outline }: Run): string[] {
  return [...problem.unknowns, ...(outline.hasFlow ? Object.keys(outline.domain).map((axis) => `flux.${axis}`) : [])];
}

async function draw(
  { problem }: Run,
  frame: Frame,
  own: Ensemble,
  formula: number,
  point: number,
  showsErrors: boolean,
): Promise<Panel[]> {
  const name = own.settings.formulas[formula];
  const [unit, label] = [unitOf(problem, name), labelOf(problem, name)];
  const panel = (title: string, values: Float64Array, bar: string): Panel => {
    const { map, ...rest } = frame.panel(title, values, "solution", bar);
    const range = bar === label && !showsErrors ? rangeOf(values) : rangeOf(values, [0]);
    const contours = name.startsWith("flux.") || showsErrors ? undefined : map?.contours;
    return { ...rest, size: "large", map: map && { ...map, range, contours, picked: point } };
  };
  const squared = withUnit("variance", unit && (/^\w+$/.test(unit) ? `${unit}²` : `(${unit})²`));
  const { start, width, counts } = await histogram(own, formula, point);
  const centres = [0, ...counts, 0].map((_, bin) => start + (bin - 0.5) * width);
  const series = [{ label: "Realizations", values: [0, ...counts, 0], style: "bars" as const }];
  const [means, variances] = showsErrors ? [own.meanError, own.varianceError] : [own.mean, own.variance];
  const lead = showsErrors ? "Standard error of the" : "The";
  return [
    panel(`${lead} mean of ${name}`, means[formula], label),
    panel(`${lead} variance of ${name}`, variances[formula], squared),
    {
      title: `${name} at ${frame.describe(point)}`,
      size: "wide",
      lines: counts.length > 0 ? { x: centres, xLabel: label, series, height: 170 } : undefined,
    },
  ];
}

@customElement("pinn-ensemble")
export class EnsembleView extends Slicing {
  protected override readonly kept = ["cut", "count", "solver", "formula", "showsErrors"];
  @state() private count = "200";
  @state() private solver: EnsembleSolver = "finite-difference";
  @state() private formula = "";
  @state() private point = (POINTS * POINTS - 1) / 2;
  @state() private showsErrors = false;
  @state() private study: Study | undefined;
  @state() private running: AbortController | undefined;
  @state() private error: ProblemError | undefined;
  readonly #drawing = new Drawing<Panel[]>(this);

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.running?.abort();
  }

  /** The study, if Start would add to it. */
  get #continued(): Study | undefined {
    const { study, run, cut, solver } = this;
    const isSame =
      study?.run.problem === run.problem && study.cut.shares === cut.shares && study.cut.across === cut.across;
    return isSame && study.solver === solver ? study : undefined;
  }

  async #start(): Promise<void> {
    const study = (this.study = this.#continued ?? { run: this.run, cut: this.cut, solver: this.solver });
    const { signal } = (this.running = new AbortController());
    this.error = undefined;
    try {
      await ensemble(study.run.problem, {
        realizations: Number(this.count),
        formulas: formulasOf(study.run),
        points: frameOf(study.run, study.cut, POINTS).grid,
        grid: true,
        histograms: true,
        solver: study.solver,
        from: study.ensemble,
        signal,
        onProgress: (own) => (this.study = { ...study, ensemble: own }),
      });
    } catch (error) {
      if (!signal.aborted) this.error = toProblemError(error);
    }
    this.running = undefined;
  }

  protected override prepare(): void {
    const { study, showsErrors, cut } = this;
    const formulas = formulasOf(study?.run ?? this.run);
    if (!formulas.includes(this.formula)) this.formula = formulas[0];
    const [own, formula] = [study?.ensemble, formulas.indexOf(this.formula)];
    if (!study || !own) return;
    const point = (this.point = this.point < own.mean[0].length ? this.point : own.mean[0].length >> 1);
    const frame = frameOf(study.run, { ...study.cut, isStretched: cut.isStretched }, POINTS);
    this.#drawing.request([own, formula, point, showsErrors, cut], () =>
      draw(study.run, frame, own, formula, point, showsErrors),
    );
  }

  #results(study: Study, own: Ensemble): TemplateResult {
    const formulas = own.settings.formulas;
    const [mean, variance, meanError, varianceError] = [own.mean, own.variance, own.meanError, own.varianceError].map(
      (all) => all[formulas.indexOf(this.formula)][this.point],
    );
    const last = own.mean[0].length - 1;
    const method = own.settings.cells ? `on ${own.settings.cells.join(" × ")} cells` : "by the network";
    return html`<div class="toolbar">
        ${choice("Show", Object.fromEntries(formulas.map((name) => [name, name])), this.formula, (name) => (this.formula = name))}
        ${toggle("Standard errors", this.showsErrors, (is) => (this.showsErrors = is))}
        <p class="note realizations">
          ${own.realizations} realizations, seeds ${own.seeds[0].join(" to ")}, ${method}.
          ${study.run.problem === this.run.problem ? (spaceOf(study.run.outline).length < 2 ? "" : "Click a map to move the point.") : "The problem has changed since."}
        </p>
      </div>
      ${spaceOf(study.run.outline).length < 2 ? slider("Point", "Point", this.point / last, "", (share) => (this.point = Math.round(share * last))) : nothing}
      <div @pick=${(event: CustomEvent<number>) => (this.point = event.detail)}>${figures(this.#drawing.value)}</div>
      <p class="note">
        There the mean is ${formatWithin(mean, [mean, mean + 10 * meanError])} ± ${formatNumber(meanError, 2)} and the
        variance ${formatNumber(variance)} ± ${formatNumber(varianceError, 2)}, with one standard error.
      </p>`;
  }

  protected override render(): TemplateResult {
    const { study, running } = this;
    const done = this.#continued?.ensemble?.realizations ?? 0;
    const solvers = { "finite-difference": "Finite differences", network: "Network" };
    return html`<div class="toolbar">
        ${entry("Realizations", this.count, (text) => (this.count = text))}
        ${choice("Solver", solvers, this.solver, (solver) => (this.solver = solver))}
        <button
          type="button"
          class="primary"
          ?disabled=${!running && done > 0 && done >= Number(this.count)}
          @click=${() => (running ? running.abort() : this.#start())}
        >
          ${running ? "Stop the ensemble" : done ? "Continue the ensemble" : "Start the ensemble"}
        </button>
        ${this.cutControls()}
      </div>
      ${running ? html`<progress aria-label="Realizations done" max=${Number(this.count)} value=${done}></progress>` : nothing}
      ${notice(this.error ?? this.#drawing.error)}
      ${
        study?.ensemble
          ? this.#results(study, study.ensemble)
          : html`<p class="note">
              One field is one guess at the ground. An ensemble solves the problem for many seeds, and shows how sure
              the answer is at each place.
            </p>`
      }`;
  }
}
