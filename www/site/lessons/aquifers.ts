import { html } from "lit";
import type { Lesson } from "./lesson.js";

export const aquifers: Lesson = {
  title: "Random aquifers",
  summary: "What heterogeneity does to flow, and why one field is not enough.",
  body: ({ lab, read, ask }) =>
    html`<p>
        Nobody knows the conductivity K at every point of an aquifer. Hydrogeologists treat ln K as a random field: its
        <b>variance</b> says how much it varies, and its <b>correlation length</b> over what distance. A seed picks one
        field of the many that fit.
      </p>
      <p>
        Raise the variance, and watch the streamlines. Then draw a few new seeds, and read the table of conductivities
        each time.
      </p>
      ${lab("plane", { problem: "aquifer-2d", controls: "fields.K.variance fields.K.length fields.K.seed", views: "flow field ensemble" })}
      <p>
        This field passes ${read("plane", (report) => report.budget?.exchanges[0].inflow)} m²/d by the network, and
        ${read("plane", (_, check) => check.reference?.report.budget?.exchanges[0].inflow)} by finite differences.
        Another seed gives another figure. The <b>Monte Carlo</b> tab solves many, and maps how uncertain the head is.
      </p>
      ${ask("In a plane, the effective conductivity is nearest to which mean?", ["Harmonic", "Geometric", "Arithmetic"], 1, "Water can go round a tight spot, but cannot stay in the best material all the way.")}
      ${ask("Where is the head least certain?", ["At the two faces with given heads", "Midway between them", "Equally everywhere"], 1, "Every field has the same head on those faces, and the variance grows away from them.")}
      <p>In a column the water has no way round. Compare the effective conductivity with the means again.</p>
      ${lab("column", { problem: "aquifer-1d", controls: "fields.K.variance fields.K.seed", views: "flow" })}
      ${ask("Where does the head fall fastest?", ["Where K is lowest", "Where K is highest"], 0, "The flux is the same everywhere, so the slope is inversely proportional to K.")}`,
};
