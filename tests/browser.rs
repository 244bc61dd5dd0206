//! Trains in a real browser, under `wasm-pack test`.
#![cfg(target_arch = "wasm32")]

use pinnlab::check::{Verdict, check};
use pinnlab::problem::Problem;
use pinnlab::settings::Settings;
use pinnlab::solution::Solution;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

async fn solve(settings: &str) -> Solution {
    let problem = Problem::from_json(include_str!("../www/examples/darcy-1d.json")).unwrap();
    pinnlab::train::solve(problem.into(), &Settings::from_json(settings).unwrap(), Default::default()).await.unwrap()
}

#[wasm_bindgen_test]
async fn the_default_solves_darcy_flow() {
    let solution = solve("{}").await;
    assert!(solution.report.error.unwrap() < 1e-6);
    assert_eq!(check(&solution, &|_| {}).0.verdict, Verdict::Agrees);
}

#[wasm_bindgen_test]
async fn adam_and_lbfgs_lower_the_loss() {
    let untrained = solve(r#"{ "optimizers": [{ "kind": "adam", "iterations": 0 }] }"#).await;
    let trained =
        solve(r#"{ "optimizers": [{ "kind": "adam", "iterations": 300 }, { "kind": "lbfgs", "iterations": 700 }] }"#)
            .await;
    assert!(trained.report.loss < untrained.report.loss / 10.0);
}
