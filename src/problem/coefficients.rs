//! The coefficients of a problem in divergence form as numbers, and the checks that both of its solvers make on them.

use super::divergence::row_of;
use super::{DivergenceForm, Problem};
use crate::error::{ProblemError, Result, require};
use crate::formula::Columns;
use crate::sampling::{Places, Point};
use crate::vector::dot;
use petgraph::unionfind::UnionFind;

/// The coefficients at one place.
#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub conductivity: [f64; 3],
    pub cross: [f64; 3],
    pub flux: [f64; 3],
    pub reaction: f64,
    pub source: f64,
}

impl Local {
    /// Whether the energy is convex here.
    pub fn is_usable(&self) -> bool {
        let total: f64 = self.conductivity.iter().chain(&self.flux).sum();
        self.conductivity.iter().all(|&k| k >= 0.0)
            && self.reaction <= 0.0
            && (total + self.reaction + self.source).is_finite()
            && (self.cross == [0.0; 3] || self.has_positive_minors())
    }

    fn has_positive_minors(&self) -> bool {
        let ([x, y, z], [yz, zx, xy]) = (self.conductivity, self.cross);
        let determinant = x * y * z + 2.0 * yz * zx * xy - x * yz * yz - y * zx * zx - z * xy * xy;
        yz * yz <= y * z && zx * zx <= z * x && xy * xy <= x * y && determinant >= -1e-12 * x * y * z
    }

    /// k n
    pub fn conormal(&self, normal: [f64; 3]) -> [f64; 3] {
        [0, 1, 2].map(|axis| dot(&row_of(self.conductivity, self.cross, axis), &normal))
    }
}

/// The coefficients at many places. Equal formulas share a column.
pub struct Coefficients {
    columns: Columns,
    slots: [usize; 8],
    /// Kept apart, so that the usual problem does not pay for reading them.
    cross: Option<[usize; 3]>,
}

impl Coefficients {
    #[inline]
    pub fn at(&self, place: usize) -> Local {
        let [kx, ky, kz, gx, gy, gz, reaction, source] = self.slots.map(|slot| self.columns[slot][place]);
        let cross = self.cross.map_or_default(|slots| slots.map(|slot| self.columns[slot][place]));
        Local { conductivity: [kx, ky, kz], cross, flux: [gx, gy, gz], reaction, source }
    }

    /// Whether q or s is anywhere other than zero.
    pub fn has_sources(&self) -> bool {
        self.slots[6..].iter().any(|&slot| self.columns[slot].iter().any(|&own| own != 0.0))
    }

    /// k and g along one axis.
    pub fn along(&self, axis: usize) -> [&[f64]; 2] {
        [axis, 3 + axis].map(|root| &self.columns[self.slots[root]][..])
    }
}

impl DivergenceForm {
    pub fn coefficients(&self, problem: &Problem, places: Places) -> Coefficients {
        let mut distinct = Vec::new();
        let [slots @ .., yz, zx, xy] = self.roots().map(|root| {
            distinct.extend((!distinct.contains(&root)).then_some(root));
            distinct.iter().position(|&own| own == root).unwrap_or(0)
        });
        let program = problem.program(&distinct);
        let mut columns: Columns = distinct.iter().map(|_| Vec::with_capacity(places.count())).collect();
        places.in_parts(&mut |part| columns.iter_mut().zip(program.at(part)).for_each(|(all, own)| all.extend(own)));
        Coefficients { columns, slots, cross: self.is_rotated().then_some([yz, zx, xy]) }
    }
}

impl Problem {
    /// The error for a point where the coefficients are not usable. It names the cell if a grid is the cause.
    pub fn unusable(&self, form: &DivergenceForm, point: Point) -> ProblemError {
        for field in self.fields_under(&form.conductivities) {
            if let Some(raster) = self.fields[field].raster().filter(|raster| raster.value(point.at) < 0.0) {
                let (name, index) = (&self.field_names[field], raster.index(point.at, [0.0; 3]));
                let message = format!(
                    "A conductivity cannot be negative, and {name} is {} in {}. Use null for an inactive cell.",
                    raster.values[index],
                    raster.describe(index)
                );
                return ProblemError::new(format!("fields.{name}.values[{index}]"), message);
            }
        }
        let message = format!(
            "At {} a coefficient is not finite, the conductivity is negative in some direction, or a term in the \
             unknown feeds it in place of draining it. The equation then has no energy to minimise.",
            self.domain.describe(point.at)
        );
        ProblemError::new("equations[0]", message)
    }
}

/// Which of `count` cells are linked to one of `anchors`, where a condition or a leak fixes the value.
pub fn anchored(count: usize, links: &[[usize; 2]], anchors: &[usize]) -> Result<Vec<bool>> {
    require!(
        !anchors.is_empty(),
        "conditions",
        "No cell that conducts touches a condition on the value, so nothing fixes it."
    );
    let mut groups = UnionFind::<usize>::new(count + 1);
    for [a, b] in links.iter().copied().chain(anchors.iter().map(|&anchor| [anchor, count])) {
        groups.union(a, b);
    }
    let labels = groups.into_labeling();
    Ok(labels[..count].iter().map(|&label| label == labels[count]).collect())
}
