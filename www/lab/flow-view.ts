// The flow through an aquifer by both solvers: streamlines over heads and conductivity, the budget and the effective conductivity.

import { html, nothing, type TemplateResult } from "lit";
import { customElement, state } from "lit/decorators.js";
import { flow, type Flow, type Solution } from "../library/pinnlab.js";
import { formatNumber, rangeOf } from "../plots/format.js";
import { Drawing } from "./drawing.js";
import type { Run } from "./run.js";
import { type Cut, frameOf, remembered, sample } from "./slice.js";
import { Slicing } from "./slicing.js";
import { conductivityOf, labelOf, logLabelOf, unitOf, withUnit } from "./units.js";
import { choice, figures, notice, type Panel, table, toggle } from "./widgets.js";

const SOLVERS = ["Network", "Finite differences"];
const POINTS = 240;

type Backdrop = "conductivity" | "flux.size" | "flux.x" | "flux.y" | "flux.z" | "head";

async function panelsOf(run: Run, cut: Cut, backdrop: Backdrop, flows: (Flow | undefined)[]): Promise<Panel[]> {
  const { problem, solution, reference } = run;
  const [head, frame] = [problem.unknowns[0], frameOf(run, cut, POINTS)];
  const formula = backdrop === "head" ? head : backdrop;
  const both = (own: string): Promise<(Float64Array | undefined)[]> =>
    Promise.all([solution, reference].map(async (source) => source && sample(source, own, frame.grid)));
  const logarithms = (await sample(problem, "flux.conductivity", frame.grid)).map(Math.log);
  const fieldLabel = logLabelOf(problem, conductivityOf(problem));
  if (frame.shown.length === 1) {
    const curves = async (own: string): Promise<Panel> => {
      const [network, differences] = await both(own);
      const lines = frame.lines(220, [SOLVERS[0], network], [SOLVERS[1], differences, "dashed"]);
      // A flux that is constant would otherwise have its rounding blown up to fill the picture.
      const range = own === head ? undefined : rangeOf(network, differences, [0]);
      return {
        title: labelOf(problem, own),
        size: own === head ? "wide" : "large",
        lines: lines && { ...lines, range },
      };
    };
    const field: Panel = { title: fieldLabel, size: "large", lines: frame.lines(220, [fieldLabel, logarithms]) };
    return [await curves(head), field, await curves(`flux.${frame.shown[0]}`)];
  }
  const isField = backdrop === "conductivity";
  const [heads, colours] = await Promise.all([both(head), isField ? [logarithms, logarithms] : both(formula)]);
  const [range, levels] = [rangeOf(...colours), rangeOf(...heads)];
  return SOLVERS.map((title, index) => {
    const [values, lines] = [colours[index], heads[index]];
    const map = values && {
      ...frame.map(values, isField ? "field" : "solution", isField ? fieldLabel : labelOf(problem, formula), range),
      contours: lines && { values: lines, range: levels },
      paths: frame.shown.length === Object.keys(problem.domain).length ? flows[index]?.streamlines : undefined,
    };
    return { title, size: "large", map };
  });
}

function budgetView(run: Run, flows: (Flow | undefined)[]): TemplateResult {
  const budgets = flows.map((own) => own?.budget);
  const exchanges = budgets.find(Boolean)?.exchanges ?? [];
  const total = exchanges.reduce((sum, { inflow }) => sum + inflow, 0);
  const rows = exchanges.flatMap(({ name }, index) =>
    (["inflow", "outflow"] as const)
      .filter((way) => budgets.some((budget) => (budget?.exchanges[index][way] ?? 0) > 1e-6 * total))
      .map((way) => [
        `${way === "inflow" ? "In" : "Out"}: ${name}`,
        ...budgets.map((budget) => formatNumber(budget?.exchanges[index][way], 4)),
      ]),
  );
  const imbalances = budgets.map((budget) => (budget ? `${formatNumber(100 * budget.imbalance, 1)}%` : "–"));
  return table(withUnit("Water budget", unitOf(run.problem, "discharge")), SOLVERS, [
    ...rows,
    ["Imbalance", ...imbalances],
  ]);
}

function conductivityView(run: Run, flows: (Flow | undefined)[]): TemplateResult {
  const row = (name: string, read: (own: Flow) => number | undefined): string[] => [
    name,
    ...flows.map((own) => formatNumber(own && read(own), 4)),
  ];
  return table(withUnit("Conductivity", unitOf(run.problem, conductivityOf(run.problem))), SOLVERS, [
    ...(flows[0]?.effective === undefined ? [] : [row(`Effective, along ${flows[0].axis}`, (own) => own.effective)]),
    row("Harmonic mean", (own) => own.means.harmonic),
    row("Geometric mean", (own) => own.means.geometric),
    row("Arithmetic mean", (own) => own.means.arithmetic),
  ]);
}

@customElement("pinn-flow")
export class FlowView extends Slicing {
  protected override readonly kept = ["cut", "backdrop", "showsLines"];
  @state() private backdrop: Backdrop = "conductivity";
  @state() private showsLines = true;
  readonly #flows = new Drawing<[Run, (Flow | undefined)[]]>(this);
  readonly #panels = new Drawing<Panel[]>(this);

  /** Those of an earlier problem are never drawn over this one. */
  get #current(): (Flow | undefined)[] | undefined {
    return this.#flows.value?.[0].problem === this.run.problem ? this.#flows.value[1] : undefined;
  }

  protected override prepare(): void {
    const { run, cut, showsLines } = this;
    if (this.backdrop.length === "flux.x".length && !(this.backdrop[5] in run.outline.domain))
      this.backdrop = "conductivity";
    const solutions = [run.phase === "training" ? undefined : run.solution, run.reference];
    const flowOf = async (own: Solution | undefined): Promise<Flow | undefined> =>
      own && remembered(own, "flow", () => flow(own));
    this.#flows.request([run.problem, ...solutions], async () => [run, await Promise.all(solutions.map(flowOf))]);
    const [flows, backdrop] = [showsLines ? this.#current : undefined, this.backdrop];
    this.#panels.request([run, cut, backdrop, flows], () => panelsOf(run, cut, backdrop, flows ?? []));
  }

  protected override render(): TemplateResult {
    const { run } = this;
    const [axes, flows] = [Object.keys(run.outline.domain), this.#current];
    const backdrops = {
      conductivity: `ln ${conductivityOf(run.problem)}`,
      head: "Head",
      "flux.size": "Darcy flux",
      ...Object.fromEntries(axes.map((axis) => [`flux.${axis}`, `Darcy flux along ${axis}`])),
    };
    return html`<div class="toolbar">
        ${axes.length > 1 ? choice<Backdrop>("Colour", backdrops, this.backdrop, (own) => (this.backdrop = own)) : nothing}
        ${axes.length === 2 ? toggle("Streamlines", this.showsLines, (is) => (this.showsLines = is)) : nothing}
        ${this.cutControls()}
      </div>
      ${notice(this.#panels.error ?? this.#flows.error)} ${figures(this.#panels.value, this.isBusy)}
      ${axes.length > 1 ? html`<p class="note">Dark lines are contours of head. ${axes.length === 2 ? "White streamlines share the discharge equally." : ""}</p>` : nothing}
      ${flows?.[0] ? html`<div class="tables">${budgetView(run, flows)}${conductivityView(run, flows)}</div>` : nothing}`;
  }
}
