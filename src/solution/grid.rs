//! Values on a tensor grid, read anywhere by local cubic interpolation.

use crate::formula::{Columns, Jet};
use crate::problem::Surface;
use crate::sampling::Places;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GridValues {
    /// The first node and the spacing along x, y, z and t.
    pub origin: [f64; 4],
    pub spacing: [f64; 4],
    pub shape: [usize; 4],
    /// Nodes that an interpolant spans along each space axis: 4 for a smooth solution, and 2 for one with kinks.
    pub reach: usize,
    /// Unknown by unknown, with x varying fastest.
    #[serde(skip)]
    pub values: Vec<f64>,
}

/// The weights of nodes 0, 1, … `count` − 1 in their interpolating polynomial's value, slope and curvature at `at`.
pub fn lagrange(count: usize, at: f64) -> [[f64; 4]; 3] {
    let of_node = |node: usize| {
        let times = |[value, slope, bend]: [f64; 3], other: usize| {
            let rate = (node as f64 - other as f64).recip();
            let factor = (at - other as f64) * rate;
            [value * factor, slope * factor + value * rate, bend * factor + 2.0 * slope * rate]
        };
        if node < count { (0..count).filter(|&other| other != node).fold([1.0, 0.0, 0.0], times) } else { [0.0; 3] }
    };
    let nodes: [[f64; 3]; 4] = std::array::from_fn(of_node);
    std::array::from_fn(|order| nodes.map(|node| node[order]))
}

impl Surface for GridValues {
    fn jets(&self, jets: &[Jet], places: Places) -> Columns {
        let counts: [usize; 4] =
            std::array::from_fn(|axis| self.shape[axis].min(if axis < 3 { self.reach } else { 4 }));
        let [nx, ny, nz, nt] = self.shape;
        let mut columns = vec![Vec::with_capacity(places.count()); jets.len()];
        for point in places.points().iter() {
            let mut first = [0; 4];
            let weights: [_; 4] = std::array::from_fn(|axis| {
                let position = (point.at[axis] - self.origin[axis]) / self.spacing[axis];
                first[axis] =
                    ((position + 1.0 - counts[axis] as f64 / 2.0) as usize).min(self.shape[axis] - counts[axis]);
                lagrange(counts[axis], position - first[axis] as f64)
            });
            for (column, jet) in columns.iter_mut().zip(jets) {
                let [wx, wy, wz, wt] =
                    std::array::from_fn(|axis| &weights[axis][usize::from(jet.order.0[axis])][..counts[axis]]);
                let mut sum = 0.0;
                for (wt, t) in wt.iter().zip(first[3]..) {
                    for (wz, z) in wz.iter().zip(first[2]..) {
                        for (wy, y) in wy.iter().zip(first[1]..) {
                            let row = &self.values[(((jet.unknown * nt + t) * nz + z) * ny + y) * nx + first[0]..];
                            sum += wt * wz * wy * wx.iter().zip(row).map(|(weight, value)| weight * value).sum::<f64>();
                        }
                    }
                }
                column.push(jet.order.axes().fold(sum, |sum, axis| sum / self.spacing[axis]));
            }
        }
        columns
    }
}
