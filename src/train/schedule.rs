//! Runs a list of optimisers on one network, as the papers do.

use super::monitor::Monitor;
use super::stages::Stage;
use super::validation::Judged;
use crate::engine::{Cpu, Duty, Engine, Term};
use crate::network::Network;
use crate::optimizer::{Adam, GaussNewton, Lbfgs, Step};
use crate::settings::OptimizerKind;
use crate::solution::StopReason;
use web_time::Instant;

/// A residual this many times the starting one has diverged, finite or not.
const BLOW_UP: f64 = 1e6;
/// The most work on the CPU between looks at the validation points.
const ROUND_WORK: f64 = 1e10;
/// On an accelerator, rounds lengthen until they take about this many seconds.
const ROUND_SECONDS: f64 = 0.4;
/// An accelerator's work counts against the effort as if it were this many times faster than the CPU.
const SPEED_UP: f64 = 20.0;

/// What a schedule trains on.
pub trait Course {
    /// The terms for the next few iterations, and whether they may differ from the last ones.
    fn terms(&mut self, network: &Network) -> (&[Term], bool);

    fn judge(&self, network: &Network) -> Judged;
}

/// Gets the current network, what is training it, and the share of the iterations done.
pub type Teller<'a> = &'a dyn Fn(&Judged, &str, f64);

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

impl Optimizer {
    fn new(stage: &Stage, weights: usize) -> Self {
        match stage.settings.kind {
            OptimizerKind::Adam => Self::Adam(Adam::new(weights, stage.settings.rate.unwrap_or_default())),
            OptimizerKind::Lbfgs => Self::Lbfgs(Lbfgs::new(stage.settings.line_searches.unwrap_or_default())),
            OptimizerKind::GaussNewton => Self::GaussNewton(GaussNewton::default()),
        }
    }

    /// Its name, and the most iterations that it takes in a round on the CPU.
    fn name_and_round(&self) -> (&'static str, usize) {
        match self {
            Self::Adam(_) => ("Adam", 100),
            Self::Lbfgs(_) => ("L-BFGS", 50),
            Self::GaussNewton(_) => ("Gauss–Newton", 5),
        }
    }

    /// Takes up to `steps` of Adam or L-BFGS. Gives the last one's outcome and how many moved the weights.
    async fn descend(&mut self, engine: &mut impl Engine, weights: &mut [f64], steps: usize) -> (Step, usize) {
        match self {
            Self::Adam(adam) => {
                let before = adam.steps;
                (engine.adam(adam, weights, steps).await, adam.steps - before)
            }
            Self::Lbfgs(lbfgs) => repeat(steps, async || lbfgs.step(engine, weights).await).await,
            Self::GaussNewton(_) => (Step::Stuck, 0),
        }
    }
}

async fn repeat(steps: usize, mut step: impl AsyncFnMut() -> Step) -> (Step, usize) {
    let mut last = Step::Stuck;
    for done in 0..steps {
        last = step().await;
        if !matches!(last, Step::Moved { .. }) {
            return (last, done);
        }
    }
    (last, steps)
}

/// One stage under way.
struct Session<'a> {
    stage: &'a Stage,
    optimizer: Optimizer,
    monitor: &'a Monitor<'a>,
    /// Whether it is on the accelerator, once that is decided.
    is_remote: Option<bool>,
    /// The steps in its next round there.
    pace: usize,
}

