//! The discrete-time method of Mishra et al.: a network of space alone gives every stage of an implicit
//! Gauss–Legendre Runge–Kutta step.

mod adaptive;
mod deep;
mod features;
mod system;

use super::collocation::Collocation;
use super::monitor::Monitor;
use super::{Trained, describe};
use crate::engine::Term;
use crate::error::{ProblemError, Result, require};
use crate::formula::{Columns, Graph, Id, Jet, Node, TIME};
use crate::network::Activation;
use crate::problem::{Problem, Surface};
use crate::sampling::{Places, Point, Stream};
use crate::settings::{Device, NetworkSettings, PointSettings, Settings};
use crate::solution::{Form, Stages, StopReason, TermResidual};
use adaptive::Adaptive;
pub use deep::runge_kutta_course;

/// A finished step.
struct Taken {
    step: Stages,
    /// On fresh points, at any time in the step.
    residual: f64,
    terms: Vec<TermResidual>,
    loss: f64,
    stop_reason: StopReason,
    points: PointSettings,
    sample: Vec<[f64; 4]>,
}

impl Taken {
    fn new<'a>(
        step: Stages,
        residual: f64,
        terms: Vec<TermResidual>,
        loss: f64,
        points: PointSettings,
        trained_on: impl Iterator<Item = &'a Term>,
    ) -> Self {
        let sample = trained_on.flat_map(|term| &term.points).map(|point| point.at).collect();
        Self { step, residual, terms, loss, stop_reason: StopReason::Running, points, sample }
    }
}

struct Marcher<'a> {
    problem: &'a Problem,
    settings: &'a Settings,
    /// The system as U_t = F: each value or rate in the state, with its F.
    rates: Vec<(Jet, Id)>,
    taken: Vec<Taken>,
}

/// The state at the start of the next step, held for all time. The initial conditions give values and no slopes.
struct Start<'a>(&'a Problem, Option<&'a Stages>);

impl<'a> Start<'a> {
    fn of(marcher: &'a Marcher) -> Self {
        Self(marcher.problem, marcher.taken.last().map(|taken| &taken.step))
    }
}

impl Surface for Start<'_> {
    fn jets(&self, jets: &[Jet], places: Places) -> Columns {
        if let Some(step) = self.1 {
            return step.jets(
                jets,
                (&places.points().iter().map(|point| point.at_time(step.range[1])).collect::<Vec<Point>>()).into(),
            );
        }
        let state = self.0.initial_state(&places.points()).unwrap_or_default();
        jets.iter().map(|jet| state.get(jet).cloned().unwrap_or_else(|| vec![0.0; places.count()])).collect()
    }
}

impl<'a> Marcher<'a> {
    /// Refuses a problem that the method cannot take.
    fn new(problem: &'a Problem, settings: &'a Settings) -> Result<Self> {
        let fits = problem.domain.has_time() && (1..=2).contains(&problem.domain.space_axes().len());
        require!(fits, "method", "runge-kutta needs t and one or two space axes. Use collocation for this domain.");
        problem.initial_state(&[])?;
        problem.require_fixed_conditions()?;
        Ok(Self { problem, settings, rates: explicit_rates(problem)?, taken: Vec::new() })
    }

    /// The first of `steps` equal steps over the time that is left.
    fn next_step(&self, steps: usize) -> Collocation<'_> {
        let (mut within, earlier) = (self.problem.domain.clone(), self.taken.last().map(|taken| &taken.step));
        let [start, end] = [earlier.map_or(within.ranges[TIME][0], |step| step.range[1]), within.ranges[TIME][1]];
        within.ranges[TIME] = [start, if steps == 1 { end } else { start + (end - start) / steps as f64 }];
        Collocation::new(self.problem, self.settings, within, earlier.map(|step| step as _))
    }

    fn tell(&self, current: &Taken, monitor: &Monitor) {
        self.tell_of(current, "Gauss–Newton", None, monitor);
    }

    fn tell_of(&self, current: &Taken, optimizer: &str, fraction: Option<f64>, monitor: &Monitor) {
        let stage = format!(
            "step {} of {} stages, {}, {optimizer}",
            self.taken.len() + 1,
            current.step.stages,
            describe(&current.step.network)
        );
        let form = || Form::Steps(self.taken.iter().chain([current]).map(|taken| taken.step.clone()).collect());
        monitor.tell(stage, fraction, current.residual.powi(2), current.terms.clone(), &form);
    }
}

