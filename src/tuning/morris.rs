//! Morris's screening by elementary effects (1991), with μ* from Campolongo et al. (2007).

use super::Design;
use crate::sampling::Stream;
use crate::vector::{mean, spread};
use serde::Serialize;

/// Each input takes one of four levels, and moves by two of them.
const LEVELS: u64 = 4;

/// For each input, in units of the output per whole range of the input.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Morris {
    /// The mean size of its effects.
    pub mu_star: Vec<f64>,
    /// Their standard deviation, which shows curvature and interactions.
    pub sigma: Vec<f64>,
}

impl Morris {
    /// Paths through the unit cube, along each of which every input moves once.
    pub fn design(inputs: usize, trajectories: usize, seed: u64) -> Design {
        let (mut stream, mut points) = (Stream::new(seed, "morris"), Vec::new());
        for _ in 0..trajectories {
            let mut levels: Vec<u64> = (0..inputs).map(|_| stream.word() % LEVELS).collect();
            for moved in [None].into_iter().chain(stream.shuffled(inputs).into_iter().map(Some)) {
                moved.into_iter().for_each(|input| levels[input] = (levels[input] + LEVELS / 2) % LEVELS);
                points.push(levels.iter().map(|&level| level as f64 / (LEVELS - 1) as f64).collect());
            }
        }
        points
    }

    pub fn of(design: &Design, outputs: &[f64]) -> Self {
        let effects = |input: usize| -> Vec<f64> {
            let steps = (1..design.len())
                .filter(|&at| at % (design[0].len() + 1) > 0 && design[at][input] != design[at - 1][input]);
            steps.map(|at| (outputs[at] - outputs[at - 1]) / (design[at][input] - design[at - 1][input])).collect()
        };
        let indices = |effects: Vec<f64>| {
            let count = effects.len() as f64;
            (
                mean(&effects.iter().map(|own| own.abs()).collect::<Vec<_>>()),
                spread(&effects) * (count / (count - 1.0).max(1.0)).sqrt(),
            )
        };
        let (mu_star, sigma) = (0..design[0].len()).map(effects).map(indices).unzip();
        Self { mu_star, sigma }
    }
}
