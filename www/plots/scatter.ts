// A few labelled points, on axes that start at 0.

import { ticks } from "d3-array";
import { css, html, LitElement, svg, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import { formatNumber } from "./format.js";
import { type Printable, Sheet } from "./sheet.js";

const [LEFT, BOTTOM, WIDTH, HEIGHT] = [46, 200, 290, 190];

interface Mark {
  label: string;
  x: number;
  y: number;
}

/** In the picture's own units, for the page and for a PNG alike. */
interface Layout {
  /** An SVG path. */
  grid: string;
  texts: Mark[];
  /** Each with the height of its label. */
  dots: (Mark & { line: number })[];
}

@customElement("pinn-scatter")
export class ScatterPlot extends LitElement implements Printable {
  static override styles = css`
    svg {
      max-width: 460px;
      fill: var(--muted);
      font-size: 10px;
      text-anchor: middle;
      dominant-baseline: central;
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

  @property({ attribute: false }) marks: Mark[] = [];
  /** Of the two axes. */
  @property({ attribute: false }) labels = ["", ""];

  #layout(): Layout {
    const { marks, labels } = this;
    const [right, top] = [
      1.3 * Math.max(1e-9, ...marks.map(({ x }) => x)),
      1.1 * Math.max(1e-9, ...marks.map(({ y }) => y)),
    ];
    const [across, up] = [
      (x: number): number => LEFT + (WIDTH * x) / right,
      (y: number): number => BOTTOM - (HEIGHT * y) / top,
    ];
    const [xs, ys] = [ticks(0, right, 4), ticks(0, top, 4)];
    // Labels keep a line's height apart, from the lowest up.
    let ceiling = Infinity;
    return {
      grid: [
        ...xs.map((x) => `M${across(x)} ${BOTTOM}v${-HEIGHT}`),
        ...ys.map((y) => `M${LEFT} ${up(y)}h${WIDTH}`),
      ].join(""),
      texts: [
        ...xs.map((x) => ({ label: formatNumber(x), x: across(x), y: BOTTOM + 11 })),
        ...ys.map((y) => ({ label: formatNumber(y), x: LEFT - 14, y: up(y) })),
        { label: labels[0], x: LEFT + WIDTH / 2, y: BOTTOM + 27 },
      ],
      dots: marks
        .toSorted((a, b) => a.y - b.y)
        .map(({ label, x, y }) => ({ label, x: across(x), y: up(y), line: (ceiling = Math.min(up(y), ceiling - 10)) })),
    };
  }

  print(title: string): HTMLCanvasElement {
    const [{ grid, texts, dots }, sheet, font] = [this.#layout(), new Sheet(520, 400, title), "9px"];
    const { pen } = sheet;
    pen.transform(1.5, 0, 0, 1.5, 0, 40);
    Object.assign(pen, { strokeStyle: Sheet.LINE }).stroke(new Path2D(grid));
    texts.forEach(({ label, x, y }) => sheet.text(label, x, y, "center", font));
    for (const { label, x, y, line } of dots) {
      sheet.text(label, x + 7, line, "left", font);
      pen.beginPath();
      pen.arc(x, y, 4, 0, 2 * Math.PI);
      Object.assign(pen, { fillStyle: Sheet.ACCENT }).fill();
    }
    pen.rotate(-Math.PI / 2);
    sheet.text(this.labels[1], HEIGHT / 2 - BOTTOM, 8, "center", font);
    return sheet.canvas;
  }

  protected override render(): TemplateResult {
    const [{ marks, labels }, { grid, texts, dots }] = [this, this.#layout()];
    const summary = marks.map(({ label, x, y }) => `${label}: ${formatNumber(x, 2)}, ${formatNumber(y, 2)}`).join("; ");
    return html`<svg viewBox="0 -14 340 250" role="img" aria-label="${labels.join(" and ")}. ${summary}">
      <path d=${grid} />
      ${texts.map(({ label, x, y }) => svg`<text x=${x} y=${y}>${label}</text>`)}
      <text transform="translate(8 ${BOTTOM - HEIGHT / 2}) rotate(-90)">${labels[1]}</text>
      ${dots.map(({ label, x, y, line }) => svg`<circle cx=${x} cy=${y} r="4" /><text class="name" x=${x + 7} y=${line}>${label}</text>`)}
    </svg>`;
  }
}
