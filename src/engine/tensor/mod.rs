//! The engine for WebGPU. A [`Plan`] restates the loss as plain arrays, and an executor runs it as burn tensors.
//!
//! The two halves meet at [`Accelerator`]. In a browser they are separate wasm modules, so the large one is fetched only
//! when it is used, and its failure cannot take the training state with it.

#[cfg(feature = "tensor")]
mod executor;
#[cfg(feature = "tensor")]
mod layers;
mod plan;
mod planner;
#[cfg(feature = "tensor")]
mod residuals;

#[cfg(feature = "tensor")]
pub use executor::Executor;
pub use plan::{Command, Plan};

use super::{Engine, Pending};
use crate::optimizer::{Adam, Step};
use std::cell::RefCell;

/// The error says in a user's words what the device lacks or what happened to it.
pub type Answer<'a, T> = Pending<'a, Result<T, String>>;

pub trait Accelerator {
    /// Gets the device ready, and gives its adapter's name.
    fn open(&self, needs_hardware: bool) -> Answer<'_, String>;

    fn execute(&self, command: Command) -> Answer<'_, Vec<f32>>;
}

/// An engine on an accelerator that holds the plan. After a failure, `backup` takes over from the last good weights.
pub struct Remote<'a, E> {
    pub accelerator: &'a dyn Accelerator,
    pub backup: E,
    /// The first failure's cause.
    pub failure: &'a RefCell<Option<String>>,
}

fn narrow(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
}

impl<E> Remote<'_, E> {
    /// The answer's numbers and the loss, which comes last.
    async fn ask(&self, command: Command, is_sound: fn(&f32) -> bool) -> Option<(Vec<f64>, f64)> {
        if self.failure.borrow().is_some() {
            return None;
        }
        let cause = match self.accelerator.execute(command).await {
            Ok(answer) if answer.iter().all(is_sound) => {
                let mut numbers: Vec<f64> = answer.into_iter().map(f64::from).collect();
                return numbers.pop().map(|loss| (numbers, loss));
            }
            Ok(_) => "the numbers outgrew f32".into(),
            Err(cause) => cause,
        };
        self.failure.replace(Some(cause));
        None
    }
}

impl<E: Engine> Engine for Remote<'_, E> {
    async fn gradient(&mut self, weights: &[f64]) -> (f64, Vec<f64>) {
        // A line search expects some of its trials to overflow.
        match self.ask(Command::Gradient { weights: narrow(weights) }, |_| true).await {
            Some((gradient, loss)) => (loss, gradient),
            None => self.backup.gradient(weights).await,
        }
    }

    async fn adam(&mut self, adam: &mut Adam, weights: &mut [f64], steps: usize) -> Step {
        let state = narrow(&[&*weights, &adam.means, &adam.squares].concat());
        let rates = (1..=steps).map(|ahead| adam.rates(ahead)).collect();
        let Some((state, loss)) = self.ask(Command::Adam { state, rates }, |value| value.is_finite()).await else {
            return self.backup.adam(adam, weights, steps).await;
        };
        for (own, new) in [weights, &mut adam.means, &mut adam.squares].into_iter().zip(state.chunks(state.len() / 3)) {
            own.copy_from_slice(new);
        }
        adam.steps += steps;
        Step::Moved { loss }
    }
}
