//! The activations and their derivatives.

use super::Arithmetic;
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
    /// σ(z), σ′(z) and σ″(z).
    #[inline(always)]
    pub fn derivatives<A: Arithmetic>(self, z: A) -> [A; 3] {
        match self {
            Self::Tanh => {
                let value = z.safe_tanh();
                let slope = (-(value.clone() * value.clone())).plus(1.0);
                [value.clone(), slope.clone(), (value * slope).times(-2.0)]
            }
            Self::Sine => {
                let (sine, cosine) = z.sine_and_cosine();
                [sine.clone(), cosine, -sine]
            }
            Self::Relu2 => {
                let step = z.clone().step();
                let ramp = step.clone() * z;
                [ramp.clone() * ramp.clone(), ramp.times(2.0), step.times(2.0)]
            }
        }
    }

    /// σ‴ from σ′. A backward pass by hand needs it for the gradient of a second derivative.
    #[inline(always)]
    pub fn third<A: Arithmetic>(self, slope: A) -> A {
        match self {
            Self::Tanh => slope.clone() * slope.times(-6.0).plus(4.0),
            Self::Sine => -slope,
            Self::Relu2 => slope.times(0.0),
        }
    }
}
