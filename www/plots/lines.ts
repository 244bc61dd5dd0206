// Line plots, drawn by uPlot.

import { css, html, LitElement, type TemplateResult, unsafeCSS } from "lit";
import { customElement, property } from "lit/decorators.js";
import uPlot from "uplot";
import styles from "uplot/dist/uPlot.min.css";
import { formatNumber, formatWithin } from "./format.js";

export interface Series {
  label: string;
  values: ArrayLike<number>;
  style?: "dashed" | "dots";
}

export interface LineData {
  x: ArrayLike<number>;
  xLabel: string;
  series: Series[];
  range?: [number, number] | undefined;
  isLogarithmic?: boolean;
  height: number;
}

/** Legible on light and on dark backgrounds. */
const COLOURS = ["#2f7de1", "#e8710a", "#1a9e6c", "#b457d6", "#d9435f", "#9a8a1c", "#12a3b8", "#8391a7"];
const INK = "#7a869a";

@customElement("pinn-lines")
export class LinePlot extends LitElement {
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
  readonly #observer = new ResizeObserver(() =>
    this.#plot?.setSize({ width: this.clientWidth, height: this.data.height }),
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
    return html`<div role="group" aria-label=${this.label}></div>`;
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
        ...series.map(({ label, style }, index): uPlot.Series => ({
          label,
          stroke: COLOURS[index % COLOURS.length],
          width: 2,
          ...(style === "dots" && { paths: () => null }),
          dash: style === "dashed" ? [7, 6] : [],
          points:
            style === "dots"
              ? { show: true, size: 4, width: 1, fill: COLOURS[index % COLOURS.length] }
              : { show: (plot) => plot.data[0].length === 1 },
          value: (_, value) => formatNumber(value ?? undefined, 4),
        })),
      ],
    };
  }
}
