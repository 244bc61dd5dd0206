// Line plots, drawn by uPlot.

import { css, html, type TemplateResult, unsafeCSS } from "lit";
import { customElement, property } from "lit/decorators.js";
import uPlot from "uplot";
import styles from "uplot/dist/uPlot.min.css";
import { formatNumber, formatWithin, rangeOf } from "./format.js";
import { Plot } from "./plot.js";
import { type Printable, Sheet } from "./sheet.js";

export interface Series {
  label: string;
  values: ArrayLike<number>;
  /** Whether the line goes on across values that are NaN. */
  spansGaps?: boolean;
  style?: "dashed" | "dots" | "bars" | "steps" | undefined;
}

export interface LineData {
  x: ArrayLike<number>;
  xLabel: string;
  series: Series[];
  range?: [number, number] | undefined;
  isLogarithmic?: boolean;
  height: number;
}

/** Curves that each have their own values of x, on one shared list of them. */
export function alignSeries(
  curves: [label: string, points: [number, number][]][],
  style?: Series["style"],
): Pick<LineData, "x" | "series"> {
  const x = [...new Set(curves.flatMap(([, points]) => points.map(([at]) => at)))].sort((a, b) => a - b);
  const series = curves.map(([label, points]) => {
    const known = new Map(points);
    return { label, style, values: x.map((at) => known.get(at) ?? NaN), spansGaps: true };
  });
  return { x, series };
}

/** After Okabe and Ito: legible on light and on dark backgrounds, and with colour blindness. */
const COLOURS = ["#2f7de1", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8391a7", "#b3a400"];
const INK = "#7a869a";

@customElement("pinn-lines")
export class LinePlot extends Plot implements Printable {
  static override styles = [
    unsafeCSS(styles),
    css`
      :host {
        display: block;
        contain: inline-size;
      }
      .uplot {
        font-family: inherit;
      }
      .u-legend {
        font-size: 12px;
      }
      .u-legend th {
        font-weight: normal;
      }
      .u-legend .u-series:first-child,
      .uplot:not(:hover) .u-value,
      .uplot:not(:hover) th::after {
        display: none;
      }
    `,
  ];

  @property({ attribute: false }) data!: LineData;
  @property() label = "";
  #plot: uPlot | undefined;
  /** What the plot was built for. A change in it needs a new plot, and a change in the values does not. */
  #layout = "";
  readonly #observer = new ResizeObserver(
    () => this.clientWidth > 0 && this.#plot?.setSize({ width: this.clientWidth, height: this.data.height }),
  );

  override connectedCallback(): void {
    super.connectedCallback();
    this.#observer.observe(this);
    this.requestUpdate();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#observer.disconnect();
    this.#plot?.destroy();
    [this.#plot, this.#layout] = [undefined, ""];
  }

  protected override render(): TemplateResult {
    const { x, xLabel, series } = this.data;
    const span = (values: ArrayLike<number>): string =>
      rangeOf(Array.from(values))
        .map((end) => formatNumber(end))
        .join(" to ");
    const summary = `${this.label}, over ${xLabel} from ${span(x)}. ${series.map(({ label, values }) => `${label} ranges from ${span(values)}.`).join(" ")}`;
    return html`<div role="img" aria-label=${summary}></div>`;
  }

  print(title: string): HTMLCanvasElement {
    const [{ series, height }, width] = [this.data, this.clientWidth];
    const sheet = new Sheet(width + 16, height + 44 + 18 * series.length, title);
    if (this.#plot) sheet.pen.drawImage(this.#plot.ctx.canvas, 0, 30, width, height);
    series.forEach(({ label }, index) => {
      Object.assign(sheet.pen, { fillStyle: COLOURS[index % COLOURS.length] }).fillRect(
        56,
        height + 41 + 18 * index,
        18,
        4,
      );
      sheet.text(label, 82, height + 43 + 18 * index, "left");
    });
    return sheet.canvas;
  }

  protected override updated(): void {
    const { x, xLabel, series, isLogarithmic, height } = this.data;
    const shown = (value: number): number | null =>
      Number.isFinite(value) && !(isLogarithmic && value <= 0) ? value : null;
    const columns: uPlot.AlignedData = [Array.from(x), ...series.map(({ values }) => Array.from(values, shown))];
    const layout = JSON.stringify([xLabel, isLogarithmic, height, series.map(({ label, style }) => [label, style])]);
    if (layout === this.#layout) return this.#plot?.setData(columns);
    this.#layout = layout;
    this.#plot?.destroy();
    this.#plot = new uPlot(this.#options(), columns, this.renderRoot.querySelector("div") ?? undefined);
  }

  #options(): uPlot.Options {
    const { xLabel, series, isLogarithmic, height } = this.data;
    const axis = (extra: uPlot.Axis): uPlot.Axis => ({
      stroke: INK,
      font: "11px system-ui, sans-serif",
      grid: { stroke: `${INK}26`, width: 1 },
      ticks: { show: false },
      values: (_, splits) => splits.map((value) => formatWithin(value, [splits[0], splits[splits.length - 1]])),
      ...extra,
    });
    const decades: uPlot.Axis = {
      splits(_plot, _axis, low, high) {
        const [first, last] = [Math.ceil(Math.log10(low)), Math.floor(Math.log10(high))];
        const step = Math.ceil((last - first + 1) / 6);
        return Array.from(
          { length: Math.floor((last - first) / step) + 1 },
          (_, index) => 10 ** (last - index * step),
        ).reverse();
      },
      filter: (_, splits) => splits,
      values: (_, splits) => splits.map((value) => formatNumber(value)),
    };
    const padded: uPlot.Range.Function = (_, low, high) => {
      const [least, most] = this.data.range ?? [low ?? 0, high ?? 1];
      const margin = 0.05 * (most - least) || 1;
      return [least - margin, most + margin];
    };
    return {
      width: this.clientWidth,
      height,
      cursor: { drag: { x: false } },
      scales: {
        x: { time: false },
        y: isLogarithmic
          ? { distr: 3, log: 10, range: (_, low, high) => [(low ?? 1) / 2, (high ?? 1) * 2] }
          : { range: padded },
      },
      axes: [
        axis({ label: xLabel, labelFont: "italic 11px system-ui, sans-serif", labelSize: 16, size: 24 }),
        axis({ size: 56, ...(isLogarithmic ? decades : {}) }),
      ],
      series: [
        {},
        ...series.map(({ label, style, spansGaps = false }, index): uPlot.Series => ({
          label,
          spanGaps: spansGaps,
          ...(style === "steps" && { paths: uPlot.paths.stepped?.({ align: 1 }) }),
          stroke: COLOURS[index % COLOURS.length],
          width: 2,
          ...(style === "dots" && { paths: () => null }),
          ...(style === "bars" && {
            paths: uPlot.paths.bars?.({ size: [0.92, Infinity] }),
            width: 0,
            fill: `${COLOURS[index % COLOURS.length]}b0`,
          }),
          dash: style === "dashed" ? [7, 6] : [],
          points:
            style === "dots"
              ? { show: true, size: 4, width: 1, fill: COLOURS[index % COLOURS.length] }
              : {
                  show: (plot) =>
                    (plot.data[0].length === 1 || (spansGaps && plot.data[0].length < 20)) && style !== "bars",
                },
          value: (_, value) => formatNumber(value ?? undefined, 4),
        })),
      ],
    };
  }
}
