//! The arithmetic that a network runs on: 128-bit vectors, the width that wasm has.

use crate::formula::BLOCK;
use bytemuck::Pod;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};
use wide::{f32x4, f64x2};

pub trait Lanes:
    Pod + Add<Output = Self> + AddAssign + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    type Scalar: Pod + Into<f64> + std::fmt::Debug;
    /// Vectors in a block of points.
    const COUNT: usize = BLOCK * size_of::<Self::Scalar>() / size_of::<Self>();

    fn narrow(value: f64) -> Self::Scalar;
    fn spread(value: Self::Scalar) -> Self;
    fn sum(self) -> f64;
    fn tanh(self) -> Self;
    fn sin_cos(self) -> (Self, Self);
    /// 1 where the lane is positive, and 0 elsewhere.
    fn step(self) -> Self;

    #[inline(always)]
    fn of(value: f64) -> Self {
        Self::spread(Self::narrow(value))
    }
}

macro_rules! lanes {
    ($vector:ident, $scalar:ty) => {
        impl Lanes for $vector {
            type Scalar = $scalar;

            #[inline(always)]
            fn narrow(value: f64) -> $scalar {
                value as $scalar
            }

            #[inline(always)]
            fn spread(value: $scalar) -> Self {
                Self::splat(value)
            }

            #[inline(always)]
            fn sum(self) -> f64 {
                self.reduce_add().into()
            }

            #[inline(always)]
            fn tanh(self) -> Self {
                // wide's own tanh branches to keep relative accuracy near 0, which a neuron does not need.
                let doubled = (self + self).fast_max(Self::splat(-40.0)).fast_min(Self::splat(40.0));
                Self::ONE - Self::splat(2.0) / (doubled.exp() + Self::ONE)
            }

            #[inline(always)]
            fn sin_cos(self) -> (Self, Self) {
                $vector::sin_cos(self)
            }

            #[inline(always)]
            fn step(self) -> Self {
                self.simd_gt(Self::ZERO) & Self::ONE
            }
        }
    };
}

lanes!(f32x4, f32);
lanes!(f64x2, f64);
