//! The default Runge–Kutta solver: it adds neurons, stages or steps, whichever the residual is limited by.

use super::features::Density;
use super::system::System;
use super::{Marcher, Start, Taken};

use crate::formula::TIME;
use crate::limits;
use crate::problem::Surface;
use crate::sampling::Stream;
use crate::settings::Sampling;
use crate::solution::{Form, Stages, StopReason};
use crate::tableau::Tableau;
use crate::train::collocation::{Collocation, Counts};
use crate::train::monitor::Monitor;
use crate::train::validation::Validation;

/// The most coefficients in one step. The normal matrix and its factor then take 160 MB.
const MOST_COEFFICIENTS: usize = 3200;
/// Past this many modes in time, shorter steps are cheaper than more modes.
const MOST_MODES: usize = 13;
/// A wider layer in the settings is trained like a deep network.
pub const MOST_NEURONS: usize = 400;
const POINTS_PER_NEURON: usize = 5;

#[derive(Clone, Copy, Debug)]
struct Plan {
    /// Steps from here to the end.
    steps: usize,
    modes: usize,
    neurons: usize,
}

struct Attempt {
    taken: Taken,
    /// The residual at the stages' times, which more stages cannot lower.
    at_stages: f64,
    has_converged: bool,
    work: f64,
}

pub struct Adaptive {
    density: Density,
    plan: Plan,
    stream: Stream,
}

/// The steps of the solution in `from`.
fn earlier_steps<'a>(marcher: &Marcher<'a>) -> &'a [Stages] {
    if let Some(Form::Steps(steps)) = marcher.settings.from.as_ref().map(|from| &from.form) { steps } else { &[] }
}

impl Adaptive {
    pub fn new(marcher: &Marcher, mut stream: Stream) -> Self {
        let (problem, settings) = (marcher.problem, marcher.settings);
        let neurons =
            settings.layers().map_or(if problem.domain.axes.len() == 2 { 24 } else { 40 }, |layers| layers[0]);
        let plan =
            Plan { steps: settings.steps.unwrap_or(1), modes: settings.stages.unwrap_or(usize::MAX).min(6), neurons };
        let plan = match earlier_steps(marcher) {
            steps @ [first, ..] => Plan {
                steps: settings.steps.unwrap_or(
                    (problem.domain.width(TIME) / (first.range[1] - first.range[0]))
                        .round()
                        .clamp(1.0, steps.len() as f64) as usize,
                ),
                modes: settings.stages.unwrap_or(first.stages).min(MOST_MODES),
                neurons: settings.layers().unwrap_or(first.network.hidden())[0].min(MOST_NEURONS),
            },
            [] => plan,
        };
        Self { density: Density::even(problem, &mut stream), plan, stream }
    }

    fn attempt(
        &mut self,
        marcher: &Marcher,
        plan: Plan,
        stages: usize,
        guess: &dyn Surface,
        monitor: &Monitor,
    ) -> Attempt {
        let (begun, collocation) = (monitor.work(), marcher.next_step(plan.steps));
        let tableau = Tableau::new(stages);
        let points = self.density.points(plan.neurons, collocation.counts(POINTS_PER_NEURON * plan.neurons).interior);
        let features = self.density.features(plan.neurons, &points, &collocation.scales, &mut self.stream);
        let system = System::new(&collocation, &tableau, plan.modes, features, &points, &mut self.stream);
        let (step, loss, has_converged) = system.solve(guess, tableau.stages(), monitor);
        let validation = Validation::new(&collocation, monitor, &mut self.stream);
        let at_stages = validation.at_times(&collocation, &tableau.c[..tableau.stages()]).assess(&collocation, &step).0;
        let (residual, terms) = validation.assess(&collocation, &step);
        if residual < 0.3 {
            self.density.follow(&step, &collocation.scales);
        }
        let sampled = system.points().map(|term| Collocation::work_of(std::slice::from_ref(term))).sum::<f64>();
        monitor
            .charge(sampled + 2e4 * step.network.work(3) + 20.0 * (points.len() * plan.neurons * plan.neurons) as f64);
        let points = collocation.describe(Counts::around(points.len()), Sampling::Adaptive);
        let taken = Taken::new(step, residual, terms, loss, points, system.points());
        Attempt { taken, at_stages, has_converged, work: monitor.work() - begun }
    }

