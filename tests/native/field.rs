use crate::*;
use pinnlab::sampling::{Grid, linspace};
use pinnlab::vector::{mean, spread};

const LENGTHS: [f64; 3] = [1.0, 0.5, 2.0];

fn aquifer(axes: usize, field: Value) -> Problem {
    let domain: serde_json::Map<_, _> =
        ["x", "y", "z"][..axes].iter().map(|axis| (axis.to_string(), json!([0, 10]))).collect();
    let usual = json!({ "kind": "random", "covariance": "gaussian", "mean": 15, "variance": 0.7, "length": LENGTHS[..axes], "modes": 101 });
    problem(with(line(), json!({ "domain": domain, "fields": { "K": with(usual, field) } })))
}

#[track_caller]
fn assert_mean(samples: &[f64], wanted: f64) {
    let standard_error = spread(samples) / (samples.len() as f64).sqrt();
    assert!(
        (mean(samples) - wanted).abs() < 4.0 * standard_error,
        "{} ± {standard_error} against {wanted}",
        mean(samples)
    );
}

#[test]
fn sample_mean_variance_and_covariance_follow_the_model() {
    for (covariance, power) in [("gaussian", 2), ("exponential", 1)] {
        for axes in 1..=3 {
            // Lags of 0, 0.4 and 1.5 correlation lengths, along a diagonal.
            let lags = [0.0, 0.4, 1.5];
            let at = lags.map(|lag| {
                std::array::from_fn(
                    |axis| if axis < axes { 1.0 + lag * LENGTHS[axis] / (axes as f64).sqrt() } else { 0.0 },
                )
            });
            let draw = |seed: u64| known(&aquifer(axes, json!({ "covariance": covariance, "seed": seed })), "K", &at);
            let draws: Vec<Vec<f64>> = (0..6000).map(draw).collect();
            assert_mean(&draws.iter().map(|k| k[0]).collect::<Vec<_>>(), 15.0);
            let anomaly = |k: f64| (k / 15.0).ln() + 0.35;
            for (index, lag) in lags.into_iter().enumerate() {
                let products: Vec<f64> = draws.iter().map(|k| anomaly(k[0]) * anomaly(k[index])).collect();
                assert_mean(&products, 0.7 * (-f64::powi(lag, power)).exp());
            }
        }
    }
}

#[test]
fn derivatives_match_differences() {
    let problem = aquifer(3, json!({}));
    for (formula, derivative, axis) in [("K", "K_x", 0), ("K", "K_z", 2), ("K_x", "K_xy", 1), ("K_yy", "K_yyz", 2)] {
        let [before, after] = [-1e-5, 1e-5].map(|step| {
            let mut at = [1.0, 2.0, 3.0, 0.0];
            at[axis] += step;
            known(&problem, formula, &[at])[0]
        });
        assert_close(&known(&problem, derivative, &[[1.0, 2.0, 3.0, 0.0]]), &[(after - before) / 2e-5], 1e-7);
    }
}

#[test]
fn matrix_products_on_a_grid_match_the_sum_at_each_point() {
    let problem = aquifer(3, json!({ "covariance": "exponential", "modes": 300 }));
    for shape in [[7, 40, 15], [1, 9, 8], [30, 1, 1], [6, 5, 1], [1, 10, 4]] {
        let [x, mut y, z] = shape.map(|count| linspace([0.5, 9.0], count));
        y[0] += if y.len() == 10 { 0.1 } else { 0.0 };
        let (grid, formulas) = (Grid([x, y, z, vec![0.0]]), ["K", "K_x", "K_y", "K_xz"]);
        let on_grid = problem.evaluate(&formulas, Unknowns::Unsolved, (&grid).into()).unwrap();
        let scattered = problem.evaluate(&formulas, Unknowns::Unsolved, (&grid.points()).into()).unwrap();
        on_grid.iter().zip(&scattered).for_each(|(a, b)| assert_close(a, b, 1e-9));
    }
}

#[test]
fn given_modes_are_summed_as_stated() {
    let field = json!({ "kind": "modes", "geometricMean": 2, "variance": 0.5, "wavenumbers": [[0.3], [-1.1]], "phases": [0.2, 4] });
    let problem = problem(with(line(), json!({ "fields": { "K": field } })));
    let by_hand = "2*exp(sqrt(2*0.5/2)*(cos(0.2 + 2pi*0.3x) + cos(4 - 2pi*1.1x)))";
    assert_close(
        &known(&problem, "K", &[[0.7, 0.0, 0.0, 0.0]]),
        &known(&problem, by_hand, &[[0.7, 0.0, 0.0, 0.0]]),
        1e-14,
    );
}

#[test]
fn a_seed_keeps_its_pattern_when_the_variance_and_length_change() {
    let log = |field: Value, x: f64| {
        known(&aquifer(1, with(json!({ "mean": null, "geometricMean": 1 }), field)), "log(K)", &[[x, 0.0, 0.0, 0.0]])[0]
    };
    assert_close(&[log(json!({ "variance": 2.8, "length": 3 }), 6.0)], &[2.0 * log(json!({}), 2.0)], 1e-12);
}

/// Saved problems rely on these values, so they may never change.
#[test]
fn a_seed_keeps_its_field_across_versions() {
    let value = |covariance, seed: u64| {
        known(&aquifer(3, json!({ "covariance": covariance, "seed": seed })), "K", &[[1.0, 2.0, 3.0, 0.0]])[0]
    };
    assert_close(
        &[value("gaussian", 7), value("exponential", (1 << 53) - 1)],
        &[3.2765464397062014, 16.349430436520304],
        1e-11,
    );
}
