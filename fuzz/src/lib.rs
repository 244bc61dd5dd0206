//! What the fuzz targets do with an input that has parsed. Any refusal is fine, and a panic or a hang is a finding.

use pinnlab::sampling::Point;
use pinnlab::{Problem, Solution};

/// The box's corners and a point inside it.
pub fn points(problem: &Problem) -> Vec<Point> {
    [0.0, 0.37, 1.0].map(|share| [0, 1, 2, 3].map(|axis| problem.domain.along(axis, share)).into()).into()
}

pub fn read(solution: &mut Solution) {
    for formula in [solution.problem.unknowns[0].as_str(), "equations[0]", "flux.size"] {
        _ = solution.evaluate(formula, (&points(&solution.problem)).into());
    }
    _ = solution.save();
}
