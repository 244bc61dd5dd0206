//! pinnlab solves typed differential equations with physics-informed networks, and checks the answers by finite
//! differences. `docs/architecture.md` follows a problem through these modules.

pub mod engine;
pub mod error;
pub mod field;
pub mod formula;
pub mod json;
pub mod limits;
pub mod network;
pub mod optimizer;
pub mod problem;
pub mod sampling;
pub mod vector;
