import { html } from "lit";
import type { OptimizerSettings } from "../../library/pinnlab.js";
import type { Lab, Lesson } from "./lesson.js";

const by = (...optimizers: OptimizerSettings[]): Lab => ({
  problem: "darcy-1d",
  settings: { network: { layers: [12, 12] }, points: { interior: 512 }, optimizers },
});

export const optimizers: Lesson = {
  title: "Why optimisers matter",
  summary: "One network and one loss, trained in three ways.",
  body: ({ lab, read, ask }) =>
    html`<p>
        These three labs have the same problem, the same size of network and the same loss. Only the optimiser differs.
        <b>Adam</b> follows the gradient, with a step size for each weight.
      </p>
      ${lab("adam", by({ kind: "adam", iterations: 3000, rate: 0.003 }))}
      <p>
        It reached an error of ${read("adam", (report) => report.error)} with ${read("adam", (report) => report.work)}
        GFLOP of work. Derivatives in the loss make its valleys long and narrow, and a gradient points across them.
        <b>L-BFGS</b> learns their curvature from its last steps.
      </p>
      ${lab("lbfgs", by({ kind: "adam", iterations: 300, rate: 0.003 }, { kind: "lbfgs", iterations: 1500 }))}
      <p>
        That gave ${read("lbfgs", (report) => report.error)} with ${read("lbfgs", (report) => report.work)} GFLOP. The
        loss is a sum of squares, so <b>Gauss–Newton</b> can compute the curvature outright, at the price of a linear
        system in every step.
      </p>
      ${lab("newton", by({ kind: "gauss-newton", iterations: 150 }))}
      <p>
        It reached ${read("newton", (report) => report.error)} with ${read("newton", (report) => report.work)} GFLOP, in
        only ${read("newton", (report) => String(report.iterations))} iterations.
      </p>
      ${ask("What limited Adam?", ["The network was too small", "There were too few points", "The shape of the loss"], 2, "The same network and number of points did far better under another optimiser.")}
      ${ask("Why is Gauss–Newton not used for very large networks?", ["Its cost grows with the cube of the number of weights", "It needs the exact answer", "It works only on linear equations"], 0, "Each step factors a matrix with a row and a column for every weight.")}`,
};
