//! A solved problem: one of a few forms behind one evaluator, with its report and its file.

mod budget;
mod cells;
mod comparison;
mod file;
mod form;
mod grid;
mod patches;
mod report;
mod stages;

pub use budget::{Budget, Exchange};
pub use cells::CellValues;
pub use comparison::{Comparison, distance};
pub use form::Form;
pub use grid::{GridValues, lagrange};
pub use patches::Patches;
pub use report::{Report, StopReason, TermResidual};
pub use stages::Stages;

use crate::error::Result;
use crate::problem::{Problem, Site, Unknowns};
use crate::sampling::{Places, Sequence};
use crate::vector::{along, norm};
use indexmap::IndexMap;
use std::rc::Rc;

/// The points on which `error` is measured.
const ERROR_POINTS: usize = 4096;

/// A solved problem, with the report of how that went.
#[derive(Debug)]
pub struct Solution {
    pub problem: Rc<Problem>,
    #[doc(hidden)]
    pub form: Form,
    pub report: Report,
    /// A sample of the last training points, for display.
    pub points: Vec<[f64; 4]>,
}

impl Solution {
    /// Completes `report` with the error against `exact`.
    pub(crate) fn finished(problem: Rc<Problem>, form: Form, report: Report) -> Self {
        let mut solution = Self { problem, form, report, points: Vec::new() };
        // Both sides of a manufactured equation carry the same flux, so its budget is all zeros.
        solution.report.budget.take_if(|_| solution.problem.is_manufactured);
        if solution.form.has_gaps() {
            solution.report.stop_message +=
                " Some cells conduct nothing or are cut off from every given value, and have no solution.";
        }
        if solution.problem.exact.iter().any(Option::is_some) {
            let errors = solution.errors();
            solution.report.error = errors.values().copied().reduce(f64::max);
            solution.report.errors = Some(errors);
        }
        solution
    }

    /// Any formula at points, given as a named list for each axis. A list of one serves every point. The value is NaN
    /// outside the region.
    pub fn values(&self, formula: &str, points: &[(&str, &[f64])]) -> Result<Vec<f64>> {
        let columns = points.iter().map(|&(axis, column)| (axis.into(), column.into())).collect();
        self.evaluate(formula, (&self.problem.domain.points(columns)?).into())
    }

    #[doc(hidden)]
    pub fn evaluate(&self, formula: &str, places: Places) -> Result<Vec<f64>> {
        Ok(self.problem.evaluate(&[formula], Unknowns::From(&self.form), places)?.remove(0))
    }

    /// Where `exact` is 0 everywhere, the error is the root mean square. Where it is not finite, there is none.
    fn errors(&self) -> IndexMap<String, f64> {
        let problem = &self.problem;
        let points = problem.sample(Site::INTERIOR, &problem.domain, ERROR_POINTS, &mut Sequence::sobol(1));
        let error = |((name, exact), values): ((&String, &Option<_>), Vec<f64>)| {
            let exact = problem.program(&[(*exact)?]).at(&points).remove(0);
            let size = if norm(&exact) > 0.0 { norm(&exact) } else { (points.len() as f64).sqrt() };
            Some((name.clone(), norm(&along(&values, -1.0, &exact)) / size)).filter(|(_, error)| error.is_finite())
        };
        problem
            .unknowns
            .iter()
            .zip(&problem.exact)
            .zip(problem.unknowns_at(&self.form, &points))
            .filter_map(error)
            .collect()
    }
}
