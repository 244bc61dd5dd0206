// The solution beside its reference, its error and its residual, with the controls that choose what they show.

import { html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { customElement, state } from "lit/decorators.js";
import type { ProblemError } from "../library/pinnlab.js";
import { Drawing, toProblemError } from "./drawing.js";
import "./formula-input.js";
import { panelsOf } from "./panels.js";
import { textOf } from "./part.js";
import type { Run } from "./run.js";
import { axesOf, hasExact } from "./slice.js";
import { Slicing } from "./slicing.js";
import { figures, type Panel, toggle } from "./widgets.js";

@customElement("pinn-pictures")
export class Pictures extends Slicing {
  protected override readonly kept = ["cut", "formula", "showsPoints", "showsExact"];
  @state() private formula = "";
  @state() private showsPoints = false;
  @state() private showsExact = false;
  readonly #drawing = new Drawing<[Panel[], ProblemError?]>(this);

  protected override prepare(changed: PropertyValues): void {
    const { run, cut, showsPoints, showsExact } = this;
    const earlier = changed.get("run") as Run | undefined;
    if (earlier && String(earlier.problem.unknowns) !== String(run.problem.unknowns)) this.formula = "";
    const [formula, first] = [this.formula.trim(), run.problem.unknowns[0]];
    const draw = (own: string): Promise<Panel[]> => panelsOf(run, { ...cut, showsPoints, showsExact, formula: own });
    // A formula that is half typed must not freeze the pictures of a new run.
    this.#drawing.request([run, cut, showsPoints, showsExact, formula], () =>
      draw(formula || first).then(
        (panels) => [panels],
        async (error) => [await draw(first), toProblemError(error)],
      ),
    );
  }

  protected override render(): TemplateResult {
    const { problem, outline, solution } = this.run;
    const [panels, error = this.#drawing.error] = this.#drawing.value ?? [];
    const example = outline.hasFlow ? "flux.size" : `${problem.unknowns[0]}_${axesOf(outline)[0]}`;
    const hasPoints = solution?.report.settings.method !== "energy";
    return html`<div class="toolbar">
        <div class="show">
          <span>Show</span>
          <pinn-formula
            label="Formula to show"
            placeholder="${problem.unknowns[0]}, or a formula such as ${example}"
            .value=${this.formula}
            .error=${error}
            @input=${(event: Event) => (this.formula = textOf(event))}
          ></pinn-formula>
        </div>
        ${hasExact(problem) ? toggle("Exact answer", this.showsExact, (is) => (this.showsExact = is)) : nothing}
        ${hasPoints ? toggle("Training points", this.showsPoints, (is) => (this.showsPoints = is)) : nothing}
        ${this.cutControls()}
      </div>
      ${figures(panels, this.isBusy)}`;
  }
}
