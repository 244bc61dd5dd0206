//! Every size that input can set has a limit, checked before anything of that size is allocated.
//! `docs/limits.md` lists them for users.

/// Of any JSON input. Each entry takes far more memory than its text does.
pub const JSON_BYTES: usize = 32_000_000;
pub const JSON_ENTRIES: usize = 5_000_000;
pub const MODEL_BYTES: usize = 700_000_000;

pub const FORMULA_CHARACTERS: usize = 10_000;
pub const FORMULA_DEPTH: usize = 64;
/// Distinct operations in all of a problem's formulas and their derivatives.
pub const GRAPH_NODES: usize = 200_000;
pub const DEFINITIONS: usize = 500;
pub const FIELDS: usize = 16;
pub const UNKNOWNS: usize = 8;
pub const CONDITIONS: usize = 200;
pub const REGION_TESTS: usize = 64;
pub const MODES: usize = 100_000;
pub const RASTER_CELLS: usize = 1_000_000;
pub const RASTER_BYTES: usize = 64_000_000;
pub const VARIANCE: f64 = 100.0;
pub const SEED: u64 = (1 << 53) - 1;

pub const LAYERS: usize = 64;
pub const LAYER_WIDTH: usize = 2_048;
pub const WEIGHTS: usize = 500_000;
pub const GAUSS_NEWTON_WEIGHTS: usize = 4_000;
pub const POINTS: usize = 1_000_000;
/// Points times the coefficients and weights that are stored for each.
pub const POINT_NUMBERS: usize = 32_000_000;
pub const ITERATIONS: usize = 10_000_000;
pub const LINE_SEARCHES: usize = 1_000;
pub const OPTIMIZERS: usize = 16;

pub const STAGES: usize = 100;
pub const RUNGE_KUTTA_STEPS: usize = 256;
pub const RUNGE_KUTTA_POINTS: usize = 20_000;

pub const ENERGY_BYTES: f64 = 800e6;

pub const CELLS: usize = 8_000_000;
/// Nodes times unknowns for sparse LU, with up to two space axes and with three.
pub const STENCIL_VALUES: [usize; 2] = [300_000, 40_000];
pub const TIME_STEPS: usize = 1 << 20;
pub const EVALUATION_POINTS: usize = 16_000_000;

pub const REALIZATIONS: usize = 1_000_000;
pub const ENSEMBLE_FORMULAS: usize = 64;
/// Points times formulas times the numbers in a record.
pub const ENSEMBLE_NUMBERS: usize = 14_000_000;

/// For the command line: an ensemble's file, and the values that one result may hold.
pub const ENSEMBLE_BYTES: usize = 500_000_000;
pub const PRINTED_VALUES: usize = 2_000_000;

pub const PIPELINE_CHANGES: usize = 100;
pub const TRIALS: usize = 2_000;
pub const SEARCH_TRIALS: usize = 200;
/// For the analysis of any function.
pub const FACTORS: usize = 32;
pub const TRAJECTORIES: usize = 10_000;
pub const EFAST_SAMPLES: usize = 10_001;
