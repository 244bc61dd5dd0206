//! The Rust tests that run natively, as one program so that they link once.
#![cfg(not(target_arch = "wasm32"))]

mod check;
mod energy;
mod engine;
mod ensemble;
mod field;
mod file;
mod finite_difference;
mod formula;
mod geometry;
mod import;
mod optimizer;
mod properties;
mod refusals;
mod runge_kutta;
mod training;
mod transfer;
mod tuning;

use pinnlab::error::Result;
use pinnlab::problem::{Problem, Unknowns};
use pinnlab::sampling::Point;
use pinnlab::settings::Settings;
use pinnlab::solution::Solution;
use serde_json::{Value, json};

fn problem(source: Value) -> Problem {
    Problem::new(source).unwrap()
}

/// A shipped example, or one of the benchmark's problems.
fn stored(name: &str) -> Value {
    let paths =
        ["www/examples", "bench/problems"].map(|folder| format!("{}/{folder}/{name}.json", env!("CARGO_MANIFEST_DIR")));
    serde_json::from_str(&paths.iter().find_map(|path| std::fs::read_to_string(path).ok()).unwrap()).unwrap()
}

/// `source` with the keys of `changes` replaced.
fn with(mut source: Value, changes: Value) -> Value {
    source.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    source
}

fn line() -> Value {
    json!({ "domain": { "x": [0, 1] }, "unknowns": ["u"], "equations": ["u_xx = 1"], "conditions": [{ "on": "boundary", "holds": "u = 0" }] })
}

fn try_solve(source: Value, settings: Value) -> Result<Solution> {
    let (problem, settings) = (Problem::new(source)?, Settings::from_json(&settings.to_string())?);
    pollster::block_on(pinnlab::train::solve(problem.into(), &settings, Default::default()))
}

fn solve(source: Value, settings: Value) -> Solution {
    try_solve(source, settings).unwrap()
}

fn quick() -> Value {
    json!({ "effort": "quick" })
}

fn points(coordinates: &[[f64; 4]]) -> Vec<Point> {
    coordinates.iter().copied().map(Point::from).collect()
}

fn known(problem: &Problem, formula: &str, at: &[[f64; 4]]) -> Vec<f64> {
    problem.evaluate(&[formula], Unknowns::Unsolved, (&points(at)).into()).unwrap().remove(0)
}

#[track_caller]
fn assert_close(found: &[f64], wanted: &[f64], tolerance: f64) {
    assert_eq!(found.len(), wanted.len());
    let distance = pinnlab::vector::norm(&pinnlab::vector::along(found, -1.0, wanted)) / pinnlab::vector::norm(wanted);
    assert!(
        distance <= tolerance,
        "off by {distance:e}, and {tolerance:e} is allowed: {:?}",
        &found[..found.len().min(4)]
    );
}

#[track_caller]
fn assert_accurate(solution: &Solution, tolerance: f64) {
    let report = &solution.report;
    assert!(report.error.unwrap() <= tolerance, "{}: {report:?}", solution.problem.source["title"]);
}
