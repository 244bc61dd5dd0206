// Guo's pipeline as steps that can each be run, stopped and resumed.

import { html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import {
  type Parameter,
  pipeline,
  type Pipeline,
  type PipelineOptions,
  type ProblemError,
  search,
  type Search,
  type SearchMethod,
  type Solution,
} from "../library/pinnlab.js";
import { formatNumber } from "../plots/format.js";
import { toProblemError } from "./drawing.js";
import { Part } from "./part.js";
import type { Run } from "./run.js";
import { METHODS, NAMES, racePanel, screeningPlots, surrogatePanel, transferPlots, trialList } from "./tuning-plots.js";
import { choice, figures, notice } from "./widgets.js";

const SIZES = {
  usual: {},
  small: {
    sensitivity: {
      trajectories: 3,
      samples: 17,
      ranges: { iterations: [30, 150] },
      settings: {
        optimizers: [
          { kind: "adam", iterations: 30 },
          { kind: "lbfgs", iterations: 120 },
        ],
      },
    },
    search: {
      trials: 8,
      settings: {
        optimizers: [
          { kind: "adam", iterations: 60 },
          { kind: "lbfgs", iterations: 240 },
        ],
      },
    },
    settings: { effort: "quick" },
  },
} satisfies Record<string, PipelineOptions>;

type Step = NonNullable<PipelineOptions["through"]> | "comparison";

/** Fires `open` with a trial's solution. */
@customElement("pinn-tuning")
export class TuningView extends Part {
  @property({ attribute: false }) run!: Run;
  @state() private size: keyof typeof SIZES = "usual";
  @state() private searched: "chosen" | "paper" = "paper";
  @state() private found: Partial<Pipeline> = {};
  @state() private rivals: Partial<Record<SearchMethod, Search>> = {};
  @state() private running: [Step, AbortController] | undefined;
  @state() private error: ProblemError | undefined;
  /** What `found` is about. It stays until the next start, so that moving a slider loses no work. */
  #studied: Run | undefined;

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.running?.[1].abort();
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (!changed.has("size") && !changed.has("searched")) return;
    [this.found, this.rivals] = [changed.has("size") ? {} : { sensitivity: this.found.sensitivity }, {}];
  }

  get #isStale(): boolean {
    return this.#studied !== undefined && JSON.stringify(this.#studied.problem) !== JSON.stringify(this.run.problem);
  }

  async #start(step: Step): Promise<void> {
    if (this.#isStale) [this.found, this.rivals, this.#studied] = [{}, {}, undefined];
    const [{ problem }, { signal }] = [(this.#studied ??= this.run), (this.running = [step, new AbortController()])[1]];
    const sized: PipelineOptions = SIZES[this.size];
    const parameters: Parameter[] = ["neurons", "layers"];
    const options = { ...sized.search, ...(this.searched === "paper" && { parameters }) };
    this.error = undefined;
    try {
      const through = step === "comparison" ? "search" : step;
      this.found = await pipeline(problem, {
        ...sized,
        search: options,
        through,
        cold: true,
        from: this.found,
        signal,
        onProgress: (own) => (this.found = own),
      });
      const { ranges } = this.found.search ?? {};
      for (const method of step === "comparison" ? (["random", "hyperband", "jaya"] as const) : []) {
        const onProgress = (own: Search): void => void (this.rivals = { ...this.rivals, [method]: own });
        await search(problem, { ...sized.search, ranges, method, from: this.rivals[method], signal, onProgress });
      }
    } catch (error) {
      if (!signal.aborted) this.error = toProblemError(error);
    }
    this.running = undefined;
  }

  #step(step: Step, title: string, text: string, [done, total]: [number, number], body: unknown): TemplateResult {
    const [active, stop] = this.running ?? [];
    const isDone = done >= total && !this.#isStale;
    const verb = active === step ? "Stop" : isDone ? "Done" : done > 0 && !this.#isStale ? "Resume" : "Run";
    return html`<li>
      <div class="toolbar">
        <b>${title}</b>
        <p class="note">${text}</p>
        <button
          type="button"
          class=${isDone ? "" : "primary"}
          aria-label="${verb}: ${title}"
          ?disabled=${active ? active !== step : isDone}
          @click=${() => (stop ? stop.abort() : this.#start(step))}
        >
          ${verb}
        </button>
      </div>
      ${active && !isDone && (active === step || done > 0) ? html`<progress aria-label=${title} value=${done} max=${total}></progress>` : nothing}
      ${body}
    </li>`;
  }

  protected override render(): TemplateResult {
    const { sensitivity, search: found, solution, check, transfers = [] } = this.found;
    const open = ({ solution: detail }: { solution: Solution }): boolean =>
      this.dispatchEvent(new CustomEvent("open", { detail, bubbles: true }));
    const searches = Object.entries({ ...(found && { bayesian: found }), ...this.rivals }) as [SearchMethod, Search][];
    const share = (own: Search | undefined): number =>
      own?.isFinished ? 1 : Math.min(0.95, (own?.trials.length ?? 0) / 20);
    const rivals = searches.slice(1);
    const score = this.run.problem.exact ? "error" : "residual on fresh points";
    const chosen = sensitivity?.chosen?.map((name) => NAMES[name]);
    const winner = solution?.report;
    return html`<fieldset class="toolbar" ?disabled=${Boolean(this.running)}>
        ${choice("Size", { usual: "Usual: a few minutes", small: "Small: seconds" }, this.size, (size) => (this.size = size))}
        ${choice("Search", { chosen: "What the screening chooses", paper: "Layers and neurons, as Guo does" }, this.searched, (own) => (this.searched = own))}
      </fieldset>
      ${this.#isStale ? html`<p class="note">The problem has changed. These results are for the earlier one, until you run a step.</p>` : nothing}
      ${this.run.solution?.report.settings.method === "energy" ? html`<p class="note">These steps train one network by collocation, which fails on a rough aquifer. Try a manufactured example too.</p>` : nothing}
      ${notice(this.error, true)}
      <ol class="steps">
        ${this.#step(
          "sensitivity",
          "Screen",
          `Which settings matter? Each trial trains a network briefly, and scores its ${score}.`,
          [sensitivity?.trials.length ?? 0, sensitivity?.planned ?? 1],
          sensitivity &&
            html`${screeningPlots(sensitivity)}
            ${chosen ? html`<p>Morris chooses ${chosen[0]}, and drops the weakest. Of the other three, eFAST chooses ${chosen[1]}.</p>` : nothing}
            ${trialList("Screening", sensitivity.trials, open)}`,
        )}
        ${this.#step(
          "search",
          "Search",
          "A Gaussian process learns the score from the trials, and the next ones go where it expects most gain.",
          [share(found), 1],
          found &&
            html`${figures([surrogatePanel(found), racePanel(searches)], true)}${trialList(METHODS.bayesian, found.trials, open)}`,
        )}
        ${this.#step(
          "comparison",
          "Compare the searches",
          "Random search, Hyperband and Jaya get the same budget, and join the curves above.",
          [rivals.reduce((sum, [, own]) => sum + share(own), 0), 3],
          rivals.map(([method, own]) => trialList(METHODS[method], own.trials, open)),
        )}
        ${this.#step(
          "solution",
          "Train the winner",
          "The default optimiser finishes the best trial's network, and finite differences check it.",
          [Number(Boolean(check)), 1],
          solution &&
            html`<p>
              Layers
              [${winner?.settings.network?.layers?.join(", ")}]${winner?.error === undefined ? "" : `, error ${formatNumber(winner.error, 2)}`}.
              Check: ${check?.verdict ?? "under way"}.
              <button type="button" class="add" @click=${() => open({ solution })}>Open the winner</button>
            </p>`,
        )}
        ${this.#step(
          "transfers",
          "Transfer",
          "The winner is fine-tuned to changed problems, beside the same network from new weights.",
          [transfers.length, this.found.isFinished ? 0 : transfers.length + 1],
          transfers.length > 0
            ? html`${transferPlots(transfers)}${this.run.problem.manufactured && this.run.problem.fields ? html`<p class="note">A manufactured answer is the same for every field, so the warm network already holds it.</p>` : nothing}`
            : nothing,
        )}
      </ol>`;
  }
}
