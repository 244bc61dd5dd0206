use crate::*;
use faer::linalg::solvers::Solve;
use faer::{Col, Mat, Side};
use pinnlab::engine::{
    Coupling, Cpu, Crew, Dual, Duty, Engine, LeastSquares, NormalEquations, Pending, Rule, Team, Term, Threads,
};
use pinnlab::formula::Jet;
use pinnlab::network::{Activation, Network};
use pinnlab::optimizer::{GaussNewton, Step};
use pinnlab::problem::Surface;
use pinnlab::sampling::Stream;
use pinnlab::settings::Sampling;
use pinnlab::train::{Collocation, Counts};
use pinnlab::vector::{along, dot};
use pollster::block_on;
use std::cell::Cell;

const ACTIVATIONS: [Activation; 3] = [Activation::Tanh, Activation::Sine, Activation::Relu2];

/// Between them: fields, fused and mixed second derivatives, nonlinear terms, systems, periodic and Robin conditions.
const PROBLEMS: [&str; 6] = ["darcy-3d", "breather", "elastodynamics", "allen-cahn", "dupuit-well", "point-charge"];

fn set_up(name: &str, activation: Activation) -> (Network, Vec<Term>) {
    let (problem, settings, mut stream) = (problem(stored(name)), Settings::default(), Stream::new(1, "test"));
    let collocation = Collocation::new(&problem, &settings, problem.domain.clone(), None);
    let blank = Network::new(&problem.domain, &[5, 4, 3], activation, &collocation.scales.unknowns);
    let mut network = blank.with_xavier_weights(&mut stream);
    network.weights.iter_mut().for_each(|weight| *weight += 0.2 * stream.normal());
    (network, collocation.terms(Counts::around(45), Sampling::Random, &mut stream))
}

/// Compares everything that an engine gives with a Jacobian by central differences.
fn assert_consistent(network: &Network, terms: &[Term]) {
    let (work, weights) = (Cell::new(0.0), &network.weights);
    let cpu = Cpu::new(network, terms);
    let mut engine = Team::new(cpu, Duty::NormalEquations, &work, None);
    let residuals = cpu.residuals(weights, 0..usize::MAX);
    let column = |index: usize| {
        let [before, after] = [-1e-7, 1e-7].map(|step| {
            let mut moved = weights.clone();
            moved[index] += step;
            cpu.residuals(&moved, 0..usize::MAX)
        });
        after.iter().zip(before).map(|(after, before)| (after - before) / 2e-7).collect()
    };
    let jacobian: Vec<Vec<f64>> = (0..weights.len()).map(column).collect();
    let times =
        |vector: &[f64], factor: f64| jacobian.iter().map(|column| factor * dot(column, vector)).collect::<Vec<_>>();

    let (loss, gradient) = block_on(engine.gradient(weights));
    assert_close(&[loss], &[dot(&residuals, &residuals)], 1e-12);
    assert_close(&gradient, &times(&residuals, 2.0), 1e-5);
    let trial: Vec<f64> = weights.iter().map(|weight| 1.1 * weight).collect();
    let (other, (other_loss, pulled)) = (cpu.residuals(&trial, 0..usize::MAX), block_on(engine.probe(weights, &trial)));
    assert_close(&pulled, &times(&other, 1.0), 1e-5);
    let unkept = cpu.pull_back::<wide::f64x2>(weights, Some(other.as_chunks().0), 0..usize::MAX);
    assert_close(&unkept, &[pulled, vec![other_loss]].concat(), 1e-12);

    let normal = block_on(engine.normal_equations(weights));
    let lower = || (0..weights.len()).flat_map(|row| (0..=row).map(move |column| (row, column)));
    let wanted: Vec<f64> = lower().map(|(row, column)| dot(&jacobian[row], &jacobian[column])).collect();
    assert_close(&lower().map(|entry| normal.matrix[entry]).collect::<Vec<_>>(), &wanted, 1e-5);
    assert_close(&normal.gradient, &times(&residuals, 1.0), 1e-5);

    let top = Cpu { frozen: network.hidden().len(), ..cpu };
    let first = top.first_trained();
    let last = block_on(Team::new(top, Duty::NormalEquations, &work, None).normal_equations(&weights[first..]));
    assert_close(&last.gradient, &normal.gradient[first..], 1e-12);
    assert_close(&[last.matrix[(1, 0)]], &[normal.matrix[(first + 1, first)]], 1e-12);

    let (single_loss, single_gradient) = block_on(Team::new(cpu, Duty::RoughGradient, &work, None).gradient(weights));
    assert_close(&[single_loss], &[loss], 1e-4);
    assert_close(&single_gradient, &gradient, 1e-3);
}

#[test]
fn derivatives_in_the_weights_match_differences() {
    for (name, activation) in PROBLEMS.into_iter().flat_map(|name| ACTIVATIONS.map(|activation| (name, activation))) {
        let (network, terms) = set_up(name, activation);
        assert_consistent(&network, &terms);
    }
}

