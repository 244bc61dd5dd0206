//! The distance between two solutions, as the check measures it.

use crate::formula::Columns;
use crate::problem::{Problem, Site, Surface};
use crate::sampling::{Point, Sequence};
use crate::vector::{along, root_mean_square, spread};

const POINTS: usize = 16_384;

/// The points on which solutions are compared.
pub struct Comparison<'a> {
    problem: &'a Problem,
    points: Vec<Point>,
}

impl<'a> Comparison<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self { points: problem.sample(Site::INTERIOR, &problem.domain, POINTS, &mut Sequence::sobol(2)), problem }
    }

    pub fn values(&self, surface: &dyn Surface) -> Columns {
        self.problem.unknowns_at(surface, &self.points)
    }
}

/// For the worst unknown, the L2 distance over the spread of `reference` about its mean. A reference that is constant
/// to rounding has a thousandth of its size for a spread, or of 1 if it is 0. Values that are not finite are
/// infinitely far, except where the reference has none.
pub fn distance(values: &Columns, reference: &Columns) -> f64 {
    let relative = |(values, reference): (&Vec<f64>, &Vec<f64>)| {
        let solved = values.iter().zip(reference).filter(|(_, own)| !own.is_nan());
        let (values, reference): (Vec<f64>, Vec<f64>) = solved.unzip();
        let (spread, size) = (spread(&reference), root_mean_square(&reference));
        let scale = if spread > 1e-9 * size { spread } else { 1e-3 * if size > 0.0 { size } else { 1.0 } };
        Some(root_mean_square(&along(&values, -1.0, &reference)) / scale)
            .filter(|ratio| !ratio.is_nan() && !values.is_empty())
            .unwrap_or(f64::INFINITY)
    };
    values.iter().zip(reference).map(relative).fold(0.0, f64::max)
}
