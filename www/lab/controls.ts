// Sliders and choices for a problem's random fields, and for the numbers that its `controls` name.

import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { type Control, type FieldSpec, type Problem, type ProblemError, randomSeed } from "../library/pinnlab.js";
import { textOf } from "./part.js";
import { isUnder, toScalar, valueAt } from "../library/paths.js";
import type { LabState } from "./state.js";
import { choice } from "./widgets.js";

/** The variance of ln K at three well-studied sites. */
const SITES = { "Cape Cod": 0.14, Borden: 0.29, Columbus: 4.5 };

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
    [`${path}.variance`, { label: `Variance of ln ${name}`, min: 0, max: 5, step: 0.01 }],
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

export interface Offer {
  path: string;
  label: string;
  /** Whether it stays out of sight until it is asked for. */
  isFolded: boolean;
  view(form: Form): TemplateResult;
}

function numberOffer([path, control]: [string, Control]): Offer {
  return {
    path,
    label: control.label ?? path,
    isFolded: path.endsWith(".modes"),
    view: (form) => numberControl(form, path, control),
  };
}

function fieldOffers(problem: Problem, [name, field]: [string, FieldSpec]): Offer[] {
  const [covariance, variance, seed] = ["covariance", "variance", "seed"].map((key) => `fields.${name}.${key}`);
  const site = (form: Form, [label, value]: [string, number]): TemplateResult =>
    html`<button type="button" class="add" title="Variance ${value}" @click=${() => form.set(variance, value)}>
      ${label}
    </button>`;
  const withSites = (offer: Offer): Offer => ({
    ...offer,
    view: (form) =>
      html`${offer.view(form)}
        <div class="presets note">Like ${Object.entries(SITES).map((own) => site(form, own))}</div>`,
  });
  const reseed = (form: Form): TemplateResult =>
    html`<button type="button" @click=${async () => form.set(seed, (await randomSeed()) % 1e6)}>New seed</button>`;
  const kinds = { gaussian: "Gaussian", exponential: "Exponential" };
  return [
    ...fieldControls(problem, name, field)
      .map(numberOffer)
      .map((own) => (own.path === variance ? withSites(own) : own)),
    {
      path: seed,
      label: "Seed",
      isFolded: false,
      view: (form: Form) => numberControl(form, seed, { label: "Seed" }, reseed(form)),
    },
    {
      path: covariance,
      label: "Covariance",
      isFolded: true,
      view: (form: Form) => choice("Covariance", kinds, field.covariance, (own) => form.set(covariance, own)),
    },
  ].filter(({ path }) => !problem.controls?.[path]);
}

/** The problem's own controls and its random fields'. With `only`, those that it names, or if `isWidened` those as well. */
export function controlsOf(problem: Problem, only: string[] | undefined, isWidened = false): Offer[] {
  const usual = [
    ...Object.entries(problem.controls ?? {}).map(numberOffer),
    ...randomFields(problem).flatMap((own) => fieldOffers(problem, own)),
  ];
  const paths = (only ?? []).filter((name) => name.includes("."));
  const named = paths.flatMap((path): Offer[] => {
    const known = usual.filter((own) => isUnder(own.path, path));
    if (known.length > 0) return known.map((own) => ({ ...own, isFolded: false }));
    if (["number", "string"].includes(typeof valueAt(problem, path)))
      return [numberOffer([path, { label: path.split(".").pop() }])];
    return [
      {
        path,
        label: path,
        isFolded: false,
        view: () => html`<p class="error">The problem has no number at ${path}.</p>`,
      },
    ];
  });
  return only && !isWidened
    ? named
    : [...usual, ...named.filter(({ path }) => !usual.some((own) => own.path === path))];
}

/** Whether a control that is in sight shows errors at this path. */
export function hasControl({ problem, controls }: LabState, path: string): boolean {
  return controlsOf(problem, controls).some(
    (own) => !own.isFolded && !own.path.endsWith("covariance") && isUnder(path, own.path),
  );
}

/** Those that are in sight, and those that are folded away. */
export function controlsView(form: Form, only: string[] | undefined): [TemplateResult[], TemplateResult[]] {
  const views = (isFolded: boolean): TemplateResult[] =>
    controlsOf(form.problem, only)
      .filter((own) => own.isFolded === isFolded)
      .map((own) => own.view(form));
  return [views(false), views(true)];
}
