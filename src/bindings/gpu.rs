//! The WebGPU module's exports: the executor, and nothing else.

use crate::engine::tensor::{Accelerator, Executor};
use js_sys::Function;
use std::cell::OnceCell;
use wasm_bindgen::prelude::*;

thread_local! {
    static ON_PANIC: OnceCell<Function> = const { OnceCell::new() };
}

#[wasm_bindgen]
pub struct Gpu(Executor);

#[wasm_bindgen]
impl Gpu {
    /// A panic leaves a promise unsettled for ever, so `on_panic` is told its message instead.
    pub async fn open(on_panic: Function) -> Result<Gpu, String> {
        ON_PANIC.with(|slot| _ = slot.set(on_panic));
        std::panic::set_hook(Box::new(|panic| {
            console_error_panic_hook::hook(panic);
            let message = panic.payload_as_str().unwrap_or("burn panicked").into();
            ON_PANIC.with(|slot| _ = slot.get().map(|listener| listener.call1(&JsValue::NULL, &message)));
        }));
        Executor::wgpu().await.map(Gpu)
    }

    pub async fn execute(&self, command: Vec<u8>) -> Result<Vec<f32>, String> {
        self.0.execute(postcard::from_bytes(&command).map_err(|error| error.to_string())?).await
    }
}
