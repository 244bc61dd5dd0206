//! The arithmetic that a network runs on: 128-bit vectors, the width that wasm has.

use super::Arithmetic;
use crate::formula::BLOCK;
use bytemuck::{Pod, cast};
use std::f64::consts::{LN_2, LOG2_E};
use std::ops::AddAssign;
use wide::{f32x4, f64x2, u32x4, u64x2};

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
    ($vector:ident, $scalar:ident, $bits:ident, $even:expr, $odd:expr) => {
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

            /// e^2z = 2ⁿ (even + odd)/(even − odd), by Padé's approximant of what is left after n whole doublings. That
            /// takes half the operations of `wide`'s tanh, whose relative accuracy near 0 a neuron does not need.
            #[inline(always)]
            fn safe_tanh(self) -> Self {
                const FRACTION: u32 = $scalar::MANTISSA_DIGITS - 1;
                // Adding this rounds to n, and leaves n's exponent field in the lowest bits.
                const ROUNDER: f64 = ((3u64 << (FRACTION - 1)) + $scalar::MAX_EXP as u64 - 1) as f64;
                let doublings = self.fast_max(Self::splat(-20.0)).fast_min(Self::splat(20.0)).times(2.0 * LOG2_E);
                let rounded = doublings.plus(ROUNDER);
                let rest = (doublings - rounded.plus(-ROUNDER)).times(LN_2);
                let series = |terms: &[f64]| {
                    terms[1..].iter().fold(Self::of(terms[0]), |sum, &term| (sum * (rest * rest)).plus(term))
                };
                let (even, odd) = (series(&$even), rest * series(&$odd));
                let (top, bottom) = (cast::<_, Self>(cast::<_, $bits>(rounded) << FRACTION) * (even + odd), even - odd);
                (top - bottom) / (top + bottom)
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

lanes!(f32x4, f32, u32x4, [12.0, 120.0], [1.0, 60.0]);
lanes!(f64x2, f64, u64x2, [1.0, 840.0, 75_600.0, 665_280.0], [42.0, 10_080.0, 332_640.0]);
