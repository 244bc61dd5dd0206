//! A finite-volume solution that may have kinks, read within each cell from its centre and its faces.

use crate::formula::{Columns, Jet};
use crate::problem::{Program, Surface};
use crate::sampling::{Mesh, Places};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CellValues {
    pub mesh: Mesh,
    /// For each cell, the value at its centre, and then for each axis what is added on the way to the low and the high
    /// face, and the conductivity. The second is NaN in a cell outside the region, and the first in one with no solution.
    #[serde(skip)]
    pub values: Vec<f64>,
    /// The problem's conductivity along each axis.
    #[serde(skip)]
    pub conductivities: Option<Program>,
}

impl CellValues {
    pub fn per_cell(&self) -> usize {
        1 + 3 * self.mesh.axes.len()
    }
}

/// The flux is linear between the solver's own on opposite faces (Pollock, 1988), and the slope is what gives that flux.
/// An interpolated slope would miss how it dips where the conductivity peaks within a cell, and overstate the flux there.
impl Surface for CellValues {
    fn jets(&self, jets: &[Jet], places: Places) -> Columns {
        let (mesh, size, mut columns) = (&self.mesh, self.per_cell(), vec![vec![f64::NAN; places.count()]; jets.len()]);
        let local =
            self.conductivities.as_ref().filter(|_| jets.iter().any(|jet| !jet.is_value())).map(|own| own.at(places));
        for (index, point) in places.points().iter().enumerate() {
            let Some(position) = mesh.locate(point.at, &|cell| !self.values[cell * size + 1].is_nan()) else {
                continue;
            };
            let (own, shares) = (&self.values[mesh.cell(position) * size..][..size], mesh.shares(position, point.at));
            for (column, jet) in columns.iter_mut().zip(jets) {
                let along = |(slot, &[low, high, conductivity]): (usize, &[f64; 3])| {
                    let (axis, ratio) =
                        (mesh.axes[slot], local.as_ref().map_or(1.0, |all| conductivity / all[slot][index]));
                    let (share, width) = (shares[axis], mesh.widths(position)[axis]);
                    match (jet.order.total(), jet.order.0[axis]) {
                        (0, _) => (2.0 * share - 1.0) * if share < 0.5 { -low } else { high },
                        (1, 1) => 2.0 * ratio * (share * high - (1.0 - share) * low) / width,
                        (2, 2) => 2.0 * (high + low) / (width * width),
                        _ => 0.0,
                    }
                };
                let centre = own[0] * f64::from(jet.is_value());
                column[index] = centre + own[1..].as_chunks().0.iter().enumerate().map(along).sum::<f64>();
            }
        }
        columns
    }
}
