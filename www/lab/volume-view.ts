// A solution in three dimensions, beside the exact or the finite-difference one.

import { html, nothing, type TemplateResult } from "lit";
import { customElement, state } from "lit/decorators.js";
import { formatWithin, rangeOf } from "../plots/format.js";
import type { VolumeData } from "../plots/volume.js";
import { Drawing } from "./drawing.js";
import type { Run } from "./run.js";
import { type Cut, endsOf, gridOf, hasExact, sample, type Source } from "./slice.js";
import { Slicing } from "./slicing.js";
import { labelOf, logLabelOf, unitOf, withUnit } from "./units.js";
import { choice, figures, notice, slider, toggle } from "./widgets.js";

const SPACE = ["x", "y", "z"] as const;
const [SLICE_POINTS, CUBE_POINTS] = [96, 40];

/** Each formula that can be shown, and its label. */
function quantitiesOf({ problem, outline }: Run): Record<string, string> {
  const [head, fields] = [problem.unknowns[0], Object.keys(problem.fields ?? {})];
  const slope = `sqrt(${SPACE.map((axis) => `diff(${head}, ${axis})^2`).join(" + ")})`;
  return {
    ...Object.fromEntries(problem.unknowns.map((name) => [name, labelOf(problem, name)])),
    ...Object.fromEntries(fields.map((name) => [`log(${name})`, logLabelOf(problem, name)])),
    ...(outline.hasFlow
      ? { "flux.size": withUnit("speed", unitOf(problem, "flux.size")) }
      : { [[...fields.slice(0, 1), slope].join("*")]: fields[0] ? "speed" : `|∇${head}|` }),
  };
}

type Box = Omit<VolumeData, "angles">;

async function boxesOf(
  run: Run,
  cut: Cut,
  formula: string,
  shown: boolean[],
  level: number | undefined,
): Promise<(Box | undefined)[]> {
  const { problem, outline } = run;
  const read = async (source: Source | undefined): Promise<[Float64Array, VolumeData["slices"]] | undefined> => {
    if (!source) return undefined;
    const slices = SPACE.map(async (name, axis) => {
      const values = await sample(source, formula, gridOf(outline, SPACE.toSpliced(axis, 1), SLICE_POINTS, cut.shares));
      return { axis, share: cut.shares[name], values };
    });
    return Promise.all([
      sample(source, formula, gridOf(outline, [...SPACE], CUBE_POINTS, { ...cut.shares })),
      Promise.all(slices),
    ]);
  };
  const both = await Promise.all([run.solution, hasExact(problem) ? problem : run.reference].map(read));
  const range = rangeOf((both[1] ?? both[0])?.[0]);
  const common = {
    axes: SPACE.map((axis) => ({ label: labelOf(problem, axis), range: endsOf(outline, axis) })),
    scheme: formula.startsWith("log(") ? ("field" as const) : ("solution" as const),
    ...{ range, bar: quantitiesOf(run)[formula], isStretched: cut.isStretched },
  };
  return both.map(
    (own) =>
      own && {
        ...common,
        slices: own[1].filter(({ axis }) => shown[axis]),
        surface: level === undefined ? undefined : { values: own[0], level: range[0] + level * (range[1] - range[0]) },
      },
  );
}

@customElement("pinn-volumes")
export class VolumeView extends Slicing {
  protected override readonly kept = ["cut", "formula", "shown", "level", "showsSurface"];
  @state() private formula = "";
  @state() private shown = [true, true, true];
  @state() private level = 0.5;
  @state() private showsSurface = true;
  @state() private angles: [number, number] = [0.6, 0.45];
  readonly #drawing = new Drawing<(Box | undefined)[]>(this);

  constructor() {
    super();
    this.cut = { ...this.cut, shares: { ...this.cut.shares, x: 0, y: 1, z: 0 } };
  }

  protected override prepare(): void {
    const { run, cut, shown } = this;
    if (!Object.hasOwn(quantitiesOf(run), this.formula)) this.formula = run.problem.unknowns[0];
    const [formula, level] = [this.formula, this.showsSurface ? this.level : undefined];
    this.#drawing.request([run, cut, formula, shown, level], () => boxesOf(run, cut, formula, shown, level));
  }

  protected override render(): TemplateResult {
    const [{ run, cut, shown, angles }, boxes] = [this, this.#drawing.value];
    const titles = ["Network", hasExact(run.problem) ? "Exact" : "Finite differences"];
    const panels = boxes?.map((box, index) => ({
      title: titles[index],
      size: "large" as const,
      volume: box && { ...box, angles },
    }));
    const surface = boxes?.[0]?.surface && formatWithin(boxes[0].surface.level, boxes[0].range);
    return html`<div class="toolbar">
        ${choice("Show", quantitiesOf(run), this.formula, (own) => (this.formula = own))}
        ${toggle("Stretch", cut.isStretched, (isStretched) => (this.cut = { ...cut, isStretched }))}
        ${slider(
          toggle("Isosurface", this.showsSurface, (is) => (this.showsSurface = is)),
          "Level",
          this.level,
          surface ?? "",
          (own) => (this.level = own),
        )}
      </div>
      ${notice(this.#drawing.error)}
      <div @turn=${({ detail }: CustomEvent<[number, number]>) => (this.angles = detail)}>
        ${figures(panels, this.isBusy)}
      </div>
      <div class="toolbar">
        ${SPACE.map((axis, slot) =>
          this.axisSlider(
            axis,
            toggle(`Slice ${axis}`, Boolean(shown[slot]), (is) => (this.shown = shown.toSpliced(slot, 1, is))),
          ),
        )}
        ${run.outline.domain.t ? this.axisSlider("t", nothing) : nothing}
      </div>`;
  }
}
