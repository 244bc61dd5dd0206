//! Small networks on a mesh of patches. Each is a weighted sum of products of one [`Window`] function per axis.

use crate::formula::{Columns, Jet};
use crate::network::Window;
use crate::problem::{Program, Surface, zones};
use crate::sampling::{Mesh, Places, Point};
use crate::vector::dot;
use serde::{Deserialize, Serialize};

/// A patch has one network, or none outside the region, or one for each side of a curve on which the data jumps.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Patches {
    pub mesh: Mesh,
    pub window: Window,
    pub networks: usize,
    /// For each network, in the order of their patches: x, y and z of a point on its side, and its patch's number.
    #[serde(skip)]
    pub homes: Vec<f64>,
    /// The output weights of one network after another.
    #[serde(skip)]
    pub weights: Vec<f64>,
    /// The problem's curves, if it has any.
    #[serde(skip)]
    pub levels: Option<Program>,
}

impl Patches {
    /// The output weights of one network.
    pub fn size(&self) -> usize {
        self.window.shapes().pow(self.mesh.axes.len() as u32)
    }
}

impl Surface for Patches {
    fn jets(&self, jets: &[Jet], places: Places) -> Columns {
        let (mesh, size, homes) = (&self.mesh, self.size(), self.homes.as_chunks::<4>().0);
        let is_one_each = homes.len() == mesh.count() && self.levels.is_none();
        let within = |cell: usize| {
            let first =
                |cell: usize| if is_one_each { cell } else { homes.partition_point(|home| home[3] < cell as f64) };
            first(cell)..first(cell + 1)
        };
        let sides = self.levels.as_ref().map(|levels| {
            let witnesses: Vec<Point> = homes.iter().map(|&[x, y, z, _]| [x, y, z, 0.0].into()).collect();
            [zones(levels, (&witnesses).into()), zones(levels, places)]
        });
        let mut columns = vec![vec![f64::NAN; places.count()]; jets.len()];
        let (mut lines, mut factors, mut products) = (Vec::new(), Vec::new(), Vec::new());
        for (index, point) in places.points().iter().enumerate() {
            let Some(position) = mesh.locate(point.at, &|cell| !within(cell).is_empty()) else { continue };
            let distance = |&network: &usize| sides.as_ref().map(|[of, at]| (of[network] ^ at[index]).count_ones());
            let Some(network) = within(mesh.cell(position)).min_by_key(distance) else { continue };
            let (shares, widths) = (mesh.shares(position, point.at), mesh.widths(position));
            lines.clear();
            lines.extend(mesh.axes.iter().map(|&axis| self.window.at(shares[axis])));
            for (column, jet) in columns.iter_mut().zip(jets) {
                factors.clear();
                factors.extend(mesh.axes.iter().zip(&lines).map(|(&axis, line)| line[usize::from(jet.order.0[axis])]));
                products.clear();
                self.window.products(&factors, &mut products);
                let sum = dot(&products, &self.weights[network * size..][..size]);
                column[index] = jet.order.axes().fold(sum, |sum, axis| sum / widths[axis]);
            }
        }
        columns
    }
}
