//! The hyper-parameters, and the settings of a trial at one choice of them.

use crate::error::{Result, require};
use crate::json::OneOrMany;
use crate::limits;
use crate::problem::Problem;
use crate::settings::{Method, NetworkSettings, OptimizerKind, OptimizerSettings, PointSettings, Settings};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The share of a trial's iterations that are Adam's, unless the settings list optimizers.
const ADAM_SHARE: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Parameter {
    Layers,
    Neurons,
    Iterations,
    Points,
    LineSearches,
    Rate,
}

pub type Ranges = IndexMap<Parameter, [f64; 2]>;
pub type Values = IndexMap<Parameter, f64>;

impl Parameter {
    const ALL: [Self; 6] =
        [Self::Layers, Self::Neurons, Self::Iterations, Self::Points, Self::LineSearches, Self::Rate];
    /// Guo's five.
    pub const SCREENED: [Self; 5] = [Self::Layers, Self::Neurons, Self::Iterations, Self::Points, Self::LineSearches];

    /// Its range, and the value that it is held at while others are searched.
    fn usual(self, problem: &Problem) -> [f64; 3] {
        match (self, problem.domain.axes.len() == 1) {
            (Self::Layers, _) => [1.0, 6.0, 3.0],
            (Self::Neurons, _) => [4.0, 24.0, 16.0],
            (Self::Iterations, true) => [200.0, 1000.0, 1000.0],
            (Self::Iterations, false) => [300.0, 1200.0, 1200.0],
            (Self::Points, true) => [64.0, 512.0, 256.0],
            (Self::Points, false) => [256.0, 1024.0, 768.0],
            (Self::LineSearches, _) => [5.0, 50.0, 25.0],
            (Self::Rate, _) => [1e-3, 3e-2, 1e-2],
        }
    }

    fn limit(self) -> usize {
        [limits::LAYERS, limits::LAYER_WIDTH, limits::ITERATIONS, limits::POINTS, limits::LINE_SEARCHES, 10]
            [self as usize]
    }
}

/// A unit cube of the parameters that vary. Layers are spread evenly over their range, and the rest by their logarithms.
pub struct Space<'a> {
    pub ranges: Ranges,
    problem: &'a Problem,
    settings: &'a Settings,
}

impl<'a> Space<'a> {
    /// `given` has the ranges that are not the usual ones. `settings` are the start of every trial's.
    pub fn new(problem: &'a Problem, settings: &'a Settings, varied: &[Parameter], given: &Ranges) -> Result<Self> {
        require!(!varied.is_empty(), "parameters", "Name at least one parameter, such as [\"layers\", \"neurons\"].");
        for (&parameter, &[low, high]) in given {
            let (is_rate, limit) = (parameter == Parameter::Rate, parameter.limit());
            require!(
                0.0 < low && low < high && high <= limit as f64 && (is_rate || low.fract() + high.fract() == 0.0),
                format!("ranges.{}", serde_json::json!(parameter).as_str().unwrap_or_default()),
                "Give two {}numbers above 0 and at most {limit}, the lesser first. These are {low} and {high}.",
                if is_rate { "" } else { "whole " }
            );
        }
        let range =
            |&own: &Parameter| (own, given.get(&own).copied().unwrap_or([0, 1].map(|end| own.usual(problem)[end])));
        let space = Self { ranges: varied.iter().map(range).collect(), problem, settings };
        let largest = space.settings(&space.values(&[1.0; 6]), [0.0, 1.0]);
        largest.validate(problem)?;
        largest.validate_size(problem.domain.axes.len(), &[], problem.unknowns.len())?;
        Ok(space)
    }

