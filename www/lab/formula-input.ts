// A text box for a formula: typeset as it is typed, with an error marked where it is.

import { html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import { unsafeHTML } from "lit/directives/unsafe-html.js";
import { type ProblemError, typeset } from "../library/pinnlab.js";
import { Part } from "./part.js";

/** A formula, typeset. It keeps the last one that parsed while another is half typed. */
@customElement("pinn-math")
export class TypesetFormula extends Part {
  @property() text = "";
  @state() private markup = "";

  protected override willUpdate(changed: PropertyValues<this>): void {
    const { text } = this;
    if (!changed.has("text")) return;
    const show = (markup?: string): void => {
      if (text === this.text) this.markup = markup ?? (text.trim() ? this.markup : "");
    };
    typeset(text).then(show, () => show());
  }

  protected override render(): unknown {
    // The markup is built from parsed tokens, none of which can hold HTML.
    return unsafeHTML(this.markup);
  }
}

@customElement("pinn-formula")
export class FormulaInput extends Part {
  @property() value = "";
  @property() label = "";
  @property() placeholder = "";
  @property({ type: Boolean }) typeset = false;
  @property({ attribute: false }) error: ProblemError | undefined;

  protected override render(): TemplateResult {
    const characters = Array.from(this.value);
    const [start, end] = this.error?.span ?? [0, 0];
    const marks = html`${characters.slice(0, start).join("")}<mark>${characters.slice(start, end).join("") || " "}</mark>${characters.slice(end).join("")}`;
    return html`
      <span class="box">
        <textarea
          rows="1"
          spellcheck="false"
          autocapitalize="off"
          aria-label=${this.label}
          aria-invalid=${this.error ? "true" : "false"}
          placeholder=${this.placeholder}
          .value=${live(this.value)}
          @keydown=${submitOnEnter}
        ></textarea>
        <span class="marks" aria-hidden="true">${this.error?.span ? marks : `${this.value} `}</span>
      </span>
      ${this.typeset ? html`<pinn-math .text=${this.value}></pinn-math>` : nothing}
      ${this.error ? html`<p class="error" role="alert">${this.error.message}</p>` : nothing}
    `;
  }
}

function submitOnEnter(event: KeyboardEvent): void {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  (event.target as HTMLTextAreaElement).form?.requestSubmit();
}
