//! The arithmetic that a network runs on: 128-bit vectors, the width that wasm has.

use super::Arithmetic;
use crate::formula::BLOCK;
use bytemuck::Pod;
use std::ops::AddAssign;
use wide::{f32x4, f64x2};

pub trait Lanes: Arithmetic + Pod + AddAssign {
    type Scalar: Pod + Into<f64> + std::fmt::Debug;
    /// Vectors in a block of points.
    const COUNT: usize = BLOCK * size_of::<Self::Scalar>() / size_of::<Self>();

    fn narrow(value: f64) -> Self::Scalar;
    fn spread(value: Self::Scalar) -> Self;
    fn sum(self) -> f64;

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
        }

        impl Arithmetic for $vector {
            #[inline(always)]
            fn times(self, factor: f64) -> Self {
                self * Self::of(factor)
            }

            #[inline(always)]
            fn plus(self, shift: f64) -> Self {
                self + Self::of(shift)
            }

            #[inline(always)]
            fn safe_tanh(self) -> Self {
                // wide's own tanh branches to keep relative accuracy near 0, which a neuron does not need.
                let doubled = (self + self).fast_max(Self::splat(-40.0)).fast_min(Self::splat(40.0));
                Self::ONE - Self::splat(2.0) / (doubled.exp() + Self::ONE)
            }

            #[inline(always)]
            fn sine_and_cosine(self) -> (Self, Self) {
                self.sin_cos()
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
