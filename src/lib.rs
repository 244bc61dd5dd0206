//! differences. `docs/architecture.md` follows a problem through these modules.

pub mod error;
pub mod field;
pub mod formula;
pub mod json;
pub mod limits;
pub mod problem;
pub mod sampling;
