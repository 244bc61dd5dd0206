//! The CPU module's way to the WebGPU module, through `www/library/bridge.ts`.

use crate::engine::tensor::{Accelerator, Answer, Command};
use js_sys::Float32Array;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type Bridge;

    #[wasm_bindgen(method, catch, js_name = open)]
    async fn open_module(this: &Bridge, needs_hardware: bool) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = execute)]
    async fn send(this: &Bridge, command: Vec<u8>) -> Result<JsValue, JsValue>;
}

fn message(error: JsValue) -> String {
    error.unchecked_into::<js_sys::Error>().message().into()
}

impl Accelerator for Bridge {
    fn open(&self, needs_hardware: bool) -> Answer<'_, String> {
        Box::pin(
            async move { Ok(self.open_module(needs_hardware).await.map_err(message)?.as_string().unwrap_or_default()) },
        )
    }

    fn execute(&self, command: Command) -> Answer<'_, Vec<f32>> {
        Box::pin(async move {
            let bytes = postcard::to_allocvec(&command).unwrap_throw();
            drop(command);
            Ok(self.send(bytes).await.map_err(message)?.unchecked_into::<Float32Array>().to_vec())
        })
    }
}
