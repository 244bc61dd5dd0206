//! What an accelerator is told: plain arrays, in f32.

use crate::formula::Operation;
use crate::network::Activation;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub enum Command {
    /// Replaces the plan. The answer is empty.
    Load(Plan),
    /// The answer is the gradient and then the loss.
    Gradient { weights: Vec<f32> },
    /// Takes a step for each of `rates`, which are [`crate::optimizer::Adam::rates`]. The state is the weights, the
    /// means and the squares. The answer is the new state and then the last loss.
    Adam { state: Vec<f32>, rates: Vec<[f64; 2]> },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    pub widths: Vec<usize>,
    pub activation: Activation,
    pub chunks: Vec<Chunk>,
}

/// Points of any terms that go through the network together.
///
/// The network's outputs are one vector: channel by channel, point by point, output by output. `gather` maps that to
/// the weighted residuals of the linear terms, followed by the jets of each of `formulas`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Chunk {
    /// Point by point, in [−1, 1], padded to whole batches.
    pub inputs: Vec<f32>,
    /// Points in a batch.
    pub batch: usize,
    /// The input of each first derivative.
    pub firsts: Vec<usize>,
    /// As in [`crate::network::Channels`].
    pub seconds: Vec<Vec<(usize, usize, f64)>>,
    pub gather: Sparse,
    pub offsets: Vec<f32>,
    /// The transpose of `gather`.
    pub scatter: Sparse,
    pub linear_rows: usize,
    pub formulas: Vec<Formula>,
}

/// A matrix with `width` entries in every row, stored entry by entry with the rows varying fastest.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sparse {
    pub width: usize,
    pub columns: Vec<i32>,
    pub factors: Vec<f32>,
}

/// A term that needs its tape. Registers are rows with a value per point: the jets, `fixed`, and then each round's.
#[derive(Debug, Serialize, Deserialize)]
pub struct Formula {
    pub jets: usize,
    pub points: usize,
    pub fixed: Vec<f32>,
    /// An operation on many registers at once, with the registers of each operand.
    pub rounds: Vec<(Operation, Vec<Vec<i32>>)>,
    /// The register of each output.
    pub outputs: Vec<i32>,
    /// The matrix from outputs to rows, by rows, if there is one.
    pub mixing: Option<Vec<f32>>,
    /// Row by row.
    pub weights: Vec<f32>,
    /// The register, the output and the jet of each partial derivative.
    pub partials: [Vec<i32>; 3],
}
