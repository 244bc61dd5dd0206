// Groups of shares from 0 to 1, as bars.

import { css, html, LitElement, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import { type Printable, Sheet } from "./sheet.js";

const [LEFT, WIDTH, ROW] = [64, 340, 20];

@customElement("pinn-bars")
export class BarPlot extends LitElement implements Printable {
  static override styles = css`
    div {
      display: grid;
      grid-template-columns: auto 1fr auto;
      gap: 0 8px;
      align-items: center;
      margin-bottom: 10px;
      color: var(--muted);
    }
    b {
      grid-column: 1 / -1;
      color: var(--ink);
    }
    meter {
      width: 100%;
      height: 22px;
    }
    meter::-webkit-meter-optimum-value {
      background: var(--accent);
    }
    meter::-moz-meter-bar {
      background: var(--accent);
    }
  `;

  @property({ attribute: false }) groups: { name: string; shares: Record<string, number> }[] = [];

  print(title: string): HTMLCanvasElement {
    const rows = this.groups.reduce((sum, { shares }) => sum + 1 + Object.keys(shares).length, 0);
    const sheet = new Sheet(LEFT + WIDTH + 48, 44 + ROW * rows, title);
    let y = 26;
    for (const { name, shares } of this.groups) {
      sheet.text(name, 12, (y += ROW), "left", "600 12px");
      for (const [kind, share] of Object.entries(shares)) {
        sheet.text(kind, 12, (y += ROW), "left");
        sheet.text(share.toFixed(2), LEFT + WIDTH + 8, y, "left");
        Object.assign(sheet.pen, { fillStyle: Sheet.LINE }).fillRect(LEFT, y - 6, WIDTH, 12);
        Object.assign(sheet.pen, { fillStyle: Sheet.ACCENT }).fillRect(LEFT, y - 6, WIDTH * share, 12);
      }
    }
    return sheet.canvas;
  }

  protected override render(): TemplateResult[] {
    const bar = ([kind, share]: [string, number]): TemplateResult =>
      html`<span>${kind}</span><meter aria-label=${kind} value=${share}></meter><span>${share.toFixed(2)}</span>`;
    return this.groups.map(
      ({ name, shares }) =>
        html`<div role="group" aria-label=${name}><b>${name}</b>${Object.entries(shares).map(bar)}</div>`,
    );
  }
}
