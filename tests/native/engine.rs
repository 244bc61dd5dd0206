use crate::*;
use faer::Mat;
use pinnlab::engine::{Coupling, Cpu, Engine, LeastSquares, Rule, Term};
use pinnlab::formula::Jet;
use pinnlab::network::{Activation, Network};
use pinnlab::problem::Surface;
use pinnlab::sampling::Stream;
use pinnlab::settings::Sampling;
use pinnlab::train::{Collocation, Counts};
use pinnlab::vector::dot;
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
    let mut engine = Cpu::double(network, terms, &work);
    let residuals = block_on(engine.residuals(weights));
    let column = |index: usize| {
        let [before, after] = [-1e-7, 1e-7].map(|step| {
            let mut moved = weights.clone();
            moved[index] += step;
            block_on(engine.residuals(&moved))
        });
        after.iter().zip(before).map(|(after, before)| (after - before) / 2e-7).collect()
    };
    let jacobian: Vec<Vec<f64>> = (0..weights.len()).map(column).collect();
    let times =
        |vector: &[f64], factor: f64| jacobian.iter().map(|column| factor * dot(column, vector)).collect::<Vec<_>>();

    let (loss, gradient) = block_on(engine.gradient(weights));
    assert_close(&[loss], &[dot(&residuals, &residuals)], 1e-12);
    assert_close(&gradient, &times(&residuals, 2.0), 1e-5);
    let other: Vec<f64> =
        residuals.iter().zip(1..).map(|(residual, index)| residual * f64::from(index).sin()).collect();
    assert_close(&block_on(engine.pull_back(weights, &other)), &times(&other, 1.0), 1e-5);

    let normal = block_on(engine.normal_equations(weights));
    let lower = || (0..weights.len()).flat_map(|row| (0..=row).map(move |column| (row, column)));
    let wanted: Vec<f64> = lower().map(|(row, column)| dot(&jacobian[row], &jacobian[column])).collect();
    assert_close(&lower().map(|entry| normal.matrix[entry]).collect::<Vec<_>>(), &wanted, 1e-5);
    assert_close(&normal.gradient, &times(&residuals, 1.0), 1e-5);

    let mut top = Cpu::double(network, terms, &work).last_layer_only();
    let first = top.first_trained();
    let last = block_on(top.normal_equations(&weights[first..]));
    assert_close(&last.gradient, &normal.gradient[first..], 1e-12);
    assert_close(&[last.matrix[(1, 0)]], &[normal.matrix[(first + 1, first)]], 1e-12);

    let (single_loss, single_gradient) = block_on(Cpu::single(network, terms, &work).gradient(weights));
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
fn mixed_outputs_have_consistent_derivatives() {
    let (network, mut terms) = set_up("elastodynamics", Activation::Tanh);
    let coupling = Coupling::Mixed(Mat::from_fn(3, 2, |row, column| (row + 2 * column) as f64 - 1.0));
    let first = &mut terms[0];
    first.rule = Rule { operator: first.rule.operator.clone(), coupling }.into();
    first.weights.push(first.weights[0].clone());
    assert_consistent(&network, &terms);
}

#[test]
fn fused_channels_give_the_residuals_of_separate_ones() {
    for name in PROBLEMS {
        let (network, terms) = set_up(name, Activation::Tanh);
        for (term, fused) in terms.iter().zip(Cpu::double(&network, &terms, &Cell::new(0.0)).residuals_by_term()) {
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
