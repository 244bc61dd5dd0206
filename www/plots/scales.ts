// From values to places and to colours. Every scheme can be read with any kind of colour blindness.

import { rgb } from "d3-color";
import { interpolateCividis, interpolateRdBu, interpolateViridis } from "d3-scale-chromatic";

export const SCHEMES = {
  solution: interpolateViridis,
  field: interpolateCividis,
  signed: (share: number): string => interpolateRdBu(1 - share),
};
export type Scheme = keyof typeof SCHEMES;

const SHADES = 256;
const palettes = new Map<Scheme, Uint32Array>();

/** Runs for every pixel, where destructuring `range` would allocate. */
export function shareOf(value: number, range: [number, number]): number {
  return (value - range[0]) / (range[1] - range[0]);
}

/** The ends and the middle, with a value that is 0 for all that the colours can show written as 0. */
export function barTicks([low, high]: [number, number]): number[] {
  return [low, (low + high) / 2, high].map((value) => (Math.abs(value) < (high - low) / 500 ? 0 : value));
}

function paletteOf(scheme: Scheme): Uint32Array {
  const channels = (shade: number): number[] => {
    const { r, g, b } = rgb(SCHEMES[scheme](shade / (SHADES - 1)));
    return [r, g, b, 255];
  };
  if (!palettes.has(scheme))
    palettes.set(
      scheme,
      new Uint32Array(Uint8Array.from(Array.from({ length: SHADES }, (_, shade) => channels(shade)).flat()).buffer),
    );
  return palettes.get(scheme) as Uint32Array;
}

/** Colours `canvas` with rows of `values` that run from the bottom up. NaN is left clear. */
export function paint(
  canvas: HTMLCanvasElement,
  values: ArrayLike<number>,
  width: number,
  scheme: Scheme,
  range: [number, number],
): void {
  const [palette, image] = [paletteOf(scheme), new ImageData(width, values.length / width)];
  const pixels = new Uint32Array(image.data.buffer);
  for (let start = pixels.length - width, index = 0; start >= 0; start -= width) {
    for (let column = 0; column < width; column++, index++) {
      const shade = Math.round((SHADES - 1) * Math.min(1, Math.max(0, shareOf(values[index], range))));
      if (Number.isFinite(values[index])) pixels[start + column] = palette[shade];
    }
  }
  [canvas.width, canvas.height] = [image.width, image.height];
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}
