// Generated from the Rust types by src/typescript.rs. Do not edit.

export type Problem = { format?: number, title?: string, description?: string, domain: DomainSpec,
/**
 * Tests in space, all of which must hold.
 */
region?: OneOrMany<string>, define?: { [key in string]: Scalar }, fields?: { [key in string]: FieldSpec }, unknowns: Array<string>, equations: Array<string>, conditions?: Array<ConditionSpec>,
/**
 * A formula per unknown, for reporting the error and for `manufactured`.
 */
exact?: { [key in string]: Scalar },
/**
 * Whether every equation and condition gains the source that makes `exact` satisfy it.
 */
manufactured?: boolean, units?: { [key in string]: string }, controls?: { [key in string]: Control }, meta?: unknown, };

export type DomainSpec = { x?: Array<Scalar>, y?: Array<Scalar>, z?: Array<Scalar>, t?: Array<Scalar>, };

export type ConditionSpec = {
/**
 * An equality such as `x = 0`, or `boundary`, or `rest`.
 */
on?: OneOrMany<string>, holds?: OneOrMany<string>, where?: string,
/**
 * An axis whose two faces are joined.
 */
periodic?: OneOrMany<string>, };

/**
 * A slider for one number in the problem.
 */
export type Control = { min?: number, max?: number, step?: number, log?: boolean, label?: string, };

export type FieldSpec = { kind: FieldKind, covariance?: Covariance,
/**
 * The arithmetic mean. Give this or `geometricMean`.
 */
mean?: Scalar, geometricMean?: Scalar,
/**
 * The variance of the field's logarithm.
 */
variance: Scalar,
/**
 * The correlation length, or one per space axis.
 */
length?: OneOrMany<Scalar>, modes?: Scalar, seed?: Scalar,
/**
 * One row per mode, in cycles per unit length.
 */
wavenumbers?: Array<OneOrMany<number>>, phases?: Array<number>, };

export type FieldKind = "random" | "modes";

/**
 * The covariance of the logarithm: σ² exp(−r²/λ²) or σ² exp(−r/λ).
 */
export type Covariance = "gaussian" | "exponential";

/**
 * A number, or a formula with a constant value.
 */
export type Scalar = number | string;

export type OneOrMany<T> = T | Array<T>;

export type Settings = { effort?: Effort, seed?: number, device?: Device, method?: Method,
/**
 * For runge-kutta: the stages in each step, and the number of steps.
 */
stages?: number, steps?: number, network?: NetworkSettings, points?: PointSettings, weights?: Penalties,
/**
 * Run in order, in place of `effort`.
 */
optimizers?: Array<OptimizerSettings>, };

export type Effort = "quick" | "standard" | "thorough";

export type Device = "auto" | "cpu" | "webgpu";

export type Method = "auto" | "collocation" | "runge-kutta";

export type NetworkSettings = {
/**
 * The width of each hidden layer.
 */
layers?: Array<number>, activation?: Activation, };

export type Activation = "tanh" | "sine" | "relu2";

export type PointSettings = {
/**
 * A count or, for a grid, a count per axis with time last.
 */
interior?: OneOrMany<number>,
/**
 * Shared among the conditions in space.
 */
boundary?: number, initial?: number, sampling?: Sampling, };

export type Sampling = "random" | "grid" | "sobol" | "adaptive";

/**
 * Factors on the conditions' mean squared residuals, on top of the automatic scaling.
 */
export type Penalties = { boundary?: number, initial?: number, };

export type OptimizerSettings = { kind: OptimizerKind, iterations?: number,
/**
 * Adam's learning rate.
 */
rate?: number,
/**
 * The most evaluations in one L-BFGS step.
 */
lineSearches?: number, };

export type OptimizerKind = "adam" | "lbfgs" | "gauss-newton";

export type GridSettings = {
/**
 * One count per space axis.
 */
cells?: Array<number>,
/**
 * Steps in time. Without them, steps are added until their error is below the cells'.
 */
steps?: number, };

/**
 * A steady problem has no steps.
 */
export type Resolution = { cells: Array<number>, steps: number, };

export type TrainingProgress = { iterations: number,
/**
 * The share of the effort or of the optimizers' iterations that is spent. A run may stop early.
 */
fraction: number,
/**
 * What is being trained, and how.
 */
stage: string,
/**
 * The sum of the weighted terms, on fresh points.
 */
loss: number, terms: Array<TermResidual>, };

export type Report = {
/**
 * The version of pinnlab that made the solution.
 */
version: string, stopReason: StopReason,
/**
 * `stopReason` in words, with what to try next.
 */
stopMessage: string, iterations: number, seconds: number,
/**
 * `webgpu` if any of the training ran there.
 */
device: Device,
/**
 * The WebGPU adapter's name.
 */
adapter?: string,
/**
 * What happened, if WebGPU failed and the CPU took over.
 */
deviceFailure?: string,
/**
 * In the optimiser's last round, without set-up and validation.
 */
stepsPerSecond?: number,
/**
 * The final training loss. Finite differences have none, and give 0.
 */
loss: number, terms: Array<TermResidual>,
/**
 * The largest of `errors`.
 */
error?: number,
/**
 * The relative L2 error of each unknown that has an `exact` formula.
 */
errors?: { [key in string]: number }, settings: Settings,
/**
 * The windows of time, if training marched through several. `settings` describes the last.
 */
windows?: number,
/**
 * For finite differences, the cells along each space axis.
 */
cells?: Array<number>,
/**
 * For finite differences in time, the steps.
 */
steps?: number, };

export type StopReason = "converged" | "stalled" | "effort" | "iterations" | "diverged" | "running";

export type TermResidual = {
/**
 * The equation's or condition's place in the problem.
 */
path: string, name: string,
/**
 * The root mean square on fresh points, scaled so that an error as large as the solution gives about 1.
 */
residual: number, };

export type Judgement = { verdict: Verdict,
/**
 * The verdict's grounds, in words.
 */
reason: string,
/**
 * The L2 distance between the solutions over the L2 spread of the finite-difference one, for the worst unknown.
 * Absent, like `uncertainty`, where finite differences cannot take the problem.
 */
difference?: number,
/**
 * The finite-difference error on the same scale, estimated by refining the grid.
 */
uncertainty?: number, };

export type Verdict = "agrees" | "disagrees" | "undecided";
