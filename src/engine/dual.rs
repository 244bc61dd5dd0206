//! Gauss–Newton's step in the space of the residuals, for networks with more weights than those.
//!
//! Since (JᵀJ + λI)⁻¹Jᵀ = Jᵀ(JJᵀ + λI)⁻¹, every step is Jᵀz for some z. In terms of z the optimiser's algebra is the
//! same, with JJᵀ for JᵀJ and r for Jᵀr.

use super::{Cpu, Duty, LeastSquares, NormalEquations};
use crate::vector::{along, dot, norm};
use bytemuck::cast_slice;
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Mat, MatRef, Par};
use std::cell::Cell;
use wide::f64x2;

/// The problem around a network's own weights. What an optimiser takes for its weights is z, which starts at 0.
pub struct Dual<'a> {
    cpu: Cpu<'a>,
    work: &'a Cell<f64>,
    origin: Vec<f64>,
    /// Column by column.
    jacobian: Vec<f64x2>,
    residuals: Vec<f64>,
}

impl<'a> Dual<'a> {
    pub fn new(cpu: Cpu<'a>, origin: &[f64], work: &'a Cell<f64>) -> Self {
        let (jacobian, residuals) = cpu.jacobian(origin);
        let mut dual = Self { cpu, work, origin: origin.into(), jacobian, residuals };
        dual.charge(cpu.work(Duty::Gradient) + 8.0 * (dual.rows() * origin.len()) as f64);
        dual
    }

    pub fn rows(&self) -> usize {
        self.residuals.len()
    }

    /// Jᵀz
    fn lift(&mut self, z: &[f64]) -> Vec<f64> {
        self.charge(6.0 * (z.len() * self.origin.len()) as f64);
        cast_slice(&self.jacobian).chunks(z.len()).map(|column| dot(column, z)).collect()
    }

    pub fn weights_at(&mut self, z: &[f64]) -> Vec<f64> {
        let step = self.lift(z);
        along(&self.origin, 1.0, &step)
    }
}

impl LeastSquares for Dual<'_> {
    async fn normal_equations(&mut self, _: &[f64]) -> NormalEquations {
        let (rows, columns, whole) = (self.rows(), self.origin.len(), BlockStructure::Rectangular);
        self.charge(1.2 * (rows as f64).powi(2) * columns as f64);
        let (jacobian, mut matrix) =
            (MatRef::<f64>::from_column_major_slice(cast_slice(&self.jacobian), rows, columns), Mat::zeros(rows, rows));
        let lower = BlockStructure::TriangularLower;
        matmul(&mut matrix, lower, Accum::Replace, jacobian, whole, jacobian.transpose(), whole, 1.0, Par::Seq);
        NormalEquations { matrix, gradient: self.residuals.clone(), loss: dot(&self.residuals, &self.residuals) }
    }

    async fn probe(&mut self, _: &[f64], trial: &[f64]) -> (f64, Vec<f64>) {
        self.charge(self.cpu.work(Duty::Residuals));
        let weights = self.weights_at(trial);
        let residuals = self.cpu.residuals(&weights, 0..usize::MAX);
        (dot(&residuals, &residuals), residuals)
    }

    fn length(&mut self, step: &[f64]) -> f64 {
        norm(&self.lift(step))
    }

    fn charge(&mut self, work: f64) {
        self.work.update(|spent| spent + work);
    }
}