/// Solves each equation for its highest time derivative, and adds the rate of each second-order unknown as a state.
fn explicit_rates(problem: &Problem) -> Result<Vec<(Jet, Id)>> {
    let states = problem.state_jets();
    let is_highest =
        |jet: &Jet| usize::from(jet.order.0[TIME]) == problem.order_along(jet.unknown, TIME) && jet.order.0[TIME] > 0;
    let mut rates: Vec<Option<Id>> = states
        .iter()
        .map(|state| state.along(TIME))
        .map(|rate| (!is_highest(&rate)).then(|| problem.graph().insert(Node::Unknown(rate))))
        .collect();
    for equation in &problem.equations {
        let highest: Vec<Jet> = problem.jets_of([equation]).into_iter().filter(is_highest).collect();
        let slot = states.iter().position(|state| highest == [state.along(TIME)]).filter(|&slot| rates[slot].is_none());
        let graph = &mut *problem.graph();
        let residual = graph.expand(equation.residual);
        let solved = slot.and_then(|slot| {
            let rate = Node::Unknown(highest[0]);
            let (slope, rest) = (
                graph.partial(residual, rate),
                graph.rewrite(residual, &mut |_, node| (node == rate).then_some(Graph::ZERO)),
            );
            let ratio = graph.divide(rest, slope);
            (!graph.jets(&[slope]).contains(&highest[0])).then(|| rates[slot] = Some(graph.scale(-1.0, ratio)))
        });
        let message = "runge-kutta needs each equation to be solvable for the highest time derivative of its own unknown, \
                       as in u_t = ... or u_tt = ..., and this one is not. Rewrite it, or use collocation.";
        solved.ok_or_else(|| ProblemError::new(&equation.path, message))?;
    }
    for statement in problem.conditions.iter().flat_map(|condition| &condition.holds) {
        let is_allowed = |jet: &Jet| usize::from(jet.order.0[TIME]) < problem.order_along(jet.unknown, TIME);
        require!(
            problem.jets_of([statement]).iter().all(is_allowed),
            &statement.path,
            "With runge-kutta, a condition cannot use an unknown's highest time derivative."
        );
    }
    Ok(states.into_iter().zip(rates.into_iter().flatten()).collect())
}

pub async fn train(
    problem: &Problem,
    settings: &Settings,
    monitor: &Monitor<'_>,
    mut stream: Stream,
) -> Result<Trained> {
    let mut marcher = Marcher::new(problem, settings)?;
    let has_fixed_layer = settings.optimizers.is_none()
        && settings.device != Some(Device::Webgpu)
        && settings.layers().is_none_or(|layers| matches!(layers, [..=adaptive::MOST_NEURONS]))
        && settings.activation().is_none_or(|activation| activation == Activation::Tanh);
    let outputs = marcher.rates.len() * (settings.stages.unwrap_or(deep::STAGES) + 1);
    settings.validate_size(problem.domain.axes.len() - 1, &deep::LAYERS, outputs)?;
    let mut adaptive = has_fixed_layer.then(|| Adaptive::new(&marcher, Stream::new(stream.word(), "features")));
    while marcher.taken.last().is_none_or(|taken| taken.step.range[1] < problem.domain.ranges[TIME][1]) {
        let taken = match &mut adaptive {
            Some(adaptive) => adaptive.take_step(&marcher, monitor).await,
            None => deep::take_step(&marcher, monitor, &mut stream).await,
        };
        marcher.taken.push(taken);
    }
    let steps: Vec<Stages> = marcher.taken.iter().map(|taken| taken.step.clone()).collect();
    let trained = marcher.taken.into_iter().map(|Taken { step, stop_reason, loss, terms, points, sample, .. }| {
        let network = NetworkSettings {
            layers: Some(step.network.hidden().into()),
            activation: Some(step.network.activation),
            patches: None,
        };
        Trained {
            form: Form::Steps(Vec::new()),
            stop_reason,
            loss,
            terms,
            network,
            points: Some(points),
            sample,
            budget: None,
            change: None,
        }
    });
    let all = trained
        .reduce(Trained::followed_by)
        .ok_or_else(|| ProblemError::new("domain.t", "There is no time to step through."))?;
    Ok(Trained { form: Form::Steps(steps), ..all })
}
