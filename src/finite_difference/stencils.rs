//! Second-order stencils for any problem: systems, nonlinear terms, cut regions and time.
//!
//! Time advances by the two-stage, L-stable SDIRK method (Alexander, 1977). It is of second order and stable at any
//! step, and since each stage solves the equations as typed, they need not be solved for their rates.

use super::lattice::Lattice;
use super::newton::{Stage, System};
use super::rows::{self, Rows};
use crate::error::{ProblemError, Result, require};
use crate::formula::{Jet, TIME};
use crate::problem::Problem;
use crate::sampling::Point;
use crate::solution::{GridValues, lagrange};
use crate::vector::{along, mean};

const GAMMA: f64 = 1.0 - std::f64::consts::FRAC_1_SQRT_2;
/// Past this many values, only every so many steps are kept.
const STORED_VALUES: usize = 4_000_000;

fn no_solution() -> ProblemError {
    let message = "Finite differences found no solution: the discrete equations are singular or not finite on the \
                   grid, or Newton's method does not converge on them.";
    ProblemError::new("equations", message)
}

/// The values, the Newton iterations and the time steps taken, which are at least `steps`.
pub fn solve(problem: &Problem, cells: &[usize], steps: usize) -> Result<(GridValues, usize, usize)> {
    let lattice = Lattice::new(problem, cells);
    require!(!lattice.points.is_empty(), "cells", "No node of this grid is in the region. Use more cells.");
    let (count, all) = (problem.unknowns.len(), rows::assign(problem, &lattice)?);
    let guess = guess(problem, &all).repeat(lattice.points.len());
    let mut system = System::new(problem, &lattice, all);
    let stride =
        (lattice.grid.count() * count).saturating_mul(steps).div_ceil(STORED_VALUES).clamp(1, steps.div_ceil(4).max(1));
    let steps = steps.next_multiple_of(stride);
    let mut spacing = lattice.spacing;
    let snapshots = if problem.domain.has_time() {
        spacing[TIME] = problem.domain.width(TIME) * stride as f64 / steps as f64;
        march(problem, &lattice, &mut system, guess, steps, stride)?
    } else {
        vec![system.solve(&Stage::default(), guess).ok_or_else(no_solution)?]
    };
    let (mut shape, extension) = (lattice.grid.shape(), lattice.extension());
    shape[TIME] = snapshots.len();
    let mut values = vec![0.0; count * snapshots.len() * lattice.grid.count()];
    for (index, layer) in values.chunks_mut(lattice.grid.count()).enumerate() {
        let own = snapshots[index % snapshots.len()].iter().skip(index / snapshots.len()).step_by(count);
        lattice.places.iter().zip(own).for_each(|(&place, &value)| layer[place] = value);
        for (place, stencil) in &extension {
            layer[*place] = stencil.iter().map(|&(other, weight)| weight * layer[other]).sum();
        }
    }
    Ok((GridValues { origin: lattice.grid.point(0).at, spacing, shape, reach: 4, values }, system.iterations, steps))
}

/// Each unknown's mean boundary value. Starting Newton from 0 would make an equation such as div(h grad h) singular.
fn guess(problem: &Problem, all: &[Rows]) -> Vec<f64> {
    let mut given = vec![Vec::new(); problem.unknowns.len()];
    for rows in all {
        let points: Vec<Point> = rows.spots.iter().take(256).map(|(_, spot)| spot.point).collect();
        if let Some((jet, values)) = problem.isolate(rows.statement, &points).filter(|(jet, _)| jet.is_value()) {
            given[jet.unknown].extend(values.into_iter().filter(|value| value.is_finite()));
        }
    }
    given.iter().map(|values| mean(values)).collect()
}

/// The values at the start and after every `stride` steps.
fn march(
    problem: &Problem,
    lattice: &Lattice,
    system: &mut System,
    guess: Vec<f64>,
    steps: usize,
    stride: usize,
) -> Result<Vec<Vec<f64>>> {
    let (count, given) = (problem.unknowns.len(), problem.initial_state(&lattice.points)?);
    let (mut rate, mut value) = (vec![0.0; guess.len()], guess);
    for (jet, column) in &given {
        let state = if jet.is_value() { &mut value } else { &mut rate };
        state.iter_mut().skip(jet.unknown).step_by(count).zip(column).for_each(|(slot, given)| *slot = *given);
    }
    let (step, mut snapshots) = (problem.domain.width(TIME) / steps as f64, vec![value.clone()]);
    let slope = (GAMMA * step).recip();
    for index in 0..steps {
        let time = |share: f64| problem.domain.along(TIME, (index as f64 + share) / steps as f64);
        let first = Stage { time: time(GAMMA), slope, value, rate };
        let [middle, velocity, acceleration] =
            first.rates(&system.solve(&first, first.value.clone()).ok_or_else(no_solution)?);
        let lead = (1.0 - GAMMA) * step;
        let second = Stage {
            time: time(1.0),
            slope,
            value: along(&first.value, lead, &velocity),
            rate: along(&first.rate, lead, &acceleration),
        };
        [value, rate, _] = second.rates(&system.solve(&second, middle).ok_or_else(no_solution)?);
        if (index + 1) % stride == 0 {
            snapshots.push(value.clone());
        }
    }
    // An unknown with no rate in the equations has no initial condition, so its start is extrapolated.
    let weights = lagrange(3.min(snapshots.len() - 1), -1.0)[0];
    for entry in (0..value.len()).filter(|entry| !given.contains_key(&Jet::value(entry % count))) {
        snapshots[0][entry] =
            snapshots[1..].iter().zip(weights).map(|(snapshot, weight)| weight * snapshot[entry]).sum();
    }
    Ok(snapshots)
}
