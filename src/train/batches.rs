//! Gauss–Newton for a network that is too large for its usual form: on small batches of points, in the dual form.

use super::collocation::Collocation;
use super::stages::{FEWEST_ITERATIONS, affords_gauss_newton, stretched};
use crate::engine::{Cpu, Dual, Term};
use crate::formula::BLOCK;
use crate::optimizer::{GaussNewton, Step};
use std::cell::Cell;

/// The batches in a round, and the steps on each. More steps would fit a batch and not the problem.
pub const ROUND: (usize, usize) = (4, 2);
/// A step costs this share of the budget, or this share of the work so far if that is more.
const SHARES: (f64, f64) = (1.0 / 1200.0, 1.0 / 150.0);
const FEWEST_POINTS: usize = 64;
/// The most numbers in the Jacobian of the smallest batch.
const MOST_NUMBERS: f64 = 32e6;

pub fn are_needed(collocation: &Collocation, weights: usize, budget: f64) -> bool {
    !affords_gauss_newton(weights, stretched(collocation.settings, budget))
}

pub fn are_possible(collocation: &Collocation, weights: usize, budget: f64) -> bool {
    let rows = collocation.groups.iter().map(|group| {
        (collocation.batch_for(group, FEWEST_POINTS) * group.rule.stride()).next_multiple_of(BLOCK) * group.rule.rows()
    });
    let (rows, weights) = (rows.sum::<usize>() as f64, weights as f64);
    rows * weights <= MOST_NUMBERS && FEWEST_ITERATIONS * 2.0 * rows * rows * weights <= budget
}

/// The next batch's points inside, after `done` of the work. Few find the answer's shape, and its digits need more.
pub fn size(collocation: &Collocation, weights: usize, budget: f64, done: f64) -> usize {
    let rows = ((SHARES.0 * budget).max(SHARES.1 * done) / (2.0 * weights as f64)).sqrt() as usize;
    (rows / collocation.groups[0].rule.rows()).max(FEWEST_POINTS)
}

/// Whether JJᵀ is smaller than JᵀJ.
pub fn is_wide(cpu: Cpu) -> bool {
    cpu.terms.iter().map(Term::entries).sum::<usize>() < cpu.trained()
}

pub async fn step(optimizer: &mut GaussNewton, cpu: Cpu<'_>, weights: &mut Vec<f64>, work: &Cell<f64>) -> Step {
    let mut dual = Dual::new(cpu, weights, work);
    let mut z = vec![0.0; dual.rows()];
    let step = optimizer.step(&mut dual, &mut z).await;
    if let Step::Moved { .. } = step {
        *weights = dual.weights_at(&z);
    }
    step
}
