// Generated from Rust by src/generated.rs. Do not edit.

export type Problem = {
/**
 * The address of this schema, for editors. It is ignored.
 */
$schema?: string, format?: number, title?: string, description?: string, domain: DomainSpec,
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
manufactured?: boolean, units?: { [key in string]: string }, controls?: { [key in string]: Control },
/**
 * Anything. It is ignored and kept.
 */
meta?: unknown, };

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
variance?: Scalar,
/**
 * The correlation length, or one per space axis.
 */
length?: OneOrMany<Scalar>, modes?: Scalar, seed?: Scalar,
/**
 * One row per mode, in cycles per unit length.
 */
wavenumbers?: Array<OneOrMany<number>>, phases?: Array<number>,
/**
 * For a grid: the cells along each space axis, its low corner, and a cell's widths.
 */
shape?: Array<number>, origin?: Array<number>, spacing?: Array<number>,
/**
 * With x varying fastest, then y, then z, each ascending. Null marks an inactive cell.
 */
values?: Array<number | null>, };

export type FieldKind = "random" | "modes" | "grid";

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
optimizers?: Array<OptimizerSettings>,
/**
 * With `from`, how many of the first hidden layers keep their weights.
 */
frozen?: number, };

export type Effort = "quick" | "standard" | "thorough";

export type Device = "auto" | "cpu" | "webgpu";

export type Method = "auto" | "collocation" | "energy" | "runge-kutta";

export type NetworkSettings = {
/**
 * The width of each hidden layer.
 */
layers?: Array<number>, activation?: Activation,
/**
 * For the energy method, the patches along each axis. `layers` then holds the neurons of one patch.
 */
patches?: Array<number>, };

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
 * The work so far, in GFLOP.
 */
work: number,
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
 * The training's work, in GFLOP.
 */
work?: number,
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
errors?: { [key in string]: number },
/**
 * With every automatic choice filled in.
 */
settings: Settings,
/**
 * The settings as they were given, which repeat the run. Fine-tuning and finite differences have none.
 */
asked?: Settings,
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
steps?: number,
/**
 * For the energy method, the distance between its last two meshes' answers, on the check's scale.
 */
change?: number,
/**
 * What flows in and out, from the energy method and from finite volumes.
 */
budget?: Budget, };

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

export type Budget = {
/**
 * One for each place that a condition names, and then the sources.
 */
exchanges: Array<Exchange>,
/**
 * All inflow less all outflow, over their mean.
 */
imbalance: number, };

export type Exchange = {
/**
 * The condition's place in the problem, or the equation's for its sources and sinks.
 */
path: string, name: string, inflow: number, outflow: number, };

export type Flow = { budget: Budget,
/**
 * The uniform conductivity that would give the box the same discharge. It needs constant heads on two opposite
 * faces, and no other flow in or out.
 */
effective?: number,
/**
 * The axis between those faces, or else the first. The conductivities are along it.
 */
axis: string, means: Means,
/**
 * Points along each line, downstream, with a coordinate per axis. The lines share the discharge equally.
 */
streamlines: Array<Array<Array<number>>>, };

/**
 * Means over the region's volume.
 */
export type Means = { harmonic: number, geometric: number, arithmetic: number, };

export type Heterogeneity = { mean: number, variance: number, histogram: Histogram, covariances: Array<LagCovariance>, };

export type Histogram = {
/**
 * Of bins of equal width.
 */
centres: Array<number>, densities: Array<number>,
/**
 * The law's normal density at the centres.
 */
model?: Array<number>, };

export type LagCovariance = { axis: string, lags: Array<number>,
/**
 * About the sample's mean.
 */
sample: Array<number>, model?: Array<number>, };

