//! Which optimisers a network of a fixed shape gets, and for how long.

use super::candidate::iteration_work;
use crate::limits;
use crate::network::Network;
use crate::settings::{OptimizerKind, OptimizerSettings, Settings};

/// Gauss–Newton trains all the weights only if the effort pays for this many of its iterations.
pub const FEWEST_ITERATIONS: f64 = 40.0;

pub struct Stage {
    pub settings: OptimizerSettings,
    /// The monitor's work at which it stops.
    pub until: f64,
    /// The iterations without a gain of 5% after which it stops. A stage with none runs its course.
    pub patience: Option<usize>,
    /// How many of the first layers keep their weights.
    pub frozen: usize,
}

pub fn affords_gauss_newton(weights: usize, allowance: f64) -> bool {
    FEWEST_ITERATIONS * iteration_work(weights) <= allowance
}

/// A network that is already trained needs fewer iterations, so for it an allowance goes further.
pub fn stretched(settings: &Settings, allowance: f64) -> f64 {
    if settings.from.is_some() { 5.0 * allowance } else { allowance }
}

/// The optimisers in the settings. Without any: Adam, then L-BFGS until it stops gaining, and then Gauss–Newton in f64,
/// on the last layer alone if the network is large. They share `allowance`, counted from the work `start`.
pub fn stages(settings: &Settings, network: &Network, start: f64, allowance: f64) -> Vec<Stage> {
    let frozen = settings.frozen.unwrap_or(0);
    if let Some(optimizers) = &settings.optimizers {
        let stage = |own: &OptimizerSettings| Stage {
            settings: settings.filled(*own),
            until: f64::INFINITY,
            patience: None,
            frozen,
        };
        return optimizers.iter().map(stage).collect();
    }
    let is_large =
        !affords_gauss_newton(network.weights.len() - network.layer(frozen).start, stretched(settings, allowance));
    let stage = |kind, iterations: usize, share: f64, patience: usize| Stage {
        settings: settings.filled(OptimizerSettings { iterations: Some(iterations), ..OptimizerSettings::of(kind) }),
        until: start + share * allowance,
        patience: Some(patience),
        frozen: if is_large && kind == OptimizerKind::GaussNewton { network.hidden().len() } else { frozen },
    };
    let can_finish = !is_large || affords_gauss_newton(network.weights.len() - network.last_layer().start, allowance);
    let share = if !is_large {
        0.15
    } else if can_finish {
        0.9
    } else {
        1.0
    };
    let mut stages = vec![
        stage(OptimizerKind::Adam, 1000, share / 4.0, 500),
        stage(OptimizerKind::Lbfgs, if is_large { 20_000 } else { 1000 }, share, 300),
    ];
    stages.extend(can_finish.then(|| stage(OptimizerKind::GaussNewton, limits::ITERATIONS, 1.0, 40)));
    stages
}
