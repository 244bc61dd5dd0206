//! What JavaScript calls. The `gpu` feature builds the WebGPU module in place of the CPU module.

#[cfg(not(feature = "gpu"))]
mod aquifer;
#[cfg(not(feature = "gpu"))]
mod bridge;
#[cfg(not(feature = "gpu"))]
mod cpu;
#[cfg(not(feature = "gpu"))]
mod crew;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(not(feature = "gpu"))]
mod tuning;
#[cfg(not(feature = "gpu"))]
mod values;
