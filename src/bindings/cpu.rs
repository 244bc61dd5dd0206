//! The CPU module's exports. Inputs are JSON text, and a solution crosses as its file.

use super::bridge::Bridge;
use crate::error::ProblemError;
use crate::finite_difference::{self, Resolution};
use crate::problem::{Problem, Unknowns};
use crate::sampling::Places;
use crate::settings::Settings;
use crate::solution::{Form, Report, Solution};
use crate::train::{self, Progress};
use crate::{formula, json, limits};
use js_sys::{Float64Array, Function, Reflect, Uint8Array};
use serde::Serialize;
use serde_json::json;
use std::cell::Cell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_time::Instant;

type Result<T> = std::result::Result<T, ProblemError>;

/// Seconds between reports of progress.
const REPORT_INTERVAL: f64 = 0.08;

fn plain(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_throw()
}

fn with(object: JsValue, key: &str, value: impl Into<JsValue>) -> JsValue {
    Reflect::set(&object, &key.into(), &value.into()).unwrap_throw();
    object
}

impl From<ProblemError> for JsValue {
    fn from(error: ProblemError) -> Self {
        plain(&error)
    }
}

fn hand_over(mut solution: Solution) -> Result<JsValue> {
    let data = plain(&json!({ "problem": solution.problem.source, "report": solution.report }));
    let data = with(data, "points", Float64Array::from(solution.points.as_flattened()));
    Ok(with(data, "bytes", Uint8Array::from(&solution.save()?[..])))
}

fn tell(listener: Option<&Function>, progress: impl FnOnce() -> JsValue) {
    if let Some(listener) = listener {
        listener.call1(&JsValue::NULL, &progress()).unwrap_throw();
    }
}

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen]
pub async fn solve(problem: String, settings: String, listener: Option<Function>, bridge: Bridge) -> Result<JsValue> {
    let (problem, settings) = (Rc::new(Problem::from_json(&problem)?), Settings::from_json(&settings)?);
    let (clock, next) = (Instant::now(), Cell::new(0.0));
    let observer = |progress: &Progress, so_far: &dyn Fn() -> (Form, Report)| {
        let seconds = clock.elapsed().as_secs_f64();
        if seconds >= next.get() {
            next.set(seconds + REPORT_INTERVAL);
            tell(listener.as_ref(), || {
                let (form, report) = so_far();
                let snapshot = Solution {
                    problem: problem.clone(),
                    form,
                    report: Report { seconds, ..report },
                    points: Vec::new(),
                };
                with(with(plain(progress), "seconds", seconds), "solution", hand_over(snapshot).unwrap_throw())
            });
        }
    };
    hand_over(train::solve_on(problem.clone(), &settings, &observer, Some(&bridge)).await?)
}

#[wasm_bindgen(js_name = finiteDifference)]
pub fn finite_difference(problem: &str, options: &str, listener: Option<Function>) -> Result<JsValue> {
    let (problem, options) = (Problem::from_json(problem)?, json::read(&json::parse(options, "options")?, "options")?);
    let observer = |resolution: &Resolution| tell(listener.as_ref(), || plain(resolution));
    hand_over(finite_difference::solve(problem.into(), &options, &observer)?)
}

#[wasm_bindgen]
pub fn check(bytes: &[u8], listener: Option<Function>) -> Result<JsValue> {
    let observer = |resolution: &Resolution| tell(listener.as_ref(), || plain(resolution));
    let (check, reference) = crate::check::check(&Solution::load(bytes)?, &observer);
    Ok(with(plain(&check), "reference", reference.map(hand_over).transpose()?))
}

#[wasm_bindgen]
pub fn load(bytes: &[u8]) -> Result<JsValue> {
    hand_over(Solution::load(bytes)?)
}

fn query(
    problem: &Problem,
    unknowns: Unknowns,
    formula: &str,
    axes: Vec<String>,
    columns: Vec<Float64Array>,
    is_grid: bool,
) -> Result<Vec<f64>> {
    let columns = axes.into_iter().zip(columns.iter().map(Float64Array::to_vec)).collect();
    let evaluate = |places: Places| Ok(problem.evaluate(&[formula], unknowns, places)?.remove(0));
    if is_grid {
        evaluate((&problem.domain.grid(columns)?).into())
    } else {
        evaluate((&problem.domain.points(columns)?).into())
    }
}

#[wasm_bindgen(js_name = evaluateSolution)]
pub fn evaluate_solution(
    bytes: &[u8],
    formula: &str,
    axes: Vec<String>,
    columns: Vec<Float64Array>,
    is_grid: bool,
) -> Result<Vec<f64>> {
    let solution = Solution::load(bytes)?;
    query(&solution.problem, Unknowns::From(&solution.form), formula, axes, columns, is_grid)
}

#[wasm_bindgen(js_name = evaluateProblem)]
pub fn evaluate_problem(
    problem: &str,
    is_exact: bool,
    formula: &str,
    axes: Vec<String>,
    columns: Vec<Float64Array>,
    is_grid: bool,
) -> Result<Vec<f64>> {
    let unknowns = if is_exact { Unknowns::Exact } else { Unknowns::Unsolved };
    query(&Problem::from_json(problem)?, unknowns, formula, axes, columns, is_grid)
}

/// Runs the checks that come before solving, and gives the range of each axis.
#[wasm_bindgen]
pub fn inspect(problem: &str) -> Result<JsValue> {
    let problem = Problem::from_json(problem)?;
    problem.require_well_posed()?;
    let range = |&axis: &usize| (formula::AXIS_NAMES[axis].to_string(), json!(problem.domain.ranges[axis]));
    Ok(plain(&json!({ "domain": problem.domain.axes.iter().map(range).collect::<serde_json::Map<_, _>>() })))
}

#[wasm_bindgen]
pub fn typeset(text: &str) -> Option<String> {
    formula::typeset(text)
}

#[wasm_bindgen(js_name = randomSeed)]
pub fn random_seed() -> f64 {
    (getrandom::u64().unwrap_throw() & limits::SEED) as f64
}
