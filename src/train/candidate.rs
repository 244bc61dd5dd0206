//! One network in the race: it trains by Gauss–Newton in short rounds, and grows when that stops paying.

use super::collocation::Collocation;
use super::monitor::Monitor;
use super::points::TrainingPoints;
use super::validation::{Judged, Validation};
use super::{batches, frequencies};
use crate::engine::{Cpu, Duty};
use crate::formula::Columns;
use crate::network::{Activation, Network, weight_count};
use crate::optimizer::{GaussNewton, Step};
use crate::sampling::{Point, Stream, choose};
use crate::settings::Sampling;
use crate::vector::{dot, norm, ranking};
use web_time::Instant;

/// Residuals per weight. So few would overfit, were they not redrawn every three steps.
const ROWS_PER_WEIGHT: usize = 4;
const FEWEST_POINTS: usize = 256;
/// A network grows only while the budget pays for this many of its iterations.
const FEWEST_ITERATIONS: f64 = 80.0;

/// The typical slope of a new neuron over that of the one it copies.
const STEEPER: f64 = 3.0;

pub struct Candidate {
    pub network: Network,
    /// The best that it has been.
    pub best: Judged,
    pub points: TrainingPoints,
    /// The latest training loss.
    pub loss: f64,
    /// Its own work so far, and its best residual then, after each round.
    history: Vec<(f64, f64)>,
    /// The length of `history` when it last grew.
    grown_at: usize,
    /// Rounds since its best residual last fell by a tenth.
    pub idle_rounds: usize,
    pub has_diverged: bool,
    /// If so, it trains on three times the points, and no longer grows.
    is_polishing: bool,
    /// The hidden layers that the settings ask for.
    asked: Option<Vec<usize>>,
    pub optimizer: GaussNewton,
    stream: Stream,
}

/// The cost of one Gauss–Newton iteration.
pub fn iteration_work(weights: usize) -> f64 {
    1.9 * ROWS_PER_WEIGHT as f64 * (weights as f64).powi(3)
}

/// First-layer slopes for a network that starts knowing only the solution's typical frequencies.
pub fn steepness(collocation: &Collocation, activation: Activation) -> Vec<f64> {
    let slope = |frequency: f64| {
        if activation == Activation::Sine { 1.5 * frequency + 1.0 } else { (0.5 * frequency).clamp(2.0, 8.0) }
    };
    collocation.scales.frequencies(&collocation.within).into_iter().map(slope).collect()
}

impl Candidate {
    /// A new network with this activation.
    pub fn start(collocation: &Collocation, activation: Activation, stream: &mut Stream) -> Network {
        let blank =
            |hidden: &[usize]| Network::new(&collocation.within, hidden, activation, &collocation.scales.unknowns);
        let usual: &[usize] = if collocation.within.axes.len() == 1 { &[8, 8] } else { &[8, 8, 8, 8] };
        match collocation.settings.layers() {
            // A single sine layer gets its neurons one search at a time, from one slow wave.
            None | Some([_]) if activation == Activation::Sine => blank(&[1]).with_spread_weights(&[1.0; 4], stream),
            asked => blank(asked.unwrap_or(usual)).with_spread_weights(&steepness(collocation, activation), stream),
        }
    }

    pub fn new(
        collocation: &Collocation,
        mut network: Network,
        validation: &Validation,
        monitor: &Monitor,
        seed: u64,
    ) -> Self {
        let (stream, asked) = (Stream::new(seed, "candidate"), collocation.settings.layers().map(<[usize]>::to_vec));
        network.rescale(&collocation.scales.unknowns);
        let best = validation.judge(collocation, &network, monitor);
        Self {
            history: vec![(0.0, best.residual)],
            points: TrainingPoints::new(collocation.sampling(Sampling::Adaptive)),
            loss: best.residual.powi(2),
            grown_at: 0,
            idle_rounds: 0,
            has_diverged: false,
            is_polishing: false,
            optimizer: GaussNewton::default(),
            network,
            best,
            asked,
            stream,
        }
    }

    pub fn work(&self) -> f64 {
        self.history[self.history.len() - 1].0
    }

