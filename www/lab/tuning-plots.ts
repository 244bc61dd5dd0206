// The pictures of the pipeline's steps.

import { html, nothing, type TemplateResult } from "lit";
import type { Parameter, Search, SearchMethod, Sensitivity, Transfer, Trial } from "../library/pinnlab.js";
import "../plots/bars.js";
import { formatNumber, rangeOf } from "../plots/format.js";
import { alignSeries } from "../plots/lines.js";
import "../plots/scatter.js";
import { caption, figures, type Panel } from "./widgets.js";

export const METHODS: Record<SearchMethod, string> = {
  bayesian: "Bayesian",
  random: "Random",
  hyperband: "Hyperband",
  jaya: "Jaya",
};
export const NAMES: Record<Parameter, string> = {
  layers: "layers",
  neurons: "neurons",
  iterations: "iterations",
  points: "points",
  lineSearches: "line searches",
  rate: "rate",
};

export function screeningPlots({ parameters, morris, middle, efast }: Sensitivity): unknown {
  if (!morris) return nothing;
  const marks = parameters.map((name, index) => ({
    label: NAMES[name],
    x: morris.muStar[index],
    y: morris.sigma[index],
  }));
  const [title, groups] = [
    "eFAST: shares of its variance",
    efast &&
      middle?.map((name, index) => ({
        name: NAMES[name],
        shares: { alone: efast.firstOrder[index], total: efast.total[index] },
      })),
  ];
  return html`<div class="figures">
    <figure class="large">
      ${caption("Morris: effects on log10 of the score")}
      <pinn-scatter
        .marks=${marks}
        .labels=${["μ*, the mean size of the effect", "σ, how much it varies"]}
      ></pinn-scatter>
    </figure>
    <figure class="large">
      ${
        groups
          ? html`${caption(title)}<pinn-bars .groups=${groups}></pinn-bars>`
          : html`<figcaption>${title}</figcaption>
              <div class="waiting">To come</div>`
      }
    </figure>
  </div>`;
}

/** The surrogate over the two parameters, with a dot for each trial. */
export function surrogatePanel({ ranges, surrogate, trials }: Search): Panel {
  const count = Math.sqrt(surrogate?.length ?? 0);
  const [x, y] = Object.entries(ranges).map(([name, [low, high]]) => {
    const isEven = name === "layers";
    const range: [number, number] = isEven ? [low - 0.5, high + 0.5] : [low, high];
    return { label: NAMES[name as Parameter], range, count, isLogarithmic: !isEven };
  });
  const [across, up] = Object.keys(ranges) as Parameter[];
  const [values, dots] = [
    Float64Array.from(surrogate ?? []),
    trials.map((own): [number, number] => [own.values[across], own.values[up]]),
  ];
  const map = surrogate && {
    values,
    x,
    y,
    dots,
    range: rangeOf(values),
    scheme: "solution" as const,
    aspect: 1.4,
    bar: "log10 of the score",
    hasLargeDots: true,
  };
  return { title: "The surrogate, and the trials", size: "large", map };
}

export function racePanel(searches: [SearchMethod, Search][]): Panel {
  const curve = ([method, { trials }]: [SearchMethod, Search]): [string, [number, number][]] => {
    let [work, best] = [0, Infinity];
    return [
      METHODS[method],
      trials.map(({ solution, score }) => [(work += solution.report.work ?? 0), (best = Math.min(best, score))]),
    ];
  };
  const lines = {
    ...alignSeries(searches.map(curve), "steps"),
    xLabel: "work (GFLOP)",
    isLogarithmic: true,
    height: 270,
  };
  return { title: "The best score so far, against cost", size: "large", lines };
}

function describeChange({ change }: Transfer): string {
  return Object.entries(change)
    .map(([path, value]) => `${path.split(".").pop()} = ${JSON.stringify(value)}`)
    .join(", ");
}

export function transferPlots(transfers: Transfer[]): TemplateResult {
  const panel = (transfer: Transfer): Panel => {
    const curves = Object.entries({ Warm: transfer, Cold: transfer.cold }).map(
      ([label, own]): [string, [number, number][]] => [label, own?.history.map(({ work, loss }) => [work, loss]) ?? []],
    );
    const lines = { ...alignSeries(curves), xLabel: "work (GFLOP)", isLogarithmic: true, height: 170 };
    return { title: `Loss with ${describeChange(transfer)}: ${transfer.check.verdict}`, size: "large", lines };
  };
  return figures(transfers.map(panel));
}

/** Each trial in a row, with a button that opens it. */
export function trialList(title: string, trials: Trial[], open: (trial: Trial) => void): TemplateResult {
  const names = ["layers", "neurons", "iterations", "points", "lineSearches"] as const;
  const row = (trial: Trial, index: number): TemplateResult =>
    html`<tr>
      <th scope="row">
        <button type="button" class="add" @click=${() => open(trial)}>Open trial ${index + 1}</button>
      </th>
      ${names.map((name) => html`<td>${Math.round(trial.values[name] * (name === "iterations" ? trial.share : 1))}</td>`)}
      <td>${Number.isFinite(trial.score) ? formatNumber(trial.score, 2) : "diverged"}</td>
    </tr>`;
  return html`<details>
    <summary>${title}: ${trials.length} trials</summary>
    <div class="scroll">
      <table>
        <tr>
          <td></td>
          ${names.map((name) => html`<th scope="col">${NAMES[name]}</th>`)}
          <th scope="col">score</th>
        </tr>
        ${trials.map(row)}
      </table>
    </div>
  </details>`;
}
