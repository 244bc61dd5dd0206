//! How to solve. Everything is optional, and a report gives the same structure back with the choices filled in.

mod validate;

use crate::error::Result;
use crate::json::{self, OneOrMany};
use crate::network::Activation;
use crate::solution::Solution;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use std::rc::Rc;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub effort: Option<Effort>,
    #[cfg_attr(test, ts(optional, type = "number"))]
    pub seed: Option<u64>,
    pub device: Option<Device>,
    pub method: Option<Method>,
    /// For runge-kutta: the stages in each step, and the number of steps.
    pub stages: Option<usize>,
    pub steps: Option<usize>,
    pub network: Option<NetworkSettings>,
    pub points: Option<PointSettings>,
    pub weights: Option<Penalties>,
    /// Run in order, in place of `effort`.
    pub optimizers: Option<Vec<OptimizerSettings>>,
    /// The solution to start from.
    #[serde(skip)]
    #[cfg_attr(test, ts(skip))]
    pub from: Option<Rc<Solution>>,
    /// With `from`, how many of the first hidden layers keep their weights.
    pub frozen: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    Quick,
    #[default]
    Standard,
    Thorough,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Device {
    Auto,
    Cpu,
    Webgpu,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    Auto,
    Collocation,
    Energy,
    RungeKutta,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct NetworkSettings {
    /// The width of each hidden layer.
    pub layers: Option<Vec<usize>>,
    pub activation: Option<Activation>,
    /// For the energy method, the patches along each axis. `layers` then holds the neurons of one patch.
    pub patches: Option<Vec<usize>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct PointSettings {
    /// A count or, for a grid, a count per axis with time last.
    pub interior: Option<OneOrMany<usize>>,
    /// Shared among the conditions in space.
    pub boundary: Option<usize>,
    pub initial: Option<usize>,
    pub sampling: Option<Sampling>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Sampling {
    Random,
    Grid,
    Sobol,
    /// Redrawn during training, more densely where the residual is large.
    Adaptive,
}

/// Factors on the conditions' mean squared residuals, on top of the automatic scaling.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Penalties {
    pub boundary: Option<f64>,
    pub initial: Option<f64>,
}

#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct OptimizerSettings {
    pub kind: OptimizerKind,
    pub iterations: Option<usize>,
    /// Adam's learning rate.
    pub rate: Option<f64>,
    /// The most evaluations in one L-BFGS step.
    pub line_searches: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum OptimizerKind {
    Adam,
    Lbfgs,
    GaussNewton,
}

impl Settings {
    pub fn from_json(text: &str) -> Result<Self> {
        json::from_text(text, "settings")
    }

    pub fn layers(&self) -> Option<&[usize]> {
        self.network.as_ref()?.layers.as_deref()
    }

    pub fn activation(&self) -> Option<Activation> {
        self.network.as_ref()?.activation
    }

    /// The optimizer with its defaults. From an earlier solution, Adam starts at a tenth of its usual rate.
    pub fn filled(&self, optimizer: OptimizerSettings) -> OptimizerSettings {
        let filled = optimizer.with_defaults();
        let is_slowed = self.from.is_some() && optimizer.rate.is_none();
        OptimizerSettings { rate: filled.rate.map(|rate| if is_slowed { rate / 10.0 } else { rate }), ..filled }
    }

    pub fn patches(&self) -> Option<&[usize]> {
        self.network.as_ref()?.patches.as_deref()
    }

    /// A key that is given and that only training by residuals uses.
    pub fn collocation_key(&self) -> Option<&str> {
        let keys = [
            ("points", self.points.is_some()),
            ("weights", self.weights.is_some()),
            ("optimizers", self.optimizers.is_some()),
        ];
        keys.into_iter().find_map(|(key, is_given)| is_given.then_some(key))
    }
}

impl OptimizerSettings {
    pub fn of(kind: OptimizerKind) -> Self {
        Self { kind, iterations: None, rate: None, line_searches: None }
    }

    pub fn with_defaults(self) -> Self {
        match self.kind {
            OptimizerKind::Adam => {
                Self { iterations: self.iterations.or(Some(2000)), rate: self.rate.or(Some(1e-3)), ..self }
            }
            OptimizerKind::Lbfgs => Self {
                iterations: self.iterations.or(Some(2000)),
                line_searches: self.line_searches.or(Some(25)),
                ..self
            },
            OptimizerKind::GaussNewton => Self { iterations: self.iterations.or(Some(100)), ..self },
        }
    }
}
