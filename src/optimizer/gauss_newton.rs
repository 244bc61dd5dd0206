//! Damped Gauss–Newton with geodesic acceleration (Transtrum and Sethna, 2012).
//!
//! ```text
//! v = −(JᵀJ + λI)⁻¹ Jᵀr        a = −(JᵀJ + λI)⁻¹ Jᵀr″        step = v + a/2
//! ```
//!
//! where r″ = (2/ε²)(r(θ + εv) − r − εJv) is the second derivative of the residuals along v.
//!
//! A probe of the residuals costs far less than JᵀJ, so the step s is then corrected a few times with the same factor:
//! s ← s − (JᵀJ + λI)⁻¹ (Jᵀr(θ + s) + λs). That follows a curved valley further than the acceleration alone.

use super::Step;
use super::anderson::Anderson;
use crate::engine::{LeastSquares, NormalEquations};
use crate::vector::{add_scaled, along};
use faer::linalg::solvers::{Llt, Solve};
use faer::{ColMut, Side};

const EPSILON: f64 = 0.1;
/// An acceleration larger than this, relative to the velocity, is not trusted.
const LARGEST_ACCELERATION: f64 = 1.5;
const TRIES: usize = 12;
const CORRECTIONS: usize = 4;
/// Corrections stop once one adds less than this share of the step's gain, in the logarithm of the loss.
const LEAST_GAIN: f64 = 0.1;

#[derive(Clone, Debug)]
pub struct GaussNewton {
    /// λ, once a step has set it.
    damping: Option<f64>,
    /// Until then, λ over the loss.
    caution: f64,
}

impl Default for GaussNewton {
    fn default() -> Self {
        Self { damping: None, caution: 0.1 }
    }
}

/// The damped normal equations at some weights, factored.
struct Model<'a> {
    factor: Llt<f64>,
    damping: f64,
    weights: &'a [f64],
    gradient: &'a [f64],
    loss: f64,
}

impl Model<'_> {
    /// −(JᵀJ + λI)⁻¹ · right
    fn descend(&self, right: &[f64]) -> Vec<f64> {
        let mut solution: Vec<f64> = right.iter().map(|value| -value).collect();
        self.factor.solve_in_place(ColMut::from_slice_mut(&mut solution).as_mat_mut());
        solution
    }

    /// The loss after `step`, and Jᵀr(θ + s) + λs, which is 0 for the best step that J can see.
    async fn probe(&self, engine: &mut impl LeastSquares, step: &[f64]) -> (f64, Vec<f64>) {
        engine.charge(6.0 * (step.len() as f64).powi(2));
        let (loss, pulled) = engine.probe(self.weights, &along(self.weights, 1.0, step)).await;
        (loss, along(&pulled, self.damping, step))
    }

    /// The best step that it finds, with its loss.
    async fn step(&self, engine: &mut impl LeastSquares) -> (f64, Vec<f64>) {
        let mut step = self.descend(self.gradient);
        let trusted = LARGEST_ACCELERATION * engine.length(&step) / 2.0;
        // Since JᵀJv = −Jᵀr − λv, Jᵀr″ needs no product with J.
        let (_, near) = self.probe(engine, &step.iter().map(|part| EPSILON * part).collect::<Vec<_>>()).await;
        let bend = self.descend(&along(&near, EPSILON - 1.0, self.gradient));
        if engine.length(&bend) / (EPSILON * EPSILON) < trusted {
            add_scaled(&mut step, (EPSILON * EPSILON).recip(), &bend);
        }
        let (mut best, mut anderson) = ((f64::INFINITY, Vec::new()), Anderson::default());
        for _ in 0..=CORRECTIONS {
            let (loss, slope) = self.probe(engine, &step).await;
            if loss.is_nan() || loss >= best.0 {
                break;
            }
            let is_settled = best.0 < self.loss && (best.0 / loss).ln() < LEAST_GAIN * (self.loss / loss).ln();
            let correction = self.descend(&slope);
            best = (loss, step);
            if is_settled || engine.length(&correction) > trusted {
                break;
            }
            step = anderson.next(&best.1, correction, slope);
        }
        best
    }
}

impl GaussNewton {
    /// For weights that solved a similar problem. Their first step removes most of the loss, and λ falls only to a third
    /// a step, so the usual λ would hold back the steps after it.
    pub fn near_minimum() -> Self {
        Self { damping: None, caution: 1e-3 }
    }

    pub async fn step(&mut self, engine: &mut impl LeastSquares, weights: &mut [f64]) -> Step {
        let NormalEquations { mut matrix, gradient, loss } = engine.normal_equations(weights).await;
        let diagonal: Vec<f64> = matrix.diagonal().column_vector().iter().copied().collect();
        if !(loss + diagonal.iter().sum::<f64>()).is_finite() {
            return Step::Diverged;
        }
        let mut damping = self.damping.unwrap_or(self.caution * loss);
        // Less damping than this is lost in the rounding of JᵀJ.
        let least = 1e-17 * diagonal.iter().sum::<f64>() + f64::MIN_POSITIVE;
        for attempt in 0..TRIES {
            damping = damping.max(least);
            diagonal.iter().enumerate().for_each(|(i, entry)| matrix[(i, i)] = entry + damping);
            engine.charge((weights.len() as f64).powi(3) / 2.0 + 30.0 * (weights.len() as f64).powi(2));
            if let Ok(factor) = matrix.llt(Side::Lower) {
                let (new_loss, step) = Model { factor, damping, weights, gradient: &gradient, loss }.step(engine).await;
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