    /// The work that it gets before it is compared, in a race with this allowance.
    pub fn trial(&self, allowance: f64) -> f64 {
        allowance * if self.is_sine_layer() { 0.02 } else { 0.05 }
    }

    /// Its best residual once it had done this much work.
    pub fn residual_after(&self, work: f64) -> f64 {
        self.history.iter().find(|&&(own, _)| own >= work).map_or(self.best.residual, |&(_, residual)| residual)
    }

    /// Whether its last `rounds` lowered its residual by `factor`, or it has not had so many.
    pub fn gains(&self, rounds: usize, factor: f64) -> bool {
        !self.has_diverged
            && self.history.iter().rev().nth(rounds).is_none_or(|&(_, earlier)| earlier > factor * self.best.residual)
    }

    /// Until a network has had many rounds, and always for a sine layer, more iterations are worth more than points.
    pub fn polish(&mut self) {
        self.is_polishing = !self.is_sine_layer() && self.history.len() > 20;
    }

    pub fn is_sine_layer(&self) -> bool {
        self.network.activation == Activation::Sine && self.network.hidden().len() == 1
    }

    /// Trains for a few iterations, but not past the work `until`.
    pub async fn round(
        &mut self,
        collocation: &Collocation<'_>,
        validation: &Validation,
        monitor: &Monitor<'_>,
        until: f64,
    ) {
        let start = monitor.work();
        let has_grown = !self.is_polishing && self.grow(collocation, validation, monitor, until);
        let (size, budget) = (self.network.weights.len(), monitor.budget());
        let batch = batches::are_needed(collocation, size, budget)
            .then(|| batches::size(collocation, size, budget, self.work()));
        let (draws, steps) = if batch.is_some() { batches::ROUND } else { (1, if has_grown { 8 } else { 3 }) };
        let interior = (ROWS_PER_WEIGHT * size / collocation.groups[0].rule.rows()).max(FEWEST_POINTS);
        let counts = collocation.counts(interior * if self.is_polishing { 3 } else { 1 });
        for _ in 0..draws {
            match batch {
                Some(batch) => self.points.draw_batch(collocation, &self.network, batch, monitor, &mut self.stream),
                None => self.points.refresh(collocation, &self.network, counts, monitor, &mut self.stream),
            }
            if !self.descend(monitor, steps, until).await {
                break;
            }
        }
        let judged = validation.judge(collocation, &self.network, monitor);
        if judged.residual < self.best.residual {
            self.best = judged;
        }
        self.history.push((self.work() + monitor.work() - start, self.best.residual));
        self.idle_rounds =
            self.history.iter().filter(|&&(_, residual)| residual < 1.1 * self.best.residual).count() - 1;
    }

    /// Takes up to `steps` on its present points, and says whether to go on.
    async fn descend(&mut self, monitor: &Monitor<'_>, steps: usize, until: f64) -> bool {
        let (cpu, mut weights) = (Cpu::new(&self.network, &self.points.terms), self.network.weights.clone());
        let mut team = monitor.team(cpu, Duty::NormalEquations);
        let (clock, mut taken, mut goes_on) = (Instant::now(), 0, true);
        while goes_on && taken < steps {
            let step = match batches::is_wide(cpu) {
                true => batches::step(&mut self.optimizer, cpu, &mut weights, monitor.meter()).await,
                false => self.optimizer.step(&mut team, &mut weights).await,
            };
            self.has_diverged = step == Step::Diverged;
            goes_on = false;
            if let Step::Moved { loss } = step {
                (self.loss, taken) = (loss, taken + 1);
                goes_on = monitor.work() < until && loss.sqrt() >= 0.1 * monitor.tolerance();
            }
        }
        monitor.count_iterations(taken, clock);
        self.network.weights = weights;
        goes_on
    }

