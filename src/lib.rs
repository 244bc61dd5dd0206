//! pinnlab solves typed differential equations with physics-informed networks, and checks the answers by finite
//! differences. `docs/architecture.md` follows a problem through these modules.

#[cfg(target_arch = "wasm32")]
mod bindings;
pub mod check;
pub mod engine;
pub mod error;
pub mod field;
pub mod finite_difference;
pub mod formula;
pub mod json;
pub mod limits;
pub mod network;
pub mod optimizer;
pub mod problem;
pub mod sampling;
pub mod settings;
pub mod solution;
pub mod tableau;
pub mod train;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod typescript;
pub mod vector;
