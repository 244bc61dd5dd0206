//! Times Adam on both engines, on Mishra's elastodynamics: 2 × 100 neurons and 41³ points.
//!
//! ```sh
//! cargo run --profile native --features gpu --example engines [-- STEPS]
//! ```
//!
//! The program is self-contained, so it can be copied to a machine that has a GPU and no Rust.

use pinnlab::engine::tensor::Executor;
use pinnlab::problem::Problem;
use pinnlab::settings::Settings;
use pinnlab::train::{Host, solve};
use serde_json::json;
use std::error::Error;

async fn compare(steps: usize) -> Result<(), Box<dyn Error>> {
    let (executor, mut rates) = (Executor::wgpu().await?, Vec::new());
    for (device, iterations) in [("cpu", steps.min(5)), ("webgpu", steps)] {
        let problem = Problem::from_json(include_str!("../www/examples/elastodynamics.json"))?;
        let mut settings = problem.source["meta"]["recipe"]["settings"].clone();
        (settings["device"], settings["optimizers"]) =
            (json!(device), json!([{ "kind": "adam", "iterations": iterations }]));
        let host = Host { accelerator: Some(&executor), ..Host::default() };
        let report = solve(problem.into(), &Settings::from_json(&settings.to_string())?, host).await?.report;
        if let Some(failure) = report.device_failure {
            return Err(failure.into());
        }
        let rate = report.steps_per_second.unwrap_or_default();
        println!(
            "{rate:9.3} steps/s on {}; loss {:.4e} after {iterations}",
            report.adapter.as_deref().unwrap_or("one CPU core"),
            report.loss
        );
        rates.push(rate);
    }
    println!("{:9.3} times the CPU engine's rate", rates[1] / rates[0]);
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    pollster::block_on(compare(std::env::args().nth(1).map_or(Ok(300), |steps| steps.parse())?))
}
