//! Refuses settings that make no sense, or that pass a limit.

use super::{Device, Method, OptimizerKind, OptimizerSettings, PointSettings, Sampling, Settings};
use crate::error::{Result, require};
use crate::json::OneOrMany;
use crate::limits;
use crate::network::{Activation, weight_count};
use crate::problem::Problem;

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
    fn validate_energy(&self, axes: usize) -> Result<()> {
        let fits = matches!(self.method, None | Some(Method::Auto | Method::Energy));
        require!(fits, "network.patches", "This belongs to \"method\": \"energy\". Use that, or remove this.");
        let key = self.collocation_key();
        require!(
            key.is_none(),
            key.unwrap_or_default(),
            "The energy method solves directly and takes no such setting. Remove it."
        );
        require!(
            self.device != Some(Device::Webgpu),
            "device",
            "The energy method runs on the CPU. Use \"auto\" or \"cpu\"."
        );
        require!(
            self.layers().is_none_or(|layers| layers.len() == 1)
                && matches!(self.activation(), None | Some(Activation::Tanh)),
            "network",
            "A patch has one layer of tanh neurons."
        );
        let Some(patches) = self.patches() else { return Ok(()) };
        require!(patches.len() == axes, "network.patches", "Give one count per axis: {axes}, not {}.", patches.len());
        patches.iter().try_for_each(|&count| require_count(count, limits::RASTER_CELLS, "network.patches"))
    }

    /// Refuses values that make no sense for `problem`, or that pass a limit.
    pub fn validate(&self, problem: &Problem) -> Result<()> {
        let (seed, limit) = (self.seed.unwrap_or(0), limits::SEED);
        require!(seed <= limit, "seed", "A seed is at most {limit}, and this is {seed}.");
        if self.method == Some(Method::Energy) || self.patches().is_some() {
            self.validate_energy(problem.domain.axes.len())?;
        }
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
        let limit = if self.method == Some(Method::RungeKutta) { limits::RUNGE_KUTTA_POINTS } else { limits::POINTS };
        self.points.as_ref().map_or(Ok(()), |points| points.validate(problem.domain.axes.len(), limit))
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
    fn validate(&self, axes: usize, limit: usize) -> Result<()> {
        require_count(self.boundary.unwrap_or(1), limit, "points.boundary")?;
        require_count(self.initial.unwrap_or(1), limit, "points.initial")?;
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
        require_count(interior.entries("").iter().fold(1, |all, (count, _)| count.saturating_mul(all)), limit, path)
    }
}
