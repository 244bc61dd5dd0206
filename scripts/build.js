import { buildAll } from "./steps.js";

await buildAll();
console.log("The library is in pkg/, and the site is in dist/.");
