/** Bad input: what is wrong with a problem, its settings, some points or a file, and where. */
export class ProblemError extends Error {
  override readonly name = "ProblemError";
  /** The place in the input, such as `equations[0]` or `fields.K.variance`. */
  readonly path: string;
  /** For a formula, the characters (code points) at fault: start inclusive, end exclusive. */
  readonly span: [number, number] | undefined;

  constructor(path: string, message: string, span?: [number, number] | null) {
    super(message);
    this.path = path;
    this.span = span ?? undefined;
  }
}
