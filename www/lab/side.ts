// The panel beside the results: the problem, its controls, and what can be done with it.

import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { extrasOf, GROUPS } from "../examples/index.js";
import { IS_SINGLE_FILE } from "../library/assets.js";
import type { Device, Effort, Problem, Settings } from "../library/pinnlab.js";
import { controlsView, type Form } from "./controls.js";
import "./engines.js";
import { textOf } from "./part.js";
import type { Session } from "./session.js";
import type { LabState } from "./state.js";
import { choice } from "./widgets.js";

/** What `controls` can name besides paths in the problem. */
export const TOOLS = {
  examples: "Other examples",
  editor: "The editor",
  settings: "Effort and engine",
  files: "Open, export and share",
};

export interface Actions {
  solve: (how?: Settings, isPaused?: boolean) => void;
  choose: (example: string) => void;
  configure: (change: Settings) => void;
  edit: () => void;
  open: (file: File) => void;
  pin: () => void;
  show: (dialog: "share" | "export") => void;
}

function button(label: string, act: () => void, isEnabled = true): TemplateResult {
  return html`<button type="button" ?disabled=${!isEnabled} @click=${act}>${label}</button>`;
}

function chooser({ example, problem }: LabState, { choose }: Actions): TemplateResult {
  const option = ([name, { title }]: [string, Problem]): TemplateResult =>
    html`<option value=${name} .selected=${live(name === example)}>${title}</option>`;
  const groups = Object.entries(GROUPS);
  const isListed = groups.some(([, group]) => Object.hasOwn(group, example ?? ""));
  return html`<select class="chooser" aria-label="Example" @change=${(event: Event) => choose(textOf(event))}>
    ${isListed ? nothing : html`<option disabled .selected=${live(true)}>${problem.title ?? "Your problem"}</option>`}
    ${groups.map(([label, group]) => html`<optgroup label=${label}>${Object.entries(group).map(option)}</optgroup>`)}
  </select>`;
}

function transport({ problem }: LabState, session: Session, { solve, pin }: Actions): TemplateResult {
  const { isTraining, pacer, run } = session;
  const isLive = isTraining && run?.problem === problem;
  const restart = (): void => solve(session.settingsFor(problem), true);
  const main = (): void => (isLive ? session.pace(pacer.isPaused ? "resume" : "pause") : solve());
  return html`<div class="actions transport">
    <button type="button" class="primary" @click=${main}>
      ${!isLive ? "Solve" : pacer.isPaused ? "Resume" : "Pause"}
    </button>
    ${button("Step", () => (isLive ? session.pace("step") : restart()))} ${button("Reset", restart)}
    ${button("Pin", pin, run?.solution !== undefined)}
  </div>`;
}

function training({ problem, settings }: LabState, session: Session, { configure, solve }: Actions): TemplateResult {
  const { recipe } = extrasOf(problem);
  const efforts = { quick: "Quick: up to 2 s", standard: "Standard: up to 15 s", thorough: "Thorough: up to 2 min" };
  const switchTo = ({ detail: device }: CustomEvent<Device>): void => (configure({ device }), solve());
  const layers = recipe?.settings.network?.layers;
  return html`${choice<Effort>("Effort", efforts, settings.effort ?? "standard", (effort) => configure({ effort }))}
  ${!IS_SINGLE_FILE ? html`<pinn-engines .problem=${problem} .device=${settings.device} @device=${switchTo} @timing=${() => session.stop()}></pinn-engines>` : nothing}
  ${
    recipe
      ? html`<button type="button" @click=${() => solve({ ...recipe.settings, device: settings.device })}>
          ${recipe.name}
          ${Array.isArray(layers) ? html`<small>${layers.length} × ${layers[0]} tanh, Adam then L-BFGS</small>` : nothing}
        </button>`
      : nothing
  }`;
}

function files({ open, show }: Actions): TemplateResult {
  const pick = ({ target }: Event): void => {
    const input = target as HTMLInputElement;
    if (input.files?.[0]) open(input.files[0]);
    input.value = "";
  };
  return html`<label class="opener" title="A problem, a saved model, or your own map of conductivity"
      >Open<input type="file" @change=${pick}
    /></label>
    ${button("Export", () => show("export"))} ${button("Share", () => show("share"))}`;
}

export function sideView(state: LabState, session: Session, form: Form, actions: Actions): TemplateResult {
  const { problem, controls } = state;
  const offers = (tool: keyof typeof TOOLS): boolean => controls?.includes(tool) ?? true;
  const [main, more] = controlsView(form, controls);
  const folded = offers("settings") ? [...more, training(state, session, actions)] : more;
  return html`<div class="card side">
    ${offers("examples") ? chooser(state, actions) : problem.title ? html`<strong class="title">${problem.title}</strong>` : nothing}
    ${problem.description ? html`<p class="note about">${problem.description}</p>` : nothing}
    <div class="equations" tabindex="0" role="group" aria-label="Equations">
      ${problem.equations.map((text) => html`<pinn-math .text=${text}></pinn-math>`)}
      ${problem.manufactured ? html`<small>plus a manufactured source</small>` : nothing}
    </div>
    ${transport(state, session, actions)} ${main}
    ${
      folded.length > 0
        ? html`<details>
            <summary>More settings</summary>
            <div class="folded">${folded}</div>
          </details>`
        : nothing
    }
    ${offers("editor") || offers("files") ? html`<div class="actions tools">${offers("editor") ? button("Edit", actions.edit) : nothing}${offers("files") ? files(actions) : nothing}</div>` : nothing}
  </div>`;
}
