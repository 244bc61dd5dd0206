// npm run bench [-- SECTION...] prints the tables of docs/benchmarks.md.

import { buildAll } from "./steps.js";

const SECTIONS = ["speed", "papers", "recipes", "problems", "launches"];
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !SECTIONS.includes(name));
if (unknown) {
  console.error(`There is no section "${unknown}". Use any of: ${SECTIONS.join(", ")}.`);
  process.exit(1);
}
await buildAll();
const sections = {
  ...(await import("../bench/speed.js")),
  ...(await import("../bench/accuracy.js")),
  ...(await import("../bench/launches.js")),
};
for (const [name, section] of Object.entries(sections)) {
  if (asked.length === 0 || asked.includes(name)) await section();
}
