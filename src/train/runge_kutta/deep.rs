//! Mishra's discrete-time network: any layers, trained by the usual optimisers on the residuals
//!
//! ```text
//! Uᵢ − Δt Σⱼ aᵢⱼ F(Uⱼ, tⱼ) − U_start        U_end − Δt Σⱼ bⱼ F(Uⱼ, tⱼ) − U_start
//! ```
//!
//! with the boundary conditions at every stage and at the end.

use super::{Marcher, Start, Taken};
use crate::engine::{Coupling, Cpu, Rule, Term};
use crate::error::Result;
use crate::formula::{Id, Jet, Node, TIME};
use crate::network::{Activation, Network};
use crate::problem::{Operator, Piece, Problem, Site};
use crate::sampling::{Point, Sequence, Stream};
use crate::settings::{Sampling, Settings};
use crate::solution::Stages;
use crate::tableau::Tableau;
use crate::train::collocation::{Collocation, Counts};
use crate::train::monitor::Monitor;
use crate::train::schedule::{self, Course};
use crate::train::stages::stages;
use crate::train::validation::{Judged, Validation};
use crate::vector::dot;
use std::rc::Rc;

pub const STAGES: usize = 32;
pub const LAYERS: [usize; 3] = [32; 3];

/// `root` at one of the step's nodes: its time is a number, and its unknowns and rates are outputs of the network.
fn at_node(problem: &Problem, step: &Stages, tableau: &Tableau, root: Id, node: usize) -> Id {
    let graph = &mut *problem.graph();
    let expanded = graph.expand(root);
    graph.rewrite(expanded, &mut |graph, own| match own {
        Node::Coordinate(TIME) => Some(graph.number(step.range[0] + tableau.c[node] * (step.range[1] - step.range[0]))),
        Node::Unknown(jet) => {
            let unknown = step.first_output(jet.unknown, jet.order.0[TIME].into()) + node;
            Some(graph.insert(Node::Unknown(Jet { unknown, order: jet.order.in_space() })))
        }
        _ => None,
    })
}

/// The operator gives each state's Uᵢ − U_start and then its F at each stage, and the tableau mixes them into rows.
fn stage_rule(marcher: &Marcher, step: &Stages, tableau: &Tableau) -> Rule {
    let (problem, stages, mut outputs) = (marcher.problem, step.stages, Vec::new());
    for &(state, rate) in &marcher.rates {
        let [new, old] = [Node::Unknown(state), Node::Earlier(state)].map(|node| problem.graph().insert(node));
        let change = problem.graph().subtract(new, old);
        outputs.extend((0..=stages).map(|node| at_node(problem, step, tableau, change, node)));
        outputs.extend((0..stages).map(|node| at_node(problem, step, tableau, rate, node)));
    }
    let (rows, columns) = (stages + 1, 2 * stages + 1);
    let entry = |row: usize, column: usize| match (row % rows, column % columns) {
        _ if row / rows != column / columns => 0.0,
        (i, j) if j < rows => f64::from(i == j),
        (i, j) => -(step.range[1] - step.range[0]) * tableau.a[(i, j - rows)],
    };
    Rule {
        operator: Operator::new(problem, &outputs),
        coupling: Coupling::Mixed(
            (0..marcher.rates.len() * rows)
                .map(|row| (0..outputs.len()).map(|column| entry(row, column)).collect())
                .collect(),
        ),
    }
}

struct StageCourse<'a> {
    training: Vec<Term>,
    fresh: Vec<Term>,
    monitor: &'a Monitor<'a>,
}

impl Course for StageCourse<'_> {
    fn terms(&mut self, _: &Network) -> (&[Term], bool) {
        (&self.training, false)
    }

    fn judge(&self, network: &Network) -> Judged {
        let residuals = Cpu::new(network, &self.fresh).residuals_by_term(self.monitor.meter());
        let loss: f64 = residuals.iter().flatten().map(|row| dot(row, row)).sum();
        Judged {
            network: network.clone(),
            residual: if loss.is_finite() { loss.sqrt() } else { f64::INFINITY },
            terms: Vec::new(),
        }
    }
}

