// A box with slices and an isosurface, which dragging or the arrow keys turn.

import { ticks } from "d3-array";
import { css, html, LitElement, type PropertyValues, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { formatWithin } from "./format.js";
import { barTicks, SCHEMES, type Scheme } from "./scales.js";
import type { Picture } from "./scene.js";
import { type Printable, Sheet } from "./sheet.js";

export interface VolumeData {
  axes: { label: string; range: [number, number] }[];
  /** Each is a square of values over the other two axes. */
  slices: { axis: number; share: number; values: Float64Array }[];
  /** A cube of values, with x varying fastest. */
  surface: { values: Float64Array; level: number } | undefined;
  range: [number, number];
  scheme: Scheme;
  bar: string;
  isStretched: boolean;
  /** The eye's angle about z and above the plane of x and y, in radians. */
  angles: [number, number];
}

const [WIDTH, HEIGHT] = [960, 720];

/** Fires `turn` with new angles. */
@customElement("pinn-volume")
export class VolumePlot extends LitElement implements Printable {
  static override styles = css`
    canvas {
      width: 100%;
      cursor: grab;
      touch-action: pan-y;
    }
    .bar {
      height: 10px;
      border-radius: 3px;
    }
    p {
      display: flex;
      justify-content: space-between;
      margin: 2px 0;
      color: var(--muted);
      font-size: 11px;
    }
  `;

  @property({ attribute: false }) data!: VolumeData;
  @property() label = "";
  @state() private picture: Picture | undefined;
  @state() private failure = "";

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.picture?.dispose();
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    const [{ data }, before] = [this, changed.get("data")];
    if (!changed.has("data") || before?.slices === data.slices) return;
    import("./scene.js").then(
      ({ Picture }) => (this.picture?.dispose(), (this.picture = new Picture(data))),
      () => (this.failure = "The 3-D code could not be downloaded."),
    );
  }

  #turn(across: number, up: number): void {
    const [turn, tilt] = this.data.angles;
    this.dispatchEvent(
      new CustomEvent("turn", { detail: [turn - across, Math.min(1.5, Math.max(-1.5, tilt + up))], bubbles: true }),
    );
  }

  protected override render(): TemplateResult {
    const { range, scheme, bar, slices, surface } = this.data;
    const [low, , high] = barTicks(range).map((end) => formatWithin(end, range));
    const summary = `${this.label}, from ${low} to ${high}, on ${slices.length} slices${surface ? ` and its surface at ${formatWithin(surface.level, range)}` : ""}. Arrow keys turn it.`;
    const press = (event: KeyboardEvent): void => {
      const way = { ArrowLeft: [-0.2, 0], ArrowRight: [0.2, 0], ArrowUp: [0, -0.2], ArrowDown: [0, 0.2] }[event.key];
      if (!way) return;
      event.preventDefault();
      this.#turn(way[0], way[1]);
    };
    const drag = (event: PointerEvent): void =>
      void (event.buttons && this.#turn(event.movementX / 120, event.movementY / 120));
    return html`<canvas
        width=${WIDTH}
        height=${HEIGHT}
        role="img"
        tabindex="0"
        aria-label=${summary}
        @keydown=${press}
        @pointermove=${drag}
      ></canvas>
      <div
        class="bar"
        style="background: linear-gradient(to right, ${ticks(0, 1, 10).map(SCHEMES[scheme]).join()})"
      ></div>
      <p><span>${low}</span><i>${this.failure || bar}</i><span>${high}</span></p>`;
  }

  protected override updated(): void {
    const pen = this.renderRoot.querySelector("canvas")?.getContext("2d");
    if (!pen || !this.picture || this.failure) return;
    pen.reset();
    try {
      const place = this.picture.draw(pen, this.data.angles);
      Object.assign(pen, {
        fillStyle: "#7a869a",
        font: "24px system-ui, sans-serif",
        textAlign: "center",
        textBaseline: "middle",
      });
      // x and y are marked along the lower edges that face the eye, and z along an edge at the side.
      const [turn] = this.data.angles;
      const near = [Math.sin(turn) > 0 ? 1.09 : -0.09, Math.cos(turn) > 0 ? -0.14 : 1.14, -0.08];
      this.data.axes.forEach(({ label, range }, axis) => {
        const edge = axis === 2 ? [1 - near[0], near[1], 0] : near;
        [formatWithin(range[0], range), label, formatWithin(range[1], range)].forEach((text, step) =>
          pen.fillText(text, ...place(edge.with(axis, 0.04 + 0.46 * step))),
        );
      });
    } catch {
      this.failure = "This browser has no WebGL. The other tabs show slices.";
    }
  }

  print(title: string): HTMLCanvasElement {
    const [sheet, { scheme, range, bar }] = [new Sheet(640, 570, title), this.data];
    sheet.pen.drawImage(this.renderRoot.querySelector("canvas") as HTMLCanvasElement, 0, 30, 640, 480);
    sheet.bar(scheme, range, bar, 40, 516, 560);
    return sheet.canvas;
  }
}
