//! The statistics of a field's logarithm over the region, beside those of the law that it was drawn from.

use crate::error::{ProblemError, Result, require};
use crate::field::{Covariance, Field};
use crate::formula::{AXIS_NAMES, TIME};
use crate::problem::{Problem, Unknowns};
use crate::sampling::{Grid, linspace};
use crate::vector::{mean, spread};
use serde::Serialize;
use serde_with::skip_serializing_none;
use std::f64::consts::TAU;

/// Points along each axis, in one, two and three dimensions.
const POINTS: [usize; 3] = [4096, 200, 48];
const BINS: usize = 30;
const LAGS: usize = 32;

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Histogram {
    /// Of bins of equal width.
    pub centres: Vec<f64>,
    pub densities: Vec<f64>,
    /// The law's normal density at the centres.
    pub model: Option<Vec<f64>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct LagCovariance {
    pub axis: String,
    pub lags: Vec<f64>,
    /// About the sample's mean.
    pub sample: Vec<f64>,
    pub model: Option<Vec<f64>>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Heterogeneity {
    pub mean: f64,
    pub variance: f64,
    pub histogram: Histogram,
    pub covariances: Vec<LagCovariance>,
}

pub fn heterogeneity(problem: &Problem, name: &str) -> Result<Heterogeneity> {
    let missing = || ProblemError::new("field", format!("There is no field \"{name}\"."));
    let field = &problem.fields[problem.field_names.iter().position(|own| own == name).ok_or_else(missing)?];
    let law = if let Field::Logarithm(sum) = field { Some(sum.law) } else { None };
    let (domain, axes) = (&problem.domain, problem.domain.space_axes());
    let count = POINTS[axes.len() - 1];
    let line = |axis: usize| {
        let shares =
            linspace([0.5 / count as f64, 1.0 - 0.5 / count as f64], if axes.contains(&axis) { count } else { 1 });
        shares.into_iter().map(|share| domain.along(axis, share)).collect()
    };
    let grid = Grid([0, 1, 2, TIME].map(line));
    let values = problem.evaluate(&[&format!("log({name})")], Unknowns::Unsolved, (&grid).into())?.remove(0);
    let active: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
    require!(!active.is_empty(), format!("fields.{name}"), "This is nowhere positive, so it has no logarithm.");
    let (centre, variance) = (mean(&active), spread(&active).powi(2));

    let reach = active.iter().map(|value| (value - centre).abs()).fold(1e-3, f64::max) * 1.001;
    let (width, mut densities) = (2.0 * reach / BINS as f64, vec![0.0; BINS]);
    active.iter().for_each(|value| {
        densities[((value - centre + reach) / width) as usize] += 1.0 / (width * active.len() as f64)
    });
    let centres = linspace([centre - reach + width / 2.0, centre + reach - width / 2.0], BINS);
    let model = law.filter(|law| law.variance > 0.0).map(|law| {
        let density =
            |at: &f64| libm::exp(-(at - law.log_mean).powi(2) / (2.0 * law.variance)) / (TAU * law.variance).sqrt();
        centres.iter().map(density).collect()
    });

    let along = |&axis: &usize| {
        let (stride, spacing) = (grid.shape()[..axis].iter().product::<usize>(), domain.width(axis) / count as f64);
        let farthest = law.map_or(count, |law| (4.0 * law.lengths[axis] / spacing).max(4.0) as usize).min(count / 2);
        let shifts: Vec<usize> = (0..=farthest).step_by(farthest.div_ceil(LAGS)).collect();
        let sample = |&shift: &usize| {
            let pairs = values.iter().zip(&values[shift * stride..]).enumerate();
            let products = pairs
                .filter(|(index, _)| index / stride % count + shift < count)
                .map(|(_, (a, b))| (a - centre) * (b - centre));
            mean(&products.filter(|product| product.is_finite()).collect::<Vec<_>>())
        };
        let lags: Vec<f64> = shifts.iter().map(|&shift| shift as f64 * spacing).collect();
        let model = law.and_then(|law| {
            let power = if matches!(law.covariance?, Covariance::Gaussian) { 2 } else { 1 };
            Some(lags.iter().map(|lag| law.variance * libm::exp(-(lag / law.lengths[axis]).powi(power))).collect())
        });
        LagCovariance { axis: AXIS_NAMES[axis].into(), sample: shifts.iter().map(sample).collect(), lags, model }
    };
    let covariances = axes.iter().map(along).collect();
    Ok(Heterogeneity { mean: centre, variance, histogram: Histogram { centres, densities, model }, covariances })
}
