// A colour map of values on a grid, with axes, contours and a colour bar.

import { ticks } from "d3-array";
import { rgb } from "d3-color";
import { contours } from "d3-contour";
import { interpolateCividis, interpolateRdBu, interpolateViridis } from "d3-scale-chromatic";
import { html, LitElement, nothing, type PropertyValues, svg, type TemplateResult, unsafeCSS } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { formatWithin } from "./format.js";
import styles from "./map.css";

export interface MapAxis {
  label: string;
  range: [number, number];
  count: number;
}

export interface MapData {
  /** Row by row from the bottom, at points that include both ends of each axis. NaN is left blank. */
  values: Float64Array;
  x: MapAxis;
  y: MapAxis;
  range: [number, number];
  scheme: keyof typeof SCHEMES;
  /** Width over height. */
  aspect: number;
  dots?: [number, number][] | undefined;
  /** A value of y to mark with a line. */
  cursor?: number | undefined;
}

const SCHEMES = {
  solution: interpolateViridis,
  field: interpolateCividis,
  signed: (share: number): string => interpolateRdBu(1 - share),
};
const SHADES = 256;

function shareOf(value: number, [low, high]: [number, number]): number {
  return (value - low) / (high - low);
}

function tickMarks(range: [number, number], values: number[]): TemplateResult[] {
  return values.map(
    (value) => html`<span style="--at: ${100 * shareOf(value, range)}%">${formatWithin(value, range)}</span>`,
  );
}

/** The ends and the middle, with a value that is 0 for all that the colours can show written as 0. */
function barTicks([low, high]: [number, number]): number[] {
  return [low, (low + high) / 2, high].map((value) => (Math.abs(value) < (high - low) / 500 ? 0 : value));
}

function contourPath({ values, x, y, range }: MapData): string {
  const lines = contours()
    .size([x.count, y.count])
    .thresholds(ticks(...range, 8))(Array.from(values));
  const hasValue = (i: number, j: number): boolean =>
    i >= 0 && i < x.count && Number.isFinite(values[Math.floor(j) * x.count + Math.floor(i)]);
  // The rings close along the frame and the region's edge, where no line is wanted.
  const isInner = ([i, j]: number[]): boolean =>
    [-1, 1].every((side) => hasValue(i + side, j) && hasValue(i, j + side));
  const trace = (ring: number[][]): string =>
    ring
      .map((point, index) => {
        const pen = index > 0 && isInner(point) && isInner(ring[index - 1]) ? "L" : "M";
        return `${pen}${(point[0] / x.count).toFixed(4)} ${(point[1] / y.count).toFixed(4)}`;
      })
      .join("");
  return lines.flatMap((line) => line.coordinates.flat().map(trace)).join("");
}

@customElement("pinn-map")
export class MapPlot extends LitElement {
  static override styles = unsafeCSS(styles);

  @property({ attribute: false }) data!: MapData;
  @property() label = "";
  @state() private reading = "";
  #contours = "";
  #drawn = "";

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (!changed.has("data")) return;
    const isSame = changed.get("data")?.values === this.data.values && this.#drawn === String(this.data.range);
    if (isSame) return;
    this.#contours = this.data.scheme === "solution" ? contourPath(this.data) : "";
    this.#drawn = "";
  }

  protected override render(): TemplateResult {
    const { x, y, range, scheme, aspect, dots = [], cursor } = this.data;
    const colours = ticks(0, 1, 10).map(SCHEMES[scheme]).join();
    const marks = dots
      .map(([a, b]) => `M${shareOf(a, x.range).toFixed(4)} ${shareOf(b, y.range).toFixed(4)}h0`)
      .join("");
    const rows = aspect > 2 ? 2 : 4;
    const digits = Math.max(...ticks(...y.range, rows).map((value) => formatWithin(value, y.range).length));
    const description = `${this.label}, from ${formatWithin(range[0], range)} to ${formatWithin(range[1], range)}`;
    return html`
      <div class="ticks y" style="--digits: ${digits}">
        ${tickMarks(y.range, ticks(...y.range, rows))}<i>${y.label}</i>
      </div>
      <div
        class="picture"
        style="aspect-ratio: ${aspect}"
        @pointermove=${this.#read}
        @pointerleave=${() => (this.reading = "")}
      >
        <canvas role="img" aria-label=${description}></canvas>
        <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
          <path class="contour" d=${this.#contours} />
          <path class="dots" d=${marks} />
          ${cursor === undefined ? nothing : svg`<path class="cursor" d="M0 ${shareOf(cursor, y.range)}h1" />`}
        </svg>
        ${this.reading ? html`<output>${this.reading}</output>` : nothing}
      </div>
      <div class="ticks x">${tickMarks(x.range, ticks(...x.range, 4))}<i>${x.label}</i></div>
      <div class="bar" style="background: linear-gradient(to right, ${colours})"></div>
      <div class="ticks scale">${tickMarks(range, barTicks(range))}</div>
    `;
  }

  protected override updated(): void {
    const { values, x, y, range, scheme } = this.data;
    const canvas = this.renderRoot.querySelector("canvas");
    if (!canvas || this.#drawn) return;
    this.#drawn = String(range);
    const shades = Array.from({ length: SHADES }, (_, shade) => {
      const { r, g, b } = rgb(SCHEMES[scheme](shade / (SHADES - 1)));
      return [r, g, b, 255];
    });
    const image = new ImageData(x.count, y.count);
    values.forEach((value, index) => {
      if (!Number.isFinite(value)) return;
      const shade = Math.round((SHADES - 1) * Math.min(1, Math.max(0, shareOf(value, range))));
      image.data.set(shades[shade], 4 * ((y.count - 1 - Math.floor(index / x.count)) * x.count + (index % x.count)));
    });
    [canvas.width, canvas.height] = [x.count, y.count];
    canvas.getContext("2d")?.putImageData(image, 0, 0);
  }

  readonly #read = (event: PointerEvent): void => {
    const { values, x, y, range } = this.data;
    const box = (event.currentTarget as HTMLElement).getBoundingClientRect();
    const nearest = (axis: MapAxis, share: number): [number, string] => {
      const index = Math.round(Math.min(1, Math.max(0, share)) * (axis.count - 1));
      return [
        index,
        formatWithin(axis.range[0] + (index / (axis.count - 1)) * (axis.range[1] - axis.range[0]), axis.range),
      ];
    };
    const [i, across] = nearest(x, (event.clientX - box.left) / box.width);
    const [j, up] = nearest(y, (box.bottom - event.clientY) / box.height);
    this.reading = `${formatWithin(values[j * x.count + i], range)} at (${across}, ${up})`;
  };
}
