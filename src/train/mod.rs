//! Training: scales, points, the choice of network, and when to stop.

mod candidate;
mod collocation;
mod device;
mod fixed;
mod frequencies;
mod group;
mod monitor;
mod points;
mod race;
mod runge_kutta;
mod scales;
mod schedule;
mod stages;
mod validation;
mod windows;

pub use collocation::{Collocation, Counts};
pub use monitor::{Observer, Progress};
pub use runge_kutta::runge_kutta_course;

use crate::engine::Term;
use crate::engine::tensor::Accelerator;
use crate::error::{Result, require};
use crate::network::{Activation, Network};
use crate::problem::Problem;
use crate::sampling::Stream;
use crate::settings::{Device, Method, NetworkSettings, Penalties, PointSettings, Settings};
use crate::solution::{Form, Report, Solution, StopReason, TermResidual};
use device::Devices;
use monitor::Monitor;
use race::Race;
use std::rc::Rc;
use validation::Judged;
use web_time::Instant;

/// One network over all of time is taken to be lost if, after a share of the budget, its residual is above the figure.
const LOST: [(f64, f64); 2] = [(0.2, 5e-2), (0.35, 1.5e-2)];

/// A solution keeps about this many of its training points.
const SHOWN_POINTS: usize = 4096;

/// What a way of training hands back.
struct Trained {
    form: Form,
    stop_reason: StopReason,
    loss: f64,
    terms: Vec<TermResidual>,
    network: NetworkSettings,
    points: PointSettings,
    sample: Vec<[f64; 4]>,
}

impl Trained {
    fn new(best: Judged, stop_reason: StopReason, loss: f64, points: PointSettings, trained_on: &[Term]) -> Self {
        let sample = trained_on.iter().flat_map(|term| &term.points).map(|point| point.at).collect();
        let network =
            NetworkSettings { layers: Some(best.network.hidden().into()), activation: Some(best.network.activation) };
        Self { form: Form::Networks(vec![best.network]), stop_reason, loss, terms: best.terms, network, points, sample }
    }

    fn worst_residual(&self) -> f64 {
        self.terms.iter().map(|term| term.residual).fold(0.0, f64::max)
    }

    /// The worse of two spans of time in each respect, with the later one's form and settings.
    fn followed_by(mut self, later: Self) -> Self {
        later.terms.into_iter().for_each(|term| term.merge_into(&mut self.terms));
        self.sample.extend(later.sample);
        let stop_reason = if self.stop_reason == StopReason::Converged { later.stop_reason } else { self.stop_reason };
        Self { stop_reason, loss: self.loss.max(later.loss), terms: self.terms, sample: self.sample, ..later }
    }
}

/// Such as `tanh 3 × 12`.
fn describe(network: &Network) -> String {
    let name = match network.activation {
        Activation::Tanh => "tanh",
        Activation::Sine => "sine",
        Activation::Relu2 => "ReLU²",
    };
    match network.hidden() {
        [first, rest @ ..] if rest.iter().all(|width| width == first) => format!("{name} {} × {first}", rest.len() + 1),
        widths => format!("{name} {widths:?}"),
    }
}

/// Trains a network on `problem`, on the CPU.
pub async fn solve(problem: Rc<Problem>, settings: &Settings, observer: Observer<'_>) -> Result<Solution> {
    solve_on(problem, settings, observer, None).await
}

