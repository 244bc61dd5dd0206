//! Log-normal coefficient fields, by the randomized spectral method (Guo et al., section 2.2).

mod spec;
mod sum;

pub use spec::{Covariance, FieldKind, FieldSpec};
pub use sum::Field;
