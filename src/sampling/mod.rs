//! Points: where they lie, and the sequences that they are drawn from.

mod choose;
mod places;
mod sequence;
mod stream;

pub use choose::{choose, curve_order};
pub use places::{Grid, Places, Point, linspace};
pub use sequence::Sequence;
pub use stream::Stream;