    /// The value of a parameter that does not vary: the one in the settings, or else the usual one.
    fn held(&self, parameter: Parameter) -> f64 {
        let (settings, optimizers) = (self.settings, || self.settings.optimizers.iter().flatten());
        let given = match parameter {
            Parameter::Layers => settings.layers().map(<[usize]>::len),
            Parameter::Neurons => settings.layers().and_then(|layers| layers.first().copied()),
            Parameter::Iterations => {
                optimizers().filter_map(|own| own.with_defaults().iterations).reduce(usize::saturating_add)
            }
            Parameter::Points => match settings.points.as_ref().and_then(|points| points.interior.as_ref()) {
                Some(&OneOrMany::One(count)) => Some(count),
                _ => None,
            },
            Parameter::LineSearches => optimizers().find_map(|own| own.line_searches),
            Parameter::Rate => {
                return optimizers().find_map(|own| own.rate).unwrap_or(parameter.usual(self.problem)[2]);
            }
        };
        given.map_or(parameter.usual(self.problem)[2], |count| count as f64)
    }

    /// Every parameter's value at a point of the cube.
    pub fn values(&self, point: &[f64]) -> Values {
        let value = |own: Parameter| match self.ranges.get_full(&own) {
            None => self.held(own),
            Some((input, _, &[low, high])) if own == Parameter::Layers => {
                (low + point[input] * (high + 1.0 - low)).floor().min(high)
            }
            Some((input, _, &[low, high])) => {
                let value = low * libm::pow(high / low, point[input]);
                if own == Parameter::Rate { value } else { value.round() }
            }
        };
        Parameter::ALL.into_iter().map(|own| (own, value(own))).collect()
    }

    pub fn point(&self, values: &Values) -> Vec<f64> {
        let share = |(own, &[low, high]): (&Parameter, &[f64; 2])| match (own, values.get(own).copied().unwrap_or(low))
        {
            (Parameter::Layers, value) => (value + 0.5 - low) / (high + 1.0 - low),
            (_, value) => libm::log(value / low) / libm::log(high / low),
        };
        self.ranges.iter().map(share).collect()
    }

    /// The settings that train over `span` of the iterations, which the optimizers share in their own proportions.
    pub fn settings(&self, values: &Values, span: [f64; 2]) -> Settings {
        let count = |own: Parameter| values[&own] as usize;
        let usual = [(OptimizerKind::Adam, ADAM_SHARE), (OptimizerKind::Lbfgs, 100 - ADAM_SHARE)]
            .map(|(kind, share)| OptimizerSettings { iterations: Some(share), ..OptimizerSettings::of(kind) });
        let listed = self.settings.optimizers.as_deref().unwrap_or(&usual);
        let length = |own: &OptimizerSettings| own.with_defaults().iterations.unwrap_or(0) as f64;
        let (total, mut passed) = (listed.iter().map(length).sum::<f64>().max(1.0), 0.0);
        let reached =
            |passed: f64| ((passed / total).clamp(span[0], span[1]) * values[&Parameter::Iterations]).round() as usize;
        let optimizer = |own: &OptimizerSettings| {
            passed += length(own);
            OptimizerSettings {
                kind: own.kind,
                iterations: Some(reached(passed) - reached(passed - length(own))),
                rate: (own.kind == OptimizerKind::Adam).then(|| values[&Parameter::Rate]),
                line_searches: (own.kind == OptimizerKind::Lbfgs).then(|| count(Parameter::LineSearches)),
            }
        };
        let (layers, interior) =
            (vec![count(Parameter::Neurons); count(Parameter::Layers)], OneOrMany::One(count(Parameter::Points)));
        Settings {
            method: self.settings.method.filter(|&own| own != Method::Auto).or(Some(Method::Collocation)),
            optimizers: Some(listed.iter().map(optimizer).collect()),
            network: Some(NetworkSettings {
                layers: Some(layers),
                ..self.settings.network.clone().unwrap_or_default()
            }),
            points: Some(PointSettings {
                interior: Some(interior),
                ..self.settings.points.clone().unwrap_or_default()
            }),
            ..self.settings.clone()
        }
    }
}
