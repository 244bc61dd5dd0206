//! Guo's sensitivity analysis and architecture search. These plan trials from the scores so far, and the caller runs them.

mod efast;
mod morris;
mod process;
mod search;
mod space;

pub use efast::Efast;
pub use morris::Morris;
pub use search::{Proposal, Search, SearchMethod};
pub use space::Parameter;

use crate::error::{Result, require};
use crate::limits;
use crate::problem::Problem;
use crate::sampling::linspace;
use crate::settings::Settings;
use crate::vector::ranking;
use process::Process;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use space::{Ranges, Space, Values};

/// Points of the unit cube.
pub type Design = Vec<Vec<f64>>;

/// Points along each side of the surrogate's map.
const MAP_SIDE: usize = 48;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct SensitivitySettings {
    /// Morris's paths, of six trials each.
    pub trajectories: Option<usize>,
    /// eFAST's trials for each of its three parameters.
    pub samples: Option<usize>,
    #[cfg_attr(test, ts(optional, type = "Partial<Record<Parameter, [number, number]>>"))]
    pub ranges: Option<Ranges>,
    #[cfg_attr(test, ts(optional, type = "number"))]
    pub seed: Option<u64>,
    /// What every trial starts from.
    pub settings: Option<Settings>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct SearchSettings {
    pub method: Option<SearchMethod>,
    /// Those to search. By default they are the ones with `ranges`, or else layers and neurons.
    pub parameters: Option<Vec<Parameter>>,
    #[cfg_attr(test, ts(optional, type = "Partial<Record<Parameter, [number, number]>>"))]
    pub ranges: Option<Ranges>,
    /// The budget, in full training runs.
    pub trials: Option<usize>,
    pub batch: Option<usize>,
    #[cfg_attr(test, ts(optional, type = "number"))]
    pub seed: Option<u64>,
    /// What every trial starts from.
    pub settings: Option<Settings>,
}

/// A trial that has run. One that diverged has no score.
#[derive(Clone, Debug, Deserialize)]
pub struct Scored {
    pub values: Values,
    pub score: Option<f64>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct PlannedTrial {
    #[cfg_attr(test, ts(type = "Record<Parameter, number>"))]
    pub values: Values,
    /// Where it lies in the ranges of the parameters that vary, from 0 to 1.
    pub point: Vec<f64>,
    pub settings: Settings,
    /// The share of its iterations that it has had at the end. Only Hyperband stops short.
    pub share: f64,
    /// The earlier trial whose network it goes on training.
    pub resumes: Option<usize>,
}

/// What the trials so far show, and which to run next.
#[derive(Clone, Debug, Serialize)]
pub struct Plan<Findings> {
    pub pending: Vec<PlannedTrial>,
    pub findings: Findings,
}

/// The indices are of log10 of the score.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Screening {
    /// The trials in all.
    pub planned: usize,
    /// Those that Morris's method screens, and its indices once its trials are done.
    pub parameters: Vec<Parameter>,
    pub morris: Option<Morris>,
    /// The three between Morris's most and least influential, and eFAST's indices of them.
    pub middle: Option<Vec<Parameter>>,
    pub efast: Option<Efast>,
    /// The first by Morris's μ*, and the first by eFAST's total index.
    pub chosen: Option<Vec<Parameter>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Landscape {
    /// The parameters that are searched.
    #[cfg_attr(test, ts(type = "Partial<Record<Parameter, [number, number]>>"))]
    pub ranges: Ranges,
    /// A Gaussian process's log10 of the score on a square grid over the first two, the first varying fastest.
    pub surrogate: Option<Vec<f64>>,
}

pub fn count(given: Option<usize>, usual: usize, [low, high]: [usize; 2], path: &str) -> Result<usize> {
    let count = given.unwrap_or(usual);
    require!((low..=high).contains(&count), path, "This must be from {low} to {high}, and it is {count}.");
    Ok(count)
}

pub fn trajectories(given: Option<usize>, usual: usize) -> Result<usize> {
    count(given, usual, [2, limits::TRAJECTORIES], "trajectories")
}

pub fn samples(given: Option<usize>, usual: usize) -> Result<usize> {
    count(given, usual, [efast::FEWEST_SAMPLES, limits::EFAST_SAMPLES], "samples")
}

/// A trial that diverged counts as ten times worse than an answer of 0, and so does any that is worse still.
fn logarithms(trials: &[Scored]) -> Vec<f64> {
    trials.iter().map(|trial| libm::log10(trial.score.unwrap_or(f64::INFINITY).clamp(1e-16, 10.0))).collect()
}

fn planned(space: &Space, Proposal { point, span, resumes }: Proposal) -> PlannedTrial {
    let values = space.values(&point);
    PlannedTrial {
        settings: space.settings(&values, span),
        point: space.point(&values),
        values,
        share: span[1],
        resumes,
    }
}

fn require_collocation(problem: &Problem) -> Result<()> {
    problem.require_well_posed()?;
    problem.refuse_differentiated_jumps()
}

pub fn screen(problem: &Problem, options: &SensitivitySettings, trials: &[Scored]) -> Result<Plan<Screening>> {
    require_collocation(problem)?;
    let (settings, ranges) = (options.settings.clone().unwrap_or_default(), options.ranges.clone().unwrap_or_default());
    let (seed, scores, parameters) = (options.seed.unwrap_or(0), logarithms(trials), Parameter::SCREENED.to_vec());
    let paths = Morris::design(parameters.len(), trajectories(options.trajectories, 8)?, seed);
    let curves = Efast::design(3, samples(options.samples, 65)?, seed);
    let total = paths.len() + curves.len();
    require!(
        total <= limits::TRIALS,
        "samples",
        "This would take {total} trials, and the limit is {}.",
        limits::TRIALS
    );
    let pending = |varied: &[Parameter], design: &[Vec<f64>]| {
        let space = Space::new(problem, &settings, varied, &ranges)?;
        Ok(design
            .iter()
            .map(|point| planned(&space, Proposal { point: point.clone(), span: [0.0, 1.0], resumes: None }))
            .collect())
    };
    let mut findings = Screening { planned: total, parameters, morris: None, middle: None, efast: None, chosen: None };
    let Some((first, second)) = scores.split_at_checked(paths.len()) else {
        return Ok(Plan { pending: pending(&findings.parameters, &paths[scores.len()..])?, findings });
    };
    let morris = Morris::of(&paths, first);
    let ranked: Vec<Parameter> =
        ranking(&morris.mu_star).into_iter().rev().map(|input| findings.parameters[input]).collect();
    (findings.morris, findings.middle) = (Some(morris), Some(ranked[1..4].into()));
    if let Some(second) = second.get(..curves.len()) {
        let efast = Efast::of(3, second);
        (findings.chosen, findings.efast) = (Some(vec![ranked[0], ranked[1 + ranking(&efast.total)[2]]]), Some(efast));
    }
    Ok(Plan { pending: pending(&ranked[1..4], curves.get(second.len()..).unwrap_or_default())?, findings })
}

pub fn search(problem: &Problem, options: &SearchSettings, trials: &[Scored]) -> Result<Plan<Landscape>> {
    require_collocation(problem)?;
    let (settings, ranges) = (options.settings.clone().unwrap_or_default(), options.ranges.clone().unwrap_or_default());
    let usual =
        if ranges.is_empty() { vec![Parameter::Neurons, Parameter::Layers] } else { ranges.keys().copied().collect() };
    let space = Space::new(problem, &settings, options.parameters.as_ref().unwrap_or(&usual), &ranges)?;
    let search = Search {
        method: options.method.unwrap_or_default(),
        inputs: space.ranges.len(),
        budget: count(options.trials, 20, [1, limits::SEARCH_TRIALS], "trials")?,
        batch: count(options.batch, 4, [2, 32], "batch")?,
        seed: options.seed.unwrap_or(0),
        snap: &|point| space.point(&space.values(point)),
    };
    let (points, scores): (Design, _) =
        (trials.iter().map(|trial| space.point(&trial.values)).collect(), logarithms(trials));
    let is_mapped = search.inputs > 1 && search.method != SearchMethod::Hyperband;
    let surrogate = is_mapped.then(|| Process::fit(&points, &scores)).flatten().map(|process| {
        let (line, best) = (linspace([0.0, 1.0], MAP_SIDE), &points[ranking(&scores)[0]]);
        let at = |index: usize| {
            process.predict(&[&[line[index % MAP_SIDE], line[index / MAP_SIDE]], &best[2..]].concat())[0]
        };
        (0..MAP_SIDE * MAP_SIDE).map(at).collect()
    });
    let pending = search.propose(&points, &scores).into_iter().map(|proposal| planned(&space, proposal)).collect();
    Ok(Plan { pending, findings: Landscape { ranges: space.ranges.clone(), surrogate } })
}
