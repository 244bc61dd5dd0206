// The pictures of a run, with the controls that choose what they show.

import { html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import { type Axis, ProblemError } from "../library/pinnlab.js";
import { formatWithin } from "../plots/format.js";
import "../plots/lines.js";
import "../plots/map.js";
import "./formula-input.js";
import { type Panel, panelsOf, type View } from "./panels.js";
import { isChecked, Part, textOf } from "./part.js";
import type { Run } from "./run.js";
import { axesOf, coordinate, endsOf, hasExact } from "./slice.js";

const PLAY_SECONDS = 6;

@customElement("pinn-pictures")
export class Pictures extends Part {
  @property({ attribute: false }) run!: Run;
  @state() private view: View = {
    formula: "",
    shares: { x: 0.5, y: 0.5, z: 0.5, t: 0.25 },
    across: "z",
    showsPoints: false,
    showsExact: false,
  };
  @state() private panels: Panel[] = [];
  @state() private error: ProblemError | undefined;
  @state() private isPlaying = false;
  #isDrawing = false;
  #isStale = false;

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.isPlaying = false;
  }

  protected override willUpdate(changed: PropertyValues): void {
    const earlier = changed.get("run") as Run | undefined;
    if (earlier && String(earlier.problem.unknowns) !== String(this.run.problem.unknowns))
      this.#change({ formula: "" });
    if (!this.run.outline.domain.t) this.isPlaying = false;
    if (changed.has("run") || changed.has("view")) void this.#draw();
  }

  /** One drawing at a time. Changes that come meanwhile are drawn together afterwards. */
  async #draw(): Promise<void> {
    this.#isStale = true;
    if (this.#isDrawing) return;
    this.#isDrawing = true;
    while (this.#isStale) {
      this.#isStale = false;
      try {
        this.panels = await panelsOf(this.run, {
          ...this.view,
          formula: this.view.formula.trim() || this.run.problem.unknowns[0],
        });
        this.error = undefined;
      } catch (error) {
        this.error = error instanceof ProblemError ? error : new ProblemError("formula", (error as Error).message);
        // A formula that is half typed must not freeze the pictures of a new run.
        const plain = { ...this.view, formula: this.run.problem.unknowns[0] };
        this.panels = await panelsOf(this.run, plain).catch(() => this.panels);
      }
    }
    this.#isDrawing = false;
  }

  #change(change: Partial<View>): void {
    this.view = { ...this.view, ...change };
  }

  #move(axis: Axis, share: number): void {
    this.#change({ shares: { ...this.view.shares, [axis]: share } });
  }

  async #play(): Promise<void> {
    this.isPlaying = !this.isPlaying;
    let last = await new Promise(requestAnimationFrame);
    while (this.isPlaying) {
      const now = await new Promise(requestAnimationFrame);
      if (this.isPlaying) this.#move("t", (this.view.shares.t + (now - last) / 1000 / PLAY_SECONDS) % 1);
      last = now;
    }
  }

  #slider(axis: Axis, lead: TemplateResult): TemplateResult {
    const { outline } = this.run;
    const share = this.view.shares[axis];
    const move = (event: Event): void => this.#move(axis, Number(textOf(event)));
    return html`<div class="slider">
      ${lead}
      <input
        type="range"
        min="0"
        max="1"
        step="0.005"
        aria-label=${axis}
        .value=${live(String(share))}
        @input=${move}
      />
      <output>${axis} = ${formatWithin(coordinate(outline, axis, share), endsOf(outline, axis))}</output>
    </div>`;
  }

  #toolbar(): TemplateResult {
    const { view, run } = this;
    const axes = axesOf(run.outline);
    const space = axes.filter((axis) => axis !== "t");
    const play = html`<button type="button" class="play" @click=${() => this.#play()}>
      ${this.isPlaying ? "Pause" : "Play"}
    </button>`;
    const across = html`<select
      aria-label="Slice across"
      @change=${(event: Event) => this.#change({ across: textOf(event) as Axis })}
    >
      ${space.map((axis) => html`<option value=${axis} ?selected=${axis === view.across}>Slice ${axis}</option>`)}
    </select>`;
    const toggle = (key: "showsPoints" | "showsExact", label: string): TemplateResult =>
      html`<label class="check"
        ><input
          type="checkbox"
          .checked=${view[key]}
          @change=${(event: Event) => this.#change({ [key]: isChecked(event) })}
        />${label}</label
      >`;
    return html`<div class="toolbar">
      <div class="show">
        <span>Show</span>
        <pinn-formula
          label="Formula to show"
          placeholder="${run.problem.unknowns[0]}, or a formula such as ${run.problem.unknowns[0]}_${axes[0]}"
          .value=${view.formula}
          .error=${this.error}
          @input=${(event: Event) => this.#change({ formula: textOf(event) })}
        ></pinn-formula>
      </div>
      ${hasExact(run.problem) ? toggle("showsExact", "Exact answer") : nothing}
      ${toggle("showsPoints", "Training points")} ${space.length === 3 ? this.#slider(view.across, across) : nothing}
      ${space.length > 0 && axes.includes("t") ? this.#slider("t", play) : nothing}
    </div>`;
  }

  #figure({ title, size, map, lines }: Panel): TemplateResult {
    const isBusy = this.run.phase === "training" || this.run.phase === "checking";
    const aspect = this.panels.find((panel) => panel.map)?.map?.aspect ?? 2;
    const waiting = html`<div class="waiting" style="aspect-ratio: ${size === "wide" ? 4 : aspect}">
      ${isBusy ? "Working…" : "Not available"}
    </div>`;
    const plot = map
      ? html`<pinn-map .data=${map} label=${title}></pinn-map>`
      : lines && html`<pinn-lines .data=${lines} label=${title}></pinn-lines>`;
    return html`<figure class=${size ?? ""}>
      <figcaption>${title}</figcaption>
      ${plot ?? waiting}
    </figure>`;
  }

  protected override render(): TemplateResult {
    return html`${this.#toolbar()}
      <div class="figures">${this.panels.map((panel) => this.#figure(panel))}</div>`;
  }
}
