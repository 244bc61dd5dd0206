// Numbers as they are shown.

export function formatNumber(value: number | undefined, digits = 3): string {
  if (value === undefined || !Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  const isPlain = size === 0 || (size >= 1e-2 && size < 1e7);
  const text = isPlain ? String(Number(value.toPrecision(digits))) : Number(value.toPrecision(digits)).toExponential();
  return text.replace("e+", "e").replaceAll("-", "−");
}

/** Enough digits to tell apart values a hundredth of the range apart, such as heads near 350 m. */
export function formatWithin(value: number, [low, high]: [number, number]): string {
  const shared = Math.log10(Math.max(Math.abs(low), Math.abs(high)) / (high - low));
  return formatNumber(value, Math.min(15, 3 + Math.max(0, Math.ceil(shared || 0))));
}

export function formatSeconds(seconds: number): string {
  return seconds < 1 ? `${Math.max(1, Math.round(seconds * 1000))} ms` : `${seconds.toFixed(1)} s`;
}

/** The least and the greatest finite value, widened if they are equal. */
export function rangeOf(...columns: (ArrayLike<number> | undefined)[]): [number, number] {
  let [low, high] = [Infinity, -Infinity];
  for (const column of columns) {
    // An iterator would allocate for each value of a map.
    for (let index = 0; column && index < column.length; index++) {
      if (!Number.isFinite(column[index])) continue;
      low = Math.min(low, column[index]);
      high = Math.max(high, column[index]);
    }
  }
  if (low < high) return [low, high];
  const centre = low === high ? low : 0;
  const margin = Math.abs(centre) * 1e-3 || 1;
  return [centre - margin, centre + margin];
}

export function formatDownload(bytes: number): string {
  return `Fetching the WebGPU engine: ${(bytes / 1e6).toFixed(1)} MB so far.`;
}
