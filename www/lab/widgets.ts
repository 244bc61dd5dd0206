// Small pieces of markup that several views share.

import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { fileName, save } from "../export/save.js";
import type { ProblemError } from "../library/pinnlab.js";
import "../plots/lines.js";
import type { LineData } from "../plots/lines.js";
import "../plots/map.js";
import type { MapData } from "../plots/map.js";
import type { Printable } from "../plots/sheet.js";
import "../plots/volume.js";
import type { VolumeData } from "../plots/volume.js";
import { isChecked, textOf } from "./part.js";

export interface Panel {
  title: string;
  /** A large picture, or one that takes the whole width. */
  size?: "large" | "wide" | undefined;
  map?: MapData | undefined;
  lines?: LineData | undefined;
  volume?: VolumeData | undefined;
}

/** A figure's title, with a button that saves its plot. */
export function caption(title: string, note = ""): TemplateResult {
  const print = ({ target }: Event): void => {
    const plot = (target as Element)
      .closest("figure")
      ?.querySelector<Element & Printable>("pinn-map, pinn-lines, pinn-volume, pinn-scatter, pinn-bars");
    plot?.print(title).toBlob((blob) => blob && save(fileName({ title }, "png"), blob));
  };
  return html`<figcaption>
    <span>${title}</span
    ><button type="button" class="add print" aria-label="Save as PNG: ${title}" @click=${print}>PNG</button>
    ${note ? html`<small>${note}</small>` : nothing}
  </figcaption>`;
}

/** A share from 0 to 1, between `lead` and its reading. */
export function slider(
  lead: unknown,
  label: string,
  share: number,
  reading: string,
  set: (share: number) => void,
): TemplateResult {
  return html`<div class="slider">
    ${lead}
    <input
      type="range"
      min="0"
      max="1"
      step="0.005"
      aria-label=${label}
      aria-valuetext=${reading || nothing}
      .value=${live(String(share))}
      @input=${(event: Event) => set(Number(textOf(event)))}
    />
    <span>${reading}</span>
  </div>`;
}

export function figures(panels: Panel[] | undefined, isBusy = false): TemplateResult {
  const aspect = panels?.find((panel) => panel.map)?.map?.aspect ?? 1.5;
  const figure = ({ title, size, map, lines, volume }: Panel): TemplateResult => {
    const plot = map
      ? html`<pinn-map .data=${map} label=${title}></pinn-map>`
      : volume
        ? html`<pinn-volume .data=${volume} label=${title}></pinn-volume>`
        : lines && html`<pinn-lines .data=${lines} label=${title}></pinn-lines>`;
    const waiting = html`<div class="waiting" style="aspect-ratio: ${size === "wide" ? 4 : aspect}">
      ${isBusy ? "Working…" : "Not available"}
    </div>`;
    return html`<figure class=${size === "large" && aspect > 2.2 ? "wide" : (size ?? "")}>
      ${caption(title)} ${plot ?? waiting}
    </figure>`;
  };
  return html`<div class="figures">${panels?.map(figure)}</div>`;
}

export function toggle(label: string, isOn: boolean, set: (isOn: boolean) => void): TemplateResult {
  return html`<label class="check">
    <input type="checkbox" .checked=${live(isOn)} @change=${(event: Event) => set(isChecked(event))} />${label}
  </label>`;
}

/** `options` gives each value its text. */
export function choice<Value extends string>(
  label: string,
  options: Partial<Record<Value, string>>,
  chosen: Value | undefined,
  set: (value: Value) => void,
): TemplateResult {
  const option = ([value, text]: [string, unknown]): TemplateResult =>
    html`<option value=${value} .selected=${live(value === chosen)}>${text}</option>`;
  return html`<label class="control">
    <span>${label}</span>
    <select @change=${(event: Event) => set(textOf(event) as Value)}>
      ${chosen === undefined ? html`<option selected disabled>Choose…</option>` : nothing}
      ${Object.entries(options).map(option)}
    </select>
  </label>`;
}

export function entry(label: string, text: string, set: (text: string) => void, placeholder = ""): TemplateResult {
  return html`<label class="control">
    <span>${label}</span>
    <input
      class="text"
      .value=${live(text)}
      placeholder=${placeholder}
      @input=${(event: Event) => set(textOf(event))}
    />
  </label>`;
}

export function notice(error: ProblemError | undefined, showsPath = false): unknown {
  if (!error) return nothing;
  return html`<p class="error" role="alert">
    ${showsPath && error.path ? html`<code>${error.path}</code>: ` : nothing}${error.message}
  </p>`;
}

/** The first cell of each row is its heading. */
export function table(caption: string, headings: string[], rows: unknown[][]): TemplateResult {
  return html`<table>
    <caption>
      ${caption}
    </caption>
    <tr>
      <td></td>
      ${headings.map((heading) => html`<th scope="col">${heading}</th>`)}
    </tr>
    ${rows.map(
      ([name, ...cells]) =>
        html`<tr>
          <th scope="row">${name}</th>
          ${cells.map((cell) => html`<td>${cell}</td>`)}
        </tr>`,
    )}
  </table>`;
}
