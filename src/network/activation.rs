//! The activations and their derivatives.

use super::Lanes;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Activation {
    Tanh,
    Sine,
    /// max(z, 0)²
    Relu2,
}

impl Activation {
    /// σ(z) and its first three derivatives. The third is for the gradient of a second derivative.
    #[inline(always)]
    pub fn derivatives<V: Lanes>(self, z: V) -> [V; 4] {
        match self {
            Self::Tanh => {
                let value = z.tanh();
                let slope = V::of(1.0) - value * value;
                [value, slope, V::of(-2.0) * value * slope, slope * (V::of(4.0) - V::of(6.0) * slope)]
            }
            Self::Sine => {
                let (sine, cosine) = z.sin_cos();
                [sine, cosine, -sine, -cosine]
            }
            Self::Relu2 => {
                let step = z.step();
                let ramp = step * z;
                [ramp * ramp, ramp + ramp, step + step, V::of(0.0)]
            }
        }
    }
}
