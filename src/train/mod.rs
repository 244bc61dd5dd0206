//! Training: scales, points, the choice of network, and when to stop.

mod batches;
mod candidate;
mod collocation;
mod device;
mod fixed;
mod frequencies;
mod group;
mod monitor;
mod patches;
mod points;
mod race;
mod runge_kutta;
mod scales;
mod schedule;
mod stages;
mod transfer;
mod validation;
mod windows;

pub use collocation::{Collocation, Counts};
pub use monitor::{Host, Observer, Progress};
pub use runge_kutta::runge_kutta_course;

use crate::engine::{Pending, Term};
use crate::error::{Result, require};
use crate::network::{Activation, Network};
use crate::problem::Problem;
use crate::sampling::Stream;
use crate::settings::{Device, Method, NetworkSettings, Penalties, PointSettings, Settings};
use crate::solution::{Budget, Form, Report, Solution, StopReason, TermResidual};
use device::Devices;
use monitor::Monitor;
use patches::Choice;
use race::Race;
use std::rc::Rc;
use validation::Judged;
use web_time::Instant;

/// One network over all of time is taken to be lost if, after a share of the budget, its residual is above the figure.
const LOST: [(f64, f64); 2] = [(0.2, 5e-2), (0.35, 1.5e-2)];

/// With a conductivity that varies, the energy method takes over if the residual is above the figure after this share.
const PROBE: (f64, f64) = (0.08, 1e-2);

/// A solution keeps about this many of its training points.
const SHOWN_POINTS: usize = 4096;

/// What a way of training hands back.
struct Trained {
    form: Form,
    stop_reason: StopReason,
    loss: f64,
    terms: Vec<TermResidual>,
    network: NetworkSettings,
    points: Option<PointSettings>,
    sample: Vec<[f64; 4]>,
    budget: Option<Budget>,
    change: Option<f64>,
}

impl Trained {
    fn new(best: Judged, stop_reason: StopReason, loss: f64, points: PointSettings, trained_on: &[Term]) -> Self {
        let sample = trained_on.iter().flat_map(|term| &term.points).map(|point| point.at).collect();
        let network = NetworkSettings {
            layers: Some(best.network.hidden().into()),
            activation: Some(best.network.activation),
            patches: None,
        };
        Self {
            form: Form::Networks(vec![best.network]),
            stop_reason,
            loss,
            terms: best.terms,
            network,
            points: Some(points),
            sample,
            budget: None,
            change: None,
        }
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

/// Trains a network on `problem`.
pub async fn solve(problem: Rc<Problem>, settings: &Settings, host: Host<'_>) -> Result<Solution> {
    let clock = Instant::now();
    settings.validate(&problem)?;
    problem.require_well_posed()?;
    let asked = settings.from.is_none().then(|| settings.clone());
    let choice = patches::choose(&problem, settings);
    let warm = transfer::start(&problem, settings, choice)?;
    let (choice, method) = match settings.from.as_ref().map(|from| &from.form) {
        Some(Form::Patches(_)) => (Choice::Always, settings.method),
        Some(Form::Steps(_)) => (choice, Some(Method::RungeKutta)),
        _ => (choice, settings.method),
    };
    let device = if choice == Choice::Always {
        Device::Cpu
    } else {
        problem.refuse_differentiated_jumps()?;
        settings.device.unwrap_or(Device::Auto)
    };
    let devices = Devices::new(device, host.accelerator).await?;
    let monitor = Monitor::new(settings.effort.unwrap_or_default(), devices, host);
    // Steps or patches that took more work than this effort allows would hand on a plan that it cannot pay for.
    let is_affordable =
        |from: &Rc<Solution>| warm.is_some() || from.report.work.unwrap_or(0.0) * 1e9 <= 1.1 * monitor.budget();
    let settings = &Settings { from: settings.from.clone().filter(is_affordable), ..settings.clone() };
    let mut stream = Stream::new(settings.seed.unwrap_or(0), "training");
    let trained = match method {
        Some(Method::RungeKutta) => apart(runge_kutta::train(&problem, settings, &monitor, stream)).await?,
        _ if choice == Choice::Always => patches::train(&problem, settings, &monitor, &mut stream).await?,
        _ => apart(collocate(&problem, settings, choice, warm, &monitor, stream)).await?,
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
        method: Some(match trained.form {
            Form::Steps(_) => Method::RungeKutta,
            Form::Patches(_) => Method::Energy,
            _ => Method::Collocation,
        }),
        stages: steps.and_then(|steps| steps.iter().map(|step| step.stages).max()),
        steps: steps.map(Vec::len),
        network: Some(trained.network),
        weights: trained.points.is_some().then_some(Penalties {
            boundary: penalties.boundary.or(Some(1.0)),
            initial: penalties.initial.or(Some(1.0)),
        }),
        points: trained.points,
        optimizers: settings
            .optimizers
            .as_ref()
            .map(|all| all.iter().map(|&optimizer| settings.filled(optimizer)).collect()),
        from: None,
        frozen: settings.frozen,
    };
    let report = Report {
        windows: if let Form::Networks(all) = &trained.form {
            Some(all.len()).filter(|&count| count > 1)
        } else {
            None
        },
        seconds: clock.elapsed().as_secs_f64() - monitor.waited(),
        settings: chosen,
        asked,
        budget: trained.budget,
        change: trained.change,
        ..report
    };
    let points = trained.sample.iter().copied().step_by(trained.sample.len().div_ceil(SHOWN_POINTS).max(1)).collect();
    Ok(Solution { points, ..Solution::finished(problem, trained.form, report) })
}

/// Keeps a future's code out of its caller's, so that the build can put it in the module's second part.
fn apart<'a, T>(future: impl Future<Output = T> + 'a) -> Pending<'a, T> {
    std::hint::black_box(Box::pin(future))
}

