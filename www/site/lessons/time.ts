import { html } from "lit";
import type { Lesson } from "./lesson.js";

export const time: Lesson = {
  title: "Continuous against discrete time",
  summary: "Time as one more input, or as the stages of a Runge–Kutta step.",
  body: ({ lab, read, ask }) =>
    html`<p>
        The simplest way to treat time is as one more input. One network then covers all of space and time at once, and
        the initial condition is just another term of the loss.
      </p>
      ${lab("whole", { problem: "wave", settings: { method: "collocation", effort: "quick" } })}
      <p>
        That reached an error of ${read("whole", (report) => report.error)}. Mishra and co-workers also use
        <b>discrete time</b>: a network of space alone gives the solution at each stage of one implicit Runge–Kutta
        step, and a polynomial joins the stages. Here is one step with too few.
      </p>
      ${lab("few", { problem: "wave", settings: { method: "runge-kutta", stages: 8, steps: 1, effort: "quick" } })}
      <p>
        With ${read("few", (report) => String(report.settings.stages))} stages the error is
        ${read("few", (report) => report.error)}. Now let the solver add stages and steps as it needs them.
      </p>
      ${lab("enough", { problem: "wave", settings: { method: "runge-kutta", effort: "quick" } })}
      <p>
        It took ${read("enough", (report) => `${report.settings.steps} × ${report.settings.stages}`)} stages, and
        reached ${read("enough", (report) => report.error)}. Marching costs more on this wave, but it cannot lose the
        initial condition, as one network can over a long time.
      </p>
      ${ask("Why did the step with few stages fail?", ["Its network had too few neurons", "Its polynomial in time cannot follow so many oscillations", "Implicit steps are unstable"], 1, "The stages fix the polynomial's degree, however good the network is in space.")}
      ${ask("Which form makes the present depend only on the past?", ["Continuous time", "Discrete time"], 1, "Each step starts from the last one's end. One network fits all times together.")}`,
};
