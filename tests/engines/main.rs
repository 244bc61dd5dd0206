//! One suite for both engines. It runs on burn's CPU backend, and on WebGPU natively or in a browser.

use pinnlab::engine::tensor::{Accelerator, Command, Executor, Plan, Remote};
use pinnlab::engine::{Cpu, Duty, Engine, Team, Term};
use pinnlab::network::{Activation, Network};
use pinnlab::optimizer::Adam;
use pinnlab::problem::Problem;
use pinnlab::sampling::Stream;
use pinnlab::settings::{Sampling, Settings};
use pinnlab::train::{Collocation, Counts, runge_kutta_course};
use pinnlab::vector::{along, norm};
use serde_json::{Value, json};
use std::cell::{Cell, RefCell};

#[cfg(all(feature = "flex", not(target_arch = "wasm32")))]
mod native;

const DARCY: &str = include_str!("../../www/examples/darcy-2d.json");
const BREATHER: &str = include_str!("../../www/examples/breather.json");
const ELASTODYNAMICS: &str = include_str!("../../www/examples/elastodynamics.json");

/// What f32 can be trusted to. WGSL promises its sine only to 5e-4.
const TOLERANCE: f64 = if cfg!(feature = "gpu") { 2e-3 } else { 1e-4 };

fn settings(value: Value) -> Settings {
    Settings::from_json(&value.to_string()).unwrap()
}

/// A small network, and 300 points so that a chunk has more than one batch.
fn set_up(source: &str, activation: Activation, stages: Option<usize>) -> (Network, Vec<Term>) {
    let (problem, mut stream) = (Problem::from_json(source).unwrap(), Stream::new(1, "test"));
    let own = settings(
        json!({ "network": { "layers": [8, 6], "activation": activation }, "points": { "interior": 300 }, "stages": stages }),
    );
    let (mut network, terms) = if stages.is_some() {
        runge_kutta_course(&problem, &own, &mut stream).unwrap()
    } else {
        let collocation = Collocation::new(&problem, &own, problem.domain.clone(), None);
        let network = Network::new(&problem.domain, &[8, 6], activation, &collocation.scales.unknowns);
        (network.with_xavier_weights(&mut stream), collocation.terms(Counts::around(300), Sampling::Sobol, &mut stream))
    };
    network.weights.iter_mut().for_each(|weight| *weight += 0.3 * stream.normal());
    (network, terms)
}

#[track_caller]
fn assert_close(found: &[f64], wanted: &[f64], what: &str) {
    let distance = norm(&along(found, -1.0, wanted)) / norm(wanted);
    assert!(found.len() == wanted.len() && distance < TOLERANCE, "{what} is off by {distance:e}");
}

/// The loss, the gradient and three steps of Adam agree with the CPU engine's in f64.
async fn assert_agreement(executor: &Executor, (network, terms): (Network, Vec<Term>), chunk: usize) {
    executor.execute(Command::Load(Plan::in_chunks_of(&network, &terms, chunk))).await.unwrap();
    let (work, failure) = (Cell::new(0.0), RefCell::new(None));
    let [mut cpu, backup] =
        [&terms[..], &[]].map(|own| Team::new(Cpu::new(&network, own), Duty::Gradient, &work, None));
    let mut remote = Remote { accelerator: executor, backup, failure: &failure };
    let (found, wanted) = (remote.gradient(&network.weights).await, cpu.gradient(&network.weights).await);
    assert_eq!(*failure.borrow(), None);
    assert_close(&[found.0], &[wanted.0], "the loss");
    assert_close(&found.1, &wanted.1, "the gradient");

    let [mut here, mut there] = [(); 2].map(|()| (Adam::new(network.weights.len(), 1e-2), network.weights.clone()));
    cpu.adam(&mut here.0, &mut here.1, 3).await;
    remote.adam(&mut there.0, &mut there.1, 2).await;
    remote.adam(&mut there.0, &mut there.1, 1).await;
    assert_close(&there.1, &here.1, "Adam's weights");
    assert_close(&there.0.squares, &here.0.squares, "Adam's moments");
}

async fn the_engines_agree(executor: &Executor, activations: &[Activation]) {
    for &activation in activations {
        for (source, stages) in [(DARCY, None), (BREATHER, None), (ELASTODYNAMICS, None), (BREATHER, Some(3))] {
            assert_agreement(executor, set_up(source, activation, stages), usize::MAX).await;
        }
    }
}

async fn every_function_agrees(executor: &Executor) {
    let unary = "sin cos tan asin acos atan sinh cosh tanh sech exp log sqrt abs erf erfc"
        .split(' ')
        .map(|name| format!("{name}(s)"));
    let rest =
        "s^(1 + s) + atan2(s, u) + u^3 + (u - 9)^-2 + min(u, x) + max(u, x) + if(u < x and s <= 2 or u > 5, u_x^2, s)";
    let equation = format!("u_xx*s = {} + {rest} + sin(40u) + tanh(400u + 900)", unary.collect::<Vec<_>>().join(" + "));
    let problem = json!({ "domain": { "x": [0, 1] }, "define": { "s": "0.1 + 0.8/(1 + u^2)" }, "unknowns": ["u"], "equations": [equation], "conditions": [{ "periodic": "x" }] });
    assert_agreement(executor, set_up(&problem.to_string(), Activation::Tanh, None), 170).await;
}

#[cfg(feature = "gpu")]
mod webgpu {
    use super::*;

    // In a worker, as in the product. A software adapter blocks its thread, and the runner must still reach the page.
    #[cfg(target_arch = "wasm32")]
    wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_dedicated_worker);

    /// One test, since a page can open the device once.
    #[cfg_attr(target_arch = "wasm32", wasm_bindgen_test::wasm_bindgen_test)]
    async fn on_webgpu() {
        let executor = Executor::wgpu().await.unwrap();
        the_engines_agree(&executor, &[Activation::Tanh, Activation::Sine]).await;
        every_function_agrees(&executor).await;
    }

    #[cfg(not(target_arch = "wasm32"))]
    #[test]
    fn on_the_native_adapter() {
        pollster::block_on(on_webgpu());
    }
}