/// [`solve`], with an accelerator for `device` in the settings to choose.
pub async fn solve_on(
    problem: Rc<Problem>,
    settings: &Settings,
    observer: Observer<'_>,
    accelerator: Option<&dyn Accelerator>,
) -> Result<Solution> {
    let clock = Instant::now();
    settings.validate(&problem)?;
    problem.require_well_posed()?;
    problem.refuse_differentiated_jumps()?;
    let devices = Devices::new(settings.device.unwrap_or(Device::Auto), accelerator).await?;
    let monitor = Monitor::new(settings.effort.unwrap_or_default(), devices, observer);
    let stream = Stream::new(settings.seed.unwrap_or(0), "training");
    let trained = match settings.method {
        Some(Method::RungeKutta) => runge_kutta::train(&problem, settings, &monitor, stream).await?,
        _ => collocate(&problem, settings, &monitor, stream).await?,
    };
    let steps = if let Form::Steps(steps) = &trained.form { Some(steps) } else { None };
    for TermResidual { path, name, residual } in &trained.terms {
        require!(
            residual.is_finite(),
            path,
            "\"{name}\" is not finite for the starting guess. Guard any root, logarithm or division of an unknown, \
             for example with max(u, 1e-9)."
        );
    }
    let report = monitor.report(trained.stop_reason, trained.loss, trained.terms);
    let penalties = settings.weights.unwrap_or_default();
    let chosen = Settings {
        effort: settings.optimizers.is_none().then_some(monitor.effort),
        seed: settings.seed.or(Some(0)),
        device: Some(report.device),
        method: Some(if steps.is_some() { Method::RungeKutta } else { Method::Collocation }),
        stages: steps.and_then(|steps| steps.iter().map(|step| step.stages).max()),
        steps: steps.map(Vec::len),
        network: Some(trained.network),
        points: Some(trained.points),
        weights: Some(Penalties {
            boundary: penalties.boundary.or(Some(1.0)),
            initial: penalties.initial.or(Some(1.0)),
        }),
        optimizers: settings
            .optimizers
            .as_ref()
            .map(|all| all.iter().map(|optimizer| optimizer.with_defaults()).collect()),
    };
    let report = Report {
        windows: if let Form::Networks(all) = &trained.form {
            Some(all.len()).filter(|&count| count > 1)
        } else {
            None
        },
        seconds: clock.elapsed().as_secs_f64(),
        settings: chosen,
        ..report
    };
    let points = trained.sample.iter().copied().step_by(trained.sample.len().div_ceil(SHOWN_POINTS).max(1)).collect();
    Ok(Solution { points, ..Solution::finished(problem, trained.form, report) })
}

async fn collocate(
    problem: &Problem,
    settings: &Settings,
    monitor: &Monitor<'_>,
    mut stream: Stream,
) -> Result<Trained> {
    let weights = settings.validate_size(problem.domain.axes.len(), &[], problem.unknowns.len())?;
    let collocation = Collocation::new(problem, settings, problem.domain.clone(), None);
    if settings.optimizers.is_some()
        || settings.device == Some(Device::Webgpu)
        || !stages::affords_gauss_newton(weights, monitor.budget())
    {
        return Ok(fixed::train(&collocation, monitor, stream).await);
    }
    let mut race = Race::new(collocation, None, monitor.budget(), monitor, &mut stream);
    let tell = |best: &Judged| {
        let (stage, form) =
            (format!("{}, Gauss–Newton", describe(&best.network)), || Form::Networks(vec![best.network.clone()]));
        monitor.tell(stage, None, best.residual.powi(2), best.terms.clone(), &form);
    };
    tell(race.best());
    for (share, lost_above) in LOST {
        let stop_reason = race.run(monitor, share * monitor.budget(), &tell).await;
        if stop_reason != StopReason::Converged && race.best().residual > lost_above && windows::can_march(problem) {
            let marched = march(problem, settings, race.best(), monitor, &mut stream).await;
            match marched.filter(|marched| marched.worst_residual() < race.best().residual) {
                Some(marched) => return Ok(marched),
                None => break,
            }
        }
    }
    let stop_reason = race.run(monitor, monitor.budget(), &tell).await;
    Ok(race.finish(stop_reason))
}

/// Runge–Kutta steps resolve thin fronts far better than windows do, so they are used where the settings leave the
/// choice open and the problem allows them.
async fn march(
    problem: &Problem,
    settings: &Settings,
    whole: &Judged,
    monitor: &Monitor<'_>,
    stream: &mut Stream,
) -> Option<Trained> {
    let is_open =
        settings.method != Some(Method::Collocation) && settings.network.is_none() && settings.points.is_none();
    if is_open
        && let Ok(trained) = runge_kutta::train(problem, settings, monitor, Stream::new(stream.word(), "steps")).await
    {
        return Some(trained);
    }
    windows::march(problem, settings, whole, monitor, stream).await
}
