// The editor for a problem's domain, definitions, equations and conditions.

import { html, nothing, type TemplateResult } from "lit";
import type { ConditionSpec, Problem } from "../library/pinnlab.js";
import type { Form } from "./controls.js";
import "./formula-input.js";
import { isChecked, textOf } from "./part.js";
import { isUnder, toScalar, valueAt } from "../library/paths.js";

/** Collects whether any box has shown the error, so that it can be shown elsewhere if none has. */
interface Sheet extends Form {
  hasShownError: boolean;
}

interface BoxOptions {
  typeset?: boolean;
  /** What to store for the typed text. */
  read?: (text: string) => unknown;
  placeholder?: string;
}

function box(
  sheet: Sheet,
  path: string,
  label: string,
  { typeset = false, read = (text) => text, placeholder = "" }: BoxOptions = {},
): TemplateResult {
  const error = sheet.error && isUnder(sheet.error.path, path) ? sheet.error : undefined;
  sheet.hasShownError ||= error !== undefined;
  const value = String((valueAt(sheet.problem, path) as string | number | undefined) ?? "");
  const change = (event: Event): void => sheet.set(path, read(textOf(event)));
  return html`<pinn-formula
    .label=${label}
    .value=${value}
    .error=${error}
    .typeset=${typeset}
    .placeholder=${placeholder}
    @input=${change}
  ></pinn-formula>`;
}

/** The error, if it is about exactly this list or entry. */
function errorAt(sheet: Sheet, path: string): unknown {
  if (sheet.error?.path !== path) return nothing;
  sheet.hasShownError = true;
  return html`<p class="error" role="alert">${sheet.error.message}</p>`;
}

function addButton(label: string, act: () => void): TemplateResult {
  return html`<button type="button" class="add" @click=${act}>+ ${label}</button>`;
}

function removeButton(label: string, act: () => void): TemplateResult {
  return html`<button type="button" class="remove" aria-label="Remove ${label}" title="Remove" @click=${act}>
    ×
  </button>`;
}

/** Boxes for a key that holds one text or a list of them. */
function textList(sheet: Sheet, path: string, label: string, noun: string, options: BoxOptions): TemplateResult {
  const given = valueAt(sheet.problem, path) as string | string[] | undefined;
  const entries = [given ?? []].flat();
  const row = (_: string, index: number): TemplateResult =>
    html`<div class="row">
      ${box(sheet, Array.isArray(given) ? `${path}[${index}]` : path, `${label} ${index + 1}`, options)}
      ${removeButton(`${label} ${index + 1}`, () => sheet.set(path, entries.toSpliced(index, 1)))}
    </div>`;
  return html`<div class="list">${entries.map(row)}${addButton(noun, () => sheet.set(path, [...entries, ""]))}</div>`;
}

function domainView(sheet: Sheet): TemplateResult {
  const axes = ["x", "y", "z", "t"] as const;
  const { domain } = sheet.problem;
  const row = (axis: string): TemplateResult =>
    html`<div class="row">
        <i>${axis}</i><span>from</span>${box(sheet, `domain.${axis}[0]`, `${axis} from`, { read: toScalar })}
        <span>to</span>${box(sheet, `domain.${axis}[1]`, `${axis} to`, { read: toScalar })}
        ${removeButton(`axis ${axis}`, () => sheet.set(`domain.${axis}`, undefined))}
      </div>
      ${errorAt(sheet, `domain.${axis}`)}`;
  return html`<fieldset>
    <legend>Domain</legend>
    ${axes.filter((axis) => domain[axis]).map(row)}
    <div class="row">
      ${axes.filter((axis) => !domain[axis]).map((axis) => addButton(axis, () => sheet.set(`domain.${axis}`, [0, 1])))}
    </div>
    ${errorAt(sheet, "domain")}
    ${textList(sheet, "region", "Region test", "region test", { typeset: true, placeholder: "x^2 + y^2 >= 1" })}
    ${sheet.hasShownError ? nothing : errorAt(sheet, "region")}
  </fieldset>`;
}

function renamed<Value>(
  entries: Record<string, Value> | undefined,
  from: string,
  to: string,
): Record<string, Value> | undefined {
  return (
    entries && Object.fromEntries(Object.entries(entries).map(([name, value]) => [name === from ? to : name, value]))
  );
}

function unusedName(taken: string[], choices: string): string {
  return Array.from(choices).find((name) => !taken.includes(name)) ?? `${choices[0]}${taken.length}`;
}

