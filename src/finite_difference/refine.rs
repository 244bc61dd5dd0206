//! Refines space and time, each as far as its own error needs, and estimates the error that is left.

use super::{Discrete, Resolution, Solver};
use crate::error::Result;
use crate::formula::Columns;
use crate::solution::{Comparison, distance};
use std::rc::Rc;

pub struct Refined {
    pub discrete: Discrete,
    pub values: Rc<Columns>,
    pub uncertainty: f64,
}

impl Resolution {
    /// With the cells, or the steps, doubled or halved.
    fn scaled(&self, [space, time]: [f64; 2]) -> Self {
        let scale = |count: usize, factor: f64| (count as f64 * factor).ceil() as usize;
        Self {
            cells: self.cells.iter().map(|&count| scale(count, space).max(2)).collect(),
            steps: scale(self.steps, time),
        }
    }
}

/// Doubles the resolution, from `start`, until `is_enough` holds or the solver's allowance is reached. `is_free` says
/// whether the cells and the steps may change.
pub fn refine(
    solver: &Solver,
    comparison: &Comparison,
    start: Resolution,
    is_free: [bool; 2],
    is_enough: &dyn Fn(&Refined) -> bool,
) -> Result<Refined> {
    let mut seen: Vec<(Resolution, Rc<Columns>)> = Vec::new();
    let (mut resolution, mut latest) = (start, None);
    loop {
        let mut errors = [f64::INFINITY; 2];
        match solver.solve(&resolution) {
            Ok(discrete) => {
                let values = Rc::new(comparison.values(&discrete.form));
                seen.push((resolution.clone(), values.clone()));
                errors = [[0.5, 1.0], [1.0, 0.5]].map(|factors| {
                    let coarse = resolution.scaled(factors);
                    let known = seen.iter().find(|(other, _)| *other == coarse).map(|(_, values)| values.clone());
                    let coarse = known.or_else(|| Some(Rc::new(comparison.values(&solver.solve(&coarse).ok()?.form))));
                    coarse.map_or(f64::INFINITY, |coarse| distance(&coarse, &values) / solver.change_per_error())
                });
                let refined = Refined { discrete, values, uncertainty: errors[0] + errors[1] };
                if is_enough(&refined) {
                    return Ok(refined);
                }
                latest = Some(Ok(refined));
            }
            // Newton can fail on a coarse grid and succeed on a finer one, so a first failure gets a second try.
            Err(error) if latest.is_none() => latest = Some(Err(error)),
            Err(error) => return latest.unwrap_or(Err(error)),
        }
        let is_due = |own: usize| is_free[own] && 3.0 * errors[own] >= errors[1 - own];
        let both = [0, 1].map(|own| if is_due(own) { 2.0 } else { 1.0 });
        let worse = if errors[0] > errors[1] { [both[0], 1.0] } else { [1.0, both[1]] };
        let mut finer = [both, worse].into_iter().map(|factors| resolution.scaled(factors));
        match (finer.find(|finer| *finer != resolution && solver.affords(finer)), latest) {
            (None, Some(outcome)) => return outcome,
            (finer, outcome) => (resolution, latest) = (finer.unwrap_or(resolution), outcome),
        }
    }
}