async fn collocate(
    problem: &Problem,
    settings: &Settings,
    choice: Choice,
    warm: Option<Network>,
    monitor: &Monitor<'_>,
    mut stream: Stream,
) -> Result<Trained> {
    let weights = settings.validate_size(
        problem.domain.axes.len(),
        warm.as_ref().map_or(&[], Network::hidden),
        problem.unknowns.len(),
    )?;

    let collocation = Collocation::new(problem, settings, problem.domain.clone(), None);
    collocation.require_room()?;
    let is_large = batches::are_needed(&collocation, weights, monitor.budget());
    if settings.optimizers.is_some()
        || settings.frozen > Some(0)
        || settings.device == Some(Device::Webgpu)
        || is_large && !batches::are_possible(&collocation, weights, monitor.budget())
    {
        return Ok(fixed::train(&collocation, warm, monitor, stream).await);
    }
    let mut race = Race::new(collocation, warm, monitor.budget(), monitor, &mut stream);
    let tell = |best: &Judged| {
        let (stage, form) =
            (format!("{}, Gauss–Newton", describe(&best.network)), || Form::Networks(vec![best.network.clone()]));
        monitor.tell(stage, None, best.residual.powi(2), best.terms.clone(), &form);
    };
    tell(race.best());
    if choice == Choice::AfterProbe && !is_large {
        race.run(monitor, PROBE.0 * monitor.budget(), &tell).await;
        // Where the energy method cannot take the problem after all, collocation goes on.
        if race.best().residual > PROBE.1
            && let Ok(trained) = patches::train(problem, settings, monitor, &mut stream).await
        {
            return Ok(trained);
        }
    }
    // A large network starts slowly, and would leave too little work for each of several spans.
    for (share, lost_above) in LOST.into_iter().filter(|_| !is_large) {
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
    let settings = &Settings { from: None, ..settings.clone() };
    let is_open =
        settings.method != Some(Method::Collocation) && settings.network.is_none() && settings.points.is_none();
    if is_open
        && let Ok(trained) = runge_kutta::train(problem, settings, monitor, Stream::new(stream.word(), "steps")).await
    {
        return Some(trained);
    }
    windows::march(problem, settings, whole, monitor, stream).await
}
