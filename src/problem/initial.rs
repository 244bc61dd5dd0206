//! What methods that step through time need: the state at the start, and conditions that stay in place.

use super::{Operator, Piece, Problem, Statement};
use crate::error::{ProblemError, Result, require};
use crate::formula::{Jet, TIME};
use crate::sampling::{Point, linspace};
use std::collections::BTreeMap;

impl Problem {
    /// If `statement` reads one jet, that jet and the values that satisfy it at `points`.
    pub fn isolate(&self, statement: &Statement, points: &[Point]) -> Option<(Jet, Vec<f64>)> {
        let operator = Operator::new(self, &[statement.residual]);
        let &[jet] = &operator.jets[..] else { return None };
        let (coefficients, mut values) =
            (operator.coefficients.at(points), vec![vec![f64::from(!operator.is_linear); points.len()]]);
        for _ in 0..if operator.is_linear { 1 } else { 60 } {
            let state = operator.linearize(points.len(), &coefficients, &values);
            let steps = state.residuals[0].iter().zip(state.partials.first()?);
            values[0].iter_mut().zip(steps).for_each(|(value, (residual, slope))| *value -= residual / slope);
        }
        Some((jet, values.remove(0)))
    }

    /// The values and rates that the initial conditions give at `points`, whatever their time.
    pub fn initial_state(&self, points: &[Point]) -> Result<BTreeMap<Jet, Vec<f64>>> {
        let (mut state, mut points) = (BTreeMap::new(), points.to_vec());
        points.iter_mut().for_each(|point| point.at[TIME] = self.domain.ranges[TIME][0]);
        let nudged: Vec<Point> = points.iter().map(|&point| self.domain.nudged(point)).collect();
        for site in self.boundary_sites().into_iter().filter(|site| !site.piece.bounds_space()) {
            let condition = &self.conditions[site.condition.unwrap_or(0)];
            require!(
                site.piece == Piece::START,
                &condition.path,
                "Stepping forward in time cannot apply a condition at the end time."
            );
            let covered = self.covers(condition, Piece::START, &nudged);
            for statement in &condition.holds {
                let is_state =
                    |(jet, _): &(Jet, Vec<f64>)| jet.is_value() || *jet == Jet::value(jet.unknown).along(TIME);
                let Some((jet, values)) = self.isolate(statement, &points).filter(is_state) else {
                    return Err(ProblemError::new(
                        &statement.path,
                        "Stepping in time needs each initial condition to give one value or one velocity.",
                    ));
                };
                let column = state.entry(jet).or_insert_with(|| vec![0.0; points.len()]);
                (0..points.len()).filter(|&index| covered[index]).for_each(|index| column[index] = values[index]);
            }
        }
        Ok(state)
    }

    /// Refuses a condition in space whose place changes with time.
    pub fn require_fixed_conditions(&self) -> Result<()> {
        for (piece, points) in self.probes().iter().filter(|(piece, _)| piece.bounds_space() && self.domain.has_time())
        {
            for condition in &self.conditions {
                let at_time = |share: f64| {
                    let mut points = points[..points.len().min(64)].to_vec();
                    points.iter_mut().for_each(|point| point.at[TIME] = self.domain.along(TIME, share));
                    self.covers(condition, *piece, &points)
                };
                let middle = at_time(0.5);
                let is_fixed = linspace([0.002, 0.998], 64).into_iter().all(|share| at_time(share) == middle);
                require!(
                    is_fixed,
                    &condition.path,
                    "Stepping in time cannot apply a condition that holds for only part of the time."
                );
            }
        }
        Ok(())
    }
}
