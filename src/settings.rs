//! How to solve. Everything is optional, and a report gives the same structure back with the choices filled in.

use crate::error::{Result, require};
use crate::json::{self, OneOrMany};
use crate::limits;
use crate::network::{Activation, weight_count};
use crate::problem::Problem;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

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

fn require_count(count: usize, limit: usize, path: &str) -> Result<()> {
    require!((1..=limit).contains(&count), path, "This must be from 1 to {limit}, and it is {count}.");
    Ok(())
}

fn require_positive(value: Option<f64>, path: &str) -> Result<()> {
    let value = value.unwrap_or(1.0);
    require!(value > 0.0 && value <= 1e30, path, "This must be above 0 and at most 1e30, and it is {value}.");
    Ok(())
}

impl Settings {
    pub fn from_json(text: &str) -> Result<Self> {
        json::read(&json::parse(text, "settings")?, "settings")
    }

    pub fn layers(&self) -> Option<&[usize]> {
        self.network.as_ref()?.layers.as_deref()
    }

    pub fn activation(&self) -> Option<Activation> {
        self.network.as_ref()?.activation
    }

    /// Refuses values that make no sense for `problem`, or that pass a limit.
    pub fn validate(&self, problem: &Problem) -> Result<()> {
        let (seed, limit) = (self.seed.unwrap_or(0), limits::SEED);
        require!(seed <= limit, "seed", "A seed is at most {limit}, and this is {seed}.");
        let penalties = self.weights.unwrap_or_default();
        require_positive(penalties.boundary, "weights.boundary")?;
        require_positive(penalties.initial, "weights.initial")?;
        for (count, limit, key) in
            [(self.stages, limits::STAGES, "stages"), (self.steps, limits::RUNGE_KUTTA_STEPS, "steps")]
        {
            require!(
                count.is_none() || self.method == Some(Method::RungeKutta),
                key,
                "This belongs to \"method\": \"runge-kutta\". Add that, or remove this."
            );
            require_count(count.unwrap_or(1), limit, key)?;
        }
        if let Some(layers) = self.layers() {
            let (count, limit) = (layers.len(), limits::LAYERS);
            require!((1..=limit).contains(&count), "network.layers", "Give 1 to {limit} hidden layers, not {count}.");
            for (index, &width) in layers.iter().enumerate() {
                require_count(width, limits::LAYER_WIDTH, &format!("network.layers[{index}]"))?;
            }
        }
        if let Some(optimizers) = &self.optimizers {
            let (count, limit) = (optimizers.len(), limits::OPTIMIZERS);
            require!((1..=limit).contains(&count), "optimizers", "Give 1 to {limit} optimizers, not {count}.");
            for (index, optimizer) in optimizers.iter().enumerate() {
                optimizer.validate(&format!("optimizers[{index}]"))?;
            }
        }
        self.points.as_ref().map_or(Ok(()), |points| points.validate(problem.domain.axes.len()))
    }

    /// The weights of the network that is asked for, or else of one with the `usual` layers. Refuses too many.
    pub fn validate_size(&self, inputs: usize, usual: &[usize], outputs: usize) -> Result<usize> {
        let (weights, limit) =
            (weight_count(&[&[inputs], self.layers().unwrap_or(usual), &[outputs]].concat()), limits::WEIGHTS);
        require!(weights <= limit, "network.layers", "These layers have {weights} weights, and the limit is {limit}.");
        let limit = limits::GAUSS_NEWTON_WEIGHTS;
        for (index, optimizer) in self.optimizers.iter().flatten().enumerate() {
            require!(
                optimizer.kind != OptimizerKind::GaussNewton || weights <= limit,
                format!("optimizers[{index}]"),
                "gauss-newton takes at most {limit} weights, and network.layers has {weights}. Use adam and lbfgs, or a smaller network."
            );
        }
        Ok(weights)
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

    fn validate(&self, path: &str) -> Result<()> {
        use OptimizerKind::*;
        let (iterations, limit) = (self.iterations.unwrap_or(0), limits::ITERATIONS);
        require!(iterations <= limit, format!("{path}.iterations"), "The limit is {limit}, and this is {iterations}.");
        require!(self.rate.is_none() || self.kind == Adam, format!("{path}.rate"), "Only adam takes a rate.");
        require!(
            self.line_searches.is_none() || self.kind == Lbfgs,
            format!("{path}.lineSearches"),
            "Only lbfgs takes lineSearches."
        );
        require_positive(self.rate, &format!("{path}.rate"))?;
        require_count(self.line_searches.unwrap_or(1), limits::LINE_SEARCHES, &format!("{path}.lineSearches"))
    }
}

impl PointSettings {
    fn validate(&self, axes: usize) -> Result<()> {
        require_count(self.boundary.unwrap_or(1), limits::POINTS, "points.boundary")?;
        require_count(self.initial.unwrap_or(1), limits::POINTS, "points.initial")?;
        let Some(interior) = &self.interior else { return Ok(()) };
        let path = "points.interior";
        if let OneOrMany::Many(counts) = interior {
            require!(
                matches!(self.sampling, None | Some(Sampling::Grid)),
                path,
                "A count per axis needs \"sampling\": \"grid\"."
            );
            require!(counts.len() == axes, path, "Give one count per axis, time last: {axes}, not {}.", counts.len());
            require!(counts.iter().all(|&count| count >= 2), path, "A grid needs at least 2 points along each axis.");
        }
        require_count(
            interior.entries("").iter().fold(1, |all, (count, _)| count.saturating_mul(all)),
            limits::POINTS,
            path,
        )
    }
}
