//! Builds JᵀJ and Jᵀr from a few blocks of rows at a time.

use crate::formula::Block;
use crate::network::{Lanes, gram};
use crate::vector::{add_scaled, dot};
use bytemuck::{cast_slice, cast_slice_mut};
use faer::Mat;
use wide::f64x2;

/// Blocks of rows that are multiplied at once. An odd count keeps columns from sharing cache sets.
const BLOCKS: usize = 5;
/// Vectors in a panel's column.
const STRIDE: usize = BLOCKS * f64x2::COUNT;

pub struct NormalEquations {
    /// JᵀJ. Only the lower triangle is meaningful.
    pub matrix: Mat<f64>,
    /// Jᵀr.
    pub gradient: Vec<f64>,
    pub loss: f64,
}

impl NormalEquations {
    /// From what [`Accumulator::finish`] gives.
    pub fn unpack(mut sums: &[f64], weights: usize) -> Self {
        let (mut matrix, mut gradient) = (Mat::zeros(weights, weights), Vec::new());
        for column in 0..weights {
            let (entries, rest) = sums.split_at(weights - column);
            matrix.col_as_slice_mut(column)[column..].copy_from_slice(entries);
            gradient.push(rest[0]);
            sums = &rest[1..];
        }
        Self { matrix, gradient, loss: sums[0] }
    }
}

/// Panels of [J r], each stored column by column.
#[derive(Default)]
pub struct Jacobian {
    /// If not, each panel takes the place of the last.
    pub is_kept: bool,
    panels: Vec<f64x2>,
}

impl Jacobian {
    /// Jᵀr and then |r|², for any r.
    pub fn pull_back(&self, weights: usize, residuals: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; weights];
        for (panel, rows) in self.panels.chunks((weights + 1) * STRIDE).zip(residuals.chunks(2 * STRIDE)) {
            let columns = panel.chunks(STRIDE).map(|column| dot(&cast_slice(column)[..rows.len()], rows));
            add_scaled(&mut sums, 1.0, &columns.collect::<Vec<_>>());
        }
        sums.push(dot(residuals, residuals));
        sums
    }
}

pub struct Accumulator<'a> {
    columns: usize,
    sums: Vec<f64>,
    jacobian: &'a mut Jacobian,
    /// Where the panel that is being filled starts, and the vectors in each of its columns.
    start: usize,
    filled: usize,
}

impl<'a> Accumulator<'a> {
    pub fn new(weights: usize, jacobian: &'a mut Jacobian) -> Self {
        let columns = weights + 1;
        Self { columns, sums: vec![0.0; columns * (columns + 1) / 2], jacobian, start: 0, filled: 0 }
    }

    /// Adds a block of rows. `fill` writes the Jacobian's, with each weight's block a given stride after the last.
    pub fn push(&mut self, residuals: &Block, fill: impl FnOnce(&mut [f64x2], usize)) {
        let panels = &mut self.jacobian.panels;
        panels.resize(panels.len().max(self.start + self.columns * STRIDE), f64x2::ZERO);
        let (entries, last) = panels[self.start + self.filled..].split_at_mut((self.columns - 1) * STRIDE);
        fill(entries, STRIDE);
        cast_slice_mut(&mut last[..f64x2::COUNT]).copy_from_slice(residuals);
        self.filled += f64x2::COUNT;
        if self.filled == STRIDE {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let (columns, panel) = (self.columns, &self.jacobian.panels[self.start..][..self.columns * STRIDE]);
        let sums = &mut self.sums[..];
        gram(panel, panel, [STRIDE, self.filled], true, |row, column, sum| {
            if row >= column {
                sums[column * (2 * columns - column - 1) / 2 + row] += sum.sum();
            }
        });
        self.start += if self.jacobian.is_kept { panel.len() } else { 0 };
        self.filled = 0;
    }

    /// The lower triangle of the Gram matrix of [J r], column by column. It holds JᵀJ, Jᵀr and the loss.
    pub fn finish(mut self) -> Vec<f64> {
        if self.filled > 0 {
            self.flush();
        }
        self.sums
    }
}
