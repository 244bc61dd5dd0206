//! The exports for flow, maps of conductivity and Monte Carlo.

use super::values::{Coordinates, plain, with};
use crate::ensemble::{Ensemble, EnsembleSettings, EnsembleSolver, MOMENTS, Moments, bins};
use crate::error::Result;
use crate::problem::Problem;
use crate::solution::Solution;
use crate::{import, json};
use js_sys::{Array, Float64Array};
use serde_json::json;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn flow(bytes: &[u8]) -> Result<JsValue> {
    Ok(plain(&crate::flow::flow(&Solution::load(bytes)?)?))
}

#[wasm_bindgen]
pub fn heterogeneity(problem: &str, field: &str) -> Result<JsValue> {
    Ok(plain(&crate::flow::heterogeneity(&Problem::from_json(problem)?, field)?))
}

#[wasm_bindgen(js_name = readRaster)]
pub fn read_raster(text: &str, options: &str) -> Result<JsValue> {
    Ok(plain(&import::read_raster(text, &json::from_text(options, "options")?)?.to_json()))
}

/// Refuses what cannot run, and gives the first seed and the cells.
#[wasm_bindgen(js_name = planEnsemble)]
pub async fn plan_ensemble(problem: String, settings: String, points: Coordinates) -> Result<JsValue> {
    let (problem, settings): (_, EnsembleSettings) =
        (Problem::from_json(&problem)?, json::from_text(&settings, "options")?);
    let count = points.visit(&problem.domain, async |places| Ok(places.count())).await?;
    let ensemble = Ensemble::new(&problem, &settings, count)?;
    problem.require_well_posed()?;
    let solver = settings.solver.unwrap_or_default();
    let cells = (solver == EnsembleSolver::FiniteDifference).then(|| ensemble.cells()).transpose()?;
    Ok(plain(&json!({ "firstSeed": ensemble.first_seed(), "solver": solver, "cells": cells })))
}

/// The records of the realizations that the settings ask for.
#[wasm_bindgen(js_name = runEnsemble)]
pub async fn run_ensemble(problem: String, settings: String, points: Coordinates) -> Result<Vec<f64>> {
    let (problem, settings) = (Problem::from_json(&problem)?, json::from_text(&settings, "options")?);
    let run =
        async |places: crate::sampling::Places| Ensemble::new(&problem, &settings, places.count())?.run(places).await;
    Ok(points.visit(&problem.domain, run).await?.records)
}

/// The merged records, and their statistics.
#[wasm_bindgen(js_name = mergeRecords)]
pub fn merge_records(records: Vec<f64>, others: &[f64], has_histograms: bool) -> JsValue {
    let mut moments = Moments { size: Moments::record_size(has_histograms), records };
    moments.merge(others);
    let statistics: Array = moments.statistics().iter().map(|own| Float64Array::from(&own[..])).collect();
    with(with(plain(&json!({})), "records", Float64Array::from(&moments.records[..])), "statistics", statistics)
}

#[wasm_bindgen]
pub fn histogram(record: &[f64]) -> JsValue {
    let (counts, [start, width]) = (&record[MOMENTS..], bins(record[5], record[6]));
    let used = counts.iter().rposition(|&count| count > 0.0).map_or(0, |last| last + 1);
    plain(&json!({ "start": start, "width": width, "counts": counts[..used] }))
}
