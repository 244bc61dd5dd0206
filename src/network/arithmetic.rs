//! What an activation needs of its numbers, so that its rules serve SIMD vectors and device tensors alike.

use std::ops::{Add, Mul, Neg};

pub trait Arithmetic: Clone + Add<Output = Self> + Mul<Output = Self> + Neg<Output = Self> {
    fn times(self, factor: f64) -> Self;
    fn plus(self, shift: f64) -> Self;
    /// Finite for any argument.
    fn safe_tanh(self) -> Self;
    fn sine_and_cosine(self) -> (Self, Self);
    /// 1 where the value is positive, and 0 elsewhere.
    fn step(self) -> Self;
}
