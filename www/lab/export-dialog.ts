// Saves the problem, the model, and the solution's values.

import { html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { fileName, save } from "../export/save.js";
import { toCsv, toEsri, toVtk } from "../export/values.js";
import { ProblemError, type Solution } from "../library/pinnlab.js";
import { Dialog } from "./dialog.js";
import { toProblemError } from "./drawing.js";
import type { Run } from "./run.js";
import { axesOf, coordinate, spaceOf } from "./slice.js";
import type { LabState } from "./state.js";
import { entry, notice } from "./widgets.js";

/** Points along each axis by default, for one to four axes. */
const POINTS = [0, 1001, 201, 41, 17];
const MOST_POINTS = 1_000_000;

@customElement("pinn-export")
export class ExportDialog extends Dialog {
  @property({ attribute: false }) state!: LabState;
  @property({ attribute: false }) run: Run | undefined;
  @state() private typed: Partial<Record<"points" | "formula" | "t" | "z", string>> = {};
  @state() private error: ProblemError | undefined;

  #button(label: string, extension: string, make: () => BlobPart | Promise<BlobPart>): TemplateResult {
    const act = async (): Promise<void> => {
      try {
        this.error = undefined;
        save(fileName(this.state.problem, extension), await make());
      } catch (error) {
        this.error = toProblemError(error);
      }
    };
    return html`<button type="button" @click=${act}>${label}</button>`;
  }

  #values(run: Run, solution: Solution): TemplateResult {
    const [axes, space] = [axesOf(run.outline), spaceOf(run.outline)];
    const usual = {
      points: POINTS[axes.length],
      formula: run.problem.unknowns[0],
      t: coordinate(run.outline, "t", 1),
      z: coordinate(run.outline, "z", 0.5),
    };
    const text = (key: keyof typeof usual): string => this.typed[key] ?? String(usual[key]);
    const field = (key: keyof typeof usual, label: string): TemplateResult =>
      entry(label, text(key), (own) => (this.typed = { ...this.typed, [key]: own }));
    const count = (dimension: number): number => {
      const [points, most] = [Number(text("points")), Math.round(MOST_POINTS ** (1 / dimension))];
      if (Number.isInteger(points) && points >= 2 && points <= most) return points;
      throw new ProblemError("", `Points per axis must be a whole number from 2 to ${most}.`);
    };
    const at = (axis: "t" | "z"): number => {
      const [value, [low, high] = [-Infinity, Infinity]] = [Number(text(axis)), run.outline.domain[axis]];
      if (value >= low && value <= high) return value;
      throw new ProblemError("", `${axis} must be a number from ${low} to ${high}.`);
    };
    return html`${this.#button("Model (safetensors)", "safetensors", () => solution.save() as Promise<BlobPart>)}
      <fieldset>
        <legend>Values</legend>
        ${field("points", "Points per axis")}
        ${axes.includes("t") && space.length > 0 ? field("t", "Time, for grids") : nothing}
        ${space.length > 1 ? field("formula", "Formula, for ESRI") : nothing}
        ${space.length === 3 ? field("z", "z, for ESRI") : nothing}
        <div class="actions">
          ${this.#button("Table (CSV)", "csv", () => toCsv(run, solution, count(axes.length)))}
          ${space.length > 0 ? this.#button("Grid for ParaView (VTK)", "vtk", () => toVtk(run, solution, count(space.length), at("t"))) : nothing}
          ${space.length > 1 ? this.#button("Grid (ESRI ASCII)", "asc", () => toEsri(run, solution, text("formula"), count(2), { t: at("t"), z: at("z") })) : nothing}
        </div>
      </fieldset>`;
  }

  protected override render(): TemplateResult {
    const { run, state } = this;
    return this.frame(
      "Export",
      html`${this.#button("Problem (JSON)", "json", () => JSON.stringify({ format: 1, ...state.problem }, undefined, 2))}
        ${run?.solution ? this.#values(run, run.solution) : nothing} ${notice(this.error)}
        <p class="note">Pictures have their own PNG buttons. Drop a problem or a model on the page to open it.</p>`,
    );
  }
}
