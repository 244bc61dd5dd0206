//! Judges a solution against finite differences.

use crate::error::Result;
use crate::finite_difference::{Refined, Resolution, Solver, refine};
use crate::solution::{Comparison, Solution, distance};
use serde::Serialize;
use serde_with::skip_serializing_none;

/// Two solutions within this of each other agree.
const AGREEMENT: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Agrees,
    Disagrees,
    Undecided,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Judgement", optional_fields))]
pub struct Check {
    pub verdict: Verdict,
    /// The verdict's grounds, in words.
    pub reason: String,
    /// The L2 distance between the solutions over the L2 spread of the finite-difference one, for the worst unknown.
    /// Absent, like `uncertainty`, where finite differences cannot take the problem.
    pub difference: Option<f64>,
    /// The finite-difference error on the same scale, estimated by refining the grid.
    pub uncertainty: Option<f64>,
}

fn verdict(difference: f64, uncertainty: f64) -> Verdict {
    if difference <= AGREEMENT && uncertainty <= AGREEMENT {
        Verdict::Agrees
    } else if difference > AGREEMENT && difference > 3.0 * uncertainty {
        Verdict::Disagrees
    } else {
        Verdict::Undecided
    }
}

fn compare(solution: &Solution, observer: &dyn Fn(&Resolution)) -> Result<(f64, Refined)> {
    let (solver, comparison) = (Solver::new(&solution.problem, observer)?, Comparison::new(&solution.problem));
    let values = comparison.values(&solution.form);
    // Refinement stops when the verdict is clear by a margin, so that the grid's own error cannot have decided it.
    let is_clear = |refined: &Refined| match distance(&values, &refined.values) {
        difference if difference <= AGREEMENT => {
            refined.uncertainty <= ((AGREEMENT - difference) / 2.0).min(AGREEMENT / 4.0)
        }
        difference => refined.uncertainty < (difference / 6.0).min(10.0 * AGREEMENT),
    };
    let refined = refine(&solver, &comparison, solver.start(), [true; 2], &is_clear)?;
    Ok((distance(&values, &refined.values), refined))
}

/// The judgement and, if there is one, the finite-difference solution that it rests on.
pub fn check(solution: &Solution, observer: &dyn Fn(&Resolution)) -> (Check, Option<Solution>) {
    let (difference, Refined { discrete, uncertainty, .. }) = match compare(solution, observer) {
        Ok(compared) => compared,
        Err(error) => {
            return (
                Check { verdict: Verdict::Undecided, reason: error.message, difference: None, uncertainty: None },
                None,
            );
        }
    };
    let verdict = verdict(difference, uncertainty);
    let reason = match verdict {
        Verdict::Agrees => "Finite differences give the same answer to within 1%.",
        Verdict::Disagrees => "Finite differences give another answer, and their own error is too small to explain it.",
        Verdict::Undecided => "The finest grid that the check uses is too coarse to tell whether the two agree to 1%.",
    };
    let check = Check { verdict, reason: reason.into(), difference: Some(difference), uncertainty: Some(uncertainty) };
    (check, Some(discrete.into_solution(solution.problem.clone())))
}