impl Session<'_> {
    /// Takes a round of at most `left` steps.
    async fn round(&mut self, network: &mut Network, terms: &[Term], have_changed: bool, left: usize) -> (Step, usize) {
        let (monitor, devices, mut weights) = (self.monitor, &self.monitor.devices, network.weights.clone());
        let frozen = self.stage.frozen;
        let cpu = Cpu { network, terms, frozen };
        let trained = &mut weights[cpu.first_trained()..];
        let duty = match &self.optimizer {
            Optimizer::Lbfgs(lbfgs) if lbfgs.is_refined => Duty::Gradient,
            Optimizer::Adam(_) | Optimizer::Lbfgs(_) => Duty::RoughGradient,
            Optimizer::GaussNewton(_) => Duty::NormalEquations,
        };
        let (work, mut team) = (cpu.work(duty), monitor.team(cpu, duty));
        let affordable = ((self.stage.until - monitor.work()) / work).max(1.0);
        let (was_remote, is_first_order) = (self.is_remote, !matches!(self.optimizer, Optimizer::GaussNewton(_)));
        let is_remote = match was_remote {
            None => is_first_order && frozen == 0 && devices.take(work, affordable.min(left as f64)).await,
            Some(is_remote) => is_remote && devices.is_sound(),
        };
        self.is_remote = Some(is_remote);
        if is_remote && (have_changed || was_remote.is_none()) {
            devices.load(network, terms).await;
        }
        if let (Optimizer::Lbfgs(lbfgs), true) = (&mut self.optimizer, have_changed || was_remote != self.is_remote) {
            lbfgs.forget_loss();
        }
        let (clock, steps) = (
            Instant::now(),
            self.optimizer.name_and_round().1.min((ROUND_WORK / work).min(affordable).ceil() as usize).min(left),
        );
        let (step, done) =
            match (&mut self.optimizer, devices.engine(monitor.team(cpu, Duty::RoughGradient)).filter(|_| is_remote)) {
                (Optimizer::GaussNewton(own), _) => repeat(steps, async || own.step(&mut team, trained).await).await,
                (optimizer, Some(mut remote)) => {
                    let outcome = optimizer.descend(&mut remote, trained, self.pace.min(left)).await;
                    devices.note_step();
                    monitor.charge(outcome.1 as f64 * work / SPEED_UP);
                    self.pace = (self.pace as f64 * (ROUND_SECONDS / clock.elapsed().as_secs_f64()).min(4.0))
                        .clamp(1.0, 500.0) as usize;
                    outcome
                }
                (optimizer, None) => optimizer.descend(&mut team, trained, steps).await,
            };
        monitor.count_iterations(done, clock);
        network.weights = weights;
        (step, done)
    }

    fn name(&self) -> String {
        let place = if self.is_remote == Some(true) {
            " on WebGPU"
        } else if self.stage.frozen > 0 {
            " on the last layers"
        } else {
            ""
        };
        format!("{}{place}", self.optimizer.name_and_round().0)
    }
}

/// Runs the stages in order, and keeps the network that did best on the validation points.
pub async fn run(
    mut network: Network,
    stages: &[Stage],
    course: &mut dyn Course,
    monitor: &Monitor<'_>,
    tell: Teller<'_>,
) -> Outcome {
    let best = course.judge(&network);
    tell(&best, "starting", 0.0);
    let (ceiling, mut planned) = (BLOW_UP * best.residual.max(1.0), 0);
    let mut outcome = Outcome { loss: best.residual.powi(2), best, stop_reason: StopReason::Iterations };
    let total: usize = stages.iter().filter_map(|stage| stage.settings.iterations).sum();
    for stage in stages {
        let mut session = Session {
            stage,
            optimizer: Optimizer::new(stage, network.weights.len() - network.layer(stage.frozen).start),
            monitor,
            is_remote: None,
            pace: 1,
        };
        let (iterations, mut done, mut milestone) =
            (stage.settings.iterations.unwrap_or(0), 0, (0, outcome.best.residual));
        outcome.stop_reason = StopReason::Iterations;
        while done < iterations && outcome.stop_reason == StopReason::Iterations {
            monitor.pause().await;
            let (terms, have_changed) = course.terms(&network);
            let (step, taken) = session.round(&mut network, terms, have_changed, iterations - done).await;
            let judged = course.judge(&network);
            if step == Step::Diverged || judged.residual >= ceiling {
                return Outcome { stop_reason: StopReason::Diverged, loss: outcome.best.residual.powi(2), ..outcome };
            }
            done += taken;
            tell(&judged, &session.name(), (planned + done) as f64 / total as f64);
            if judged.residual < 0.95 * milestone.1 {
                milestone = (done, judged.residual);
            }
            if let Step::Moved { loss } = step {
                outcome.loss = loss;
            }
            if judged.residual < outcome.best.residual {
                outcome.best = judged;
            }
            if stage.patience.is_some() && outcome.best.residual < monitor.tolerance() {
                return Outcome { stop_reason: StopReason::Converged, ..outcome };
            } else if step == Step::Stuck || stage.patience.is_some_and(|patience| done > milestone.0 + patience) {
                outcome.stop_reason = StopReason::Stalled;
            } else if monitor.work() >= stage.until {
                outcome.stop_reason = StopReason::Effort;
            }
        }
        planned += iterations;
    }
    outcome
}
