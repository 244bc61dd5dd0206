//! Conversions between Rust's values and JavaScript's.

use crate::error::{ProblemError, Result};
use crate::problem::Domain;
use crate::sampling::Places;
use crate::solution::Solution;
use js_sys::{Float64Array, Function, Reflect, Uint8Array};
use serde::Serialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

fn convert(value: &Value) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_throw()
}

/// Going through a JSON value leaves each type with one serializer, which keeps the module small.
pub fn plain(value: &impl Serialize) -> JsValue {
    convert(&json!(value))
}

pub fn with(object: JsValue, key: &str, value: impl Into<JsValue>) -> JsValue {
    Reflect::set(&object, &key.into(), &value.into()).unwrap_throw();
    object
}

impl From<ProblemError> for JsValue {
    fn from(error: ProblemError) -> Self {
        plain(&error)
    }
}

pub fn hand_over(mut solution: Solution) -> Result<JsValue> {
    let data = with(convert(&json!({ "report": solution.report })), "problem", convert(&solution.problem.source));
    let data = with(data, "points", Float64Array::from(solution.points.as_flattened()));
    Ok(with(data, "bytes", Uint8Array::from(&solution.save()?[..])))
}

pub fn tell(listener: Option<&Function>, progress: impl FnOnce() -> JsValue) {
    if let Some(listener) = listener {
        listener.call1(&JsValue::NULL, &progress()).unwrap_throw();
    }
}

#[wasm_bindgen]
extern "C" {
    /// A column of coordinates for each axis that is named.
    pub type Coordinates;
    #[wasm_bindgen(method, getter)]
    fn axes(this: &Coordinates) -> Vec<String>;
    #[wasm_bindgen(method, getter)]
    fn columns(this: &Coordinates) -> Vec<Float64Array>;
    #[wasm_bindgen(method, getter, js_name = isGrid)]
    fn is_grid(this: &Coordinates) -> bool;
}

impl Coordinates {
    pub async fn visit<T>(&self, domain: &Domain, visit: impl AsyncFnOnce(Places) -> Result<T>) -> Result<T> {
        let columns = self.axes().into_iter().zip(self.columns().iter().map(Float64Array::to_vec)).collect();
        let (grid, points) =
            if self.is_grid() { (Some(domain.grid(columns)?), Vec::new()) } else { (None, domain.points(columns)?) };
        visit(grid.as_ref().map_or(Places::Scattered(&points), Places::Grid)).await
    }
}
