// Reads a user's map of conductivity: asks what the file does not say, previews it, and makes a problem of it.

import { html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { type Problem, type Raster, type RasterOptions, readRaster } from "../library/pinnlab.js";
import { formatNumber, rangeOf } from "../plots/format.js";
import { Drawing } from "./drawing.js";
import { Part } from "./part.js";
import { choice, entry, figures, notice, type Panel } from "./widgets.js";

type Key = keyof RasterOptions;

/** Each question's label, and its choices or an example. */
const QUESTIONS: Record<Key, [string, Record<string, string> | string]> = {
  format: ["The columns are", { table: "Coordinates and a value", matrix: "A matrix" }],
  decimal: ["Decimal mark", { point: "Point", comma: "Comma" }],
  column: ["Column", "its name"],
  shape: ["Cells per axis", "such as 20 x 40"],
  values: ["The numbers are", { K: "K", lnK: "ln K", log10K: "log10 K" }],
  cellSize: ["Cell size", "such as 250, or 10 x 0.5"],
  firstRow: ["First row", { top: "Top of the map", bottom: "Bottom of the map" }],
  origin: ["Low corner", "0 x 0"],
  noData: ["No data is", "such as -999"],
};

function toOptions(answers: Partial<Record<Key, string>>): RasterOptions {
  const read = ([key, text]: [string, string]): [string, unknown] => {
    const numbers = text
      .trim()
      .split(/[\sx×;]+/)
      .map((part) => (Number.isFinite(Number(part)) ? Number(part) : part));
    if (key === "shape" || key === "origin") return [key, numbers];
    return [key, key === "cellSize" || key === "noData" ? (numbers.length > 1 ? numbers : numbers[0]) : text];
  };
  return Object.fromEntries(
    Object.entries(answers)
      .filter(([, text]) => text.trim())
      .map(read),
  );
}

/** `readAsText` follows a byte-order mark, so that a spreadsheet's "Unicode text" reads too. */
export function textOfFile(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), {
      onload: () => resolve(reader.result as string),
      onerror: () => reject(new Error(`${reader.error?.message}`)),
    });
    reader.readAsText(file);
  });
}

/** The first layer of the map. */
function preview({ field: { shape, origin, spacing, values } }: Raster): Panel {
  const logarithms = Float64Array.from(values.slice(0, shape[0] * (shape[1] ?? 1)), (value) => Math.log(value ?? NaN));
  const [x, y] = ["x", "y"].map((label, axis) => {
    const range: [number, number] = [origin[axis], origin[axis] + shape[axis] * spacing[axis]];
    return { label, range, count: shape[axis] };
  });
  const title = shape.length === 3 ? "ln K in the lowest layer" : "ln K";
  if (shape.length === 1) {
    const centres = logarithms.map((_, cell) => origin[0] + (cell + 0.5) * spacing[0]);
    return {
      title,
      size: "wide",
      lines: { x: centres, xLabel: "x", series: [{ label: title, values: logarithms }], height: 240 },
    };
  }
  const aspect = (shape[0] * spacing[0]) / (shape[1] * spacing[1]);
  return {
    title,
    size: "wide",
    map: { values: logarithms, x, y, range: rangeOf(logarithms), scheme: "field", aspect, bar: "ln K", isCells: true },
  };
}

/** `current` with the map for its first field if the domains match, and otherwise a head drop across the map. */
function problemWith(
  { field, domain }: Raster,
  name: string,
  current: Problem | undefined,
  [length, K]: string[],
): Problem {
  const stated = Object.entries({ x: length, y: length, z: length, h: length, K }).filter(([, unit]) => unit.trim());
  const [first] = Object.keys(current?.fields ?? {});
  if (current && first && JSON.stringify(current.domain) === JSON.stringify(domain))
    return { ...current, title: name, fields: { ...current.fields, [first]: field } };
  const [low, high] = domain.x ?? [];
  return {
    format: 1,
    title: name,
    description: "A head drop along x drives flow through this map. The editor has the boundaries.",
    domain,
    units: Object.fromEntries(stated.filter(([key]) => key in domain || "hK".includes(key))),
    define: { upstream: 1, downstream: 0 },
    fields: { K: field },
    unknowns: ["h"],
    equations: ["div(K*grad(h)) = 0"],
    conditions: [
      { on: `x = ${low}`, holds: "h = upstream" },
      { on: `x = ${high}`, holds: "h = downstream" },
      { on: "rest", holds: "dn(h) = 0" },
    ],
    controls: { "define.upstream": { label: "Head, low x" }, "define.downstream": { label: "Head, high x" } },
  };
}

/** Fires `done` with the new problem, or with null. */
@customElement("pinn-import")
export class MapImport extends Part {
  @property({ attribute: false }) file!: File;
  @property({ attribute: false }) problem: Problem | undefined;
  @state() private answers: Partial<Record<Key, string>> = {};
  /** Of length and of conductivity. */
  @state() private units = ["", ""];
  readonly #asked = new Set<string>();
  readonly #reading = new Drawing<[Raster, Panel]>(this);

  protected override willUpdate(): void {
    const { file, answers } = this;
    this.#reading.request([file, answers], async () => {
      const raster = await readRaster(await textOfFile(file), toOptions(answers));
      return [raster, preview(raster)];
    });
    const { error, value } = this.#reading;
    this.#asked.add(error?.path.split("[")[0] ?? "");
    if (value || error?.path === "file") this.#asked.add("values").add("noData");
    if (this.#asked.has("cellSize")) this.#asked.add("origin");
  }

  #question(key: Key): TemplateResult {
    const [[label, options], answer] = [QUESTIONS[key], this.answers[key]];
    const set = (text: string): void => void (this.answers = { ...this.answers, [key]: text });
    return typeof options === "string" ? entry(label, answer ?? "", set, options) : choice(label, options, answer, set);
  }

  protected override render(): TemplateResult {
    const { error } = this.#reading;
    const [raster, panel] = error ? [] : (this.#reading.value ?? []);
    const done = (detail: Problem | undefined): boolean => this.dispatchEvent(new CustomEvent("done", { detail }));
    const values = raster?.field.values ?? [];
    const active = values.filter((value) => value !== null);
    const isOpen = error && error.path in QUESTIONS && !this.answers[error.path as Key];
    return html`<h2>${this.file.name}</h2>
      <div class="toolbar">
        ${(Object.keys(QUESTIONS) as Key[]).filter((key) => this.#asked.has(key)).map((key) => this.#question(key))}
      </div>
      ${isOpen ? html`<p role="status">${error.message}</p>` : notice(error)}
      ${
        raster && panel
          ? html`<p class="note">
                ${raster.field.shape.join(" × ")} cells of
                ${raster.field.spacing.map((size) => formatNumber(size, 5)).join(" × ")}, with K from
                ${rangeOf(active)
                  .map((end) => formatNumber(end))
                  .join(" to ")}.
                ${values.length - active.length} are inactive, and are hatched.
              </p>
              <div class="toolbar">
                ${[
                  ["Unit of length", "such as m"],
                  ["Unit of K", "such as m/d"],
                ].map(([label, hint], slot) =>
                  entry(label, this.units[slot], (text) => (this.units = this.units.with(slot, text)), hint),
                )}
              </div>
              ${figures([panel])}`
          : nothing
      }
      <div class="actions">
        <button
          type="button"
          class="primary"
          ?disabled=${!raster}
          @click=${() => raster && done(problemWith(raster, this.file.name, this.problem, this.units))}
        >
          Solve with this map
        </button>
        <button type="button" @click=${() => done(undefined)}>Cancel</button>
      </div>`;
  }
}
