// What a run found: the verdict, each method's error and time, and the loss terms.

import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import type { Report } from "../library/pinnlab.js";
import { formatDownload, formatNumber, formatSeconds } from "../plots/format.js";
import type { LineData } from "../plots/lines.js";
import type { Moment, Run } from "./run.js";
import { caption } from "./widgets.js";

function headline({ phase, download, progress, check, solution }: Run): [tone: string, title: string, detail: string] {
  if (phase === "training" && download && !progress) return ["busy", "Loading", formatDownload(download)];
  if (phase === "training")
    return ["busy", "Training", progress ? `${progress.stage}, iteration ${progress.iterations}` : ""];
  if (phase === "stopped") return ["undecided", "Stopped", "What is shown has not been checked."];
  if (!check) return ["busy", "Checking", "Solving the same problem by finite differences."];
  const title = check.verdict[0].toUpperCase() + check.verdict.slice(1);
  const divergence = solution?.report.stopReason === "diverged" ? `${solution.report.stopMessage} ` : "";
  const figures =
    check.difference === undefined
      ? ""
      : ` Difference ${formatNumber(check.difference, 2)}, grid uncertainty ${formatNumber(check.uncertainty, 2)}.`;
  return [check.verdict, title, divergence + check.reason + figures];
}

export function describe({
  settings: { network, stages, steps: stepsTaken },
  cells,
  steps,
  iterations,
  windows,
  stepsPerSecond,
  adapter,
}: Report): string {
  if (cells)
    return [cells.length > 0 && `${cells.join(" × ")} cells`, steps && `${steps} steps`].filter(Boolean).join(", ");
  if (network?.patches) return `${network.patches.join(" × ")} patches of ${network.layers?.[0]} neurons, energy form`;
  const shape = network?.layers && `${network.activation} [${network.layers.join(", ")}]`;
  return [
    shape,
    stages && `${stepsTaken} × ${stages} stages`,
    windows && `${windows} windows`,
    `${iterations} iterations`,
    stepsPerSecond && `${formatNumber(stepsPerSecond, 2)} steps/s on ${adapter ?? "the CPU"}`,
  ]
    .filter(Boolean)
    .join(", ");
}

export function verdictView(run: Run, isPaused: boolean): TemplateResult {
  const [tone, own, detail] = headline(run);
  const title = isPaused && run.phase === "training" ? "Paused" : own;
  const hasError = run.problem.exact !== undefined;
  const row = (name: string, report: Report | undefined): TemplateResult =>
    html`<tr>
      <th scope="row">${name} <small>${report && describe(report)}</small></th>
      ${hasError ? html`<td>${formatNumber(report?.error, 2)}</td>` : nothing}
      <td>${report ? formatSeconds(report.seconds) : "–"}</td>
    </tr>`;
  return html`<section class="card outcome">
    <div class="verdict ${tone}">
      <strong role="status">${title}</strong>
      <span>${detail} ${run.solution?.report.deviceFailure}</span>
      ${tone === "busy" ? html`<progress aria-label="Effort spent" value=${run.phase === "training" ? (run.progress?.fraction ?? 0) : 1}></progress>` : nothing}
    </div>
    <table>
      <tr>
        <td></td>
        ${hasError ? html`<th scope="col">Error</th>` : nothing}
        <th scope="col">Time</th>
      </tr>
      ${row("Network", run.solution?.report)} ${row("Finite differences", run.check?.reference?.report)}
    </table>
  </section>`;
}

function lossData(history: Moment[]): LineData {
  const names = [...new Set(history.flatMap(({ terms }) => terms.map(({ name }) => name)))];
  const values = (name: string): number[] =>
    history.map(({ terms }) => terms.find((term) => term.name === name)?.residual ?? NaN);
  const series = names.map((label) => ({ label, values: values(label) }));
  return {
    x: history.map(({ iterations }) => iterations),
    xLabel: "iteration",
    series,
    isLogarithmic: true,
    height: 190,
  };
}

export function lossView({ history, solution, phase }: Run): TemplateResult {
  return html`<figure class="card loss">
    ${caption("Loss terms", "Scaled residuals on fresh points")}
    <pinn-lines .data=${guard([history], () => lossData(history))} label="Loss terms against iterations"></pinn-lines>
    ${phase === "checking" || phase === "finished" ? html`<p class="note">${solution?.report.stopMessage}</p>` : nothing}
  </figure>`;
}
