// The choice between the CPU and WebGPU, and a timing of both on the visitor's machine.

import { html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import {
  type Adapter,
  type Device,
  findAdapter,
  type Problem,
  type Progress,
  type Settings,
  solve,
} from "../library/pinnlab.js";
import { formatDownload, formatNumber } from "../plots/format.js";
import { Part, textOf } from "./part.js";

/** Large enough for a GPU to matter. */
const TIMED: Settings = {
  network: { layers: [100, 100] },
  points: { interior: 8192 },
  optimizers: [{ kind: "adam", iterations: 1e7 }],
};
/** Timing goes on this long after the first steps, which include compiling the shaders. */
const TIMED_SECONDS = 2;

async function stepsPerSecond(
  problem: Problem,
  device: Device,
  signal: AbortSignal,
  onDownload: (bytes: number) => void,
): Promise<number> {
  const enough = new AbortController();
  let first: Progress | undefined;
  let rate: number | undefined;
  const onProgress = (progress: Progress): void => {
    const { deviceFailure, stepsPerSecond: latest } = progress.solution.report;
    if (deviceFailure) throw new Error(deviceFailure);
    if (progress.iterations > 0) first ??= progress;
    if (!first || progress.seconds < first.seconds + TIMED_SECONDS) return;
    rate = latest;
    enough.abort();
  };
  try {
    const { report } = await solve(problem, {
      ...TIMED,
      device,
      onProgress,
      onDownload,
      signal: AbortSignal.any([signal, enough.signal]),
    });
    throw new Error(report.stopMessage);
  } catch (error) {
    if (rate === undefined) throw error;
    return rate;
  }
}

/** Fires `device` when the choice changes, and `timing` before it starts to time, so that other work can stop. */
@customElement("pinn-engines")
export class Engines extends Part {
  @property({ attribute: false }) problem!: Problem;
  @property({ attribute: false }) device: Device | undefined;
  @state() private adapter: Adapter | undefined;
  @state() private lack = "";
  @state() private timing: AbortController | undefined;
  @state() private result = "";

  override connectedCallback(): void {
    super.connectedCallback();
    findAdapter().then(
      (adapter) => (this.adapter = adapter),
      (error: Error) => (this.lack = `No WebGPU: ${error.message}.`),
    );
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.timing?.abort();
  }

  async #time(): Promise<void> {
    this.dispatchEvent(new Event("timing"));
    const { signal } = (this.timing = new AbortController());
    let found = "Adam on 2 × 100 neurons and 8,192 points.";
    try {
      for (const [device, name] of [
        ["cpu", "CPU"],
        ["webgpu", "WebGPU"],
      ] as const) {
        this.result = `${found} Timing ${name}…`;
        const onDownload = (bytes: number): string => (this.result = `${found} ${formatDownload(bytes)}`);
        found += ` ${name}: ${formatNumber(await stepsPerSecond(this.problem, device, signal, onDownload), 2)} steps/s.`;
      }
      this.result = found;
    } catch (error) {
      this.result = signal.aborted ? found : `${found} ${(error as Error).message}`;
    }
    this.timing = undefined;
  }

  protected override render(): TemplateResult {
    const { adapter, timing } = this;
    const choose = (event: Event): boolean => this.dispatchEvent(new CustomEvent("device", { detail: textOf(event) }));
    const act = (): void => void (timing ? timing.abort() : this.#time());
    return html`<label class="control">
        <span>Engine</span>
        <select @change=${choose}>
          <option value="auto">Automatic</option>
          <option value="cpu" .selected=${this.device === "cpu"}>CPU</option>
          <option value="webgpu" .selected=${this.device === "webgpu"} ?disabled=${!adapter}>WebGPU</option>
        </select>
      </label>
      <p class="note">
        ${
          adapter
            ? html`WebGPU adapter: ${adapter.name}${adapter.isHardware ? "" : ", emulated in software"}.
                <button type="button" class="add" @click=${act}>
                  ${timing ? "Stop timing" : "Time both engines"}
                </button>`
            : this.lack
        }
      </p>
      ${this.result ? html`<p class="note timing" aria-live="polite">${this.result}</p>` : nothing}`;
  }
}