fn terms(
    marcher: &Marcher,
    collocation: &Collocation,
    step: &Stages,
    counts: Counts,
    stream: &mut Stream,
) -> Vec<Term> {
    let (problem, tableau) = (marcher.problem, Tableau::new(step.stages));
    let scales = collocation.scales.of_stages(&step.orders, step.stages);
    let mut terms = Vec::new();
    for group in collocation.groups.iter().filter(|group| group.site.piece != Piece::START) {
        let is_interior = group.site == Site::INTERIOR;
        let count =
            if is_interior || collocation.within.axes.len() > 2 { collocation.count_for(group, counts) } else { 8 };
        let sample = problem.sample(group.site, &collocation.within, count, &mut Sequence::sobol(stream.word()));
        let points: Vec<Point> =
            group.with_partners(problem, sample).into_iter().map(|point| point.at_time(step.range[0])).collect();
        let rule = Rc::new(if is_interior {
            stage_rule(marcher, step, &tableau)
        } else {
            let rows: Vec<Id> = group
                .residuals
                .iter()
                .flat_map(|&root| (0..=step.stages).map(move |node| (root, node)))
                .map(|(root, node)| at_node(problem, step, &tableau, root, node))
                .collect();
            Rule { operator: Operator::new(problem, &rows), coupling: group.rule.coupling.clone() }
        });
        let coefficients = rule.operator.coefficients.on(&Start::of(marcher), &points);
        let mut weights = match is_interior {
            true => scales.unknowns.iter().map(|scale| vec![scale.size.recip(); points.len()]).collect(),
            false => scales.row_weights(problem, &rule, &points, &coefficients),
        };
        let factor =
            (collocation.penalty(group) * rule.stride() as f64 / (points.len() * (step.stages + 1)) as f64).sqrt();
        weights.iter_mut().flatten().for_each(|weight| *weight *= factor);
        terms.push(Term { rule, points, coefficients, weights });
    }
    terms
}

/// The next step before training, with its points. Each step starts from the last one's weights.
fn begin<'a>(marcher: &'a Marcher, stream: &mut Stream) -> (Collocation<'a>, Stages, Counts) {
    let (problem, settings) = (marcher.problem, marcher.settings);
    let collocation = marcher.next_step(settings.steps.unwrap_or(1) - marcher.taken.len());
    let (stages, orders): (_, Vec<usize>) = (
        settings.stages.unwrap_or(STAGES),
        (0..problem.unknowns.len()).map(|unknown| problem.order_along(unknown, TIME)).collect(),
    );
    let scales = collocation.scales.of_stages(&orders, stages).unknowns;
    let mut network = marcher.taken.last().map(|taken| taken.step.network.clone()).unwrap_or_else(|| {
        let activation = settings.activation().unwrap_or(Activation::Tanh);
        Network::new(&problem.domain.without_time(), settings.layers().unwrap_or(&LAYERS), activation, &scales)
            .with_xavier_weights(stream)
    });
    network.rescale(&scales);
    let (step, counts) = (
        Stages { range: collocation.within.ranges[TIME], stages, orders, network },
        collocation.counts(if problem.domain.axes.len() == 2 { 256 } else { 1024 }),
    );
    (collocation, step, counts)
}

/// The untrained network of the first step, and the terms of its loss.
pub fn runge_kutta_course(problem: &Problem, settings: &Settings, stream: &mut Stream) -> Result<(Network, Vec<Term>)> {
    let marcher = Marcher::new(problem, settings)?;
    let (collocation, step, counts) = begin(&marcher, stream);
    let terms = terms(&marcher, &collocation, &step, counts, stream);
    Ok((step.network, terms))
}

pub(super) async fn take_step(marcher: &Marcher<'_>, monitor: &Monitor<'_>, stream: &mut Stream) -> Taken {
    let (settings, (collocation, step, counts)) = (marcher.settings, begin(marcher, stream));
    let (steps, done) = (settings.steps.unwrap_or(1), marcher.taken.len());
    let [training, fresh] =
        [counts, Counts::around(512)].map(|counts| terms(marcher, &collocation, &step, counts, stream));
    let (validation, points) =
        (Validation::new(&collocation, monitor, stream), collocation.describe(counts, Sampling::Sobol));
    let taken = |network: &Network, loss: f64, trained_on: &[Term]| {
        let step = Stages { network: network.clone(), ..step.clone() };
        let (residual, terms) = validation.assess(&collocation, &step);
        Taken::new(step, residual, terms, loss, points.clone(), trained_on.iter())
    };
    let tell = |judged: &Judged, optimizer: &str, fraction: f64| {
        let fraction = settings.optimizers.is_some().then_some((done as f64 + fraction) / steps as f64);
        marcher.tell_of(&taken(&judged.network, judged.residual.powi(2), &[]), optimizer, fraction, monitor);
    };
    let allowance = (monitor.budget() - monitor.work()) / (steps - done) as f64;
    let mut course = StageCourse { training, fresh, monitor };
    let outcome = schedule::run(
        step.network.clone(),
        &stages(settings, &step.network, monitor.work(), allowance),
        &mut course,
        monitor,
        &tell,
    )
    .await;
    Taken { stop_reason: outcome.stop_reason, ..taken(&outcome.best.network, outcome.loss, &course.training) }
}
