//! The default training: a sine layer and a tanh network race, and work goes to whichever looks set to end lowest.

use super::Trained;
use super::candidate::Candidate;
use super::collocation::Collocation;
use super::monitor::Monitor;
use super::validation::{Judged, Validation};
use crate::network::{Activation, Network};
use crate::optimizer::GaussNewton;
use crate::sampling::Stream;
use crate::solution::StopReason;

/// A candidate that has not improved for this many rounds has stalled.
const STALLED_ROUNDS: usize = 30;
/// A candidate this many times worse than the other waits until that one stalls.
const HOPELESS: f64 = 100.0;
/// This last share of the work goes to more points. The luck of the draw hardly shows in the residual, but it leaves an
/// error in the modes that the equation amplifies.
const POLISH: f64 = 0.25;
/// A favourite has lost its place after this many rounds that each gain less than the factor.
const FAVOUR: (usize, f64) = (3, 1.15);
const MOST_RESCALES: usize = 4;

pub struct Race<'a> {
    collocation: Collocation<'a>,
    validation: Validation,
    candidates: Vec<Candidate>,
    /// The work that the race may use, over which the trials' shares are counted.
    allowance: f64,
    /// The monitor's work from which networks are polished.
    polish_from: f64,
    /// The leader's residual at which the scales are next measured.
    rescale_below: f64,
    rescales: usize,
    /// A candidate that was trained before, and that runs alone for as long as it gains.
    favourite: Option<usize>,
}

impl<'a> Race<'a> {
    /// `warm` stands in for the new network of its activation.
    pub fn new(
        mut collocation: Collocation<'a>,
        mut warm: Option<Network>,
        allowance: f64,
        monitor: &Monitor,
        stream: &mut Stream,
    ) -> Self {
        let mut validation = Validation::new(&collocation, monitor, stream);
        let transferred = warm.as_ref().filter(|_| collocation.settings.from.is_some());
        if let Some(network) = transferred {
            collocation.scales = collocation
                .scales
                .measure(network, &validation.terms[0].points[..1024.min(validation.terms[0].points.len())]);
            validation.reweigh(&collocation);
        }
        let favoured = transferred.map(|network| network.activation);
        let activations = match (collocation.settings.activation(), collocation.settings.layers()) {
            (Some(activation), _) => vec![activation],
            (None, Some(_)) => vec![favoured.unwrap_or(Activation::Tanh)],
            (None, None) if favoured == Some(Activation::Relu2) => vec![Activation::Relu2],
            (None, None) => vec![Activation::Sine, Activation::Tanh],
        };
        let favourite = activations.iter().position(|&own| Some(own) == favoured);
        let enter = |activation| {
            let network = warm
                .take_if(|warm| warm.activation == activation)
                .unwrap_or_else(|| Candidate::start(&collocation, activation, stream));
            Candidate::new(&collocation, network, &validation, monitor, stream.word())
        };
        let mut candidates: Vec<Candidate> = activations.into_iter().map(enter).collect();
        if let Some(favourite) = favourite {
            candidates[favourite].optimizer = GaussNewton::near_minimum();
        }
        let polish_from = monitor.work() + (1.0 - POLISH) * allowance;
        let rescale_below = 0.2 * candidates[favourite.unwrap_or(0)].best.residual;
        Self { collocation, validation, candidates, allowance, polish_from, rescale_below, rescales: 0, favourite }
    }

    fn leader(&self) -> &Candidate {
        self.candidates.iter().fold(&self.candidates[0], |best, other| {
            if other.best.residual < best.best.residual { other } else { best }
        })
    }

    pub fn best(&self) -> &Judged {
        &self.leader().best
    }

    /// Trains until the residual is within the monitor's tolerance, or the monitor's work reaches `until`.
    pub async fn run(&mut self, monitor: &Monitor<'_>, until: f64, tell: &dyn Fn(&Judged)) -> StopReason {
        loop {
            if self.best().residual < monitor.tolerance() {
                return StopReason::Converged;
            }
            if monitor.work() >= until {
                return StopReason::Effort;
            }
            monitor.pause().await;
            self.favourite.take_if(|own| !self.candidates[*own].gains(FAVOUR.0, FAVOUR.1.powi(FAVOUR.0 as i32)));
            let Some(next) = self.favourite.or_else(|| self.next()) else {
                let has_diverged = self.leader().has_diverged;
                return if has_diverged { StopReason::Diverged } else { StopReason::Stalled };
            };
            if monitor.work() >= self.polish_from {
                self.candidates[next].polish();
            }
            self.candidates[next].round(&self.collocation, &self.validation, monitor, until).await;
            self.rescale(monitor);
            tell(self.best());
        }
    }

    /// The candidate that has had less work runs if it compares well with what the other had reached on as little. The
    /// further behind it is in work, the worse it may be, and so the runner-up comes back while the leader goes on.
    fn next(&self) -> Option<usize> {
        let is_running = |&index: &usize| {
            !self.candidates[index].has_diverged && self.candidates[index].idle_rounds < STALLED_ROUNDS
        };
        let mut running: Vec<usize> = (0..self.candidates.len()).filter(is_running).collect();
        if let Some(&index) =
            running.iter().find(|&&index| self.candidates[index].work() < self.candidates[index].trial(self.allowance))
        {
            return Some(index);
        }

        let &[a, b] = &running[..] else { return running.pop() };
        let (behind, ahead) = if self.candidates[a].work() <= self.candidates[b].work() { (a, b) } else { (b, a) };
        let (follower, other) = (&self.candidates[behind], &self.candidates[ahead]);
        // A tanh network can sit on a plateau for a long time, and a sine layer seldom does.
        let patience = if follower.is_sine_layer() { 0.4 } else { 1.0 };
        let margin = (other.work() / follower.work()).powf(patience);
        let bar = (margin * other.residual_after(follower.work())).min(HOPELESS * other.best.residual);
        Some(if follower.best.residual < bar { behind } else { ahead })
    }

    /// The first scales are guesses. Once the leader has the solution's rough shape, it gives better ones.
    fn rescale(&mut self, monitor: &Monitor) {
        if self.rescales == MOST_RESCALES || self.best().residual > self.rescale_below {
            return;
        }
        self.rescales += 1;
        let points = &self.validation.terms[0].points;
        let measured = self.collocation.scales.measure(&self.best().network, &points[..points.len().min(1024)]);
        if measured.distance(&self.collocation.scales) > 2.0 {
            self.collocation.scales = measured;
            self.validation.reweigh(&self.collocation);
            self.candidates
                .iter_mut()
                .for_each(|candidate| candidate.rescale(&self.collocation, &self.validation, monitor));
        }
        self.rescale_below = 0.2 * self.best().residual;
    }

    pub fn finish(&self, stop_reason: StopReason) -> Trained {
        let leader = self.leader();
        let mut best = leader.best.clone();
        // A sine layer can converge before it has grown to the width that was asked for. The rest of its neurons stay idle.
        if let Some(layers) = self.collocation.settings.layers() {
            best.network = best.network.widened(layers, &[1.0; 4], &mut Stream::new(0, "idle neurons"));
        }
        Trained::new(
            best,
            stop_reason,
            leader.loss,
            self.collocation.describe(leader.points.counts, leader.points.sampling),
            leader.points.all(),
        )
    }
}
