import { html } from "lit";
import type { Lesson } from "./lesson.js";

export const search: Lesson = {
  title: "Search and transfer",
  summary: "Let trials choose the network, and reuse it on the next problem.",
  body: ({ lab, read, ask }) =>
    html`<p>
        How many layers, neurons, iterations and points? Guo and co-workers let trials decide. They first
        <b>screen</b> the settings to find the few that matter, then <b>search</b> those, and then <b>transfer</b> the
        winner to other fields.
      </p>
      <p>Choose the small size if you are short of time, and run the steps in order. Any trial can be opened.</p>
      ${lab("study", { problem: "darcy-1d", views: "search solution" })}
      <p>
        The network shown has layers ${read("study", (report) => report.settings.network?.layers?.join(", "))} and an
        error of ${read("study", (report) => report.error)}. Open the winner, and then a poor trial, and this sentence
        follows.
      </p>
      ${ask("On the Morris plot, a setting lies far to the right and high up. What does that mean?", ["It hardly matters", "It matters, in the same way everywhere", "It matters, and its effect depends on the other settings or on luck"], 2, "μ* is the size of its effect, and σ is how much that effect varies.")}
      ${ask("The warm curves start near where the cold ones end. Why is that no fair test of transfer?", ["The manufactured head is the same for every field", "The cold runs have fewer weights", "The warm runs use the exact answer"], 0, "The warm network already holds the answer. Run the same steps on the breather, whose answer does change.")}`,
};
