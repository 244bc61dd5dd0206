import { html } from "lit";
import { type Lesson, lossOf } from "./lesson.js";

const problem = {
  title: "A string near resonance",
  domain: { x: [0, 1] },
  define: { d: 0.002, U: "sin(pi*x) + sin(2pi*x)" },
  unknowns: ["u"],
  equations: ["u_xx + pi^2*(1 + d)*u = pi^2*(d*U - 3*sin(2pi*x))"],
  conditions: [{ on: "boundary", holds: "u = 0" }],
  exact: { u: "U" },
  controls: { "define.d": { min: 0.001, max: 1, log: true, label: "Distance from resonance" } },
};

export const wrongAnswer: Lesson = {
  title: "A small loss with a wrong answer",
  summary: "The loss measures the equation's misfit, which is not the error.",
  body: ({ lab, read, ask }) =>
    html`<p>
        It is tempting to stop when the loss is small. Here a string is driven very near its lowest resonance, and a
        network trains by Adam and L-BFGS, as in most papers.
      </p>
      ${lab("short", {
        problem,
        controls: "define.d",
        settings: {
          network: { layers: [12, 12] },
          optimizers: [
            { kind: "adam", iterations: 500, rate: 0.01 },
            { kind: "lbfgs", iterations: 100 },
          ],
        },
      })}
      <p>
        The loss is ${read("short", lossOf)}, the error is ${read("short", (report) => report.error)}, and the check
        says ${read("short", (_, check) => check.verdict)}. Look at the error's shape: it is the resonant mode. The
        equation hardly reacts to that shape, so the residual hardly shows it. Move the slider away from resonance, and
        compare the two numbers again.
      </p>
      <p>
        The cure is a far smaller residual, or at least a second opinion. This is the same problem by pinnlab's default.
      </p>
      ${lab("long", { problem, settings: { effort: "quick" } })}
      <p>
        Now the loss is ${read("long", lossOf)}, the error is ${read("long", (report) => report.error)}, and the check
        says ${read("long", (_, check) => check.verdict)}.
      </p>
      ${ask("What turns a residual into an error?", ["The inverse of the equation's operator", "The learning rate", "The number of layers"], 0, "The error solves the same equation with the residual for its source, and near resonance that amplifies it.")}
      ${ask("With no exact answer, what best shows that a result is right?", ["A loss that has stopped falling", "A smooth picture", "Agreement with an independent method"], 2, "Finite differences share none of the network's weaknesses, and estimate their own error.")}`,
};
