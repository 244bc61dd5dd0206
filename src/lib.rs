//! pinnlab solves typed differential equations with physics-informed networks, and checks the answers by finite
//! differences. A problem and its settings are the JSON that the JavaScript library takes, and a saved model opens in both.
//!
//! ```
#![doc = include_str!("../examples/wave.rs")]
//! ```
//!
//! The items on this page are the stable API. The modules are public only for the tests and the benchmarks.

#[cfg(target_arch = "wasm32")]
mod bindings;
#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod energy;
#[doc(hidden)]
pub mod engine;
#[doc(hidden)]
pub mod ensemble;
#[doc(hidden)]
pub mod error;
#[doc(hidden)]
pub mod field;
#[doc(hidden)]
pub mod finite_difference;
#[doc(hidden)]
pub mod flow;
#[doc(hidden)]
pub mod formula;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod generated;
#[doc(hidden)]
pub mod import;
#[doc(hidden)]
pub mod json;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod network;
#[doc(hidden)]
pub mod optimizer;
#[doc(hidden)]
pub mod problem;
#[doc(hidden)]
pub mod quadrature;
#[doc(hidden)]
pub mod sampling;
#[doc(hidden)]
pub mod settings;
#[doc(hidden)]
pub mod solution;
#[doc(hidden)]
pub mod tableau;
#[doc(hidden)]
pub mod train;
#[doc(hidden)]
pub mod tuning;
#[doc(hidden)]
pub mod vector;

pub use check::{Check, Verdict};
pub use error::ProblemError;
pub use problem::Problem;
pub use settings::Settings;
pub use solution::{Report, Solution};

/// Trains a network on up to four threads. The result does not depend on how many there are.
#[cfg(not(target_arch = "wasm32"))]
pub fn solve(problem: Problem, settings: &Settings) -> Result<Solution, ProblemError> {
    let helpers = engine::Threads::new(std::thread::available_parallelism().map_or(1, usize::from).min(4) - 1);
    pollster::block_on(train::solve(
        problem.into(),
        settings,
        train::Host { crew: Some(&helpers), ..Default::default() },
    ))
}

/// Compares a solution with finite differences.
pub fn check(solution: &Solution) -> Check {
    check::check(solution, &|_| {}).0
}
