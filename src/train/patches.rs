//! When the energy method is chosen, and how its run is reported.

use super::Trained;
use super::collocation::Collocation;
use super::monitor::Monitor;
use super::validation::Validation;
use crate::energy::{Energy, Level};
use crate::error::Result;
use crate::network::Activation;
use crate::problem::{DivergenceForm, Problem};
use crate::sampling::Stream;
use crate::settings::{Effort, Method, NetworkSettings, Settings};
use crate::solution::{Form, StopReason};
use std::cell::RefCell;

/// The share of the effort that the energy method may use. Its error falls slowly on rough fields, so more gains little.
const SHARE: f64 = 1.0 / 3.0;
/// A conductivity that spans this many correlation lengths is beyond one network, unless a source cancels it.
const ROUGH: f64 = 3.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    Never,
    /// If a short run of collocation stalls.
    AfterProbe,
    Always,
}

pub fn choose(problem: &Problem, settings: &Settings) -> Choice {
    if settings.method == Some(Method::Energy) || settings.patches().is_some() {
        return Choice::Always;
    }
    let is_open = matches!(settings.method, None | Some(Method::Auto)) && settings.collocation_key().is_none();
    let Some(form) = DivergenceForm::of(problem).filter(|_| is_open && settings.network.is_none()) else {
        return Choice::Never;
    };
    let spans = |&axis: &usize| problem.domain.width(axis) > ROUGH * problem.shortest_length(&form.tensor(), axis);
    let may_cancel = !problem.fields_under(&[&form.fluxes[..], &[form.source]].concat()).is_empty();
    if problem.refuse_differentiated_jumps().is_err() || !may_cancel && problem.domain.axes.iter().any(spans) {
        Choice::Always
    } else if form.varies(problem) {
        Choice::AfterProbe
    } else {
        Choice::Never
    }
}

pub async fn train(
    problem: &Problem,
    settings: &Settings,
    monitor: &Monitor<'_>,
    stream: &mut Stream,
) -> Result<Trained> {
    let energy = Energy::new(problem)?;
    let tolerance = match monitor.effort {
        Effort::Quick => 3e-3,
        Effort::Standard => 1e-4,
        Effort::Thorough => 1e-6,
    };
    let collocation = Collocation::new(problem, settings, problem.domain.clone(), None);
    let (validation, latest) = (Validation::new(&collocation, monitor, stream), RefCell::default());
    let tell = async |level: &Level| {
        let (residual, terms) = validation.where_solved(&level.patches).assess(&collocation, &level.patches);
        let counts: Vec<String> = level.patches.mesh.counts().iter().map(usize::to_string).collect();
        monitor.charge(level.work);
        monitor.count_solve();
        let (stage, fraction) =
            (format!("{} patches, energy", counts.join(" × ")), monitor.work() / (SHARE * monitor.budget()));
        monitor.tell(stage, Some(fraction), residual.powi(2), terms.clone(), &|| Form::Patches(level.patches.clone()));
        latest.replace((residual.powi(2), terms));
        monitor.pause().await;
    };
    let Level { patches, budget, change, has_converged, .. } =
        energy.run(settings, tolerance, SHARE * monitor.budget(), tell).await?;
    let (loss, terms) = latest.take();
    let neurons = (patches.window.shapes() - 1).pow(patches.mesh.axes.len() as u32);
    let network = NetworkSettings {
        layers: Some(vec![neurons]),
        activation: Some(Activation::Tanh),
        patches: Some(patches.mesh.counts()),
    };
    let stop_reason = match (settings.patches(), has_converged) {
        (Some(_), _) => StopReason::Iterations,
        (None, true) => StopReason::Converged,
        (None, false) => StopReason::Effort,
    };
    let (form, budget) = (Form::Patches(patches), Some(budget));
    Ok(Trained { form, stop_reason, loss, terms, network, points: None, sample: Vec::new(), budget, change })
}
