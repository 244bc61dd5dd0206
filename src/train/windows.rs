//! Marches through time in windows, for problems on which one network loses the initial condition.

use super::candidate::iteration_work;
use super::collocation::Collocation;
use super::monitor::Monitor;
use super::race::Race;
use super::validation::Judged;
use super::{Trained, describe};
use crate::formula::TIME;
use crate::network::{Activation, Network};
use crate::problem::{Piece, Problem};
use crate::sampling::Stream;
use crate::settings::Settings;
use crate::solution::{Form, StopReason};

/// A window whose residual is above this after a third of its work is halved.
const ACCEPTABLE: f64 = 1e-2;
/// The first window must have a residual this many times below one network's, or time is not what is hard.
const GAIN: f64 = 3.0;

/// Whether the state at one time fixes what follows.
pub fn can_march(problem: &Problem) -> bool {
    let is_final = |piece| piece == Piece::Face { axis: TIME, side: 1 };
    !problem.state_jets().is_empty() && !problem.boundary_sites().iter().any(|site| is_final(site.piece))
}

impl Network {
    /// The network that keeps this one's last values over all of `range`.
    fn held_over(&self, range: [f64; 2]) -> Self {
        let (mut held, first) = (self.clone(), self.layer(0));
        held.domain.ranges[TIME] = range;
        for neuron in 0..first.outputs {
            held.weights[first.biases().start + neuron] += std::mem::take(&mut held.weights[first.row(neuron).end - 1]);
        }
        held
    }
}

/// Spends the rest of the budget on windows, each as long as it can be learnt. Gives up, with the rest of the budget
/// unspent, if the first does no better than `whole`.
pub async fn march(
    problem: &Problem,
    settings: &Settings,
    whole: &Judged,
    monitor: &Monitor<'_>,
    stream: &mut Stream,
) -> Option<Trained> {
    let [mut start, end] = problem.domain.ranges[TIME];
    let (mut length, mut networks, mut done) = ((end - start) / 4.0, Vec::<Network>::new(), None::<Trained>);
    // Less work than this trains nothing, which bounds how short a window can be.
    let least_work = 60.0 * iteration_work(if problem.domain.axes.len() == 1 { 120 } else { 360 });
    while start < end {
        let work_left = (monitor.budget() - monitor.work()).max(least_work);
        let shortest = (end - start) * least_work / work_left;
        let count = ((end - start) / length.max(shortest)).round().max(1.0);
        let mut within = problem.domain.clone();
        within.ranges[TIME] = [start, if count == 1.0 { end } else { start + (end - start) / count }];
        let (range, allowance, begun) = (within.ranges[TIME], work_left / count, monitor.work());
        let collocation = Collocation::new(problem, settings, within, networks.last().map(|network| network as _));
        let warm = networks
            .last()
            .filter(|network| network.activation != Activation::Sine)
            .map(|network| network.held_over(range));
        let mut race = Race::new(collocation, warm, allowance, monitor, stream);
        let tell = |best: &Judged| {
            let stage = format!("window {}, {}", networks.len() + 1, describe(&best.network));
            let form = || Form::Networks([&networks[..], &[best.network.clone(), whole.network.clone()]].concat());
            monitor.tell(stage, None, best.residual.powi(2), best.terms.clone(), &form);
        };
        race.run(monitor, begun + allowance / 3.0, &tell).await;
        length = range[1] - range[0];
        if race.best().residual > ACCEPTABLE && length >= 2.0 * shortest {
            length /= 2.0;
            continue;
        }
        let stop_reason = race.run(monitor, begun + allowance, &tell).await;
        if !race.best().residual.is_finite() || networks.is_empty() && GAIN * race.best().residual > whole.residual {
            return None;
        }
        let (window, network) = (race.finish(stop_reason), race.best().network.clone());
        networks.push(network);
        done = Some(match done {
            Some(earlier) => earlier.followed_by(window),
            None => window,
        });
        start = range[1];
        length *= if stop_reason == StopReason::Converged { 1.5 } else { 1.0 };
    }
    done.map(|done| Trained { form: Form::Networks(networks), ..done })
}
