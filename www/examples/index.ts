// The shipped problems. Their names are permanent, since pages embed them by name.

import type { Problem, Settings } from "../library/pinnlab.js";
import allenCahn from "./allen-cahn.json";
import annulusWave from "./annulus-wave.json";
import aquifer1d from "./aquifer-1d.json";
import aquifer2d from "./aquifer-2d.json";
import aquifer3d from "./aquifer-3d.json";
import aquiferLens from "./aquifer-lens.json";
import aquiferWell from "./aquifer-well.json";
import breather from "./breather.json";
import burgers from "./burgers.json";
import darcy1d from "./darcy-1d.json";
import darcy2d from "./darcy-2d.json";
import darcy2dSum from "./darcy-2d-sum.json";
import darcy3d from "./darcy-3d.json";
import darcy3dSum from "./darcy-3d-sum.json";
import darcyFront from "./darcy-front.json";
import elastodynamics from "./elastodynamics.json";
import heat from "./heat.json";
import kinkAntikink from "./kink-antikink.json";
import kinkKink from "./kink-kink.json";
import poissonHoles from "./poisson-holes.json";
import wave from "./wave.json";
import waveRungeKutta from "./wave-runge-kutta.json";

/** What the page reads from a problem's `meta`. */
export interface Extras {
  /** Settings that belong to the example, such as its method. */
  settings?: Settings;
  /** A published way of training it. */
  recipe?: { name: string; settings: Settings };
}

export const GROUPS = {
  Aquifers: {
    "aquifer-2d": aquifer2d,
    "aquifer-well": aquiferWell,
    "aquifer-lens": aquiferLens,
    "aquifer-1d": aquifer1d,
    "aquifer-3d": aquifer3d,
  },
  "Manufactured Darcy flow (Guo et al.)": {
    "darcy-1d": darcy1d,
    "darcy-2d": darcy2d,
    "darcy-2d-sum": darcy2dSum,
    "darcy-3d": darcy3d,
    "darcy-3d-sum": darcy3dSum,
    "darcy-front": darcyFront,
  },
  "Waves (Mishra et al.)": {
    wave,
    "wave-runge-kutta": waveRungeKutta,
    breather,
    "kink-kink": kinkKink,
    "kink-antikink": kinkAntikink,
    "annulus-wave": annulusWave,
    elastodynamics,
  },
  Others: {
    burgers,
    heat,
    "allen-cahn": allenCahn,
    "poisson-holes": poissonHoles,
  },
} as unknown as Record<string, Record<string, Problem>>;

export const EXAMPLES = new Map(Object.values(GROUPS).flatMap((group) => Object.entries(group)));

export function extrasOf(problem: Problem): Extras {
  // `meta` may hold anything.
  const objectIn = <Own>(value: unknown): Own | undefined =>
    typeof value === "object" ? ((value as Own) ?? undefined) : undefined;
  const { settings, recipe } = objectIn<Extras>(problem.meta) ?? {};
  return {
    settings: objectIn(settings),
    recipe: objectIn(recipe?.settings) && typeof recipe?.name === "string" ? recipe : undefined,
  };
}
