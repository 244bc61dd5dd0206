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

/// Replaces each pair of values by its difference and 0.
pub fn fold_pairs(values: &mut [f64]) {
    values.as_chunks_mut::<2>().0.iter_mut().for_each(|pair| *pair = [pair[0] - pair[1], 0.0]);
}

/// The combinations of `columns` that are orthonormal, by Gram–Schmidt with pivoting. Directions that rounding would
/// swamp are left out.
pub fn orthonormalize(columns: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    let (count, length) = (columns.len(), columns.first().map_or(0, Vec::len));
    // Each column is followed by the combination that makes it, so that one subtraction updates both.
    let extended = |(index, column): (usize, Vec<f64>)| {
        let size = norm(&column).max(f64::MIN_POSITIVE);
        column.into_iter().chain((0..count).map(|other| f64::from(other == index))).map(|value| value / size).collect()
    };
    let (mut rest, mut combinations): (Vec<Vec<f64>>, _) =
        (columns.into_iter().enumerate().map(extended).collect(), Vec::new());
    loop {
        let longest = rest.iter().map(|column| norm(&column[..length])).zip(0..).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((size, index)) = longest.filter(|&(size, _)| size > 1e-10) else { return combinations };
        let mut unit: Vec<f64> = rest.swap_remove(index).into_iter().map(|value| value / size).collect();
        for column in &mut rest {
            let overlap = dot(&column[..length], &unit[..length]);
            add_scaled(column, -overlap, &unit);
        }
        combinations.push(unit.split_off(length));
    }
}

/// The indices of `keys` from the least key to the greatest, with ties in their own order.
pub fn ranking(keys: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_unstable_by(|&a, &b| keys[a].total_cmp(&keys[b]).then(a.cmp(&b)));
    order
}

pub fn sorted(values: &[f64]) -> Vec<f64> {
    ranking(values).into_iter().map(|index| values[index]).collect()
}
