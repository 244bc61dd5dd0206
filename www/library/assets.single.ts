// For the single file, which holds the CPU module and has no other.

/** The two parts as data addresses, filled in by the build. */
declare const PARTS: [string, string];

export const [FIRST_PART, SECOND_PART] = PARTS.map((part) => new URL(part));
export const GPU_FILES = undefined;
export const home = (): string => location.href.split("#")[0];
export const IS_SINGLE_FILE = true;
