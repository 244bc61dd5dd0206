// Two runs side by side: two that are pinned, or one that is pinned and the current one.

import { html, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import { formatNumber, formatSeconds, rangeOf } from "../plots/format.js";
import { alignSeries } from "../plots/lines.js";
import { Drawing } from "./drawing.js";
import type { Run } from "./run.js";
import { axesOf, type Cut, frameOf, sample } from "./slice.js";
import { Slicing } from "./slicing.js";
import { describe } from "./summary.js";
import { labelOf } from "./units.js";
import { figures, notice, type Panel, table } from "./widgets.js";

const NAMES = ["A", "B"];

async function panelsOf(runs: Run[], cut: Cut): Promise<Panel[]> {
  const frames = runs.map((run) =>
    frameOf(run, cut, 180, axesOf(run.outline).length === 2 ? axesOf(run.outline) : undefined),
  );
  const labels = runs.map(({ problem }) => labelOf(problem, problem.unknowns[0]));
  const [a, b] = await Promise.all(
    runs.map(
      async ({ solution, problem }, index) => solution && sample(solution, problem.unknowns[0], frames[index].grid),
    ),
  );
  const isAlike = JSON.stringify(frames[0].grid) === JSON.stringify(frames[1].grid);
  const pictures = [a, b].map((values, index): Panel => {
    const [title, frame] = [`${NAMES[index]}: ${labels[index]}`, frames[index]];
    if (!values) return { title, size: "large" };
    if (frame.shown.length === 1) return { title, size: "large", lines: frame.lines(220, [labels[index], values]) };
    return {
      title,
      size: "large",
      map: frame.map(values, "solution", labels[index], isAlike ? rangeOf(a, b) : undefined),
    };
  });
  const difference = isAlike && a && b?.map((value, index) => value - a[index]);
  if (difference) {
    const { map, ...rest } = frames[0].panel("B − A", difference, "signed", "difference");
    const size = Math.max(...rangeOf(difference, [0]).map(Math.abs));
    pictures.push({ ...rest, size: "large", map: map && { ...map, range: [-size, size] } });
  }
  const curve = ({ history }: Run, index: number): [string, [number, number][]] => [
    NAMES[index],
    history.map(({ work, terms }) => [work, terms.reduce((sum, { residual }) => sum + residual ** 2, 0)]),
  ];
  const lines = { ...alignSeries(runs.map(curve)), xLabel: "work (GFLOP)", isLogarithmic: true, height: 260 };
  return [...pictures, { title: "Loss on fresh points", size: "large", lines }];
}

/** The numbers and texts of `own` that `other` has otherwise, each with its key. */
function differences(own: unknown, other: unknown, key = ""): string[] {
  if (typeof own !== "object" || own === null) return own === other ? [] : [`${key} ${String(own)}`];
  if (key === "values" || typeof other !== "object") return [];
  return Object.entries(own).flatMap(([name, value]) =>
    differences(value, (other as Record<string, unknown> | null)?.[name], Array.isArray(own) ? key : name),
  );
}

/** Fires `unpin` with a run. */
@customElement("pinn-compare")
export class CompareView extends Slicing {
  @property({ attribute: false }) pins: Run[] = [];
  readonly #drawing = new Drawing<Panel[]>(this);

  get #runs(): Run[] {
    return [this.pins[0] ?? this.run, this.pins[1] ?? this.run];
  }

  protected override prepare(): void {
    const [runs, cut] = [this.#runs, this.cut];
    this.#drawing.request([...runs, cut], () => panelsOf(runs, cut));
  }

  protected override render(): TemplateResult {
    const row = ({ problem, solution, check }: Run, index: number): unknown[] => {
      const [report, pin] = [solution?.report, this.pins[index] as Run | undefined];
      const other = this.#runs[1 - index].problem;
      const name = [
        problem.title,
        ...(problem.title === other.title ? differences(problem, other).slice(0, 4) : []),
      ].join(", ");
      const unpin = (): boolean => this.dispatchEvent(new CustomEvent("unpin", { detail: pin, bubbles: true }));
      return [
        html`${NAMES[index]}: ${name} <small>${report && describe(report)}</small>`,
        ...[formatNumber(report?.error, 2), report ? formatSeconds(report.seconds) : "–", check?.verdict ?? "–"],
        pin ? html`<button type="button" class="add" @click=${unpin}>Unpin ${NAMES[index]}</button>` : "current",
      ];
    };
    return html`<div class="toolbar">${table("Runs", ["Error", "Time", "Check", "Pinned"], this.#runs.map(row))}</div>
      <div class="toolbar">${this.cutControls()}</div>
      ${notice(this.#drawing.error)} ${figures(this.#drawing.value, this.isBusy)}`;
  }
}
