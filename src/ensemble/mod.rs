//! Monte Carlo over the seeds of a problem's random fields.

mod moments;

pub use moments::{BINS, MOMENTS, Moments, bins};

use crate::error::{ProblemError, Result, require};
use crate::field::Field;
use crate::finite_difference::{self, Options};
use crate::limits;
use crate::problem::{Problem, Unknowns};
use crate::sampling::Places;
use crate::settings::{Device, Settings};
use crate::solution::Solution;
use crate::train;
use serde::{Deserialize, Serialize};

use std::rc::Rc;

/// By default, the cells in a correlation length, and the most cells in all in one, two and three dimensions.
const CELLS_PER_LENGTH: f64 = 10.0;
const MOST_CELLS: [f64; 3] = [20_000.0, 250_000.0, 250_000.0];

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum EnsembleSolver {
    #[default]
    #[serde(rename = "finite-difference", alias = "finiteDifference")]
    FiniteDifference,
    #[serde(rename = "network")]
    Network,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct EnsembleSettings {
    pub realizations: usize,
    pub formulas: Vec<String>,
    /// The seed of the first realization. By default it is the field's own.
    #[cfg_attr(test, ts(optional, type = "number"))]
    pub first_seed: Option<u64>,
    pub solver: Option<EnsembleSolver>,
    /// For finite differences, one count per space axis.
    pub cells: Option<Vec<usize>>,
    /// For the network.
    pub settings: Option<Settings>,
    /// Whether to keep a histogram at each point.
    pub histograms: Option<bool>,
}

pub struct Ensemble<'a> {
    problem: &'a Problem,
    settings: &'a EnsembleSettings,
    /// The name and the seed of each random field.
    seeds: Vec<(&'a str, u64)>,
}

impl<'a> Ensemble<'a> {
    /// Refuses what cannot be run at `points` points.
    pub fn new(problem: &'a Problem, settings: &'a EnsembleSettings, points: usize) -> Result<Self> {
        let seed = |(name, field): (&'a String, &Field)| match field {
            Field::Logarithm(sum) => Some((name.as_str(), sum.law.seed?)),
            Field::Raster(_) => None,
        };
        let seeds: Vec<_> = problem.field_names.iter().zip(&*problem.fields).filter_map(seed).collect();
        require!(!seeds.is_empty(), "fields", "An ensemble varies the seed of a \"random\" field, and there is none.");
        let (ensemble, count, limit) = (Self { problem, settings, seeds }, settings.realizations, limits::REALIZATIONS);
        require!((1..=limit).contains(&count), "realizations", "This must be from 1 to {limit}, and it is {count}.");
        require!(
            ensemble.first_seed() <= limits::SEED + 1 - count as u64,
            "firstSeed",
            "Seeds end at {}.",
            limits::SEED
        );
        require!(!settings.formulas.is_empty(), "formulas", "Give at least one formula, such as [\"h\"].");
        let (count, limit) = (settings.formulas.len(), limits::ENSEMBLE_FORMULAS);
        require!(count <= limit, "formulas", "Give at most {limit} formulas, not {count}.");
        let limit = limits::ENSEMBLE_NUMBERS / Moments::record_size(settings.histograms == Some(true));
        let series = points.saturating_mul(settings.formulas.len());
        require!(series <= limit, "points", "Points times formulas can be at most {limit}, and they are {series}.");
        let is_network = settings.solver == Some(EnsembleSolver::Network);
        require!(is_network || settings.settings.is_none(), "settings", "These are for \"solver\": \"network\".");
        require!(!is_network || settings.cells.is_none(), "cells", "These are for finite differences.");
        for (index, formula) in settings.formulas.iter().enumerate() {
            let found = problem.evaluate(&[formula], Unknowns::From(&|_| 0.0), Places::Scattered(&[]));
            found.map_err(|error| error.at(&format!("formulas[{index}]")))?;
        }
        Ok(ensemble)
    }

    pub fn first_seed(&self) -> u64 {
        self.settings.first_seed.unwrap_or(self.seeds[0].1)
    }

    /// The problem with `seed` for its first random field. Another field's seed moves in strides of its own, so that
    /// fields which differ never repeat each other, and fields which are alike stay so.
    fn realization(&self, seed: u64) -> Result<Problem> {
        let (mut source, first) = (self.problem.source.clone(), self.seeds[0].1);
        for &(name, own) in &self.seeds {
            let stride = own.wrapping_sub(first).wrapping_mul(0x9E37_79B9_7F4A_7C16).wrapping_add(1);
            source["fields"][name]["seed"] =
                (own.wrapping_add(seed.wrapping_sub(first).wrapping_mul(stride)) & limits::SEED).into();
        }
        Problem::new(source)
    }

    /// The cells that are asked for, or else ones that resolve the random fields. They are the same for every seed.
    pub fn cells(&self) -> Result<Vec<usize>> {
        if let Some(cells) = &self.settings.cells {
            return Ok(cells.clone());
        }
        let solver = finite_difference::Solver::new(self.problem, &|_| {})?;
        let (domain, usual) = (&self.problem.domain, solver.start());
        let residuals: Vec<_> = self.problem.equations.iter().map(|equation| equation.residual).collect();
        let wanted =
            |&axis: &usize| CELLS_PER_LENGTH * domain.width(axis) / self.problem.shortest_length(&residuals, axis);
        let wanted: Vec<f64> = domain.space_axes().iter().map(wanted).collect();
        let shrunk = |factor: f64| -> Vec<usize> {
            wanted.iter().zip(&usual.cells).map(|(own, &least)| ((factor * own).round() as usize).max(least)).collect()
        };
        let fits = |cells: &Vec<usize>| {
            cells.iter().map(|&count| count as f64).product::<f64>() <= MOST_CELLS[cells.len() - 1]
                && solver.affords(&finite_difference::Resolution { cells: cells.clone(), steps: usual.steps })
        };
        Ok((0..200).map(|step| shrunk(0.9f64.powi(step))).find(fits).unwrap_or_else(|| usual.cells.clone()))
    }

    async fn solve(&self, problem: Rc<Problem>) -> Result<Solution> {
        if self.settings.solver == Some(EnsembleSolver::Network) {
            let settings = Settings { device: Some(Device::Cpu), ..self.settings.settings.clone().unwrap_or_default() };
            return train::solve(problem, &settings, train::Host::default()).await;
        }

        finite_difference::solve(problem, &Options { cells: Some(self.cells()?), steps: None }, &|_| {})
    }

    /// The statistics of each formula at each place, formula by formula.
    pub async fn run(&self, places: Places<'_>) -> Result<Moments> {
        let formulas: Vec<&str> = self.settings.formulas.iter().map(String::as_str).collect();
        let mut moments = Moments::new(places.count() * formulas.len(), self.settings.histograms == Some(true));
        for seed in (self.first_seed()..).take(self.settings.realizations) {
            let name =
                |error: ProblemError| ProblemError { message: format!("{} (Seed {seed}.)", error.message), ..error };
            let solution = self.solve(self.realization(seed)?.into()).await.map_err(name)?;
            moments.add(&solution.problem.evaluate(&formulas, Unknowns::From(&solution.form), places)?.concat());
        }
        Ok(moments)
    }
}
