// A colour map of values on a grid, with axes, contours and a colour bar.

import { ticks } from "d3-array";

import { contours } from "d3-contour";

import { html, nothing, type PropertyValues, svg, type TemplateResult, unsafeCSS } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { Drawing } from "../lab/drawing.js";
import { formatWithin } from "./format.js";
import styles from "./map.css";
import { barTicks, paint, SCHEMES, type Scheme, shareOf } from "./scales.js";
import { nextTask, Plot } from "./plot.js";
import { type Printable, Sheet } from "./sheet.js";

export interface MapAxis {
  label: string;
  range: [number, number];
  count: number;
  isLogarithmic?: boolean;
}

export interface MapData {
  /** Row by row from the bottom, at points that include both ends of each axis. NaN is left blank. */
  values: Float64Array;
  x: MapAxis;
  y: MapAxis;
  range: [number, number];
  scheme: Scheme;
  /** Width over height. */
  aspect: number;
  /** What the colours stand for, with its unit. */
  bar: string;
  /** Whether the values fill cells, and are not blended. */
  isCells?: boolean;
  /** Values on the same grid, to draw as lines. */
  contours?: { values: Float64Array; range: [number, number] } | undefined;
  /** Curves through (x, y) points, each with an arrow. */
  paths?: number[][][] | undefined;
  /** The index of a marked point. A map that has one fires `pick` with another, on a click or an arrow key. */
  picked?: number;
  hasLargeDots?: boolean;
  dots?: [number, number][] | undefined;
  /** A value of y to mark with a line. */
  cursor?: number | undefined;
}

function placeOn({ range, isLogarithmic }: Pick<MapAxis, "range" | "isLogarithmic">, value: number): number {
  return isLogarithmic ? Math.log(value / range[0]) / Math.log(range[1] / range[0]) : shareOf(value, range);
}

function tickMarks(axis: Pick<MapAxis, "range" | "isLogarithmic">, values: number[]): TemplateResult[] {
  return values.map(
    (value) => html`<span style="--at: ${100 * placeOn(axis, value)}%">${formatWithin(value, axis.range)}</span>`,
  );
}

/** Each level is traced in a task of its own, so that the page never stalls. */
async function contourPath({ contours: given, x, y }: MapData): Promise<string> {
  if (!given) return "";
  const { values, range } = given;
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
  const [tracer, pieces] = [contours().size([x.count, y.count]), []] as [ReturnType<typeof contours>, string[]];
  for (const level of ticks(...range, 10).filter((own) => Math.abs(shareOf(own, range) - 0.5) < 0.499)) {
    await nextTask();
    pieces.push(
      ...tracer
        .contour(values as unknown as number[], level)
        .coordinates.flat()
        .map(trace),
    );
  }
  return pieces.join("");
}

function streamPath({ paths = [], x, y, aspect }: MapData): string {
  const trace = (points: number[][], line: number): string => {
    const shares = points.map(([a, b]) => [shareOf(a, x.range), shareOf(b, y.range)]);
    const at = Math.max(1, Math.floor(shares.length * (0.3 + 0.2 * (line % 3))));
    const [[a, b], [c, d]] = [shares[at], shares[at - 1]];
    const [back, size] = [Math.atan2(d - b, (c - a) * aspect), 0.018 * Math.max(1, aspect / 1.6)];
    const [left, right] = [-0.45, 0.45].map((turn) => [
      a + (size * Math.cos(back + turn)) / aspect,
      b + size * Math.sin(back + turn),
    ]);
    return [shares, [left, [a, b], right]]
      .map((own) => `M${own.map((point) => point.map((share) => share.toFixed(4)).join(" ")).join("L")}`)
      .join("");
  };
  return paths.map(trace).join("");
}

@customElement("pinn-map")
export class MapPlot extends Plot implements Printable {
  static override styles = unsafeCSS(styles);

