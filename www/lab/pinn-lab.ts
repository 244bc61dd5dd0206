// The <pinn-lab> element: a problem, its controls and editor, and the run that solves it.

import { html, LitElement, nothing, type PropertyValues, type TemplateResult, unsafeCSS } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { EXAMPLES, extrasOf, GROUPS } from "../examples/index.js";
import { type Device, type Effort, inspect, type Problem, ProblemError, type Settings } from "../library/pinnlab.js";
import { controlsView, type Form, hasControl } from "./controls.js";
import { editorView } from "./editor.js";
import "./engines.js";
import styles from "./lab.css";
import { textOf } from "./part.js";
import { withValue } from "./paths.js";
import "./pictures.js";
import { perform, type Run } from "./run.js";
import { lossView, verdictView } from "./summary.js";

/** How long a slider or the keyboard must rest before its change is acted on. */
const REST_MILLISECONDS = 250;

function parseSettings(text: string): Settings {
  try {
    return JSON.parse(text) as Settings;
  } catch (error) {
    throw new ProblemError("settings", `This is not valid JSON: ${(error as Error).message}`);
  }
}

@customElement("pinn-lab")
export class PinnLab extends LitElement {
  static override styles = unsafeCSS(styles);

  /** The name of a shipped problem. */
  @property() example = "darcy-2d";
  /** Settings for `solve`, as JSON. */
  @property() settings = "{}";
  /** Whether to solve without waiting for a click. */
  @property({ type: Boolean }) autorun = false;

