import { html, type TemplateResult } from "lit";
import { Part } from "./part.js";

/** A modal dialog, which opens when it is drawn and fires `close`. */
export class Dialog extends Part {
  protected override firstUpdated(): void {
    this.querySelector("dialog")?.showModal();
  }

  protected frame(title: string, body: TemplateResult): TemplateResult {
    return html`<dialog aria-label=${title} @close=${() => this.dispatchEvent(new Event("close"))}>
      <form method="dialog" class="toolbar">
        <h2>${title}</h2>
        <button>Close</button>
      </form>
      ${body}
    </dialog>`;
  }
}
