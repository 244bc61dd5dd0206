// A field's map, the histogram of its logarithm, and its sample covariance against the model.

import { html, nothing, type TemplateResult } from "lit";
import { customElement, state } from "lit/decorators.js";
import { heterogeneity } from "../library/pinnlab.js";
import { formatNumber } from "../plots/format.js";
import type { Series } from "../plots/lines.js";
import { Drawing } from "./drawing.js";
import type { Run } from "./run.js";
import { type Cut, frameOf, remembered, sample } from "./slice.js";
import { Slicing } from "./slicing.js";
import { logLabelOf, unitOf, withUnit } from "./units.js";
import { choice, figures, notice, type Panel } from "./widgets.js";

function withModel(series: Series, model: number[] | undefined): Series[] {
  return model ? [series, { label: "Model", values: model, style: "dashed" }] : [series];
}

async function draw(run: Run, cut: Cut, name: string): Promise<[Panel[], string]> {
  const { problem } = run;
  const [frame, label] = [frameOf(run, cut, 300), logLabelOf(problem, name)];
  const [values, { mean, variance, histogram, covariances }] = await Promise.all([
    sample(problem, `log(${name})`, frame.grid),
    remembered(problem, `heterogeneity of ${name}`, () => heterogeneity(problem, name)),
  ]);
  const bars = withModel({ label: "This field", values: histogram.densities, style: "bars" }, histogram.model);
  const panels: Panel[] = [
    { ...frame.panel(`ln ${name}`, values, "field", label), size: "large" },
    {
      title: `Histogram of ln ${name}`,
      size: "large",
      lines: { x: histogram.centres, xLabel: label, series: bars, height: 300 },
    },
    ...covariances.map(({ axis, lags, sample: own, model }) => ({
      title: `Covariance along ${axis}`,
      lines: {
        x: lags,
        xLabel: withUnit("lag", unitOf(problem, axis)),
        series: withModel({ label: "This field", values: own }, model),
        height: 190,
      },
    })),
  ];
  return [
    panels,
    `Over this region, ln ${name} has mean ${formatNumber(mean)} and variance ${formatNumber(variance)}.`,
  ];
}

@customElement("pinn-field")
export class FieldView extends Slicing {
  protected override readonly kept = ["cut", "name"];
  @state() private name = "";
  readonly #drawing = new Drawing<[Panel[], string]>(this);

  protected override prepare(): void {
    const { run, cut } = this;
    const names = Object.keys(run.problem.fields ?? {});
    const name = (this.name = names.includes(this.name) ? this.name : names[0]);
    this.#drawing.request([run.problem, cut, name], () => draw(run, cut, name));
  }

  protected override render(): TemplateResult {
    const names = Object.keys(this.run.problem.fields ?? {});
    const [panels, summary] = this.#drawing.value ?? [];
    const options = Object.fromEntries(names.map((name) => [name, name]));
    return html`<div class="toolbar">
        ${names.length > 1 ? choice("Field", options, this.name, (name) => (this.name = name)) : nothing}
        <p class="note">${summary}</p>
        ${this.cutControls(false)}
      </div>
      ${notice(this.#drawing.error)} ${figures(panels)}`;
  }
}
