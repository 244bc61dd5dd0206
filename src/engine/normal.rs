//! Builds JᵀJ and Jᵀr from a few blocks of rows at a time, so that J is never stored.

use crate::formula::Block;
use crate::network::{Lanes, gram};
use bytemuck::cast_slice_mut;
use faer::Mat;

/// Blocks of rows that are multiplied at once. An odd count keeps columns from sharing cache sets.
const BLOCKS: usize = 5;

pub struct NormalEquations {
    /// JᵀJ. Only the lower triangle is meaningful.
    pub matrix: Mat<f64>,
    /// Jᵀr.
    pub gradient: Vec<f64>,
    pub loss: f64,
}

pub struct Accumulator<V> {
    /// The Gram matrix of [J r], which holds JᵀJ, Jᵀr and the loss.
    sums: Mat<f64>,
    /// [J r], column by column.
    pending: Vec<V>,
    filled: usize,
}

impl<V: Lanes> Accumulator<V> {
    pub const STRIDE: usize = BLOCKS * V::COUNT;

    pub fn new(weights: usize) -> Self {
        Self {
            sums: Mat::zeros(weights + 1, weights + 1),
            pending: vec![V::of(0.0); (weights + 1) * Self::STRIDE],
            filled: 0,
        }
    }

    /// Adds a block of rows. `fill` writes the Jacobian's, with each weight's block [`Self::STRIDE`] after the last.
    pub fn push(&mut self, residuals: &Block, fill: impl FnOnce(&mut [V])) {
        let last = (self.sums.nrows() - 1) * Self::STRIDE;
        let entries = &mut self.pending[self.filled * V::COUNT..];
        fill(&mut entries[..last]);
        let slots: &mut [V::Scalar] = cast_slice_mut(&mut entries[last..]);
        slots.iter_mut().zip(residuals).for_each(|(slot, &residual)| *slot = V::narrow(residual));
        self.filled += 1;
        if self.filled == BLOCKS {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let unused = self.filled * V::COUNT;
        self.pending.chunks_exact_mut(Self::STRIDE).for_each(|column| column[unused..].fill(V::of(0.0)));
        gram(&self.pending, &self.pending, Self::STRIDE, true, |row, column, sum| {
            self.sums[(row, column)] += sum.sum()
        });
        self.filled = 0;
    }

    pub fn finish(mut self) -> NormalEquations {
        if self.filled > 0 {
            self.flush();
        }
        let weights = self.sums.nrows() - 1;
        let (gradient, loss) =
            ((0..weights).map(|column| self.sums[(weights, column)]).collect(), self.sums[(weights, weights)]);
        self.sums.truncate(weights, weights);
        NormalEquations { matrix: self.sums, gradient, loss }
    }
}
