//! The CPU module's exports. Inputs are JSON text, and a solution crosses as its file.

use super::bridge::Bridge;
use super::crew::Workers;
use super::values::{Coordinates, hand_over, plain, tell, with};
use crate::engine::Pending;
use crate::error::Result;
use crate::finite_difference::{self, Resolution};
use crate::problem::{Problem, Unknowns};

use crate::settings::Settings;
use crate::solution::{Form, Report, Solution};
use crate::train::{self, Host, Progress};
use crate::{formula, json, limits};
use js_sys::{Function, Promise};
use serde_json::json;
use std::cell::Cell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_time::Instant;

/// Seconds between reports of progress.
const REPORT_INTERVAL: f64 = 0.08;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = pinnlabNeedsMore)]
    fn needs_more();
}

/// The build makes each function of the module's second part call this in the first. It waits to be ended.
#[wasm_bindgen(js_name = askForMore)]
pub fn ask_for_more() {
    needs_more();
    loop {
        std::hint::spin_loop();
    }
}

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

/// `gate` gives a promise that resolves when training may go on, and to true if it was held.
#[wasm_bindgen]
pub async fn solve(
    problem: String,
    settings: String,
    from: Option<Vec<u8>>,
    listener: Option<Function>,
    bridge: Bridge,
    gate: Option<Function>,
    crew: Workers,
) -> Result<JsValue> {
    let (problem, settings) = (Rc::new(Problem::from_json(&problem)?), Settings::from_json(&settings)?);
    let settings = Settings { from: from.map(|bytes| Solution::load(&bytes).map(Rc::new)).transpose()?, ..settings };
    // The next report is due at the first of these seconds, and the second is the time that was held at the gate.
    let (clock, times) = (Instant::now(), Rc::new(Cell::new([0.0; 2])));
    let observer = |progress: &Progress, so_far: &dyn Fn() -> (Form, Report)| {
        let [due, held] = times.get();
        let seconds = clock.elapsed().as_secs_f64() - held;
        if seconds >= due {
            times.set([seconds + REPORT_INTERVAL, held]);
            tell(listener.as_ref(), || {
                let (form, report) = so_far();
                let report = Report { seconds, ..report };
                let snapshot = Solution { problem: problem.clone(), form, report, points: Vec::new() };
                with(with(plain(progress), "seconds", seconds), "solution", hand_over(snapshot).unwrap_throw())
            });
        }
    };
    let wait = || -> Pending<'static, ()> {
        let (promise, times, clock) =
            (gate.as_ref().and_then(|gate| gate.call0(&JsValue::NULL).ok()), times.clone(), Instant::now());
        Box::pin(async move {
            if JsFuture::from(Promise::resolve(&promise.unwrap_or_default()))
                .await
                .is_ok_and(|was_held| was_held.is_truthy())
            {
                times.update(|[_, held]| [0.0, held + clock.elapsed().as_secs_f64()]);
            }
        })
    };
    let host = Host {
        observer: Some(&observer),
        accelerator: Some(&bridge),
        gate: gate.is_some().then_some(&wait),
        crew: Some(&crew),
    };
    hand_over(train::solve(problem.clone(), &settings, host).await?)
}

#[wasm_bindgen(js_name = finiteDifference)]
pub fn finite_difference(problem: &str, options: &str, listener: Option<Function>) -> Result<JsValue> {
    let (problem, options) = (Problem::from_json(problem)?, json::from_text(options, "options")?);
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

async fn query(problem: &Problem, unknowns: Unknowns<'_>, formula: &str, points: &Coordinates) -> Result<Vec<f64>> {
    points.visit(&problem.domain, async |places| Ok(problem.evaluate(&[formula], unknowns, places)?.remove(0))).await
}

#[wasm_bindgen(js_name = evaluateSolution)]
pub async fn evaluate_solution(bytes: Vec<u8>, formula: String, points: Coordinates) -> Result<Vec<f64>> {
    let solution = Solution::load(&bytes)?;
    query(&solution.problem, Unknowns::From(&solution.form), &formula, &points).await
}

#[wasm_bindgen(js_name = evaluateProblem)]
pub async fn evaluate_problem(
    problem: String,
    is_exact: bool,
    formula: String,
    points: Coordinates,
) -> Result<Vec<f64>> {
    let unknowns = if is_exact { Unknowns::Exact } else { Unknowns::Unsolved };
    query(&Problem::from_json(&problem)?, unknowns, &formula, &points).await
}

/// Runs the checks that come before solving, and gives the range of each axis and whether there is a flux.
#[wasm_bindgen]
pub fn inspect(problem: &str, settings: &str) -> Result<JsValue> {
    let problem = Problem::from_json(problem)?;
    problem.require_well_posed()?;
    Settings::from_json(settings)?.validate(&problem)?;
    let form = problem.flow_form();
    let range = |&axis: &usize| (formula::AXIS_NAMES[axis].to_string(), json!(problem.domain.ranges[axis]));
    Ok(plain(
        &json!({ "domain": problem.domain.axes.iter().map(range).collect::<serde_json::Map<_, _>>(), "hasFlow": form.is_some(), "isAquifer": form.is_some_and(|form| form.varies(&problem) || !problem.fields.is_empty()) }),
    ))
}

#[wasm_bindgen(js_name = requireOutline)]
pub fn require_outline(problem: &str) -> Result<()> {
    Problem::outline(&json::parse(problem, "problem")?).map(drop)
}

#[wasm_bindgen]
pub fn typeset(text: &str) -> Option<String> {
    formula::typeset(text)
}

#[wasm_bindgen(js_name = randomSeed)]
pub fn random_seed() -> f64 {
    (getrandom::u64().unwrap_throw() & limits::SEED) as f64
}
