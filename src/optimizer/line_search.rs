//! A line search for the strong Wolfe conditions (Nocedal and Wright, algorithms 3.5 and 3.6).

use crate::engine::Engine;
use crate::vector::{along, dot};

const SUFFICIENT_DECREASE: f64 = 1e-4;
const CURVATURE: f64 = 0.9;

/// The loss at one distance along the line.
#[derive(Clone, Debug)]
pub struct Trial {
    pub distance: f64,
    pub loss: f64,
    pub slope: f64,
    pub gradient: Vec<f64>,
}

/// Returns a Wolfe point or, after `evaluations` tries, the lowest point with sufficient decrease, if there was one.
pub async fn search(
    engine: &mut impl Engine,
    weights: &[f64],
    direction: &[f64],
    start: Trial,
    first: f64,
    evaluations: usize,
) -> Option<Trial> {
    let (loss_at_start, slope_at_start) = (start.loss, start.slope);
    // `low` is the best point so far. Once `high` is known, a Wolfe point lies between them.
    let (mut low, mut high, mut distance) = (start, None::<Trial>, first);
    for _ in 0..evaluations {
        let (loss, gradient) = engine.gradient(&along(weights, distance, direction)).await;
        let trial = Trial { distance, loss, slope: dot(&gradient, direction), gradient };
        let is_lower = loss <= loss_at_start + SUFFICIENT_DECREASE * distance * slope_at_start && loss < low.loss;
        if !(is_lower && trial.slope.is_finite()) {
            high = Some(trial);
        } else if trial.slope.abs() <= -CURVATURE * slope_at_start {
            return Some(trial);
        } else {
            let has_turned = trial.slope * (trial.distance - low.distance) >= 0.0;
            let previous = std::mem::replace(&mut low, trial);
            high = if has_turned { Some(previous) } else { high };
        }
        distance = high.as_ref().map_or(4.0 * distance, |high| cubic_minimum(&low, high));
    }
    (low.distance > 0.0).then_some(low)
}

/// The minimum of the cubic through two trials, kept away from both (their equation 3.59).
fn cubic_minimum(a: &Trial, b: &Trial) -> f64 {
    let span = b.distance - a.distance;
    let d1 = a.slope + b.slope - 3.0 * (b.loss - a.loss) / span;
    let d2 = (d1 * d1 - a.slope * b.slope).sqrt().copysign(span);
    let share = 1.0 - (b.slope + d2 - d1) / (b.slope - a.slope + 2.0 * d2);
    a.distance + span * if share.is_finite() { share.clamp(0.1, 0.9) } else { 0.5 }
}
