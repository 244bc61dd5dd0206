//! Endless sequences in the unit hypercube.

use super::Stream;

/// The Sobol crate gives this many points per scramble.
const SOBOL_LENGTH: u32 = 1 << 16;

#[derive(Debug)]
pub enum Sequence {
    Random(Box<Stream>),
    /// Owen-scrambled Sobol points.
    Sobol {
        scramble: u32,
        next: u32,
    },
}

impl Sequence {
    pub fn sobol(scramble: u64) -> Self {
        Self::Sobol { scramble: scramble as u32, next: 0 }
    }

    pub fn random(seed: u64) -> Self {
        Self::Random(Box::new(Stream::new(seed, "points")))
    }

    pub fn draw(&mut self) -> [f64; 4] {
        match self {
            Self::Random(stream) => std::array::from_fn(|_| stream.uniform()),
            Self::Sobol { scramble, next } => {
                let point =
                    sobol_burley::sample_4d(*next % SOBOL_LENGTH, 0, scramble.wrapping_add(*next / SOBOL_LENGTH));
                *next = next.wrapping_add(1);
                // The shift keeps points off the faces, where coefficients may be singular.
                point.map(|unit| f64::from(unit) + 0.5f64.powi(25))
            }
        }
    }
}
