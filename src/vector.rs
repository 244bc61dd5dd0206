//! Arithmetic on slices.

use wide::f64x4;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let lanes = a.iter().zip(b).fold(f64x4::ZERO, |sum, (&a, &b)| sum + f64x4::from(a) * f64x4::from(b));
    lanes.reduce_add() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

pub fn norm(values: &[f64]) -> f64 {
    dot(values, values).sqrt()
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

pub fn root_mean_square(values: &[f64]) -> f64 {
    norm(values) / (values.len().max(1) as f64).sqrt()
}

/// The root mean square about the mean.
pub fn spread(values: &[f64]) -> f64 {
    let mean = mean(values);
    root_mean_square(&values.iter().map(|value| value - mean).collect::<Vec<_>>())
}

/// sum += factor · values
pub fn add_scaled(sum: &mut [f64], factor: f64, values: &[f64]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// start + factor · direction
pub fn along(start: &[f64], factor: f64, direction: &[f64]) -> Vec<f64> {
    start.iter().zip(direction).map(|(start, step)| start + factor * step).collect()
}
