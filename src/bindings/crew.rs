//! Both ends of the link between a worker that solves and those that help it, through `www/library/crew.ts`.

use crate::engine::{self, Crew, Pending};
use js_sys::{Float64Array, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    pub type Workers;

    #[wasm_bindgen(method, js_name = muster)]
    async fn count_ready(this: &Workers) -> JsValue;

    #[wasm_bindgen(method, js_name = send)]
    fn post(this: &Workers, helper: usize, message: Vec<u8>) -> Promise;
}

impl Crew for Workers {
    fn muster(&self) -> Pending<'_, usize> {
        Box::pin(async { self.count_ready().await.as_f64().unwrap_or(0.0) as usize })
    }

    fn send(&self, helper: usize, message: Vec<u8>) -> Pending<'_, Option<Vec<f64>>> {
        let answer = JsFuture::from(self.post(helper, message));
        Box::pin(async { Some(answer.await.ok()?.dyn_into::<Float64Array>().ok()?.to_vec()) })
    }
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Helper(engine::Helper);

#[wasm_bindgen]
impl Helper {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn answer(&mut self, message: &[u8]) -> Option<Vec<f64>> {
        self.0.answer(message)
    }
}
