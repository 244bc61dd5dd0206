// What lessons are made of: labs, numbers read from their runs, and questions.

import { html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { Part } from "../../lab/part.js";
import type { PinnLab } from "../../lab/pinn-lab.js";
import type { Check, Problem, Report, Settings } from "../../library/pinnlab.js";
import { formatNumber } from "../../plots/format.js";

export interface Lab {
  /** An example's name, or a problem. */
  problem: string | Problem;
  settings?: Settings;
  controls?: string;
  views?: string;
}

export interface Kit {
  lab: (id: string, lab: Lab) => TemplateResult;
  /** Something about the latest run of a lab, once there is one. */
  read: (id: string, pick: (report: Report, check: Check) => number | string | undefined) => TemplateResult;
  /** `right` is the index of the right one among `answers`. */
  ask: (question: string, answers: string[], right: number, why: string) => TemplateResult;
}

export interface Lesson {
  title: string;
  summary: string;
  body(kit: Kit): TemplateResult;
}

export const lossOf = ({ terms }: Report): number => terms.reduce((sum, { residual }) => sum + residual ** 2, 0);

@customElement("pinn-lesson")
export class LessonPage extends Part {
  @property({ attribute: false }) lesson!: Lesson;
  @state() private results: Record<string, [Report, Check] | undefined> = {};
  @state() private chosen: Record<string, number | undefined> = {};

  readonly #kit: Kit = {
    lab: (id, { problem, settings = {}, controls = "", views = "solution" }) => {
      const hear = ({ target, detail }: CustomEvent<Report>): void =>
        void (this.results = { ...this.results, [id]: [detail, (target as PinnLab).run?.check as Check] });
      const [example, src] =
        typeof problem === "string"
          ? [problem]
          : [undefined, `data:application/json,${encodeURIComponent(JSON.stringify(problem))}`];
      return html`<pinn-lab
        autorun
        .example=${example}
        .src=${src}
        .settings=${JSON.stringify(settings)}
        .controls=${controls}
        .views=${views}
        @solved=${hear}
      ></pinn-lab>`;
    },
    read: (id, pick) => {
      const value = this.results[id] && pick(...this.results[id]);
      return html`<mark>${typeof value === "number" ? formatNumber(value, 2) : (value ?? "…")}</mark>`;
    },
    ask: (question, answers, right, why) => {
      const chosen = this.chosen[question];
      const answer = (text: string, index: number): TemplateResult =>
        html`<label
          ><input
            type="radio"
            name=${question}
            @change=${() => (this.chosen = { ...this.chosen, [question]: index })}
          />
          ${text}</label
        >`;
      return html`<fieldset>
        <legend>${question}</legend>
        ${answers.map(answer)}
        <p role="status">
          ${chosen === undefined ? nothing : chosen === right ? html`<b>Right.</b> ${why}` : "Not quite. Try it in the lab above."}
        </p>
      </fieldset>`;
    },
  };

  protected override render(): TemplateResult {
    return html`<h2>${this.lesson.title}</h2>
      ${this.lesson.body(this.#kit)}`;
  }
}
