// Sliders and choices for a problem's random fields, and for the numbers that its `controls` name.

import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { type Control, type FieldSpec, type Problem, type ProblemError, randomSeed } from "../library/pinnlab.js";
import { textOf } from "./part.js";
import { isUnder, toScalar, valueAt } from "./paths.js";

/** A problem being changed. */
export interface Form {
  problem: Problem;
  error: ProblemError | undefined;
  set: (path: string, value: unknown) => void;
}

function numberControl(
  { problem, error, set }: Form,
  path: string,
  control: Control,
  extra: unknown = nothing,
): TemplateResult {
  const { min, max, step, log = false, label = path.split(".").pop() } = control;
  const value = (valueAt(problem, path) ?? "") as number | string;
  const position = (own: number): number => (log ? Math.log(own) : own);
  const slide = (event: Event): void => {
    const at = Number(textOf(event));
    set(path, log ? Number(Math.exp(at).toPrecision(2)) : step ? at : Number(at.toPrecision(4)));
  };
  const message = error && isUnder(error.path, path) ? error.message : undefined;
  const slider =
    min === undefined || max === undefined
      ? nothing
      : html`<input
          type="range"
          aria-label="${label} slider"
          min=${position(min)}
          max=${position(max)}
          step=${log ? "any" : (step ?? "any")}
          .value=${live(String(position(Number(value))))}
          @input=${slide}
        />`;
  return html`<div class="control">
    <span>${label}</span>
    ${slider}${extra}
    <input
      class="number"
      aria-label=${label ?? path}
      aria-invalid=${message ? "true" : "false"}
      .value=${String(value)}
      @input=${(event: Event) => set(path, toScalar(textOf(event)))}
    />
    ${message ? html`<p class="error" role="alert">${message}</p>` : nothing}
  </div>`;
}

/** The controls that every random field gets. A setting that is a formula is left to whatever defines it. */
function fieldControls(problem: Problem, name: string, field: FieldSpec): [string, Control][] {
  const path = `fields.${name}`;
  const space = (["x", "y", "z"] as const).filter((axis) => problem.domain[axis]);
  const lengthAlong = (axis: (typeof space)[number], label: string): Control => {
    const [low, high] = (problem.domain[axis] ?? []).map(Number);
    return high > low ? { label, min: (high - low) / 100, max: high - low, log: true } : { label };
  };
  const lengths: [string, Control][] = Array.isArray(field.length)
    ? space.map((axis, index) => [`${path}.length[${index}]`, lengthAlong(axis, `Length along ${axis}`)])
    : [[`${path}.length`, lengthAlong(space[0], "Correlation length")]];
  const all: [string, Control][] = [
    [`${path}.variance`, { label: `Variance of ln ${name}`, min: 0, max: 4, step: 0.1 }],
    ...lengths,
    [`${path}.modes`, { label: "Modes", min: 10, max: 5000, log: true }],
  ];
  return all.filter(
    ([own]) => !Object.hasOwn(problem.define ?? {}, String(valueAt(problem, own))) && !problem.controls?.[own],
  );
}

function randomFields(problem: Problem): [string, FieldSpec][] {
  return Object.entries(problem.fields ?? {}).filter(([, field]) => field.kind === "random");
}

/** Whether a control shows errors at this path. */
export function hasControl(problem: Problem, path: string): boolean {
  const ofField = ([name, field]: [string, FieldSpec]): string[] => [
    ...fieldControls(problem, name, field).map(([own]) => own),
    `fields.${name}.seed`,
  ];
  return [...Object.keys(problem.controls ?? {}), ...randomFields(problem).flatMap(ofField)].some((own) =>
    isUnder(path, own),
  );
}

function fieldView(form: Form, name: string, field: FieldSpec): TemplateResult {
  const path = `fields.${name}`;
  const reseed = async (): Promise<void> => form.set(`${path}.seed`, (await randomSeed()) % 1e6);
  const option = (value: string, label: string): TemplateResult =>
    html`<option value=${value} .selected=${field.covariance === value}>${label}</option>`;
  return html`<label class="control">
      <span>Covariance</span>
      <select @change=${(event: Event) => form.set(`${path}.covariance`, textOf(event))}>
        ${option("gaussian", "Gaussian")} ${option("exponential", "Exponential")}
      </select>
    </label>
    ${fieldControls(form.problem, name, field).map(([own, control]) => numberControl(form, own, control))}
    ${numberControl(form, `${path}.seed`, { label: "Seed" }, html`<button type="button" @click=${reseed}>New seed</button>`)}`;
}

export function controlsView(form: Form): TemplateResult {
  return html`${Object.entries(form.problem.controls ?? {}).map(([path, control]) => numberControl(form, path, control))}
  ${randomFields(form.problem).map(([name, field]) => fieldView(form, name, field))}`;
}
