//! Coefficient fields: log-normal ones by the randomized spectral method (Guo et al., section 2.2), and maps of cells.

mod cosine;
mod raster;
mod spec;
mod sum;

pub use raster::Raster;
pub use spec::{Covariance, FieldKind, FieldSpec};
pub use sum::{Law, ModeSum};

use crate::formula::{Columns, Order};
use crate::sampling::Places;

#[derive(Clone, Debug)]
pub enum Field {
    /// The logarithm of a log-normal field.
    Logarithm(ModeSum),
    Raster(Raster),
}

impl Field {
    /// The cost of one scattered point, in the units of [`crate::formula::Tape::work`].
    pub fn work(&self) -> f64 {
        if let Self::Logarithm(sum) = self { sum.work() } else { 200.0 }
    }

    /// One column for each derivative in `orders`. A raster's are 0 within its cells.
    pub fn columns(&self, orders: &[Order], places: Places) -> Columns {
        match self {
            Self::Logarithm(sum) => sum.columns(orders, places),
            Self::Raster(raster) => {
                let values: Vec<f64> = places.points().iter().map(|point| raster.value(point.at)).collect();
                let column = |order: &Order| values.iter().map(|value| value * f64::from(order.total() == 0)).collect();
                orders.iter().map(column).collect()
            }
        }
    }

    pub fn raster(&self) -> Option<&Raster> {
        if let Self::Raster(raster) = self { Some(raster) } else { None }
    }
}
