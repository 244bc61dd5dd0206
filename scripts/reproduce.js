// npm run reproduce [-- --full] reruns both papers' experiments, and writes docs/reproduction.md.

import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { table } from "../bench/reproduce/shared.js";
import { buildAll } from "./steps.js";

const { values } = parseArgs({ options: { full: { type: "boolean", default: false } } });
await buildAll();
const [guo, mishra] = [await import("../bench/reproduce/guo.js"), await import("../bench/reproduce/mishra.js")];
const ofGuo = [await guo.finiteDifferences(), await guo.fields(), await guo.searches()];
const ofMishra = [await mishra.transient(values.full)];
const rows = Object.entries({ Guo: ofGuo, Mishra: ofMishra }).flatMap(([paper, sections]) =>
  sections
    .flatMap(({ claims }) => claims)
    .map(({ claim, held, evidence }) => [paper, claim, held ? "held" : "did not hold", evidence]),
);
const page = `# Reproducing the papers

\`npm run reproduce\` reruns both papers' experiments and writes this page. It keeps each result in \`target/reproduce\`,
so it can be stopped and run again; delete that folder to start afresh. "Recipe" is a paper's own network and optimisers,
and "default" is \`solve\` with no settings. Errors are relative L2 errors, with seed 0. The recipes have
a fixed number of iterations, so each verdict is for this budget and this seed.

${table(["Paper", "Claim", "Here it", "Evidence"], rows)}

${[...ofGuo, ...ofMishra].map(({ text }) => text).join("\n\n")}
`;
writeFileSync("docs/reproduction.md", page);
console.log("The results are in docs/reproduction.md.");
