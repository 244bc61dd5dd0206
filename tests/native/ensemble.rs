//! Monte Carlo against theory. Each bound is three standard errors.

use crate::*;
use pinnlab::ensemble::{BINS, Ensemble, MOMENTS, Moments, bins};
use pinnlab::finite_difference::{self, Options};
use pinnlab::flow::{flow, heterogeneity};
use pinnlab::sampling::Stream;
use pinnlab::vector::{mean, spread};

fn aquifer(name: &str, field: Value) -> Value {
    let mut source = stored(name);
    source["fields"]["K"] = with(source["fields"]["K"].clone(), field);
    source
}

fn run(source: &Value, settings: Value, at: &[[f64; 4]]) -> Moments {
    let (problem, settings) = (problem(source.clone()), serde_json::from_value(settings).unwrap());
    pollster::block_on(Ensemble::new(&problem, &settings, at.len()).unwrap().run((&points(at)).into())).unwrap()
}

#[track_caller]
fn assert_within_errors(samples: &[f64], wanted: f64, largest_error: f64) {
    let (found, error) = (mean(samples), spread(samples) / (samples.len() as f64 - 1.0).sqrt());
    assert!((found - wanted).abs() < 3.0 * error && error < largest_error, "{found} ± {error}, and {wanted} is wanted");
}

#[test]
fn a_column_has_the_harmonic_mean() {
    let resistance = |seed: u64| {
        let flow = flow(&solve(aquifer("aquifer-1d", json!({ "seed": seed, "modes": 100 })), json!({}))).unwrap();
        assert_close(&[flow.effective.unwrap()], &[flow.means.harmonic], 1e-5);
        flow.effective.unwrap().recip()
    };
    assert_within_errors(&(0..100).map(resistance).collect::<Vec<_>>(), 1f64.exp() / 15.0, 0.01);
}

/// By Keller's duality, ln K_eff on a square has the mean of ln K.
#[test]
fn a_square_has_the_geometric_mean() {
    let logarithm = |seed: u64| {
        let problem = problem(aquifer("aquifer-2d", json!({ "seed": seed, "modes": 200 })));
        let solution =
            finite_difference::solve(problem.into(), &Options { cells: Some(vec![160, 160]), steps: None }, &|_| {});
        solution.unwrap().report.budget.unwrap().exchanges[0].inflow.ln()
    };
    assert_within_errors(&(0..100).map(logarithm).collect::<Vec<_>>(), 15f64.ln() - 0.5, 0.015);
}

#[test]
fn weak_heterogeneity_has_the_first_order_flux_variances() {
    let (variance, source) = (0.01, aquifer("aquifer-2d", json!({ "variance": 0.01, "modes": 200, "length": 0.7 })));
    let settings = json!({ "realizations": 800, "formulas": ["flux.x", "flux.y"], "cells": [120, 120] });
    let [means, variances, _, errors] = run(&source, settings, &[[10.0, 10.0, 0.0, 0.0]]).statistics();
    for (axis, share) in [3.0 / 8.0, 1.0 / 8.0].into_iter().enumerate() {
        let [found, error] = [variances[axis], errors[axis]].map(|own| own / (means[0].powi(2) * variance));
        assert!(
            (found - share).abs() < 3.0 * error && error < 0.06 * share,
            "{found} ± {error}, and {share} is wanted"
        );
    }
}

#[test]
fn merged_moments_and_histograms_are_those_of_all_the_values() {
    let mut stream = Stream::new(1, "test");
    let values: Vec<f64> = (0..500).map(|_| 350.0 + stream.normal().exp()).collect();
    let mut all = Moments::new(1, true);
    for range in [0..1, 1..4, 4..300, 300..500] {
        let mut part = Moments::new(1, true);
        values[range].iter().for_each(|&value| part.add(&[value]));
        part.add(&[f64::NAN]);
        all.merge(&part.records);
    }
    let central = |power: i32| values.iter().map(|value| (value - mean(&values)).powi(power)).sum::<f64>();
    for (found, wanted) in all.records.iter().zip([500.0, mean(&values), central(2), central(3), central(4)]) {
        assert_close(&[*found], &[wanted], 1e-11);
    }
    let ([start, width], mut counts) = (bins(all.records[5], all.records[6]), [0.0; BINS]);
    values.iter().for_each(|value| counts[((value - start) / width) as usize] += 1.0);
    assert_eq!(all.records[MOMENTS..], counts);
    assert!(counts[BINS / 2 - 1..].iter().any(|&count| count > 0.0));
}

#[test]
fn both_solvers_see_the_same_realizations() {
    let (source, at) = (stored("aquifer-2d"), [[5.0, 5.0, 0.0, 0.0], [12.0, 3.0, 0.0, 0.0]]);
    let [grid, network] = ["finite-difference", "network"].map(|solver| {
        run(&source, json!({ "realizations": 4, "formulas": ["h"], "solver": solver }), &at).statistics()
    });
    assert_close(&network[0], &grid[0], 1e-3);
    assert_close(&network[1], &grid[1], 2e-2);
}

#[test]
fn a_large_field_shows_its_model() {
    for covariance in ["gaussian", "exponential"] {
        let source = aquifer("aquifer-2d", json!({ "covariance": covariance, "length": [0.3, 0.5], "modes": 4000 }));
        let found = heterogeneity(&problem(source), "K").unwrap();
        assert_close(&found.histogram.densities, &found.histogram.model.unwrap(), 0.1);
        found.covariances.iter().for_each(|own| assert_close(&own.sample, own.model.as_ref().unwrap(), 0.15));
    }
}
