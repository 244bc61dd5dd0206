use crate::*;
use pinnlab::check::{Verdict, check};
use pinnlab::solution::{Form, StopReason};

fn weights(solution: &Solution) -> Vec<u64> {
    let Form::Networks(networks) = &solution.form else { panic!("not a network") };
    networks.iter().flat_map(|network| &network.weights).map(|weight| weight.to_bits()).collect()
}

#[test]
fn guos_cases_converge_with_no_settings() {
    for name in ["darcy-1d", "darcy-2d", "darcy-2d-sum", "darcy-3d", "darcy-3d-sum"] {
        for covariance in ["gaussian", "exponential"] {
            let mut source = stored(name);
            source["fields"]["K"]["covariance"] = covariance.into();
            let solution = solve(source, json!({}));
            assert_accurate(&solution, 1e-6);
            assert_eq!(solution.report.stop_reason, StopReason::Converged);
            assert!(!solution.points.is_empty());
        }
    }
}

#[test]
fn mishras_problems_beat_the_paper_tenfold_with_no_settings() {
    for (name, tolerance) in [
        ("wave", 1e-6),
        ("breather", 1e-4),
        ("kink-kink", 1e-4),
        ("kink-antikink", 1e-4),
        ("annulus-wave", 3e-4),
        ("elastodynamics", 1e-3),
    ] {
        assert_accurate(&solve(stored(name), json!({})), tolerance);
    }
}

#[test]
fn answers_that_are_no_sinusoids_are_found_at_the_least_effort() {
    for name in ["darcy-front", "point-charge", "ogata-banks", "hot-spot", "dupuit-well"] {
        assert_accurate(&solve(stored(name), quick()), 2e-3);
    }
}

#[test]
fn units_and_offsets_do_not_matter() {
    for (start, width, offset, size) in [(0.0, 1.0, 0.0, 1.0), (5e5, 2e3, 350.0, 1e-2), (0.0, 1e-9, 0.0, 1e12)] {
        let source = json!({
            "domain": { "x": ["a", "a + L"] },
            "define": { "a": start, "L": width, "b": offset, "S": size, "s": "(x - a)/L" },
            "unknowns": ["u"],
            "equations": ["L^2*u_xx = -2*S"],
            "conditions": [{ "on": "boundary", "holds": "u = b" }],
        });
        let at = points(&[0.2, 0.5].map(|share| [start + share * width, 0.0, 0.0, 0.0]));
        assert_close(&solve(source, quick()).evaluate("(u - b)/S", (&at).into()).unwrap(), &[0.16, 0.25], 1e-4);
    }
}

#[test]
fn conditions_may_cover_part_of_a_face_and_curved_slopes() {
    let source = json!({
        "domain": { "x": [0, 2], "y": [0, 2] },
        "region": "x^2 + y^2 >= 1",
        "define": { "U": "exp(x/2)*cos(y/2) + x*y" },
        "unknowns": ["u"],
        "equations": ["laplacian(u) = 0"],
        "conditions": [{ "on": "x = 2", "where": "y < 1", "holds": "u = U" }, { "on": "rest", "holds": "dn(u) = dot(grad(U), normal)" }],
        "exact": { "u": "U" },
    });
    assert_accurate(&solve(source, quick()), 1e-4);
}

#[test]
fn a_lost_network_is_replaced_by_marching() {
    let logistic = solve(stored("logistic"), json!({}));
    assert_accurate(&logistic, 1e-5);
    assert!(logistic.report.windows.unwrap() > 1);
    assert_eq!(check(&solve(stored("allen-cahn"), json!({})), &|_| {}).0.verdict, Verdict::Agrees);
}

#[test]
fn equal_seeds_give_equal_bits_and_exact_steers_nothing() {
    let run = |source: Value, seed: u64| weights(&solve(source, json!({ "effort": "quick", "seed": seed })));
    let first = run(stored("fisher"), 5);
    assert_eq!(first, run(with(stored("fisher"), json!({ "exact": { "u": "1e6*sin(40x)" } })), 5));
    assert_ne!(first, run(stored("fisher"), 6));
}

#[test]
fn every_recipe_runs_from_settings() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/www/examples")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let Some(source) = name.strip_suffix(".json").filter(|name| !name.starts_with("aquifer")).map(stored) else {
            continue;
        };
        let mut settings = source["meta"]["recipe"]["settings"].clone();
        settings["optimizers"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|optimizer| optimizer["iterations"] = 1.into());
        let report = solve(source, settings.clone()).report;
        assert_eq!((report.iterations, report.stop_reason), (2, StopReason::Iterations), "{name}");
        assert_eq!(json!(report.settings.network.unwrap().layers), settings["network"]["layers"]);
    }
}

