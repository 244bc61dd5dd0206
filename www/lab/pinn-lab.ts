// The <pinn-lab> element: it holds the state, and joins the side panel, the editor and the results.

import { html, LitElement, nothing, type PropertyValues, type TemplateResult, unsafeCSS } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";
import { EXAMPLES } from "../examples/index.js";
import { requireBytes } from "../library/input.js";
import { LIMITS } from "../library/limits.js";
import { valueAt, withValue } from "../library/paths.js";
import { inspect, load, type Problem, type Settings, type Solution } from "../library/pinnlab.js";
import { type Form, hasControl } from "./controls.js";
import { toProblemError } from "./drawing.js";
import { editorView } from "./editor.js";
import "./export-dialog.js";
import { textOfFile } from "./map-import.js";
import type { Run } from "./run.js";
import { Session } from "./session.js";
import "./share-dialog.js";
import { type Actions, sideView } from "./side.js";
import { stateOf, stateOfExample } from "./source.js";
import { type Display, isModest, type LabState, parseJson, settingsOf, toState } from "./state.js";
import { styles } from "./styles.js";
import { lossView, verdictView } from "./summary.js";
import "./views.js";
import { notice } from "./widgets.js";

/** How long a slider or the keyboard must rest before its change is acted on. */
const REST_MILLISECONDS = 250;

/** Fires `solved` after each check, `change` when the user changes its state, and `start` when a run begins. */
@customElement("pinn-lab")
export class PinnLab extends LitElement {
  static override styles = unsafeCSS(styles);

  @property() example: string | undefined;
  @property() src: string | undefined;
  @property() settings = "{}";
  @property() set = "";
  @property() controls: string | undefined;
  /** The tabs to offer, by their names. */
  @property() views: string | undefined;
  @property({ type: Boolean }) autorun = false;
  @property({ type: Boolean }) compact = false;

