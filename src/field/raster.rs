//! A field that is constant in each cell of a regular grid.

/// A point within this share of a cell below an edge is on the edge, which belongs to the cell above it.
const EDGE: f64 = 1e-10;
/// An inactive cell gives way to an active one within this share of a cell, so that points on their edge have values.
const ROUNDING: f64 = 1e-4;

/// An axis that the domain lacks has one cell.
#[derive(Clone, Debug)]
pub struct Raster {
    pub shape: [usize; 3],
    pub origin: [f64; 3],
    pub spacing: [f64; 3],
    /// With x varying fastest. NaN marks an inactive cell.
    pub values: Vec<f64>,
}

impl Raster {
    /// The cell that holds `at`, once it is moved by `shift` cells.
    pub fn index(&self, at: [f64; 4], shift: [f64; 3]) -> usize {
        (0..3).rev().fold(0, |index, axis| {
            let slack = EDGE + 4.0 * f64::EPSILON * at[axis].abs() / self.spacing[axis];
            let position = (at[axis] - self.origin[axis]) / self.spacing[axis] + slack + shift[axis];
            index * self.shape[axis] + (position as usize).min(self.shape[axis] - 1)
        })
    }

    pub fn value(&self, at: [f64; 4]) -> f64 {
        let own = self.values[self.index(at, [0.0; 3])];
        if !own.is_nan() {
            return own;
        }
        let beside = |corner: usize| [0, 1, 2].map(|axis| ROUNDING * [-1.0, 1.0][corner >> axis & 1]);
        (0..8).map(|corner| self.values[self.index(at, beside(corner))]).find(|value| !value.is_nan()).unwrap_or(own)
    }

    pub fn has_inactive_cells(&self) -> bool {
        self.values.iter().any(|value| value.is_nan())
    }

    /// The coordinates along `axis` of the edges across which some value changes.
    pub fn edges(&self, axis: usize) -> Vec<f64> {
        let (stride, mut changes) = (self.shape[..axis].iter().product::<usize>(), vec![false; self.shape[axis]]);
        for (index, (before, after)) in self.values.iter().zip(&self.values[stride..]).enumerate() {
            changes[index / stride % self.shape[axis]] |= before.to_bits() != after.to_bits();
        }
        let edges = (1..self.shape[axis]).filter(|edge| changes[edge - 1]);
        edges.map(|edge| self.origin[axis] + edge as f64 * self.spacing[axis]).collect()
    }

    /// A cell as it appears in a message.
    pub fn describe(&self, index: usize) -> String {
        let [columns, rows, layers] = self.shape;
        let layer = if layers > 1 { format!(" of layer {}", index / (columns * rows) + 1) } else { String::new() };
        format!(
            "row {}, column {}{layer}, counted from the low corner",
            index / columns % rows + 1,
            index % columns + 1
        )
    }
}
