//! Runs a list of optimisers on one network, as the papers do.

use super::monitor::Monitor;
use super::validation::Judged;
use crate::engine::{Cpu, Term};
use crate::limits;
use crate::network::Network;
use crate::optimizer::{Adam, GaussNewton, Lbfgs, Step};
use crate::settings::{OptimizerKind, OptimizerSettings, Settings};
use crate::solution::StopReason;

/// A residual this many times the starting one has diverged, finite or not.
const BLOW_UP: f64 = 1e6;

/// What a schedule trains on.
pub trait Course {
    /// The terms for the next few iterations. They change only if the sampling is adaptive.
    fn terms(&mut self, network: &Network) -> (&[Term], bool);

    fn judge(&self, network: &Network) -> Judged;
}

pub struct Outcome {
    pub best: Judged,
    pub stop_reason: StopReason,
    pub loss: f64,
}

enum Optimizer {
    Adam(Adam),
    Lbfgs(Lbfgs),
    GaussNewton(GaussNewton),
}

impl OptimizerSettings {
    pub fn with_defaults(self) -> Self {
        match self.kind {
            OptimizerKind::Adam => {
                Self { iterations: self.iterations.or(Some(2000)), rate: self.rate.or(Some(1e-3)), ..self }
            }
            OptimizerKind::Lbfgs => Self {
                iterations: self.iterations.or(Some(2000)),
                line_searches: self.line_searches.or(Some(25)),
                ..self
            },
            OptimizerKind::GaussNewton => Self { iterations: self.iterations.or(Some(100)), ..self },
        }
    }
}

impl Optimizer {
    fn new(settings: OptimizerSettings, weights: usize) -> Self {
        match settings.kind {
            OptimizerKind::Adam => Self::Adam(Adam::new(weights, settings.rate.unwrap_or_default())),
            OptimizerKind::Lbfgs => Self::Lbfgs(Lbfgs::new(settings.line_searches.unwrap_or_default())),
            OptimizerKind::GaussNewton => Self::GaussNewton(GaussNewton::default()),
        }
    }

    /// Its name, and the iterations that it takes between looks at the validation points.
    fn name_and_round(&self) -> (&'static str, usize) {
        match self {
            Self::Adam(_) => ("Adam", 100),
            Self::Lbfgs(_) => ("L-BFGS", 50),
            Self::GaussNewton(_) => ("Gauss–Newton", 5),
        }
    }

    async fn step(&mut self, network: &Network, terms: &[Term], weights: &mut [f64], monitor: &Monitor<'_>) -> Step {
        match self {
            Self::Adam(adam) => adam.step(&mut Cpu::single(network, terms, monitor.meter()), weights).await,
            Self::Lbfgs(lbfgs) => lbfgs.step(&mut Cpu::double(network, terms, monitor.meter()), weights).await,
            Self::GaussNewton(own) => own.step(&mut Cpu::double(network, terms, monitor.meter()), weights).await,
        }
    }
}

/// The optimisers in the settings or, without any, Adam for a quarter of the allowance and L-BFGS for the rest. Each
/// comes with the work at which it must stop, counted from `start`.
pub fn stages(settings: &Settings, start: f64, allowance: f64) -> Vec<(OptimizerSettings, f64)> {
    let endless = |kind| {
        OptimizerSettings { iterations: Some(limits::ITERATIONS), ..OptimizerSettings::of(kind) }.with_defaults()
    };
    match &settings.optimizers {
        Some(optimizers) => optimizers.iter().map(|optimizer| (optimizer.with_defaults(), f64::INFINITY)).collect(),
        None => vec![
            (endless(OptimizerKind::Adam), start + allowance / 4.0),
            (endless(OptimizerKind::Lbfgs), start + allowance),
        ],
    }
}

/// Runs each of `stages` for its iterations, or until the monitor's work reaches the amount beside it. `tell` gets the
/// current network, the optimiser's name and the share of the iterations done.
pub async fn run(
    mut network: Network,
    stages: &[(OptimizerSettings, f64)],
    course: &mut dyn Course,
    monitor: &Monitor<'_>,
    tell: &dyn Fn(&Judged, &str, f64),
) -> Outcome {
    let best = course.judge(&network);
    tell(&best, "starting", 0.0);
    let (ceiling, mut planned) = (BLOW_UP * best.residual.max(1.0), 0);
    let mut outcome = Outcome { loss: best.residual.powi(2), best, stop_reason: StopReason::Iterations };
    let total: usize = stages.iter().filter_map(|(settings, _)| settings.iterations).sum();
    for &(settings, until) in stages {
        let (mut optimizer, iterations) =
            (Optimizer::new(settings, network.weights.len()), settings.iterations.unwrap_or(0));
        let ((name, round), mut done) = (optimizer.name_and_round(), 0);
        outcome.stop_reason = StopReason::Iterations;
        while done < iterations && outcome.stop_reason == StopReason::Iterations {
            let (terms, have_changed) = course.terms(&network);
            if let (Optimizer::Lbfgs(lbfgs), true) = (&mut optimizer, have_changed) {
                lbfgs.forget_loss();
            }
            let (mut weights, start) = (network.weights.clone(), monitor.work());
            // Slow iterations make shorter rounds, so that progress is still reported.
            for _ in 0..round.min(iterations - done) {
                match optimizer.step(&network, terms, &mut weights, monitor).await {
                    Step::Moved { loss } => outcome.loss = loss,
                    step => {
                        outcome.stop_reason =
                            if step == Step::Stuck { StopReason::Stalled } else { StopReason::Diverged };
                        break;
                    }
                }
                monitor.count_iteration();
                done += 1;
                if monitor.work() >= until {
                    outcome.stop_reason = StopReason::Effort;
                }
                if monitor.work() >= until.min(start + 1e10) {
                    break;
                }
            }
            network.weights = weights;
            let judged = course.judge(&network);
            if outcome.stop_reason == StopReason::Diverged || judged.residual >= ceiling {
                return Outcome { stop_reason: StopReason::Diverged, loss: outcome.best.residual.powi(2), ..outcome };
            }
            tell(&judged, name, (planned + done) as f64 / total as f64);
            if judged.residual < outcome.best.residual {
                outcome.best = judged;
            }
        }
        planned += iterations;
    }
    outcome
}
