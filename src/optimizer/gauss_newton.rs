//! Damped Gauss–Newton with geodesic acceleration (Transtrum and Sethna, 2012).
//!
//! ```text
//! v = −(JᵀJ + λI)⁻¹ Jᵀr        a = −(JᵀJ + λI)⁻¹ Jᵀr″        step = v + a/2
//! ```
//!
//! where r″ = (2/ε²)(r(θ + εv) − r − εJv) is the second derivative of the residuals along v.

use super::Step;
use crate::engine::{LeastSquares, NormalEquations};
use crate::vector::{add_scaled, along, dot, norm};
use faer::linalg::solvers::{Llt, Solve};
use faer::{ColMut, Side};

const EPSILON: f64 = 0.1;
/// An acceleration larger than this, relative to the velocity, is not trusted.
const LARGEST_ACCELERATION: f64 = 1.5;
const TRIES: usize = 12;

#[derive(Clone, Debug, Default)]
pub struct GaussNewton {
    /// λ, once a step has set it.
    damping: Option<f64>,
}

/// −matrix⁻¹ · right
fn descend(factor: &Llt<f64>, right: &[f64]) -> Vec<f64> {
    let mut solution: Vec<f64> = right.iter().map(|value| -value).collect();
    factor.solve_in_place(ColMut::from_slice_mut(&mut solution).as_mat_mut());
    solution
}

impl GaussNewton {
    pub async fn step(&mut self, engine: &mut impl LeastSquares, weights: &mut [f64]) -> Step {
        let NormalEquations { mut matrix, gradient, loss } = engine.normal_equations(weights).await;
        let diagonal: Vec<f64> = matrix.diagonal().column_vector().iter().copied().collect();
        if !(loss + diagonal.iter().sum::<f64>()).is_finite() {
            return Step::Diverged;
        }
        let mut damping = self.damping.unwrap_or(0.1 * loss);
        // Less damping than this is lost in the rounding of JᵀJ.
        let least = 1e-17 * diagonal.iter().sum::<f64>() + f64::MIN_POSITIVE;
        for attempt in 0..TRIES {
            damping = damping.max(least);
            diagonal.iter().enumerate().for_each(|(i, entry)| matrix[(i, i)] = entry + damping);
            engine.charge((weights.len() as f64).powi(3) / 2.0 + 30.0 * (weights.len() as f64).powi(2));
            if let Ok(factor) = matrix.llt(Side::Lower) {
                let mut step = descend(&factor, &gradient);
                // Since JᵀJv = −Jᵀr − λv, Jᵀr″ needs no product with J.
                let probe = engine.residuals(&along(weights, EPSILON, &step)).await;
                let mut bend = engine.pull_back(weights, &probe).await;
                add_scaled(&mut bend, EPSILON - 1.0, &gradient);
                add_scaled(&mut bend, EPSILON * damping, &step);
                bend.iter_mut().for_each(|part| *part *= 2.0 / (EPSILON * EPSILON));
                let acceleration = descend(&factor, &bend);
                if norm(&acceleration) < LARGEST_ACCELERATION * norm(&step) {
                    add_scaled(&mut step, 0.5, &acceleration);
                }
                let residuals = engine.residuals(&along(weights, 1.0, &step)).await;
                let new_loss = dot(&residuals, &residuals);
                if new_loss < loss {
                    add_scaled(weights, 1.0, &step);
                    self.damping = Some(damping / 3.0);
                    return Step::Moved { loss: new_loss };
                }
            }
            damping *= [2.0, 2.0, 4.0].get(attempt).unwrap_or(&10.0);
        }
        self.damping = None;
        Step::Stuck
    }
}