export type EnsembleSettings = { realizations: number, formulas: Array<string>,
/**
 * The seed of the first realization. By default it is the field's own.
 */
firstSeed?: number, solver?: EnsembleSolver,
/**
 * For finite differences, one count per space axis.
 */
cells?: Array<number>,
/**
 * For the network.
 */
settings?: Settings,
/**
 * Whether to keep a histogram at each point.
 */
histograms?: boolean, };

export type EnsembleSolver = "finite-difference" | "network";

/**
 * Answers to what a file may not say. One that is needed and missing is the `path` of the error.
 */
export type RasterOptions = { values?: Quantity,
/**
 * One width, or one per axis.
 */
cellSize?: OneOrMany<number>,
/**
 * For a matrix.
 */
firstRow?: FirstRow,
/**
 * The cells along each axis, for GSLIB or for a matrix whose rows are wrapped.
 */
shape?: Array<number>,
/**
 * The low corner, where the file gives none. It is 0 by default.
 */
origin?: Array<number>,
/**
 * Which column holds the values, by its name.
 */
column?: string,
/**
 * A number that marks a cell with no data.
 */
noData?: number, decimal?: DecimalMark,
/**
 * For three columns with no header, which could be a matrix or a table.
 */
format?: RasterFormat, };

export type RasterFormat = "esri" | "gslib" | "matrix" | "table";

/**
 * What a file's numbers are.
 */
export type Quantity = "K" | "lnK" | "log10K";

export type FirstRow = "top" | "bottom";

export type DecimalMark = "point" | "comma";

export type Parameter = "layers" | "neurons" | "iterations" | "points" | "lineSearches" | "rate";

export type SensitivitySettings = {
/**
 * Morris's paths, of six trials each.
 */
trajectories?: number,
/**
 * eFAST's trials for each of its three parameters.
 */
samples?: number, ranges?: Partial<Record<Parameter, [number, number]>>, seed?: number,
/**
 * What every trial starts from.
 */
settings?: Settings, };

export type SearchSettings = { method?: SearchMethod,
/**
 * Those to search. By default they are the ones with `ranges`, or else layers and neurons.
 */
parameters?: Array<Parameter>, ranges?: Partial<Record<Parameter, [number, number]>>,
/**
 * The budget, in full training runs.
 */
trials?: number, batch?: number, seed?: number,
/**
 * What every trial starts from.
 */
settings?: Settings, };

export type SearchMethod = "bayesian" | "random" | "hyperband" | "jaya";

export type PlannedTrial = { values: Record<Parameter, number>,
/**
 * Where it lies in the ranges of the parameters that vary, from 0 to 1.
 */
point: Array<number>, settings: Settings,
/**
 * The share of its iterations that it has had at the end. Only Hyperband stops short.
 */
share: number,
/**
 * The earlier trial whose network it goes on training.
 */
resumes?: number, };

/**
 * The indices are of log10 of the score.
 */
export type Screening = {
/**
 * The trials in all.
 */
planned: number,
/**
 * Those that Morris's method screens, and its indices once its trials are done.
 */
parameters: Array<Parameter>, morris?: Morris,
/**
 * The three between Morris's most and least influential, and eFAST's indices of them.
 */
middle?: Array<Parameter>, efast?: Efast,
/**
 * The first by Morris's μ*, and the first by eFAST's total index.
 */
chosen?: Array<Parameter>, };

export type Landscape = {
/**
 * The parameters that are searched.
 */
ranges: Partial<Record<Parameter, [number, number]>>,
/**
 * A Gaussian process's log10 of the score on a square grid over the first two, the first varying fastest.
 */
surrogate?: Array<number>, };

/**
 * For each input, in units of the output per whole range of the input.
 */
export type Morris = {
/**
 * The mean size of its effects.
 */
muStar: Array<number>,
/**
 * Their standard deviation, which shows curvature and interactions.
 */
sigma: Array<number>, };

/**
 * For each input, as shares of the output's variance.
 */
export type Efast = { firstOrder: Array<number>,
/**
 * With its interactions.
 */
total: Array<number>, };
