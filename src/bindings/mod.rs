//! What JavaScript calls. The `gpu` feature builds the WebGPU module in place of the CPU module.

#[cfg(not(feature = "gpu"))]
mod bridge;
#[cfg(not(feature = "gpu"))]
mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
