//! Every size that input can set has a limit, checked before anything of that size is allocated.
//! `docs/limits.md` lists them for users.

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
pub const VARIANCE: f64 = 100.0;
pub const SEED: u64 = (1 << 53) - 1;

pub const LAYERS: usize = 64;
pub const LAYER_WIDTH: usize = 2_048;
pub const WEIGHTS: usize = 500_000;
pub const GAUSS_NEWTON_WEIGHTS: usize = 4_000;
pub const POINTS: usize = 1_000_000;
pub const ITERATIONS: usize = 10_000_000;
pub const LINE_SEARCHES: usize = 1_000;
pub const OPTIMIZERS: usize = 16;

pub const STAGES: usize = 100;
pub const RUNGE_KUTTA_STEPS: usize = 256;

pub const CELLS: usize = 8_000_000;
/// Nodes times unknowns for sparse LU, with up to two space axes and with three.
pub const STENCIL_VALUES: [usize; 2] = [300_000, 40_000];
pub const TIME_STEPS: usize = 1 << 20;
pub const EVALUATION_POINTS: usize = 16_000_000;
