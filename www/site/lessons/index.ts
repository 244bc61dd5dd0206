// The lessons, in order. They are fetched when one is opened.

import { html, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { aquifers } from "./aquifers.js";
import { loss } from "./loss.js";
import { optimizers } from "./optimizers.js";
import { search } from "./search.js";
import { time } from "./time.js";
import { wrongAnswer } from "./wrong-answer.js";
import "./lesson.js";

const LESSONS = [loss, aquifers, optimizers, wrongAnswer, time, search];

/** A lesson by its number from 1, or else the list of them. */
export function lessonView(number: number): TemplateResult {
  const lesson = LESSONS[number - 1];
  if (!lesson) {
    return html`<h2>Lessons</h2>
      <p>Each takes about ten minutes. Its highlighted numbers come from runs in your own browser.</p>
      <div class="cards">
        ${LESSONS.map(({ title, summary }, index) => html`<a href="#lesson-${index + 1}"><b>${index + 1}. ${title}</b>${summary}</a>`)}
      </div>`;
  }
  const next = LESSONS[number];
  return html`${keyed(number, html`<pinn-lesson .lesson=${lesson}></pinn-lesson>`)}
    <p class="turn">
      <a href="#lessons">All lessons</a>${next && html`<a href="#lesson-${number + 1}">Next: ${next.title}</a>`}
    </p>`;
}