    /// The plan that attacks what limits `attempt`, if the settings allow one and the budget pays for it to the end.
    fn improved(marcher: &Marcher, plan: Plan, attempt: &Attempt, monitor: &Monitor) -> Option<Plan> {
        let settings = marcher.settings;
        let most_modes = settings.stages.unwrap_or(if settings.steps.is_some() { limits::STAGES } else { MOST_MODES });
        let more_modes = (plan.modes < most_modes)
            .then_some(Plan { modes: (plan.modes + plan.modes / 2).max(2).min(most_modes), ..plan });
        let more_steps = (settings.steps.is_none() && 2 * plan.steps <= limits::RUNGE_KUTTA_STEPS)
            .then_some(Plan { steps: 2 * plan.steps, ..plan });
        let more_neurons = settings.layers().is_none().then_some(Plan { neurons: plan.neurons * 4 / 3, ..plan });
        let choices = match attempt.has_converged {
            false => [more_steps, more_neurons],
            true if attempt.taken.residual > 2.0 * attempt.at_stages
                || attempt.at_stages > 0.3 && plan.neurons > 8 * plan.modes * plan.steps =>
            {
                [more_modes, more_steps]
            }
            true => [more_neurons, None],
        };
        let size = |plan: Plan| marcher.problem.unknowns.len() * (plan.modes + 2) * (plan.neurons + 1);
        let is_affordable = |next: &Plan| {
            let work = attempt.work * (size(*next) as f64 / size(plan) as f64).powf(2.7);
            size(*next) <= MOST_COEFFICIENTS && work * next.steps as f64 <= monitor.budget() - monitor.work()
        };
        choices.into_iter().flatten().find(is_affordable)
    }

    pub async fn take_step(&mut self, marcher: &Marcher<'_>, monitor: &Monitor<'_>) -> Taken {
        let start = Start::of(marcher);
        let mut plan = self.plan;
        // An earlier solution shows where neurons will be needed, and how many, and is the first guess.
        let ahead = marcher.next_step(plan.steps);
        let earlier = earlier_steps(marcher).iter().find(|step| step.range[1] > ahead.within.along(TIME, 0.99));
        let guess: &dyn Surface = match earlier.zip(marcher.settings.from.as_ref()) {
            Some((step, from)) => {
                self.density.follow(step, &ahead.scales);
                plan.neurons = marcher
                    .settings
                    .layers()
                    .map_or(plan.neurons.max(step.network.hidden()[0].min(MOST_NEURONS)), |own| own[0]);
                &from.form
            }
            None => &start,
        };
        let (mut best, mut setbacks) = (self.attempt(marcher, plan, plan.modes, guess, monitor), 0);

        // An earlier step's error is carried on whatever this one does, so there is no gain in being far better.
        let goal = monitor.final_tolerance().max(marcher.taken.iter().map(|taken| taken.residual).fold(0.0, f64::max));
        // The neurons were placed for the last step. If the solution has moved on, they first follow it.
        let has_moved_on = |attempt: &Attempt| !marcher.taken.is_empty() && attempt.at_stages > 30.0 * goal;
        let mut repeats = 0;
        let mut follow_up = |plan: Plan, attempt: &Attempt| {
            repeats += 1;
            let is_due = repeats <= 2
                && has_moved_on(attempt)
                && attempt.work * plan.steps as f64 <= monitor.budget() - monitor.work();
            if is_due { Some(plan) } else { Self::improved(marcher, plan, attempt, monitor) }
        };
        let mut next = follow_up(plan, &best);
        while let Some(trial) = next.filter(|_| best.taken.residual > goal && setbacks < 3) {
            marcher.tell(&best.taken, monitor);
            monitor.pause().await;
            let guess: &dyn Surface = if best.taken.residual < 0.1 { &best.taken.step } else { &start };
            let attempt = self.attempt(marcher, trial, trial.modes, guess, monitor);
            next = follow_up(trial, &attempt);
            setbacks = if attempt.taken.residual < 0.8 * best.taken.residual || best.taken.residual > 0.03 {
                0
            } else {
                setbacks + 1
            };
            if attempt.taken.residual < best.taken.residual || !best.taken.residual.is_finite() {
                (best, plan) = (attempt, trial);
            }
        }
        // Plans are judged with a stage per mode, which is what separates the error in time from that in space. More
        // stages than modes are then all enforced, by least squares.
        if let Some(stages) = marcher.settings.stages.filter(|&stages| stages > plan.modes) {
            best = self.attempt(marcher, plan, stages, &best.taken.step, monitor);
        }
        self.plan = Plan { steps: plan.steps - 1, ..plan };
        let stop_reason = match best.taken.residual {
            residual if residual <= monitor.final_tolerance() => StopReason::Converged,
            _ if setbacks == 3 => StopReason::Stalled,
            _ => StopReason::Effort,
        };

        Taken { stop_reason, ..best.taken }
    }
}
