//! Chooses points from a pool, more densely where they appeal more.

use super::Point;
use crate::vector::ranking;

/// The indices of `points` along a Z-shaped curve that fills their box, so that neighbours in the list are near.
pub fn curve_order(points: &[Point]) -> Vec<usize> {
    let ends = |axis: usize| {
        points.iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], point| {
            [low.min(point.at[axis]), high.max(point.at[axis])]
        })
    };
    let ends: [[f64; 2]; 4] = std::array::from_fn(ends);
    let key = |index: usize| {
        let spaced = |axis: usize| {
            let cell = (8191.0 * (points[index].at[axis] - ends[axis][0]) / (ends[axis][1] - ends[axis][0])) as u64;
            (0..13).map(|bit| (cell >> bit & 1) << (4 * bit + axis)).sum::<u64>()
        };
        (0..4).map(spaced).sum::<u64>() as f64
    };
    ranking(&(0..points.len()).map(key).collect::<Vec<_>>())
}

/// Up to `count` indices, each with its probability of being chosen, which is proportional to its appeal. They are
/// evenly spread through the list, from `phase` in (0, 1), and so through space if the list is in [`curve_order`].
pub fn choose(appeal: &[f64], count: usize, phase: f64) -> Vec<(usize, f64)> {
    // Capping probabilities at 1 loses some of the count, which raising the rate gives back.
    let mut rate = count as f64 / appeal.iter().sum::<f64>();
    for _ in 0..6 {
        rate *= count as f64 / appeal.iter().map(|appeal| (rate * appeal).min(1.0)).sum::<f64>();
    }
    let (mut debt, mut chosen) = (phase, Vec::with_capacity(count));
    for (index, appeal) in appeal.iter().enumerate() {
        let probability = (rate * appeal).min(1.0);
        debt += probability;
        if debt >= 1.0 && chosen.len() < count {
            debt -= 1.0;
            chosen.push((index, probability));
        }
    }
    chosen
}
