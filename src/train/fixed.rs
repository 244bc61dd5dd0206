//! Collocation with one network of a fixed shape: for `optimizers` in the settings, for WebGPU, and for networks
//! that are too large for Gauss–Newton.

use super::candidate::steepness;
use super::collocation::{Collocation, Counts};
use super::monitor::Monitor;
use super::points::TrainingPoints;
use super::schedule::{self, Course};
use super::stages::{Stage, stages};
use super::validation::{Judged, Validation};
use super::{Trained, describe};
use crate::engine::Term;

use crate::network::{Activation, Network};
use crate::sampling::Stream;
use crate::settings::{OptimizerKind, Sampling};
use crate::solution::Form;

const LAYERS: [usize; 3] = [12; 3];

struct CollocationCourse<'a> {
    collocation: &'a Collocation<'a>,
    validation: Validation,
    points: TrainingPoints,
    counts: Counts,
    monitor: &'a Monitor<'a>,
    stream: Stream,
}

impl Course for CollocationCourse<'_> {
    fn terms(&mut self, network: &Network) -> (&[Term], bool) {
        self.points.refresh(self.collocation, network, self.counts, self.monitor, &mut self.stream);
        (&self.points.terms, self.points.sampling == Sampling::Adaptive)
    }

    fn judge(&self, network: &Network) -> Judged {
        self.validation.judge(self.collocation, network, self.monitor)
    }
}

pub async fn train<'a>(
    collocation: &'a Collocation<'a>,
    warm: Option<Network>,
    monitor: &'a Monitor<'a>,
    mut stream: Stream,
) -> Trained {
    let settings = collocation.settings;
    let activation = warm.as_ref().map(|own| own.activation).or(settings.activation()).unwrap_or(Activation::Tanh);
    let blank = Network::new(
        &collocation.within,
        warm.as_ref().map(Network::hidden).or(settings.layers()).unwrap_or(&LAYERS),
        activation,
        &collocation.scales.unknowns,
    );
    let stages = stages(settings, &blank, 0.0, monitor.budget());
    let is_gauss_newton =
        |stage: &Stage| stage.settings.kind == OptimizerKind::GaussNewton && stage.frozen < blank.hidden().len();
    // Xavier's rule is for the papers' recipes. A warm start draws weights too, so that it goes on with the same points.
    let cold = if settings.optimizers.is_none() || is_gauss_newton(&stages[0]) || activation == Activation::Sine {
        blank.clone().with_spread_weights(&steepness(collocation, activation), &mut stream)
    } else {
        blank.clone().with_xavier_weights(&mut stream)
    };
    let network = warm.unwrap_or(cold);
    let (interior, sampling) = match stages.iter().any(is_gauss_newton) {
        true => ((5 * network.weights.len()).max(1024), Sampling::Adaptive),
        false => (if collocation.within.axes.len() == 1 { 512 } else { 2048 }, Sampling::Sobol),
    };
    let (counts, sampling) = (collocation.counts(interior), collocation.sampling(sampling));
    let validation = Validation::new(collocation, monitor, &mut stream);
    let mut course =
        CollocationCourse { collocation, validation, points: TrainingPoints::new(sampling), counts, monitor, stream };
    let tell = |judged: &Judged, optimizer: &str, fraction: f64| {
        let (stage, form) =
            (format!("{}, {optimizer}", describe(&judged.network)), || Form::Networks(vec![judged.network.clone()]));
        monitor.tell(
            stage,
            settings.optimizers.is_some().then_some(fraction),
            judged.residual.powi(2),
            judged.terms.clone(),
            &form,
        );
    };
    let outcome = schedule::run(network, &stages, &mut course, monitor, &tell).await;
    Trained::new(
        outcome.best,
        outcome.stop_reason,
        outcome.loss,
        collocation.describe(counts, sampling),
        &course.points.terms,
    )
}
