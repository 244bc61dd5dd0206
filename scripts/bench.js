// npm run bench [-- SECTION...] prints the tables of docs/benchmarks.md.

import { buildAll } from "./steps.js";

const SECTIONS = [
  "race",
  "peers",
  "kernel",
  "features",
  "page",
  "papers",
  "recipes",
  "networks",
  "problems",
  "aquifers",
  "tuning",
  "launches",
];
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !SECTIONS.includes(name));
if (unknown) {
  console.error(`There is no section "${unknown}". Use any of: ${SECTIONS.join(", ")}.`);
  process.exit(1);
}
await buildAll();
const sections = {
  race: (await import("../bench/peers/race.js")).race,
  ...(await import("../bench/peers/steps.js")),
  ...(await import("../bench/kernel.js")),
  ...(await import("../bench/features.js")),
  ...(await import("../bench/page.js")),
  ...(await import("../bench/accuracy.js")),
  ...(await import("../bench/aquifers.js")),
  tuning: (await import("../bench/tuning.js")).tuning,
  ...(await import("../bench/launches.js")),
};
for (const [name, section] of Object.entries(sections)) {
  if (asked.length === 0 || asked.includes(name)) await section();
}
