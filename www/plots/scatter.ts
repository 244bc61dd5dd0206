// A few labelled points, on axes that start at 0.

import { ticks } from "d3-array";
import { css, html, LitElement, svg, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import { formatNumber } from "./format.js";

const [LEFT, BOTTOM, WIDTH, HEIGHT] = [46, 200, 290, 190];

@customElement("pinn-scatter")
export class ScatterPlot extends LitElement {
  static override styles = css`
    svg {
      max-width: 460px;
      fill: var(--muted);
      font-size: 10px;
      text-anchor: middle;
    }
    path {
      stroke: var(--line);
    }
    circle {
      fill: var(--accent);
    }
    .name {
      fill: var(--ink);
      text-anchor: start;
    }
  `;

  @property({ attribute: false }) marks: { label: string; x: number; y: number }[] = [];
  /** Of the two axes. */
  @property({ attribute: false }) labels = ["", ""];

  protected override render(): TemplateResult {
    const { marks, labels } = this;
    const [right, top] = [
      1.3 * Math.max(1e-9, ...marks.map(({ x }) => x)),
      1.1 * Math.max(1e-9, ...marks.map(({ y }) => y)),
    ];
    const [across, up] = [
      (x: number): number => LEFT + (WIDTH * x) / right,
      (y: number): number => BOTTOM - (HEIGHT * y) / top,
    ];
    // Labels keep a line's height apart, from the lowest up.
    let ceiling = Infinity;
    const placed = marks
      .toSorted((a, b) => a.y - b.y)
      .map((mark) => ({ ...mark, line: (ceiling = Math.min(up(mark.y) + 3, ceiling - 10)) }));
    const summary = marks.map(({ label, x, y }) => `${label}: ${formatNumber(x, 2)}, ${formatNumber(y, 2)}`).join("; ");
    return html`<svg viewBox="0 -14 340 250" role="img" aria-label="${labels.join(" and ")}. ${summary}">
      ${ticks(0, right, 4).map((x) => svg`<path d="M${across(x)} ${BOTTOM}v${-HEIGHT}" /><text x=${across(x)} y=${BOTTOM + 14}>${formatNumber(x)}</text>`)}
      ${ticks(0, top, 4).map((y) => svg`<path d="M${LEFT} ${up(y)}h${WIDTH}" /><text x=${LEFT - 14} y=${up(y) + 3}>${formatNumber(y)}</text>`)}
      <text x=${LEFT + WIDTH / 2} y=${BOTTOM + 30}>${labels[0]}</text>
      <text transform="translate(10 ${BOTTOM - HEIGHT / 2}) rotate(-90)">${labels[1]}</text>
      ${placed.map(({ label, x, y, line }) => svg`<circle cx=${across(x)} cy=${up(y)} r="4" /><text class="name" x=${across(x) + 7} y=${line}>${label}</text>`)}
    </svg>`;
  }
}