#[test]
fn adam_then_lbfgs_solves_with_every_sampling_and_activation() {
    let source = with(
        line(),
        json!({ "equations": ["u_x = 2x - u"], "conditions": [{ "on": "x = 0", "holds": "u = 1" }], "exact": { "u": "2x - 2 + 3*exp(-x)" } }),
    );
    for (sampling, activation) in [("random", "tanh"), ("grid", "sine"), ("sobol", "relu2"), ("adaptive", "tanh")] {
        let optimizers = json!([{ "kind": "adam", "iterations": 200 }, { "kind": "lbfgs", "iterations": 300 }]);
        let settings = json!({ "network": { "layers": [10, 10], "activation": activation }, "points": { "interior": 128, "sampling": sampling }, "optimizers": optimizers });
        assert_accurate(&solve(source.clone(), settings), 1e-2);
    }
}

#[test]
fn a_large_network_trains_on_batches() {
    for name in ["darcy-1d", "darcy-front"] {
        assert_accurate(&solve(stored(name), json!({ "effort": "quick", "network": { "layers": [40, 40] } })), 1e-4);
    }
}

#[test]
fn a_large_network_takes_its_batches_from_the_given_points() {
    let train = |points: Value| {
        let settings = json!({ "effort": "quick", "network": { "layers": [40, 40] }, "points": points });
        let solution = solve(stored("darcy-front"), settings);
        assert_accurate(&solution, 1e-4);
        solution
    };
    train(json!({ "interior": 2048 }));
    let on_grid = train(json!({ "interior": [41, 41] })).points;
    let lines: std::collections::BTreeSet<u64> = on_grid.iter().map(|point| point[0].to_bits()).collect();
    assert!(on_grid.len() >= 41 * 41 && lines.len() <= 43, "{} points on {} lines", on_grid.len(), lines.len());
}

#[test]
fn a_network_too_large_for_batches_is_finished_on_its_last_layer() {
    let settings = json!({ "effort": "quick", "network": { "layers": [200, 120] }, "points": { "interior": 128 } });
    assert_accurate(&solve(with(line(), json!({ "exact": { "u": "x*(x - 1)/2" } })), settings), 1e-5);
}

#[test]
fn lbfgs_goes_on_past_the_rounding_of_f32() {
    let source = with(
        line(),
        json!({ "equations": ["u_xx = -2*tanh(x)*sech(x)^2"], "conditions": [{ "on": "boundary", "holds": "u = tanh(x)" }], "exact": { "u": "tanh(x)" } }),
    );
    let settings = json!({ "network": { "layers": [1] }, "optimizers": [{ "kind": "lbfgs", "iterations": 500 }] });
    assert_accurate(&solve(source, settings), 1e-10);
}

#[test]
fn a_penalty_decides_between_terms_that_cannot_both_hold() {
    let source = with(line(), json!({ "equations": ["u = 1"] }));
    let at_end = |boundary: f64| {
        let settings = json!({ "network": { "layers": [1] }, "weights": { "boundary": boundary }, "effort": "quick" });
        solve(source.clone(), settings)
            .evaluate("u", (&points(&[[0.0; 4], [1.0, 0.0, 0.0, 0.0]])).into())
            .unwrap()
            .into_iter()
            .fold(0.0, f64::max)
    };
    assert!(at_end(1e3) < 0.01 && at_end(1e-3) > 0.99);
}

#[test]
fn a_run_that_diverges_says_so_and_keeps_a_finite_answer() {
    let solution =
        solve(stored("darcy-1d"), json!({ "optimizers": [{ "kind": "adam", "iterations": 500, "rate": 1e20 }] }));
    assert_eq!(solution.report.stop_reason, StopReason::Diverged);
    assert!(solution.report.error.unwrap().is_finite() && solution.report.loss.is_finite());
}

#[test]
fn a_sine_layer_has_the_width_that_was_asked_for() {
    let solution = solve(stored("darcy-1d"), json!({ "network": { "layers": [30], "activation": "sine" } }));
    assert_accurate(&solution, 1e-6);
    assert_eq!(solution.report.settings.network.unwrap().layers.unwrap(), [30]);
}

#[test]
fn reported_settings_can_be_given_back() {
    let settings = solve(stored("darcy-1d"), json!({})).report.settings;
    assert_accurate(&solve(stored("darcy-1d"), json!(settings)), 1e-6);
}
