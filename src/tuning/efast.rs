//! The extended Fourier amplitude sensitivity test (Saltelli, Tarantola and Chan, 1999).
//!
//! Along a closed curve, one input oscillates fast and the rest slowly. The output's power at the harmonics of the fast
//! frequency is that input's alone, and the power below half of it is the other inputs' alone.

use super::Design;
use crate::sampling::Stream;
use crate::vector::spread;
use serde::Serialize;
use std::f64::consts::{PI, TAU};

/// The fewest samples on a curve: two harmonics of frequency 4.
pub const FEWEST_SAMPLES: usize = 17;

/// For each input, as shares of the output's variance.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Efast {
    pub first_order: Vec<f64>,
    /// With its interactions.
    pub total: Vec<f64>,
}

/// The harmonics that are counted, which are the usual four from 65 samples on, and the fast frequency.
fn frequencies(samples: usize) -> [usize; 2] {
    let harmonics = (((samples - 1) as f64 / 4.0).sqrt() as usize).min(4);
    [harmonics, (samples - 1) / (2 * harmonics)]
}

impl Efast {
    /// One curve of `samples` points for each input.
    pub fn design(inputs: usize, samples: usize, seed: u64) -> Design {
        let (mut stream, [harmonics, fast], mut points) =
            (Stream::new(seed, "efast"), frequencies(samples), Vec::new());
        // Saltelli allows the slow ones up to fast/2M, but then their own harmonics leak into the total.
        let highest = (fast / (2 * harmonics)).min(inputs.max((fast / (8 * harmonics)) | 1));
        let slow = |rank: usize| {
            if highest + 1 >= inputs { 1 + rank * (highest - 1) / (inputs - 2).max(1) } else { 1 + rank % highest }
        };
        for studied in 0..inputs {
            let wave = |input: usize| {
                (
                    if input == studied { fast } else { slow(input - usize::from(input > studied)) },
                    TAU * stream.uniform(),
                )
            };
            let waves: Vec<(usize, f64)> = (0..inputs).map(wave).collect();
            for angle in (0..samples).map(|sample| TAU * sample as f64 / samples as f64) {
                points.push(
                    waves
                        .iter()
                        .map(|&(own, phase)| 0.5 + libm::asin(libm::sin(own as f64 * angle + phase)) / PI)
                        .collect(),
                );
            }
        }
        points
    }

    pub fn of(inputs: usize, outputs: &[f64]) -> Self {
        let samples = outputs.len() / inputs;
        let [harmonics, fast] = frequencies(samples);
        let indices = |curve: &[f64]| {
            let variance = spread(curve).powi(2);
            let power = |frequency: usize| {
                let angle = |sample: usize| TAU * (frequency * sample % samples) as f64 / samples as f64;
                let part = |wave: fn(f64) -> f64| {
                    curve.iter().zip(0..).map(|(y, sample)| y * wave(angle(sample))).sum::<f64>() / samples as f64
                };
                2.0 * (part(libm::cos).powi(2) + part(libm::sin).powi(2)) / variance
            };
            let (own, others) =
                ((1..=harmonics).map(|harmonic| power(harmonic * fast)).sum(), (1..=fast / 2).map(power).sum::<f64>());
            if variance > 1e-24 * curve[0] * curve[0] { (own, 1.0 - others) } else { (0.0, 0.0) }
        };
        let (first_order, total) = outputs.chunks(samples).map(indices).unzip();
        Self { first_order, total }
    }
}
