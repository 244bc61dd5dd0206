// A white canvas on which a plot is drawn for a PNG file.

import { formatWithin } from "./format.js";
import { barTicks, SCHEMES, type Scheme, shareOf } from "./scales.js";

export interface Printable {
  print(title: string): HTMLCanvasElement;
}

const DENSITY = 2;

export class Sheet {
  static readonly ACCENT = "#1f63c4";
  static readonly LINE = "#dde2ea";
  readonly canvas = document.createElement("canvas");
  readonly pen: CanvasRenderingContext2D;

  constructor(width: number, height: number, title: string) {
    [this.canvas.width, this.canvas.height] = [DENSITY * width, DENSITY * height];
    this.pen = this.canvas.getContext("2d") as CanvasRenderingContext2D;
    this.pen.scale(DENSITY, DENSITY);
    this.pen.fillStyle = "#fff";
    this.pen.fillRect(0, 0, width, height);
    this.text(title, 12, 18, "left", "600 15px");
  }

  text(text: string, x: number, y: number, align: CanvasTextAlign = "center", font = "12px"): void {
    Object.assign(this.pen, {
      fillStyle: "#1b2330",
      textAlign: align,
      textBaseline: "middle",
      font: `${font} system-ui, sans-serif`,
    });
    this.pen.fillText(text, x, y);
  }

  /** A colour bar, with its ticks and its label, 44 high. */
  bar(scheme: Scheme, range: [number, number], label: string, x: number, y: number, width: number): void {
    const gradient = this.pen.createLinearGradient(x, 0, x + width, 0);
    for (let stop = 0; stop <= 16; stop++) gradient.addColorStop(stop / 16, SCHEMES[scheme](stop / 16));
    this.pen.fillStyle = gradient;
    this.pen.fillRect(x, y, width, 10);
    barTicks(range).forEach((value, index) =>
      this.text(
        formatWithin(value, range),
        x + width * shareOf(value, range),
        y + 20,
        (["left", "center", "right"] as const)[index],
      ),
    );
    this.text(label, x + width / 2, y + 36, "center", "italic 12px");
  }
}
