// npm runs this when it installs from git and when it packs. It builds the library, without WebGPU or the site.

import { buildLibrary } from "./steps.js";

await buildLibrary();
