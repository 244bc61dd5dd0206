//! Points: where they lie, and the sequences that they are drawn from.

mod choose;
mod mesh;
mod places;
mod ruler;
mod sequence;
mod stream;

pub use choose::{choose, curve_order};
pub use mesh::Mesh;
pub use places::{Grid, Places, Point, linspace};
pub use ruler::Ruler;
pub use sequence::Sequence;
pub use stream::Stream;
