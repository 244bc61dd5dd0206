//! What a run did, as plain data.

use super::Budget;
use crate::settings::{Device, Settings};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum StopReason {
    Converged,
    Stalled,
    Effort,
    Iterations,
    Diverged,
    Running,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TermResidual {
    /// The equation's or condition's place in the problem.
    pub path: String,
    pub name: String,
    /// The root mean square on fresh points, scaled so that an error as large as the solution gives about 1.
    pub residual: f64,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The version of pinnlab that made the solution.
    pub version: String,
    pub stop_reason: StopReason,
    /// `stopReason` in words, with what to try next.
    pub stop_message: String,
    pub iterations: usize,
    pub seconds: f64,
    /// The training's work, in GFLOP.
    pub work: Option<f64>,
    /// `webgpu` if any of the training ran there.
    pub device: Device,
    /// The WebGPU adapter's name.
    pub adapter: Option<String>,
    /// What happened, if WebGPU failed and the CPU took over.
    pub device_failure: Option<String>,
    /// In the optimiser's last round, without set-up and validation.
    pub steps_per_second: Option<f64>,
    /// The final training loss. Finite differences have none, and give 0.
    pub loss: f64,
    pub terms: Vec<TermResidual>,
    /// The largest of `errors`.
    pub error: Option<f64>,
    /// The relative L2 error of each unknown that has an `exact` formula.
    pub errors: Option<IndexMap<String, f64>>,
    /// With every automatic choice filled in.
    pub settings: Settings,
    /// The settings as they were given, which repeat the run. Fine-tuning and finite differences have none.
    pub asked: Option<Settings>,
    /// The windows of time, if training marched through several. `settings` describes the last.
    pub windows: Option<usize>,
    /// For finite differences, the cells along each space axis.
    pub cells: Option<Vec<usize>>,
    /// For finite differences in time, the steps.
    pub steps: Option<usize>,
    /// For the energy method, the distance between its last two meshes' answers, on the check's scale.
    pub change: Option<f64>,
    /// What flows in and out, from the energy method and from finite volumes.
    pub budget: Option<Budget>,
}

impl TermResidual {
    /// Adds this to `terms`. A condition that spans several pieces or windows is reported by its worst.
    pub fn merge_into(self, terms: &mut Vec<Self>) {
        match terms.iter_mut().find(|term| term.path == self.path && term.name == self.name) {
            Some(term) if term.residual.is_nan() || term.residual >= self.residual => {}
            Some(term) => *term = self,
            None => terms.push(self),
        }
    }
}

impl Report {
    pub fn new(stop_reason: StopReason, iterations: usize) -> Self {
        let stop_message = match stop_reason {
            StopReason::Converged => "The tolerance was reached.",
            StopReason::Stalled => {
                "The residual stopped falling. If it is large, check the conditions, or try another network."
            }
            StopReason::Effort => "The effort was spent. A higher effort would train for longer.",
            StopReason::Iterations => "All that the settings ask for has run.",
            StopReason::Diverged => {
                "Training diverged, so this is the best network from before that. Try a lower rate."
            }
            StopReason::Running => "Training is still going on.",
        };
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            stop_reason,
            stop_message: stop_message.into(),
            iterations,
            seconds: 0.0,
            work: None,
            device: Device::Cpu,
            adapter: None,
            device_failure: None,
            steps_per_second: None,
            loss: 0.0,
            terms: Vec::new(),
            error: None,
            errors: None,
            settings: Settings::default(),
            asked: None,
            windows: None,
            cells: None,
            steps: None,
            change: None,
            budget: None,
        }
    }
}
