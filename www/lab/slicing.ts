// The base of views that draw a slice of the domain, with the controls that move it.

import { html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { property, state } from "lit/decorators.js";

import type { Axis } from "../library/pinnlab.js";
import { formatWithin } from "../plots/format.js";
import type { Display } from "./state.js";
import { Part, textOf } from "./part.js";
import type { Run } from "./run.js";
import { coordinate, type Cut, endsOf, spaceOf } from "./slice.js";
import { slider, toggle } from "./widgets.js";

const PLAY_SECONDS = 6;

/** `saved` where it has the shape of `usual`, since a link may hold anything. */
function merged(usual: unknown, saved: unknown): unknown {
  if (typeof usual !== "object") return typeof saved === typeof usual ? saved : usual;
  const parts = Object.entries(usual as object).map(([key, own]): [string, unknown] => [
    key,
    merged(own, (Object(saved) as Record<string, unknown>)[key]),
  ]);
  return Array.isArray(usual) ? parts.map(([, own]) => own) : Object.fromEntries(parts);
}

/** Fires `display` when one of its `kept` choices changes. */
export abstract class Slicing extends Part {
  @property({ attribute: false }) run!: Run;
  @state() protected cut: Cut = { shares: { x: 0.5, y: 0.5, z: 0.5, t: 0.25 }, across: "z", isStretched: false };
  @state() private isPlaying = false;
  @property({ attribute: false }) display: Display | undefined;
  /** The properties that a link holds. */
  protected readonly kept: string[] = ["cut"];
  /** Those properties as they were last saved or restored. */
  #saved = "";

  /** Asks for what the next drawing needs. */
  protected abstract prepare(changed: PropertyValues): void;

  #choices(): Record<string, unknown> {
    return Object.fromEntries(this.kept.map((name) => [name, this[name as keyof this]]));
  }

  protected override willUpdate(changed: PropertyValues): void {
    const saved = this.display?.[this.localName];
    if (changed.has("display") && saved && JSON.stringify(saved) !== this.#saved) {
      Object.assign(this, merged(this.#choices(), saved));
      this.#saved = "";
    }
    this.prepare(changed);
  }

  protected override updated(): void {
    const [choices, earlier] = [this.#choices(), this.#saved];
    if (this.isPlaying) return;
    this.#saved = JSON.stringify(choices);
    if (earlier && earlier !== this.#saved)
      this.dispatchEvent(new CustomEvent("display", { detail: { [this.localName]: choices }, bubbles: true }));
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.isPlaying = false;
  }

  protected get isBusy(): boolean {
    return this.run.phase === "training" || this.run.phase === "checking";
  }

  #move(axis: Axis, share: number): void {
    this.cut = { ...this.cut, shares: { ...this.cut.shares, [axis]: share } };
  }

  async #play(): Promise<void> {
    this.isPlaying = !this.isPlaying;
    let last = await new Promise(requestAnimationFrame);
    while ((this.isPlaying &&= Boolean(this.run.outline.domain.t))) {
      const now = await new Promise(requestAnimationFrame);
      if (this.isPlaying) this.#move("t", (this.cut.shares.t + (now - last) / 1000 / PLAY_SECONDS) % 1);
      last = now;
    }
  }

  protected axisSlider(axis: Axis, lead: unknown): TemplateResult {
    const [{ outline }, share] = [this.run, this.cut.shares[axis]];
    const reading = `${axis} = ${formatWithin(coordinate(outline, axis, share), endsOf(outline, axis))}`;
    return slider(lead, axis, share, reading, (own) => this.#move(axis, own));
  }

  protected cutControls(showsTime = true): TemplateResult {
    const { cut, run } = this;
    const space = spaceOf(run.outline);
    const play = html`<button type="button" class="play" @click=${() => this.#play()}>
      ${this.isPlaying ? "Hold" : "Play"}
    </button>`;
    const across = html`<select
      aria-label="Slice across"
      @change=${(event: Event) => (this.cut = { ...cut, across: textOf(event) as Axis })}
    >
      ${space.map((axis) => html`<option value=${axis} ?selected=${axis === cut.across}>Slice ${axis}</option>`)}
    </select>`;
    return html`${space.length > 1 ? toggle("Stretch", cut.isStretched, (isStretched) => (this.cut = { ...cut, isStretched })) : nothing}
    ${space.length === 3 ? this.axisSlider(cut.across, across) : nothing}
    ${showsTime && space.length > 0 && run.outline.domain.t ? this.axisSlider("t", play) : nothing}`;
  }
}
