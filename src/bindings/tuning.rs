//! The exports for sensitivity analysis and search.

use super::values::plain;
use crate::error::{ProblemError, Result};
use crate::problem::Problem;
use crate::tuning::{self, Efast, Morris, Scored};
use crate::{json, limits};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

#[derive(Deserialize)]
struct History {
    trials: Vec<Scored>,
}

#[wasm_bindgen(js_name = planSensitivity)]
pub fn plan_sensitivity(problem: &str, options: &str, history: &str) -> Result<JsValue> {
    let History { trials } = json::from_text(history, "from")?;
    Ok(plain(&tuning::screen(&Problem::from_json(problem)?, &json::from_text(options, "options")?, &trials)?))
}

#[wasm_bindgen(js_name = planSearch)]
pub fn plan_search(problem: &str, options: &str, history: &str) -> Result<JsValue> {
    let History { trials } = json::from_text(history, "from")?;
    Ok(plain(&tuning::search(&Problem::from_json(problem)?, &json::from_text(options, "options")?, &trials)?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sizes {
    trajectories: Option<usize>,
    samples: Option<usize>,
    seed: Option<u64>,
}

/// The points at which a caller's function is wanted or, given its `outputs` there, the indices.
#[wasm_bindgen]
pub fn analyze(is_morris: bool, inputs: usize, options: &str, outputs: Option<Vec<f64>>) -> Result<JsValue> {
    let Sizes { trajectories, samples, seed } = json::from_text(options, "options")?;
    if !(1..=limits::FACTORS).contains(&inputs) {
        return Err(ProblemError::new("ranges", format!("Give 1 to {} ranges, not {inputs}.", limits::FACTORS)));
    }
    let design = match is_morris {
        true => Morris::design(inputs, tuning::trajectories(trajectories, 100)?, seed.unwrap_or(0)),
        false => Efast::design(inputs, tuning::samples(samples, 1025)?, seed.unwrap_or(0)),
    };
    Ok(match outputs {
        None => js_sys::Float64Array::from(&design.concat()[..]).into(),
        Some(outputs) if is_morris => plain(&Morris::of(&design, &outputs)),
        Some(outputs) => plain(&Efast::of(inputs, &outputs)),
    })
}
