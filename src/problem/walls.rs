//! The conditions of a problem in divergence form, as numbers at points of the boundary.

use super::{DivergenceForm, Operator, Piece, Problem, Surface};
use crate::error::{Result, require};
use crate::sampling::{Grid, Places, Point};
use crate::vector::dot;

/// α u + β F + γ = 0 at a point, where F = n · k ∇u is what the gradient drives into the region.
#[derive(Clone, Copy, Debug)]
pub struct Wall {
    pub point: Point,
    pub condition: usize,
    /// k n
    pub conormal: [f64; 3],
    /// Σ gₐ nₐ, which flows in as well.
    pub carried: f64,
    alpha: f64,
    beta: f64,
    gamma: f64,
}

impl Wall {
    /// The value that the condition gives u, if it is on u alone.
    pub fn head(&self) -> Option<f64> {
        (self.beta == 0.0).then(|| -self.gamma / self.alpha)
    }

    /// The same condition, on u less `offset`.
    pub fn about(self, offset: f64) -> Self {
        Self { gamma: self.gamma + self.alpha * offset, ..self }
    }

    pub fn is_closed(&self) -> bool {
        self.alpha == 0.0 && self.gamma == 0.0
    }

    /// With u taken `gap` inside the wall, the inflow per unit area is supply − conductance · u. Gives the two.
    pub fn exchange(&self, gap: f64) -> [f64; 2] {
        let resistance = self.beta + self.alpha * gap / dot(&self.conormal, &self.point.normal);
        [self.carried - self.gamma / resistance, self.alpha / resistance]
    }
}

impl Problem {
    /// The wall at each of `points`, which lie just inside `piece`. There is none where nothing conducts or no
    /// condition applies. On a face the points may also be given as a `grid`, where fields are faster.
    pub fn walls(
        &self,
        form: &DivergenceForm,
        piece: Piece,
        points: &[Point],
        grid: Option<&Grid>,
    ) -> Result<Vec<Option<Wall>>> {
        let places = grid.map_or(Places::Scattered(points), Places::Grid);
        let (coefficients, mut walls) = (form.coefficients(self, places), vec![None::<Wall>; points.len()]);
        let inside = self.region.contains(points, 1e-8);
        for (condition, own) in self.conditions.iter().enumerate() {
            let covered = self.covers(own, piece, points);
            for statement in own.holds.iter().filter(|_| covered.contains(&true)) {
                let residual =
                    grid.map_or(statement.residual, |_| self.with_normal(statement.residual, points[0].normal));
                let operator = Operator::new(self, &[residual]);
                let zeros = (|_| 0.0).jets(&operator.jets, places);
                let values = operator.linearize(points.len(), &operator.coefficients.at(places), &zeros);
                for (index, &point) in points.iter().enumerate().filter(|&(index, _)| covered[index] && inside[index]) {
                    let (local, normal) = (coefficients.at(index), point.normal);
                    let conormal = local.conormal(normal);
                    if dot(&conormal, &normal) <= 0.0 {
                        continue;
                    }
                    let (mut alpha, mut slopes, mut fits) = (0.0, [0.0; 3], operator.is_linear);
                    for (&(_, jet), partials) in operator.partials.iter().zip(&values.partials) {
                        let order = operator.jets[jet].order;
                        fits &= order.total() < 2;
                        *order.axes().next().map_or(&mut alpha, |axis| &mut slopes[axis]) = partials[index];
                    }
                    let (beta, gamma) = (dot(&slopes, &normal) / dot(&conormal, &normal), values.residuals[0][index]);
                    let is_across =
                        |a: usize| (slopes[a] - beta * conormal[a]).abs() <= 1e-6 * dot(&slopes, &normal).abs();
                    require!(
                        fits && (0..3).all(is_across) && alpha * beta >= 0.0 && (alpha != 0.0 || beta != 0.0),
                        &statement.path,
                        "In divergence form a condition gives the value, the flux across the boundary, or a flux that \
                         falls linearly as the value rises. \"{}\" does not, at {}.",
                        statement.text,
                        self.domain.describe(point.at)
                    );
                    let wall =
                        Wall { point, condition, conormal, carried: dot(&local.flux, &normal), alpha, beta, gamma };
                    let repeats = |earlier: Wall| {
                        earlier.is_closed() && wall.is_closed()
                            || earlier.head().is_some() && earlier.head() == wall.head()
                    };
                    require!(
                        (alpha + beta + gamma).is_finite() && walls[index].replace(wall).is_none_or(repeats),
                        &statement.path,
                        "In divergence form one finite condition holds at each place, and at {} that is not so.",
                        self.domain.describe(point.at)
                    );
                }
            }
        }
        Ok(walls)
    }
}
