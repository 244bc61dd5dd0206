// Labels with the units that a problem states, or that follow from those.

import type { Problem } from "../library/pinnlab.js";

const POWERS = ["", "", "²", "³"];

function stated(problem: Problem, name: string): string | undefined {
  return Object.hasOwn(problem.units ?? {}, name) ? problem.units?.[name] : undefined;
}

/** The conductivity's name: the first field, or K. */
export function conductivityOf(problem: Problem): string {
  return Object.keys(problem.fields ?? {})[0] ?? "K";
}

/** With heads and coordinates in one unit of length, a flux has the conductivity's unit, and a discharge that times an area. */
export function unitOf(problem: Problem, name: string): string | undefined {
  const isFlux = name.startsWith("flux.");
  const given = stated(problem, isFlux ? "flux" : name);
  if (given !== undefined || !(isFlux || name === "discharge")) return given;
  const axes = Object.keys(problem.domain);
  const [length, conductivity] = [stated(problem, problem.unknowns[0]), stated(problem, conductivityOf(problem))];
  if (!length || axes.some((axis) => stated(problem, axis) !== length)) return undefined;
  if (isFlux) return conductivity;
  const [top, time] = conductivity?.split("/") ?? [];
  const power = POWERS.findIndex((mark, index) => index > 0 && top === length + mark) + axes.length - 1;
  return time && power >= axes.length && power <= 3 ? `${length}${POWERS[power]}/${time}` : undefined;
}

export function withUnit(label: string, unit: string | undefined): string {
  return unit ? `${label} (${unit})` : label;
}

export function labelOf(problem: Problem, name: string): string {
  return withUnit(name, unitOf(problem, name));
}

export function logLabelOf(problem: Problem, name: string): string {
  const unit = unitOf(problem, name);
  return withUnit(`ln ${name}`, unit && `${name} in ${unit}`);
}
