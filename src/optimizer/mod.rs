//! The optimisers. Each takes one step at a time, so that its caller can report, resample and stop.

mod adam;
mod anderson;
mod gauss_newton;
mod lbfgs;
mod line_search;

pub use adam::Adam;
pub use gauss_newton::GaussNewton;
pub use lbfgs::Lbfgs;

/// What a step did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// The weights moved. The loss is the latest one that the optimiser saw.
    Moved { loss: f64 },
    /// No step lowers the loss, and the weights are unchanged.
    Stuck,
    /// The loss or its gradient is not finite, and the weights are unchanged.
    Diverged,
}
