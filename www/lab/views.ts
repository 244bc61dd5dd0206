// The tabs of results. A view that has been opened stays alive, so that its work is kept.

import { html, nothing, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import { html as staticHtml, literal, type StaticValue } from "lit/static-html.js";
import "./compare-view.js";
import "./ensemble-view.js";
import "./field-view.js";
import "./flow-view.js";
import { Part } from "./part.js";
import "./pictures.js";
import type { Run } from "./run.js";
import { spaceOf } from "./slice.js";
import type { Display } from "./state.js";
import "./tuning-view.js";
import "./volume-view.js";

interface View {
  name: string;
  label: string;
  tag: StaticValue;
  applies(run: Run, pins: Run[]): boolean;
}

const kindsOf = (run: Run): string[] => Object.values(run.problem.fields ?? {}).map(({ kind }) => kind);

const VIEWS: View[] = [
  { name: "flow", label: "Flow", tag: literal`pinn-flow`, applies: (run) => run.outline.isAquifer },
  { name: "solution", label: "Solution", tag: literal`pinn-pictures`, applies: () => true },
  { name: "3d", label: "3-D", tag: literal`pinn-volumes`, applies: (run) => spaceOf(run.outline).length === 3 },
  { name: "field", label: "Field", tag: literal`pinn-field`, applies: (run) => kindsOf(run).length > 0 },
  {
    name: "ensemble",
    label: "Monte Carlo",
    tag: literal`pinn-ensemble`,
    applies: (run) => kindsOf(run).includes("random"),
  },
  { name: "search", label: "Search", tag: literal`pinn-tuning`, applies: () => true },
  { name: "compare", label: "Compare", tag: literal`pinn-compare`, applies: (_, pins) => pins.length > 0 },
];

/** Fires `display` with the choices that have changed. */
@customElement("pinn-views")
export class Views extends Part {
  @property({ attribute: false }) run!: Run;
  @property({ attribute: false }) pins: Run[] = [];
  /** The only tabs to offer, in their order. */
  @property({ attribute: false }) names: string | undefined;
  @property({ attribute: false }) display: Display | undefined;
  /** The run that each view last showed. A hidden one keeps that, and so draws nothing. */
  readonly #shown = new Map<View, Run>();

  #choose(name: string | undefined): void {
    this.dispatchEvent(new CustomEvent("display", { detail: { tabs: { name } } }));
  }

  protected override render(): TemplateResult {
    const named =
      this.names &&
      `${this.names} compare`.split(/[\s,]+/).flatMap((name) => VIEWS.filter((view) => view.name === name));
    const offered = [...new Set(named || VIEWS)].filter((view) => view.applies(this.run, this.pins));
    const views = offered.length > 0 ? offered : [VIEWS[1]];
    const current = views.find(({ name }) => name === this.display?.tabs?.name) ?? views[0];
    this.#shown.set(current, this.run);
    const move = (event: KeyboardEvent): void => {
      const at = views.indexOf(current);
      const index = { ArrowLeft: at - 1, ArrowRight: (at + 1) % views.length, Home: 0, End: -1 }[event.key];
      if (index === undefined) return;
      event.preventDefault();
      this.#choose(views.at(index)?.name);
      [...this.querySelectorAll<HTMLElement>("[role=tab]")].at(index)?.focus();
    };
    const tab = (view: View): TemplateResult =>
      html`<button
        type="button"
        role="tab"
        aria-selected=${view === current}
        tabindex=${view === current ? 0 : -1}
        @click=${() => this.#choose(view.name)}
      >
        ${view.label}
      </button>`;
    const panel = ([view, run]: [View, Run]): TemplateResult =>
      staticHtml`<div role="tabpanel" aria-label=${view.label} ?hidden=${view !== current} @open=${() => this.#choose("solution")}>
        <${view.tag} .run=${run} .pins=${this.pins} .display=${this.display}></${view.tag}>
      </div>`;
    return html`${views.length > 1 ? html`<div role="tablist" aria-label="Views" @keydown=${move}>${views.map(tab)}</div>` : nothing}
    ${repeat(this.#shown, ([view]) => view, panel)}`;
  }
}
