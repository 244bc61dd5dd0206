import type { Problem } from "../library/pinnlab.js";

/** Only a title's letters and digits, so that it can be no path and no formula. */
export function fileName({ title }: Pick<Problem, "title">, extension: string): string {
  return `${
    title
      ?.toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-")
      .slice(0, 60) ?? "pinnlab"
  }.${extension}`;
}

export function save(name: string, contents: BlobPart): void {
  const href = URL.createObjectURL(new Blob([contents]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