#[test]
fn the_dual_form_takes_the_same_step() {
    for name in PROBLEMS {
        let ((network, terms), work) = (set_up(name, Activation::Tanh), Cell::new(0.0));
        let cpu = Cpu::new(&network, &terms);
        let (mut team, mut dual) =
            (Team::new(cpu, Duty::NormalEquations, &work, None), Dual::new(cpu, &network.weights, &work));
        let (mut weights, mut z) = (network.weights.clone(), vec![0.0; dual.rows()]);
        // The corrections are mixed in another inner product, so only the first estimate is the same to rounding.
        let first = |equations: NormalEquations| {
            let size = equations.gradient.len();
            let damped = equations.matrix + equations.loss * Mat::<f64>::identity(size, size);
            let step = damped.llt(Side::Lower).unwrap().solve(-Col::from_iter(equations.gradient));
            step.iter().copied().collect::<Vec<_>>()
        };
        let (primal, lifted) =
            (first(block_on(team.normal_equations(&weights))), first(block_on(dual.normal_equations(&z))));
        assert_close(&along(&dual.weights_at(&lifted), -1.0, &weights), &primal, 1e-8);

        let steps = [
            block_on(GaussNewton::default().step(&mut team, &mut weights)),
            block_on(GaussNewton::default().step(&mut dual, &mut z)),
        ];
        let [Step::Moved { loss: wanted }, Step::Moved { loss }] = steps else { panic!("{steps:?}") };
        assert_close(&[loss], &[wanted], 0.1);
        assert_close(&[block_on(team.gradient(&dual.weights_at(&z))).0], &[loss], 1e-12);
    }
}

#[test]
fn mixed_outputs_have_consistent_derivatives() {
    let (network, mut terms) = set_up("elastodynamics", Activation::Tanh);
    let coupling = Coupling::Mixed(vec![vec![-1.0, 1.0], vec![0.0, 2.0], vec![1.0, 3.0]]);
    let first = &mut terms[0];
    first.rule = Rule { operator: first.rule.operator.clone(), coupling }.into();
    first.weights.push(first.weights[0].clone());
    assert_consistent(&network, &terms);
}

#[test]
fn fused_channels_give_the_residuals_of_separate_ones() {
    for name in PROBLEMS {
        let (network, terms) = set_up(name, Activation::Tanh);
        for (term, fused) in terms.iter().zip(Cpu::new(&network, &terms).residuals_by_term(&Cell::new(0.0))) {
            let mut separate = term.linearize(&network).residuals;
            term.weigh(&mut separate);
            assert_close(&fused.concat(), &separate.concat(), 1e-10);
        }
    }
}

#[test]
fn derivatives_in_the_inputs_match_differences() {
    for activation in ACTIVATIONS {
        let (network, _) = set_up("elastodynamics", activation);
        let at = |jet: Jet, axis: usize, step: f64| {
            let mut places = points(&[[1.3, 2.1, 0.0, 0.4], [3.0, 0.2, 0.0, 0.9]]);
            places.iter_mut().for_each(|point| point.at[axis] += step);
            network.jets(&[jet], (&places).into()).remove(0)
        };
        for jet in [Jet::value(1), Jet::value(1).along(0), Jet::value(0).along(3)] {
            for axis in [0, 1, 3] {
                let differences: Vec<f64> =
                    at(jet, axis, 1e-6).iter().zip(at(jet, axis, -1e-6)).map(|(a, b)| (a - b) / 2e-6).collect();
                assert_close(&at(jet.along(axis), 0, 0.0), &differences, 1e-6);
            }
        }
    }
}

#[test]
fn widening_and_rescaling_keep_the_function() {
    let (network, terms) = set_up("breather", Activation::Tanh);
    let mut changed = network.widened(&[9, 4, 7], &[2.0; 2], &mut Stream::new(0, "test"));
    changed.rescale(&[pinnlab::network::Scale { offset: 3.0, size: 40.0 }]);
    let values = |network: &Network| network.jets(&[Jet::value(0)], (&terms[0].points).into()).concat();
    assert_close(&values(&changed), &values(&network), 1e-12);
}

/// Helpers that answer this many messages, and then leave.
struct Leaving(Threads, Cell<usize>);

impl Crew for Leaving {
    fn muster(&self) -> Pending<'_, usize> {
        self.0.muster()
    }

    fn send(&self, helper: usize, message: Vec<u8>) -> Pending<'_, Option<Vec<f64>>> {
        match self.1.replace(self.1.get().saturating_sub(1)) {
            0 => Box::pin(async { None }),
            _ => self.0.send(helper, message),
        }
    }
}

#[test]
fn training_gives_the_same_bits_with_any_helpers_even_if_they_leave() {
    let optimizers = ["adam", "lbfgs", "gauss-newton"].map(|kind| json!({ "kind": kind, "iterations": 3 }));
    let settings = Settings::from_json(&json!({ "optimizers": optimizers }).to_string()).unwrap();
    for name in ["allen-cahn", "elastodynamics"] {
        let run = |helpers: usize, messages: usize| {
            let crew = Leaving(Threads::new(helpers), messages.into());
            let host = pinnlab::train::Host { crew: Some(&crew), ..Default::default() };
            let solution = block_on(pinnlab::train::solve(problem(stored(name)).into(), &settings, host)).unwrap();
            assert_eq!(crew.1.get() < messages, helpers > 0);
            solution.evaluate("u", (&points(&[[1.0, 2.0, 0.0, 0.5]])).into()).unwrap()[0].to_bits()
        };
        let alone = run(0, 1);
        for (helpers, messages) in [(1, 1000), (2, 1000), (3, 1000), (1, 2), (1, 9), (1, 10), (1, 11), (3, 20)] {
            assert_eq!(run(helpers, messages), alone, "{helpers} helpers, {messages} messages");
        }
    }
}

#[test]
fn tanh_is_right_to_rounding_in_both_precisions() {
    use pinnlab::network::{Arithmetic, Lanes};
    for z in (-3000..3000).map(|step| f64::from(step) / 97.0).chain([1e300, f64::NEG_INFINITY, 0.0]) {
        let (double, single) = (wide::f64x2::of(z).safe_tanh().sum() / 2.0, wide::f32x4::of(z).safe_tanh().sum() / 4.0);
        assert!((double - z.tanh()).abs() < 5e-16 && (single - z.tanh()).abs() < 3e-7, "{z}: {double}, {single}");
    }
}