function definitionsView(sheet: Sheet): TemplateResult {
  const { define = {}, unknowns, fields = {} } = sheet.problem;
  const rename = (from: string, input: HTMLInputElement): void => {
    const to = input.value.trim();
    const isUsable = /^\p{L}[\p{L}\p{N}_]*$/u.test(to) && (to === from || !Object.hasOwn(define, to));
    input.setCustomValidity(isUsable ? "" : "Use a name that is not taken: a letter, then letters, digits or _.");
    if (input.reportValidity()) sheet.set("define", renamed(define, from, to));
  };
  const row = (name: string): TemplateResult =>
    html`<div class="row">
      <input
        class="name"
        aria-label="Name of ${name}"
        .value=${name}
        @change=${(event: Event) => rename(name, event.target as HTMLInputElement)}
      />
      <span>=</span
      >${box(sheet, `define.${name}`, `Definition of ${name}`, { read: toScalar, typeset: typeof define[name] === "string" })}
      ${removeButton(name, () => sheet.set(`define.${name}`, undefined))}
    </div>`;
  const fresh = unusedName([...Object.keys(define), ...unknowns, ...Object.keys(fields)], "abcdfg");
  return html`<fieldset>
    <legend>Definitions</legend>
    ${Object.keys(define).map(row)} ${addButton("definition", () => sheet.set(`define.${fresh}`, 1))}
  </fieldset>`;
}

function equationsView(sheet: Sheet): TemplateResult {
  const { problem } = sheet;
  const { unknowns, equations, exact } = problem;
  const replace = (change: Partial<Problem>): void => sheet.set("", { ...problem, ...change });
  const rename =
    (index: number) =>
    (event: Event): void => {
      const name = textOf(event).trim();
      replace({
        unknowns: unknowns.with(index, name),
        exact: unknowns.includes(name) ? exact : renamed(exact, unknowns[index], name),
      });
    };
  const remove = (index: number): void => {
    const kept = Object.entries(exact ?? {}).filter(([name]) => name !== unknowns[index]);
    replace({
      unknowns: unknowns.toSpliced(index, 1),
      equations: equations.toSpliced(index, 1),
      exact: Object.fromEntries(kept),
    });
  };
  const row = (name: string, index: number): TemplateResult =>
    html`<div class="row">
        <input class="name" aria-label="Unknown ${index + 1}" .value=${name} @change=${rename(index)} /><span>:</span>
        ${box(sheet, `equations[${index}]`, `Equation ${index + 1}`, { typeset: true })}
        ${removeButton(`unknown ${name}`, () => remove(index))}
      </div>
      ${errorAt(sheet, `unknowns[${index}]`)}`;
  const answer = (name: string): TemplateResult =>
    html`<div class="row">
      <i>${name}</i
      ><span>=</span
      >${box(sheet, `exact.${name}`, `Exact ${name}`, { typeset: true, read: (text) => text || undefined, placeholder: "if known" })}
    </div>`;
  return html`<fieldset>
      <legend>Unknowns and equations</legend>
      ${unknowns.map(row)} ${errorAt(sheet, "unknowns")} ${errorAt(sheet, "equations")}
      ${addButton("unknown", () => replace({ unknowns: [...unknowns, unusedName(unknowns, "uvwpq")], equations: [...equations, ""] }))}
    </fieldset>
    <fieldset>
      <legend>Exact answer</legend>
      ${unknowns.map(answer)} ${errorAt(sheet, "exact")}
      <label class="check">
        <input
          type="checkbox"
          .checked=${problem.manufactured === true}
          @change=${(event: Event) => sheet.set("manufactured", isChecked(event))}
        />
        Add the sources that make it exact
      </label>
    </fieldset>`;
}

function conditionsView(sheet: Sheet): TemplateResult {
  const conditions = sheet.problem.conditions ?? [];
  const add = (condition: ConditionSpec) => (): void => sheet.set("conditions", [...conditions, condition]);
  const entry = (condition: ConditionSpec, index: number): TemplateResult => {
    const [path, label] = [`conditions[${index}]`, `Condition ${index + 1}`];
    const remove = removeButton(label, () => sheet.set(path, undefined));
    if (condition.periodic !== undefined) {
      return html`<div class="condition">
        <span>periodic</span
        >${textList(sheet, `${path}.periodic`, `${label} axis`, "axis", {})}${remove}${errorAt(sheet, path)}
      </div>`;
    }
    return html`<div class="condition">
      <span>on</span
      >${textList(sheet, `${path}.on`, `${label} on`, "place", { placeholder: "x = 0, boundary or rest" })}${remove}
      <span>holds</span>${textList(sheet, `${path}.holds`, `${label} holds`, "equation", { typeset: true })}
      <span>where</span
      >${box(sheet, `${path}.where`, `${label} where`, { read: (text) => text || undefined, placeholder: "everywhere" })}
      ${errorAt(sheet, path)}
    </div>`;
  };
  return html`<fieldset>
    <legend>Conditions</legend>
    ${conditions.map(entry)} ${errorAt(sheet, "conditions")}
    <div class="row">
      ${addButton("condition", add({ on: "", holds: "" }))} ${addButton("periodic", add({ periodic: "x" }))}
    </div>
  </fieldset>`;
}

/** The editor, and whether it shows the form's error. */
export function editorView(form: Form): [TemplateResult, boolean] {
  const sheet = { ...form, hasShownError: false };
  const [domain, definitions, equations, conditions] = [domainView, definitionsView, equationsView, conditionsView].map(
    (view) => view(sheet),
  );
  return [
    html`<div>${domain}${definitions}</div>
      <div>${equations}</div>
      <div>${conditions}</div>`,
    sheet.hasShownError,
  ];
}
