// The examples as pictures.

import { html, type TemplateResult } from "lit";
import { ref } from "lit/directives/ref.js";
import { GROUPS } from "../examples/index.js";
import { paint } from "../plots/scales.js";

/** For each example, its width and its shades from 1 to 255 in base 64, with 0 for the outside. The build solves for them. */
declare const THUMBNAILS: Record<string, [number, string]>;

function draw(canvas: Element | undefined, name: string): void {
  if (!(canvas instanceof HTMLCanvasElement)) return;
  const [width, letters] = THUMBNAILS[name];
  const shades = Array.from(atob(letters), (letter) => letter.charCodeAt(0) || NaN);
  if (shades.length > width) return paint(canvas, shades, width, "solution", [1, 255]);
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  shades.forEach((shade, index) =>
    pen.lineTo((index * canvas.width) / (width - 1), canvas.height * (0.88 - shade / 335)),
  );
  Object.assign(pen, { strokeStyle: "#2f7de1", lineWidth: 4 }).stroke();
}

export function galleryView(choose: (name: string) => void): TemplateResult[] {
  return Object.entries(GROUPS).map(
    ([label, group]) =>
      html`<h2>${label}</h2>
        <div class="cards">
          ${Object.entries(group).map(
            ([name, { title }]) =>
              html`<button type="button" @click=${() => choose(name)}>
                <canvas ${ref((canvas) => draw(canvas, name))}></canvas>${title}
              </button>`,
          )}
        </div>`,
  );
}
