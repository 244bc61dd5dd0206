//! Engines turn weights into residuals and their derivatives. Optimisers see nothing else.

mod cpu;
mod normal;
mod term;

pub use cpu::Cpu;
pub use normal::NormalEquations;
pub use term::{Coupling, Rule, Term};

/// The loss |r(θ)|², for stacked and weighted residuals r.
///
/// The calls are async because an engine may have to wait for a device.
#[expect(async_fn_in_trait, reason = "engines run on one thread, so the futures need not be Send")]
pub trait Engine {
    async fn residuals(&mut self, weights: &[f64]) -> Vec<f64>;

    /// The loss and its gradient, 2 Jᵀr.
    async fn gradient(&mut self, weights: &[f64]) -> (f64, Vec<f64>);

    /// Jᵀ`residuals`, with the Jacobian J at `weights`.
    async fn pull_back(&mut self, weights: &[f64], residuals: &[f64]) -> Vec<f64>;

    async fn normal_equations(&mut self, weights: &[f64]) -> NormalEquations;

    /// Adds to the count of work. Effort is counted so, and not by the clock, so that a run repeats exactly.
    fn charge(&mut self, work: f64);
}
