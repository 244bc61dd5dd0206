import { html } from "lit";
import type { Lesson } from "./lesson.js";

const problem = {
  title: "A loaded string",
  domain: { x: [0, 1] },
  define: { k: 6 },
  unknowns: ["u"],
  equations: ["u_xx = -k^2*sin(k*x)"],
  conditions: [
    { on: "x = 0", holds: "u = 0" },
    { on: "x = 1", holds: "u = 1" },
  ],
  exact: { u: "sin(k*x) + (1 - sin(k))*x" },
  controls: { "define.k": { min: 1, max: 30, step: 1, label: "Wavenumber k" } },
};

export const loss: Lesson = {
  title: "What a physics-informed network minimises",
  summary: "No data and no answer: only how badly a guess breaks the equation.",
  body: ({ lab, read, ask }) =>
    html`<p>
        A network is a formula with adjustable weights, so it can be differentiated exactly. Put it into a differential
        equation, and the two sides will differ. That difference is the <b>residual</b>. The <b>loss</b> adds the mean
        squared residual of the equation, at points inside, to that of each condition, at points on the boundary.
      </p>
      <p>
        Press <b>Reset</b> to see the untrained network, and then <b>Step</b> a few times. Watch the residual and each
        term of the loss.
      </p>
      ${lab("string", { problem, controls: "define.k", settings: { network: { layers: [10, 10] }, optimizers: [{ kind: "gauss-newton", iterations: 60 }] } })}
      <p>
        After ${read("string", (report) => String(report.iterations))} iterations the equation's scaled residual is
        ${read("string", (report) => report.terms[0].residual)}, and the error against the exact answer is
        ${read("string", (report) => report.error)}. Training never saw that answer. Now raise k, and see how many waves
        this small network can hold.
      </p>
      ${ask("What does training need to be told?", ["Samples of the answer", "The equation and its conditions", "A mesh"], 1, "The exact answer here only measures the error.")}
      ${ask("Suppose the conditions were left out of the loss. What would happen?", ["The loss could not fall", "Nothing would change", "The loss would fall, and the answer would be off by a straight line"], 2, "Adding a + bx leaves the second derivative as it is, so only the conditions can rule that out.")}`,
};
