//! Engines turn weights into residuals and their derivatives. Optimisers see nothing else.

mod cpu;
mod dual;
mod normal;
mod shards;
mod team;
pub mod tensor;
mod term;
#[cfg(not(target_arch = "wasm32"))]
mod threads;

pub use cpu::{Cpu, Duty};
pub use dual::Dual;
pub use normal::{Accumulator, Jacobian, NormalEquations};
pub use team::{Crew, Helper, Pending, Team};
pub use term::{Coupling, Rule, Term};
#[cfg(not(target_arch = "wasm32"))]
pub use threads::Threads;

use crate::optimizer::{Adam, Step};
use crate::vector::norm;

/// The loss |r(θ)|², for stacked and weighted residuals r. The calls are async because an engine may wait for a device.
#[expect(async_fn_in_trait, reason = "engines run on one thread, so the futures need not be Send")]
pub trait Engine {
    /// The loss and its gradient, 2 Jᵀr.
    async fn gradient(&mut self, weights: &[f64]) -> (f64, Vec<f64>);

    /// Goes over from f32 to f64, and says whether it could.
    fn refine(&mut self) -> bool {
        false
    }

    /// Several steps of Adam. An engine on a device takes them there, and reads back once.
    async fn adam(&mut self, adam: &mut Adam, weights: &mut [f64], steps: usize) -> Step {
        let mut last = Step::Stuck;
        for _ in 0..steps {
            let (loss, gradient) = self.gradient(weights).await;
            if !(loss + gradient.iter().sum::<f64>()).is_finite() {
                return Step::Diverged;
            }
            adam.advance(weights, &gradient);
            last = Step::Moved { loss };
        }
        last
    }
}

/// What Gauss–Newton needs. It takes f64, and so only the CPU engine has it.
#[expect(async_fn_in_trait, reason = "as for Engine")]
pub trait LeastSquares {
    async fn normal_equations(&mut self, weights: &[f64]) -> NormalEquations;

    /// |r|² and Jᵀr, with r at `trial` and J at `weights`.
    async fn probe(&mut self, weights: &[f64], trial: &[f64]) -> (f64, Vec<f64>);

    /// How far a step moves the network's weights.
    fn length(&mut self, step: &[f64]) -> f64 {
        norm(step)
    }

    /// Adds to the count of work. Effort is counted so, and not by the clock, so that a run repeats exactly.
    fn charge(&mut self, work: f64);
}
