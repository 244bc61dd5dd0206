// The CPU module ships in two files, so that a first view does not wait for code that it never runs. Both have the
// whole module's functions in order. Those that a file leaves to the other are stubs in the first and empty in the second.

const MAGIC = "0,97,115,109";
const CODE_SECTION = 10;

/**
 * An unsigned LEB128 number.
 * @param {number} value
 * @returns {number[]}
 */
export function encode(value) {
  return value < 128 ? [value] : [128 + (value % 128), ...encode(Math.floor(value / 128))];
}

/**
 * A module's bytes before its code section, each function's body, and the bytes after it.
 * @param {Uint8Array} bytes
 * @returns {[Uint8Array, Uint8Array[], Uint8Array]}
 */
export function takeApart(bytes) {
  let [start, at] = [8, 8];
  /** @type {() => number} */
  const number = () => (bytes[at++] >= 128 ? bytes[at - 1] - 128 + 128 * number() : bytes[at - 1]);
  const sized = () => {
    const length = number();
    return bytes.subarray(at, (at += length));
  };
  for (; at < bytes.length && bytes[at++] !== CODE_SECTION; start = at) sized();
  const end = number() + at;
  if (!(end <= bytes.length) || bytes.subarray(0, 4).join() !== MAGIC)
    throw new Error("A part of pinnlab's module is damaged or cut short.");
  return [bytes.subarray(0, start), Array.from({ length: number() }, sized), bytes.subarray(end)];
}

/**
 * @param {Uint8Array} before
 * @param {ArrayLike<number>[]} bodies
 * @param {ArrayLike<number>} after
 * @returns {Uint8Array<ArrayBuffer>}
 */
export function putTogether(before, bodies, after) {
  /** @type {(pieces: ArrayLike<number>[]) => Uint8Array<ArrayBuffer>} */
  const join = (pieces) => {
    const bytes = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
    pieces.reduce((at, piece) => (bytes.set(piece, at), at + piece.length), 0);
    return bytes;
  };
  const code = join([encode(bodies.length), ...bodies.flatMap((body) => [encode(body.length), body])]);
  return join([before, [CODE_SECTION], encode(code.length), code, after]);
}