  @state() private problem: Problem | undefined;
  @state() private effort: Effort | undefined;
  @state() private device: Device | undefined;
  @state() private run: Run | undefined;
  @state() private error: ProblemError | undefined;
  @state() private isEditing = false;
  /** Each example as it was last edited, so that looking at another loses nothing. */
  readonly #drafts = new Map<string, Problem>();
  #running = new AbortController();
  #timer: ReturnType<typeof setTimeout> | undefined;

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#stop();
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (!changed.has("example")) return;
    this.problem = this.#drafts.get(this.example) ?? EXAMPLES.get(this.example);
    const names = [...EXAMPLES.keys()].join(", ");
    this.error = this.problem
      ? undefined
      : new ProblemError("example", `There is no example "${this.example}". Use one of: ${names}.`);
    if (this.autorun || this.run) void this.#solve();
  }

  #stop(): void {
    clearTimeout(this.#timer);
    this.#running.abort();
    if (this.run && this.run.phase !== "finished") this.run = { ...this.run, phase: "stopped" };
  }

  #complain(error: unknown): void {
    this.error = error instanceof ProblemError ? error : new ProblemError("", (error as Error).message);
  }

  /** Solves the problem as it stands, with `recipe` in place of the automatic settings if there is one. */
  async #solve(recipe?: Settings): Promise<void> {
    const { problem, run: previous } = this;
    if (!problem) return;
    this.#stop();
    const [lastGood, { signal }] = [this.run ?? previous, (this.#running = new AbortController())];
    try {
      const settings = recipe ?? {
        ...extrasOf(problem).settings,
        ...parseSettings(this.settings),
        ...(this.effort && { effort: this.effort }),
      };
      this.error = undefined;
      await perform(
        problem,
        { ...settings, ...(this.device && { device: this.device }) },
        signal,
        (run) => (this.run = run),
      );
      if (!signal.aborted)
        this.dispatchEvent(
          new CustomEvent("solved", { detail: this.run?.solution?.report, bubbles: true, composed: true }),
        );
    } catch (error) {
      if (signal.aborted) return;
      this.#complain(error);
      this.run = this.run?.solution ? this.run : lastGood;
      this.#stop();
    }
  }

  async #validate(): Promise<void> {
    const { problem } = this;
    try {
      if (problem) await inspect(problem);
      if (problem === this.problem) this.error = undefined;
    } catch (error) {
      if (problem === this.problem) this.#complain(error);
    }
  }

  /** A form whose changes are followed, after a rest, by `act`. */
  #form(problem: Problem, act: () => Promise<void>): Form {
    const set = (path: string, value: unknown): void => {
      this.problem = withValue(this.problem ?? problem, path, value);
      this.#drafts.set(this.example, this.problem);
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => void act(), REST_MILLISECONDS);
    };
    return { problem, error: this.error, set };
  }

  #chooser(): TemplateResult {
    const option = ([name, { title }]: [string, Problem]): TemplateResult =>
      html`<option value=${name} .selected=${name === this.example}>${title}</option>`;
    const choose = (event: Event): void => {
      this.autorun = true;
      this.example = textOf(event);
    };
    return html`<select class="chooser" aria-label="Example" @change=${choose}>
      ${Object.entries(GROUPS).map(([label, group]) => html`<optgroup label=${label}>${Object.entries(group).map(option)}</optgroup>`)}
    </select>`;
  }

  #actions(problem: Problem): TemplateResult {
    const { recipe } = extrasOf(problem);
    const isBusy = this.run?.phase === "training" || this.run?.phase === "checking";
    const switchTo = ({ detail }: CustomEvent<Device>): void => {
      this.device = detail;
      void this.#solve();
    };
    const effort = (value: Effort, label: string): TemplateResult =>
      html`<option value=${value} ?selected=${value === "standard"}>${label}</option>`;
    return html`<label class="control">
        <span>Effort</span>
        <select @change=${(event: Event) => (this.effort = textOf(event) as Effort)}>
          ${effort("quick", "Quick: up to 2 s")} ${effort("standard", "Standard: up to 15 s")}
          ${effort("thorough", "Thorough: up to 2 min")}
        </select>
      </label>
      <pinn-engines .problem=${problem} @device=${switchTo} @timing=${() => this.#stop()}></pinn-engines>
      <div class="actions">
        <button class="primary">Solve</button>
        <button type="button" ?disabled=${!isBusy} @click=${() => this.#stop()}>Stop</button>
        ${
          recipe
            ? html`<button type="button" class="recipe" @click=${() => this.#solve(recipe.settings)}>
                ${recipe.name}
                <small
                  >${recipe.settings.network?.layers?.length} × ${recipe.settings.network?.layers?.[0]} tanh, Adam then
                  L-BFGS</small
                >
              </button>`
            : nothing
        }
      </div>`;
  }

  protected override render(): TemplateResult {
    const { problem, run, error } = this;
    const notice =
      error &&
      html`<p class="error" role="alert">${error.path && html`<code>${error.path}</code>: `}${error.message}</p>`;
    if (!problem) return html`<div class="card">${notice}</div>`;
    const [editor, editorShowsError] = this.isEditing
      ? editorView(this.#form(problem, () => this.#validate()))
      : [nothing, false];
    const submit = (event: Event): void => {
      event.preventDefault();
      void this.#solve();
    };
    const restore = (): void => {
      this.problem = EXAMPLES.get(this.example);
      this.#drafts.delete(this.example);
      void this.#solve();
    };
    return html`<div class="lab">
      <form class="card side" @submit=${submit}>
        ${this.#chooser()}
        <p class="note">${problem.description}</p>
        <div class="equations">
          ${problem.equations.map((text) => html`<pinn-math .text=${text}></pinn-math>`)}
          ${problem.manufactured ? html`<small>plus a manufactured source</small>` : nothing}
        </div>
        <button type="button" aria-expanded=${this.isEditing} @click=${() => (this.isEditing = !this.isEditing)}>
          ${this.isEditing ? "Close the editor" : "Edit the problem"}
        </button>
        ${controlsView(this.#form(problem, () => this.#solve()))} ${this.#actions(problem)}
        ${error && !editorShowsError && !hasControl(problem, error.path) ? notice : nothing}
      </form>
      <div class="results">
        ${
          this.isEditing
            ? html`<form class="card editor" novalidate @submit=${submit}>
                ${editor}
                <div class="actions">
                  <button class="primary">Solve this problem</button>
                  <button type="button" ?disabled=${!this.#drafts.has(this.example)} @click=${restore}>
                    Restore the example
                  </button>
                </div>
              </form>`
            : nothing
        }
        ${run ? html`${verdictView(run)}<pinn-pictures class="card" .run=${run}></pinn-pictures>` : nothing}
      </div>
      ${run ? lossView(run) : nothing}
    </div>`;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    "pinn-lab": PinnLab;
  }
}