  @property({ attribute: false }) data!: MapData;
  @property() label = "";
  @state() private reading = "";
  readonly #contours = new Drawing<string>(this);
  #streams = "";
  #isDrawn = false;
  #cursor: number | undefined;

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (!changed.has("data")) return;
    const [now, before] = [this.data, changed.get("data")];
    const isSame = (a: MapData["contours"], b: MapData["contours"]): boolean =>
      a?.values === b?.values && String(a?.range) === String(b?.range);
    this.#contours.request([now.contours?.values, String(now.contours?.range)], () => contourPath(now));
    this.#isDrawn &&= isSame(now, before);
    this.#streams = streamPath(now);
    this.style.maxWidth = `calc(max(var(--tallest, 520px) * ${now.aspect}, 160px) + 70px)`;
  }

  protected override render(): TemplateResult {
    const { x, y, range, scheme, aspect, bar, isCells, picked, dots = [], cursor } = this.data;
    const colours = ticks(0, 1, 10).map(SCHEMES[scheme]).join();
    const marks = dots.map(([a, b]) => `M${placeOn(x, a).toFixed(4)} ${placeOn(y, b).toFixed(4)}h0`).join("");
    const [rows, columns] = [aspect > 8 ? 1 : aspect > 2 ? 2 : 4, aspect < 0.6 || x.range[1] > 1e5 ? 2 : 4];
    const digits = Math.max(...ticks(...y.range, rows).map((value) => formatWithin(value, y.range).length));
    const description = `${this.label}, from ${formatWithin(range[0], range)} to ${formatWithin(range[1], range)}`;
    return html`
      <div class="ticks y" style="--digits: ${digits}">${tickMarks(y, ticks(...y.range, rows))}<i>${y.label}</i></div>
      <div
        class="picture ${isCells ? "cells" : ""} ${picked === undefined ? "" : "pickable"}"
        style="aspect-ratio: ${aspect}; max-width: calc(var(--tallest, 520px) * ${aspect})"
        tabindex="0"
        role="img"
        aria-label=${description}
        @keydown=${this.#step}
        @blur=${() => (this.reading = "")}
        @click=${(event: PointerEvent) => this.#pick(this.#indexAt(event))}
        @pointermove=${(event: PointerEvent) => this.#read(this.#indexAt(event))}
        @pointerleave=${() => (this.reading = "")}
      >
        <canvas></canvas>
        <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
          <path
            class="contour ${this.data.contours?.values === this.data.values ? "" : "foreign"}"
            d=${(this.data.contours && this.#contours.value) ?? ""}
          />
          <path class="stream halo" d=${this.#streams} />
          <path class="stream" d=${this.#streams} />
          ${this.data.hasLargeDots ? svg`<path class="dots large" d=${marks} />` : nothing}
          <path class="dots" d=${marks} />
          ${cursor === undefined ? nothing : svg`<path class="cursor" d="M0 ${shareOf(cursor, y.range)}h1" />`}
        </svg>
        ${picked === undefined ? nothing : html`<b style="left: ${(100 * (picked % x.count)) / (x.count - 1)}%; bottom: ${(100 * Math.floor(picked / x.count)) / (y.count - 1)}%"></b>`}
      </div>
      <output ?hidden=${!this.reading}>${this.reading}</output>
      <div class="ticks x">${tickMarks(x, ticks(...x.range, columns))}<i>${x.label}</i></div>
      <div class="bar" style="background: linear-gradient(to right, ${colours})"></div>
      <div class="ticks scale">${tickMarks({ range }, barTicks(range))}<i>${bar}</i></div>
    `;
  }

  protected override updated(): void {
    const { values, x, range, scheme } = this.data;
    const canvas = this.renderRoot.querySelector("canvas");
    if (!canvas || this.#isDrawn) return;
    this.#isDrawn = true;
    paint(canvas, values, x.count, scheme, range);
  }

  print(title: string): HTMLCanvasElement {
    const { x, y, range, scheme, aspect, bar, isCells } = this.data;
    const [left, top, width] = [72, 36, Math.min(640, 560 * aspect)];
    const [height, barWidth] = [width / aspect, Math.max(width, 240)];
    const sheet = new Sheet(left + barWidth + 30, top + height + 100, title);
    const { pen } = sheet;
    pen.imageSmoothingEnabled = !isCells;
    pen.drawImage(this.renderRoot.querySelector("canvas") as HTMLCanvasElement, left, top, width, height);
    for (const drawn of this.renderRoot.querySelectorAll("path")) {
      const [{ stroke, strokeOpacity, strokeWidth }, path] = [getComputedStyle(drawn), new Path2D()];
      path.addPath(new Path2D(drawn.getAttribute("d") ?? ""), { a: width, d: -height, e: left, f: top + height });
      Object.assign(pen, {
        strokeStyle: stroke,
        globalAlpha: Number(strokeOpacity),
        lineWidth: parseFloat(strokeWidth),
        lineCap: "round",
      }).stroke(path);
    }
    pen.globalAlpha = 1;
    for (const value of ticks(...x.range, width > 300 ? 5 : 2))
      sheet.text(formatWithin(value, x.range), left + width * placeOn(x, value), top + height + 12);
    for (const value of ticks(...y.range, height > 150 ? 5 : 1))
      sheet.text(formatWithin(value, y.range), left - 6, top + height * (1 - placeOn(y, value)), "right");
    sheet.text(x.label, left + width / 2, top + height + 30, "center", "italic 12px");
    sheet.bar(scheme, range, bar, left, top + height + 46, barWidth);
    pen.rotate(-Math.PI / 2);
    sheet.text(y.label, -top - height / 2, 14, "center", "italic 12px");
    return sheet.canvas;
  }

  #indexAt(event: PointerEvent): number {
    const [{ x, y }, box] = [this.data, (event.currentTarget as HTMLElement).getBoundingClientRect()];
    const nearest = ({ count }: MapAxis, share: number): number =>
      Math.min(count - 1, Math.max(0, Math.floor(share * count)));
    return (
      nearest(x, (event.clientX - box.left) / box.width) +
      x.count * nearest(y, (box.bottom - event.clientY) / box.height)
    );
  }

  #read(index: number): void {
    const { values, x, y, range, isCells } = this.data;
    const place = ({ range: [low, high], count, isLogarithmic }: MapAxis, at: number): string => {
      const share = isCells ? (at + 0.5) / count : at / (count - 1);
      return formatWithin(isLogarithmic ? low * (high / low) ** share : low + share * (high - low), [low, high]);
    };
    this.#cursor = index;
    this.reading = `${formatWithin(values[index], range)} at (${place(x, index % x.count)}, ${place(y, Math.floor(index / x.count))})`;
  }

  #pick(detail: number): void {
    this.#read(detail);
    if (this.data.picked !== undefined) this.dispatchEvent(new CustomEvent("pick", { detail, bubbles: true }));
  }

  /** Arrow keys move a twentieth of the map. */
  readonly #step = (event: KeyboardEvent): void => {
    const { x, y, picked } = this.data;
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] }[event.key];
    if (!way) return;
    event.preventDefault();
    const from = picked ?? this.#cursor ?? (y.count >> 1) * x.count + (x.count >> 1);
    const moved = ({ count }: MapAxis, at: number, steps: number): number =>
      Math.min(count - 1, Math.max(0, at + steps * Math.ceil(count / 20)));
    this.#pick(moved(x, from % x.count, way[0]) + x.count * moved(y, Math.floor(from / x.count), way[1]));
  };
}