  @state() state: LabState | undefined;
  @state() private isSeen = false;
  @state() private isEditing = false;
  @state() private dialog: "share" | "export" | undefined;
  @state() private map: File | undefined;
  @state() private pins: Run[] = [];
  readonly #session = new Session(this);
  /** Each example as it was last edited, so that looking at another loses nothing. */
  readonly #drafts = new Map<string, Problem>();
  readonly #watcher = new IntersectionObserver(
    (entries) => (this.isSeen ||= entries.some((entry) => entry.isIntersecting)),
  );
  /** Whether to solve once the element is visible. */
  #isDue = false;
  #loads = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** The run that is shown. */
  get run(): Run | undefined {
    return this.#session.run;
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#watcher.observe(this);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#watcher.disconnect();
    clearTimeout(this.#timer);
    this.#isDue ||= this.#session.isTraining;
    this.isSeen = false;
    this.#session.stop();
  }

  /** Shows a state from a link or a file. It solves at once only if that costs at most standard effort. */
  show(state: LabState): void {
    this.#loads++;
    this.#adopt(state, isModest(settingsOf(state)));
  }

  /** Keeps the attributes' problem from loading while a state is on its way. If none comes, it loads unsolved. */
  wait(coming: Promise<unknown>): void {
    this.#loads++;
    coming.catch(() => (this.state ??= stateOfExample("aquifer-2d")));
  }

  /** Opens an example, as it was last edited, with all controls or only `controls`. */
  choose(example: string, controls?: string[]): void {
    const { problem } = stateOfExample(example);
    const { effort, device } = this.state?.settings ?? {};
    const settings = {
      ...(parseJson(this.settings, "settings") as Settings),
      ...(effort && { effort }),
      ...(device && { device }),
    };
    this.#adopt({ problem: this.#drafts.get(example) ?? problem, example, settings, controls }, true);
    this.dispatchEvent(new Event("change"));
  }

  /** Opens a problem, a saved model, or a map of conductivity. */
  async open(file: File): Promise<void> {
    try {
      const [isModel, isProblem] = [/\.safetensors$/i, /\.json$/i].map((ending) => ending.test(file.name));
      requireBytes(file.size, isModel ? LIMITS.modelBytes : isProblem ? LIMITS.jsonBytes : LIMITS.rasterBytes);
      if (isModel) return this.#showSolution(await load(await file.arrayBuffer()));
      if (!isProblem) return void (this.map = file);
      this.show(await toState(parseJson(await textOfFile(file), "")));
      this.dispatchEvent(new Event("change"));
    } catch (error) {
      this.complain(error, `${file.name}: `);
    }
  }

  complain(error: unknown, lead = ""): void {
    this.#session.error = Object.assign(toProblemError(error), { message: lead + (error as Error).message });
    this.requestUpdate();
  }

  #adopt(state: LabState, solves: boolean): void {
    clearTimeout(this.#timer);
    this.#session.stop();
    [this.state, this.#isDue, this.#session.error] = [state, solves, undefined];
    if (!solves) this.#session.run = undefined;
  }

  #showSolution(solution: Solution): void {
    const { problem } = solution;
    const isSame = JSON.stringify(problem) === JSON.stringify(this.state?.problem);
    this.#change(isSame ? { problem } : { problem, example: undefined });
    this.#solve(solution);
  }

  protected override willUpdate(changed: PropertyValues): void {
    const hasChanged = (...names: string[]): boolean => this.hasUpdated && names.some((name) => changed.has(name));
    const [isOther, isAdjusted] = [hasChanged("example", "src", "set"), hasChanged("settings", "controls")];
    if (this.isSeen && (isOther || isAdjusted || this.#loads === 0))
      void this.#load(isOther || this.#loads === 0 ? undefined : this.state);
    else if (isOther || isAdjusted) this.#loads = 0;
    if (this.isSeen && this.#isDue) this.#solve();
  }

  /** The problem in `kept`, with its edits, takes the place of the attributes' own. */
  async #load(kept: LabState | undefined): Promise<void> {
    const load = ++this.#loads;
    try {
      const state = await stateOf(this, this.querySelector('script[type="application/json"]')?.textContent);
      if (load === this.#loads)
        this.#adopt(
          kept ? { ...kept, settings: state.settings, controls: state.controls } : state,
          this.autorun || this.run !== undefined,
        );
    } catch (error) {
      if (load === this.#loads) this.complain(error);
    }
  }

  #change(change: Partial<LabState>): void {
    if (!this.state) return;
    this.state = { ...this.state, ...change };
    this.dispatchEvent(new Event("change"));
  }

  /** `how` takes the place of the state's settings. */
  #solve(how?: Settings | Solution, isPaused = false): void {
    if (!this.state) return;
    clearTimeout(this.#timer);
    this.#isDue = false;
    void this.#session.start(this.state.problem, how ?? settingsOf(this.state), isPaused);
    this.dispatchEvent(new Event("start"));
  }

  async #validate(): Promise<void> {
    const problem = this.state?.problem;
    const error = await (problem && inspect(problem).then(() => undefined, toProblemError));
    if (problem === this.state?.problem) this.#session.error = error;
    this.requestUpdate();
  }

  /** A form whose changes are followed, after a rest, by `act`. */
  #form({ problem, example }: LabState, act: () => void): Form {
    const set = (path: string, value: unknown): void => {
      const changed = withValue(this.state?.problem ?? problem, path, value);
      if (example) this.#drafts.set(example, changed);
      this.#change({ problem: changed });
      clearTimeout(this.#timer);
      this.#timer = setTimeout(act, REST_MILLISECONDS);
    };
    return { problem, error: this.#session.error, set };
  }

  #editor(state: LabState): [TemplateResult, boolean] {
    const [sheet, showsError] = editorView(this.#form(state, () => void this.#validate()));
    const original = EXAMPLES.get(state.example ?? "");
    const restore = (): void => this.#form(state, () => this.#solve()).set("", original);
    const submit = (event: Event): void => (event.preventDefault(), this.#solve());
    const view = html`<form class="card editor" novalidate @submit=${submit}>
      ${sheet}
      <div class="actions">
        <button class="primary">Solve this problem</button>
        ${original ? html`<button type="button" ?disabled=${original === state.problem} @click=${restore}>Restore the example</button>` : nothing}
        <button type="button" @click=${() => (this.isEditing = false)}>Close the editor</button>
      </div>
    </form>`;
    return [view, showsError];
  }

  #results(state: LabState): TemplateResult {
    const { run, pacer } = this.#session;
    const adopt = ({ detail }: CustomEvent<Problem | null>): void => {
      this.map = undefined;
      if (!detail) return;
      this.#change({ problem: detail, example: undefined });
      this.#solve();
    };
    const isCostly = !isModest(settingsOf(state));
    return html`${this.map ? keyed(this.map, html`<pinn-import class="card" .file=${this.map} .problem=${state.problem} @done=${adopt}></pinn-import>`) : nothing}
    ${
      run
        ? html`${verdictView(run, pacer.isPaused)}
            <pinn-views
              class="card"
              .run=${run}
              .pins=${this.pins}
              .names=${this.views}
              .display=${state.display}
              @display=${({ detail }: CustomEvent<Display>) => this.#change({ display: { ...this.state?.display, ...detail } })}
              @open=${({ detail }: CustomEvent<Solution>) => this.#showSolution(detail)}
              @unpin=${({ detail }: CustomEvent<Run>) => (this.pins = this.pins.filter((own) => own !== detail))}
            ></pinn-views>`
        : html`<div class="card idle">
            ${this.#isDue ? "Starting…" : `Press Solve to train a network.${isCostly ? " These settings may take longer than usual." : ""}`}
          </div>`
    }`;
  }

  #lab(state: LabState): TemplateResult {
    const session = this.#session;
    const [editor, editorShowsError] = this.isEditing ? this.#editor(state) : [nothing, false];
    const actions: Actions = {
      solve: (how, isPaused) => this.#solve(how, isPaused),
      choose: (example) => {
        const applies = (name: string): boolean =>
          !name.includes(".") || valueAt(stateOfExample(example).problem, name) !== undefined;
        this.choose(example, state.controls?.filter(applies));
      },
      configure: (change) => this.#change({ settings: { ...state.settings, ...change } }),
      edit: () => (this.isEditing = !this.isEditing),
      open: (file) => void this.open(file),
      pin: () => (this.pins = [...this.pins.slice(-1), ...(session.run ? [session.run] : [])]),
      show: (dialog) => (this.dialog = dialog),
    };
    const isShown = editorShowsError || hasControl(state, session.error?.path ?? "");
    const drop = (event: DragEvent): void => {
      const [file] = event.dataTransfer?.files ?? [];
      if (!file) return;
      event.preventDefault();
      void this.open(file);
    };
    const close = (): void => void (this.dialog = undefined);
    return html`<div
      class="lab"
      @dragover=${(event: DragEvent) => event.dataTransfer?.types.includes("Files") && event.preventDefault()}
      @drop=${drop}
    >
      ${sideView(
        state,
        session,
        this.#form(state, () => this.#solve()),
        actions,
      )}
      <div class="results">${isShown ? nothing : notice(session.error, true)}${editor}${this.#results(state)}</div>
      ${session.run ? lossView(session.run) : nothing}
      ${this.dialog === "share" ? html`<pinn-share .state=${state} @close=${close}></pinn-share>` : nothing}
      ${this.dialog === "export" ? html`<pinn-export .state=${state} .run=${session.run} @close=${close}></pinn-export>` : nothing}
    </div>`;
  }

  protected override render(): TemplateResult {
    const waiting = html`<div class="card idle">
      ${this.#session.error ? notice(this.#session.error, true) : "Loading…"}
    </div>`;
    // Nothing is drawn before the element is seen, since even typesetting would fetch the module.
    return html`<div class="root ${this.compact ? "compact" : ""}">
      ${this.state && (this.isSeen || this.run) ? this.#lab(this.state) : waiting}
    </div>`;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    "pinn-lab": PinnLab;
  }
}
