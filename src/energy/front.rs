//! A dense quadratic form in some of the weights, and the elimination of its first ones by Cholesky's method.

use crate::vector::add_scaled;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};

/// At most this many weights are eliminated column by column. In wasm, faer's kernels for small blocks have no SIMD.
const THIN: usize = 24;

/// ½ wᵀAw − fᵀw in some of the weights.
pub struct Front {
    pub weights: Vec<usize>,
    /// A square, column by column: the lower triangle of A, and then f as a last row.
    entries: Vec<f64>,
}

/// The lower triangle of `sum` gains `factor` · left · rightᵀ.
pub fn add_product(sum: MatMut<f64>, factor: f64, left: MatRef<f64>, right: MatRef<f64>) {
    let whole = BlockStructure::Rectangular;
    matmul(sum, BlockStructure::TriangularLower, Accum::Add, left, whole, right.transpose(), whole, factor, Par::Seq);
}

impl Front {
    pub fn zero(weights: Vec<usize>) -> Self {
        Self { entries: vec![0.0; (weights.len() + 1).pow(2)], weights }
    }

    fn side(&self) -> usize {
        self.weights.len() + 1
    }

    pub fn matrix(&mut self) -> MatMut<'_, f64> {
        let side = self.side();
        MatMut::from_column_major_slice_mut(&mut self.entries, side, side)
    }

    /// Each weight's column, from its diagonal down to its load.
    pub fn columns(&mut self) -> impl Iterator<Item = &mut [f64]> {
        let side = self.side();
        self.entries.chunks_exact_mut(side).take(side - 1).enumerate().map(|(index, column)| &mut column[index..])
    }

    /// Adds `other`. `row_of` has each weight's row in this one.
    pub fn add(&mut self, mut other: Self, row_of: &[usize]) {
        let side = self.side();
        let rows: Vec<usize> = other.weights.iter().map(|&weight| row_of[weight]).chain([side - 1]).collect();
        for (index, values) in other.columns().enumerate() {
            let column = rows[index];
            for (&row, value) in rows[index..].iter().zip(values) {
                self.entries[row.min(column) * side + row.max(column)] += *value;
            }
        }
    }

    /// Turns the first `inner` columns into the factor's, and gives the form that is left, or None if this is not convex.
    pub fn eliminate(&mut self, inner: usize) -> Option<Self> {
        if inner <= THIN { self.factor_columns(inner) } else { self.factor_blocks(inner) }?;
        let mut entries = Vec::with_capacity((self.side() - inner).pow(2));
        self.entries.chunks_exact(self.side()).skip(inner).for_each(|own| entries.extend_from_slice(&own[inner..]));
        Some(Self { weights: self.weights[inner..].into(), entries })
    }

    fn factor_columns(&mut self, inner: usize) -> Option<()> {
        let side = self.side();
        for index in 0..side - 1 {
            let (earlier, later) = self.entries.split_at_mut(index * side);
            let column = &mut later[index..side];
            let mut groups = earlier[..index.min(inner) * side].chunks_exact(4 * side);
            for group in &mut groups {
                let [a, b, c, d] = [0, 1, 2, 3].map(|own| &group[own * side + index..][..column.len()]);
                for (row, entry) in column.iter_mut().enumerate() {
                    *entry -= (a[0] * a[row] + b[0] * b[row]) + (c[0] * c[row] + d[0] * d[row]);
                }
            }
            groups.remainder().chunks_exact(side).for_each(|own| add_scaled(column, -own[index], &own[index..]));
            if index < inner {
                let scale = (column[0] > 0.0).then(|| column[0].sqrt().recip())?;
                column.iter_mut().for_each(|entry| *entry *= scale);
            }
        }
        Some(())
    }

    fn factor_blocks(&mut self, inner: usize) -> Option<()> {
        let (mut pivots, _, mut below, rest) = self.matrix().split_at_mut(inner, inner);
        let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f64>(inner, Par::Seq, Default::default()));
        let stack = MemStack::new(&mut scratch);
        cholesky_in_place(pivots.rb_mut(), Default::default(), Par::Seq, stack, Default::default()).ok()?;
        solve_lower_triangular_in_place(pivots.rb(), below.rb_mut().transpose_mut(), Par::Seq);
        add_product(rest, -1.0, below.rb(), below.rb());
        Some(())
    }
}
