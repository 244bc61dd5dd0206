//! A Gaussian process on the unit cube, with Matérn's 5/2 covariance (Rasmussen and Williams, 2006, algorithm 2.1).

use crate::vector::{dot, mean, spread};
use faer::linalg::solvers::{Llt, Solve};
use faer::{ColMut, Mat, Side};
use std::f64::consts::{SQRT_2, TAU};

/// The lengths, and the shares of the variance that are noise, among which the likeliest are taken.
const LENGTHS: [f64; 7] = [0.1, 0.16, 0.25, 0.4, 0.63, 1.0, 1.6];
const NOISES: [f64; 4] = [1e-6, 1e-3, 0.03, 0.3];

pub struct Process {
    points: Vec<Vec<f64>>,
    values: Vec<f64>,
    lengths: Vec<f64>,
    noise: f64,
    factor: Llt<f64>,
    mean: f64,
    /// The covariance matrix's inverse times the values about their mean.
    weights: Vec<f64>,
    variance: f64,
}

fn correlation(a: &[f64], b: &[f64], lengths: &[f64]) -> f64 {
    let reach =
        (5.0 * a.iter().zip(b).zip(lengths).map(|((a, b), length)| ((a - b) / length).powi(2)).sum::<f64>()).sqrt();
    (1.0 + reach + reach * reach / 3.0) * libm::exp(-reach)
}

fn divide(factor: &Llt<f64>, mut right: Vec<f64>) -> Vec<f64> {
    factor.solve_in_place(ColMut::from_slice_mut(&mut right).as_mat_mut());
    right
}

impl Process {
    fn with(points: &[Vec<f64>], values: &[f64], lengths: Vec<f64>, noise: f64) -> Option<Self> {
        let entry = |i: usize, j: usize| correlation(&points[i], &points[j], &lengths) + noise * f64::from(i == j);
        let (factor, mean) = (Mat::from_fn(points.len(), points.len(), entry).llt(Side::Lower).ok()?, mean(values));
        let centred: Vec<f64> = values.iter().map(|value| value - mean).collect();
        let weights = divide(&factor, centred.clone());
        let variance = (dot(&weights, &centred) / values.len() as f64).max(1e-6 * spread(values).powi(2)).max(1e-100);
        Some(Self { points: points.into(), values: values.into(), lengths, noise, factor, mean, weights, variance })
    }

    /// Twice the negative log likelihood, less a constant.
    fn surprise(&self) -> f64 {
        (0..self.values.len()).map(|i| libm::log(self.variance) + 2.0 * libm::log(self.factor.L()[(i, i)])).sum()
    }

    /// Takes the likeliest common length and noise, and then each input's own length if that is clearly likelier.
    pub fn fit(points: &[Vec<f64>], values: &[f64]) -> Option<Self> {
        let inputs = points.first()?.len();
        let choices = LENGTHS.into_iter().flat_map(|length| NOISES.map(|noise| (vec![length; inputs], noise)));
        let all = choices.filter_map(|(lengths, noise)| Self::with(points, values, lengths, noise));
        let mut best = all.min_by(|a, b| a.surprise().total_cmp(&b.surprise()))?;
        for (input, factor) in (0..inputs).flat_map(|input| [(input, 2.0), (input, 2.0), (input, 0.5)]) {
            let mut lengths = best.lengths.clone();
            lengths[input] *= factor;
            best = Self::with(points, values, lengths, best.noise)
                .filter(|own| own.surprise() + 1.0 < best.surprise())
                .unwrap_or(best);
        }
        Some(best)
    }

    /// The mean and the standard deviation at `point`.
    pub fn predict(&self, point: &[f64]) -> [f64; 2] {
        let near: Vec<f64> = self.points.iter().map(|other| correlation(point, other, &self.lengths)).collect();
        let explained = dot(&near, &divide(&self.factor, near.clone()));
        [self.mean + dot(&near, &self.weights), (self.variance * (1.0 - explained).max(1e-12)).sqrt()]
    }

    /// How far below `best` a value at `point` is expected to fall.
    pub fn expected_improvement(&self, point: &[f64], best: f64) -> f64 {
        let [mean, deviation] = self.predict(point);
        let z = (best - mean) / deviation;
        deviation * (z * libm::erfc(-z / SQRT_2) / 2.0 + libm::exp(-z * z / 2.0) / TAU.sqrt())
    }

    /// The process if `point` turned out as predicted, which steers the rest of a batch elsewhere.
    pub fn believing(self, point: &[f64]) -> Self {
        let (points, values) =
            ([&self.points[..], &[point.into()]].concat(), [&self.values[..], &self.predict(point)[..1]].concat());
        Self::with(&points, &values, self.lengths.clone(), self.noise)
            .map(|own| Self { variance: self.variance, ..own })
            .unwrap_or(self)
    }
}
