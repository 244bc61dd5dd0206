// Gives a link, an iframe and the element's snippet, with the controls that a teacher chooses.

import { html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { fileName, save } from "../export/save.js";
import { home } from "../library/assets.js";
import { controlsOf } from "./controls.js";
import { Dialog } from "./dialog.js";
import { Drawing } from "./drawing.js";
import { TOOLS } from "./side.js";
import { isModest, type LabState, toFile, toFragment } from "./state.js";
import { toggle } from "./widgets.js";

/** For an attribute in double quotes. */
function escape(text: string): string {
  return text.replace(/[&"<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

function elementSnippet({ problem, settings, controls }: LabState, src: string | undefined): string {
  const attributes = [
    src && `src="${escape(src)}"`,
    Object.keys(settings).length > 0 && `settings="${escape(JSON.stringify(settings))}"`,
    controls && `controls="${escape(controls.join(" "))}"`,
    isModest(settings) && "autorun",
  ];
  const child = src
    ? ""
    : `\n<script type="application/json">${JSON.stringify(problem).replaceAll("<", "\\u003c")}</script>\n`;
  const script = `<script type="module" src="${escape(new URL("pinn-lab.js", home()).href)}"></script>`;
  return `${script}\n<${["pinn-lab", ...attributes.filter(Boolean)].join(" ")}>${child}</pinn-lab>`;
}

@customElement("pinn-share")
export class ShareDialog extends Dialog {
  @property({ attribute: false }) state!: LabState;
  @state() private hiddenControls: string[] | undefined;
  @state() private copied = "";
  readonly #link = new Drawing<[LabState, string | undefined]>(this);

  get #offers(): [string, string][] {
    const paths = controlsOf(this.state.problem, this.state.controls, true).map(({ path, label }): [string, string] => [
      path,
      label,
    ]);
    return [...paths, ...Object.entries(TOOLS)];
  }

  protected override willUpdate(): void {
    const names = this.#offers.map(([name]) => name);
    const hidden = (this.hiddenControls ??= names.filter((name) => this.state.controls?.includes(name) === false));
    const shared = {
      ...this.state,
      controls: hidden.length > 0 ? names.filter((name) => !hidden.includes(name)) : this.state.controls && names,
    };
    this.#link.request([this.state, hidden], async () => [shared, await toFragment(shared)]);
  }

  #snippet(label: string, text: string): TemplateResult {
    const copy = async ({ target }: Event): Promise<void> => {
      (target as HTMLElement).parentElement?.querySelector("textarea")?.select();
      // A frame may be denied the clipboard. The text is then left selected.
      this.copied = await Promise.resolve()
        .then(() => navigator.clipboard.writeText(text))
        .then(
          () => `${label} copied.`,
          () => "Press Ctrl+C or ⌘C to copy.",
        );
    };
    return html`<div class="snippet">
      <b>${label}</b><button type="button" aria-label="Copy: ${label}" @click=${copy}>Copy</button>
      <textarea readonly rows="2" aria-label=${label} .value=${text}></textarea>
    </div>`;
  }

  #results([shared, fragment]: [LabState, string | undefined]): TemplateResult {
    const [link, name] = [`${home()}${fragment}`, fileName(shared.problem, "json")];
    if (!fragment) {
      return html`<p>
          This is too large for a link. Share it as a file, which students drop on the page, or put that beside your own
          page.
        </p>
        <button type="button" class="primary" @click=${() => save(name, toFile(shared))}>Save as a file</button>
        ${this.#snippet("Element", elementSnippet(shared, name))}`;
    }
    const frame = `<iframe src="${escape(link)}" title="${escape(shared.problem.title ?? "pinnlab")}" width="100%" height="720" style="border: 0"></iframe>`;
    return html`${this.#snippet("Link", link)}${this.#snippet("Iframe", frame)}${this.#snippet("Element", elementSnippet(shared, undefined))}
    ${shared.problem.exact ? html`<p class="note">These hold the whole problem, so a student can read its exact answer.</p>` : nothing}`;
  }

  protected override render(): TemplateResult {
    const hidden = this.hiddenControls ?? [];
    const offer = ([name, label]: [string, string]): TemplateResult =>
      toggle(
        label,
        !hidden.includes(name),
        (isOn) => (this.hiddenControls = isOn ? hidden.filter((own) => own !== name) : [...hidden, name]),
      );
    return this.frame(
      "Share",
      html`<fieldset class="toolbar">
          <legend>Students get</legend>
          ${this.#offers.map(offer)}
        </fieldset>
        ${this.#link.value && this.#results(this.#link.value)}
        <p class="note" role="status">${this.copied}</p>`,
    );
  }
}