    /// A sine layer grows whenever a round gains little. Other networks widen only after a long plateau.
    fn grow(&mut self, collocation: &Collocation, validation: &Validation, monitor: &Monitor, until: f64) -> bool {
        let rounds = self.history.len() - 1;
        let gain_over = |span: usize| {
            (rounds >= self.grown_at + span).then(|| self.history[rounds - span].1 / self.history[rounds].1)
        };
        let hidden: Vec<usize> = match (self.is_sine_layer(), &self.asked) {
            (true, _)
                if rounds == 0 && self.network.hidden() == [1] || gain_over(1).is_some_and(|gain| gain < 1.25) =>
            {
                let width = self.network.hidden()[0];
                vec![(width + (width / 3).max(3)).min(self.asked.as_ref().map_or(usize::MAX, |layers| layers[0]))]
            }
            (false, None) if gain_over(8).is_some_and(|gain| gain < 2.0) => {
                self.network.hidden().iter().map(|width| width + width / 4).collect()
            }
            _ => return false,
        };
        let weights = weight_count(&[&self.network.widths[..1], &hidden, &[self.network.scales.len()]].concat());
        let is_affordable = iteration_work(weights) * FEWEST_ITERATIONS < monitor.budget()
            && iteration_work(weights) * 20.0 < until - monitor.work();
        if hidden == self.network.hidden() || !(is_affordable || self.asked.is_some()) {
            return false;
        }
        self.network = if self.is_sine_layer() {
            let (added, expected) =
                (hidden[0] - self.network.hidden()[0], collocation.scales.frequencies(&collocation.within));
            frequencies::grow(&self.network, &validation.terms, added, &expected, monitor, &mut self.stream)
        } else {
            let wider =
                self.network.widened(&hidden, &steepness(collocation, self.network.activation), &mut self.stream);
            self.sharpened(wider, monitor)
        };
        self.optimizer = GaussNewton::default();
        self.grown_at = rounds;
        true
    }

    /// Centres each of `wider`'s new first-layer neurons on a point with a large residual, and makes it a steeper copy of
    /// the neuron that already changes fastest there. Repeated, that reaches scales far below the starting ones.
    fn sharpened(&mut self, mut wider: Network, monitor: &Monitor) -> Network {
        let (old, new, domain) = (self.network.layer(0), wider.layer(0), &self.network.domain);
        let residuals = Cpu::new(&self.network, &self.points.terms).residuals_by_term(monitor.meter());
        let squares = |rows: &Columns| {
            (0..rows[0].len()).map(|index| rows.iter().map(|row| row[index].powi(2)).sum()).collect::<Vec<f64>>()
        };
        let points: Vec<&Point> = self.points.terms.iter().flat_map(|term| &term.points).collect();
        let centres = choose(
            &residuals.iter().flat_map(squares).collect::<Vec<_>>(),
            new.outputs - old.outputs,
            self.stream.uniform(),
        );
        for (neuron, (index, _)) in (old.outputs..).zip(centres) {
            let at: Vec<f64> = domain.axes.iter().map(|&axis| domain.normalize(axis, points[index].at[axis])).collect();
            let row = |other: usize| &self.network.weights[old.row(other)];
            let slowness = |other: usize| {
                (dot(row(other), &at) + self.network.weights[old.biases().start + other]).cosh().powi(2)
                    / norm(row(other))
            };
            let model = ranking(&(0..old.outputs).map(slowness).collect::<Vec<_>>())[0];
            let factor = STEEPER.powf(0.5 + self.stream.uniform());
            let slopes: Vec<f64> = row(model).iter().map(|slope| factor * slope).collect();
            wider.weights[new.biases().start + neuron] = self.stream.signed() - dot(&slopes, &at);
            wider.weights[new.row(neuron)].copy_from_slice(&slopes);
        }
        wider
    }

    /// Carries on under the collocation's new scales.
    pub fn rescale(&mut self, collocation: &Collocation, validation: &Validation, monitor: &Monitor) {
        self.network.rescale(&collocation.scales.unknowns);
        let judged = validation.judge(collocation, &self.best.network, monitor);
        let change = judged.residual / self.best.residual;
        self.history.iter_mut().filter(|_| change.is_normal()).for_each(|(_, residual)| *residual *= change);
        self.best = judged;
        self.optimizer = GaussNewton::default();
        self.points.outdate();
    }
}
