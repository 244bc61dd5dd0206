use super::*;
use pinnlab::engine::tensor::Answer;
use pinnlab::settings::Device;
use pinnlab::solution::{Report, StopReason};
use pollster::block_on;

const LINE: &str = r#"{
    "domain": { "x": [0, 1] }, "unknowns": ["u"], "equations": ["u_xx = 9u"], "exact": { "u": "exp(-3x)" },
    "conditions": [{ "on": "x = 0", "holds": "u = 1" }, { "on": "x = 1", "holds": "u_x + 3u = 0" }]
}"#;

#[test]
fn on_every_kind_of_problem() {
    block_on(the_engines_agree(&Executor::flex(), &[Activation::Tanh, Activation::Sine, Activation::Relu2]));
}

#[test]
fn on_every_function() {
    block_on(every_function_agrees(&Executor::flex()));
}

#[test]
fn in_many_chunks() {
    let sources =
        [(include_str!("../../www/examples/allen-cahn.json"), None), (ELASTODYNAMICS, None), (ELASTODYNAMICS, Some(2))];
    for (source, stages) in sources {
        block_on(assert_agreement(&Executor::flex(), set_up(source, Activation::Tanh, stages), 77));
    }
}

#[test]
fn a_large_offset_costs_no_accuracy() {
    let source = LINE.replace("9u", "9(u - 1e7)").replace("u = 1\"", "u = 1e7 + 1\"").replace("3u", "3(u - 1e7)");
    block_on(assert_agreement(&Executor::flex(), set_up(&source, Activation::Tanh, None), usize::MAX));
}

/// An accelerator that is lost after so many commands, and that may be a software one.
struct Fragile {
    executor: Executor,
    lifetime: Cell<usize>,
    is_hardware: bool,
}

impl Accelerator for Fragile {
    fn open(&self, needs_hardware: bool) -> Answer<'_, String> {
        if needs_hardware && !self.is_hardware {
            Box::pin(async { Err("software".into()) })
        } else {
            self.executor.open(false)
        }
    }

    fn execute(&self, command: Command) -> Answer<'_, Vec<f32>> {
        if self.lifetime.replace(self.lifetime.get().saturating_sub(1)) == 0 {
            return Box::pin(async { Err("the device was lost".into()) });
        }
        self.executor.execute(command)
    }
}

fn solve(own: Value, lifetime: usize, is_hardware: bool) -> Report {
    let (problem, accelerator) = (
        Problem::from_json(LINE).unwrap(),
        Fragile { executor: Executor::flex(), lifetime: lifetime.into(), is_hardware },
    );
    let host = pinnlab::train::Host { accelerator: Some(&accelerator), ..Default::default() };
    block_on(pinnlab::train::solve(problem.into(), &settings(own), host)).unwrap().report
}

#[test]
fn the_default_starts_on_the_device_and_is_finished_in_f64() {
    let report = solve(
        json!({ "device": "webgpu", "effort": "quick", "network": { "layers": [6] }, "points": { "interior": 64 } }),
        usize::MAX,
        false,
    );
    assert_eq!(
        (report.device, report.stop_reason, report.device_failure),
        (Device::Webgpu, StopReason::Converged, None)
    );
    assert!(report.error.unwrap() < 1e-6);
}

#[test]
fn after_a_loss_at_any_moment_the_cpu_carries_on_from_the_last_good_weights() {
    let optimizers = json!([{ "kind": "adam", "iterations": 12, "rate": 0.02 }, { "kind": "lbfgs", "iterations": 4 }]);
    let on = |device: &str| json!({ "device": device, "network": { "layers": [6] }, "points": { "interior": 64 }, "optimizers": optimizers });
    let wanted = solve(on("cpu"), 0, true);
    for lifetime in [0, 1, 2, 3, 7] {
        let report = solve(on("webgpu"), lifetime, true);
        assert!(report.device_failure.unwrap().contains("the device was lost"));
        assert_eq!((report.iterations, report.device == Device::Webgpu), (16, lifetime > 1));
        assert!((report.loss / wanted.loss - 1.0).abs() < 1e-2, "{} against {}", report.loss, wanted.loss);
    }
}

#[test]
fn auto_takes_only_large_jobs_and_only_to_hardware() {
    // The device is lost at once, and the rate makes the run diverge, so the report shows the choice at little cost.
    let is_chosen = |width: usize, is_hardware| {
        let optimizers = json!([{ "kind": "adam", "iterations": 2000, "rate": 1e30 }]);
        let own = json!({ "network": { "layers": [width, width] }, "points": { "interior": 32 * width / 8 }, "optimizers": optimizers });
        solve(own, 0, is_hardware).device_failure.is_some()
    };
    assert_eq!([is_chosen(8, true), is_chosen(220, true), is_chosen(220, false)], [false, true, false]);
}
