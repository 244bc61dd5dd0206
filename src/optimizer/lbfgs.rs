//! Limited-memory BFGS (Nocedal and Wright, algorithm 7.5).

use super::Step;
use super::line_search::{Trial, search};
use crate::engine::Engine;
use crate::vector::{add_scaled, along, dot, norm};
use std::collections::VecDeque;

const MEMORY: usize = 50;
/// A step that gains less than this share of the loss has reached the rounding of f32.
const ROUNDING: f64 = 1e-6;

#[derive(Clone, Debug)]
struct Pair {
    step: Vec<f64>,
    gradient_change: Vec<f64>,
    curvature: f64,
}

#[derive(Clone, Debug)]
pub struct Lbfgs {
    line_searches: usize,
    pairs: VecDeque<Pair>,
    /// The loss and gradient at the current weights.
    current: Option<(f64, Vec<f64>)>,
    /// Whether rounding has hidden a step's gain, so that it asked its engine for f64.
    pub is_refined: bool,
}

impl Lbfgs {
    /// `line_searches` is the most evaluations that one step may take.
    pub fn new(line_searches: usize) -> Self {
        Self { line_searches, pairs: VecDeque::new(), current: None, is_refined: false }
    }

    /// Call this when the points change. The curvature learnt so far is kept.
    pub fn forget_loss(&mut self) {
        self.current = None;
    }

    pub async fn step(&mut self, engine: &mut impl Engine, weights: &mut [f64]) -> Step {
        let (mut loss, mut gradient) = match self.current.take() {
            Some(current) => current,
            None => engine.gradient(weights).await,
        };
        if !(loss + norm(&gradient)).is_finite() {
            return Step::Diverged;
        }
        loop {
            let direction = self.direction(&gradient);
            let first = if self.pairs.is_empty() { norm(&gradient).recip().min(1.0) } else { 1.0 };
            let start = Trial { distance: 0.0, loss, slope: dot(&gradient, &direction), gradient: Vec::new() };
            let found = search(engine, weights, &direction, start, first, self.line_searches).await;
            if found.as_ref().is_none_or(|found| found.loss > (1.0 - ROUNDING) * loss) && engine.refine() {
                self.is_refined = true;
                (loss, gradient) = engine.gradient(weights).await;
                continue;
            }
            let Some(found) = found else {
                if self.pairs.is_empty() {
                    return Step::Stuck;
                }
                self.pairs.clear();
                continue;
            };
            let step: Vec<f64> = direction.iter().map(|part| part * found.distance).collect();
            add_scaled(weights, 1.0, &step);
            let gradient_change = along(&found.gradient, -1.0, &gradient);
            let curvature = dot(&step, &gradient_change);
            if curvature > 0.0 {
                self.pairs.truncate(MEMORY - 1);
                self.pairs.push_front(Pair { step, gradient_change, curvature });
            }
            self.current = Some((found.loss, found.gradient));
            return Step::Moved { loss: found.loss };
        }
    }

    /// −H·gradient, by the two-loop recursion.
    fn direction(&self, gradient: &[f64]) -> Vec<f64> {
        let mut direction: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
        let mut shares = Vec::with_capacity(self.pairs.len());
        for pair in &self.pairs {
            let share = dot(&pair.step, &direction) / pair.curvature;
            add_scaled(&mut direction, -share, &pair.gradient_change);
            shares.push(share);
        }
        if let Some(newest) = self.pairs.front() {
            let scale = newest.curvature / dot(&newest.gradient_change, &newest.gradient_change);
            direction.iter_mut().for_each(|part| *part *= scale);
        }
        for (pair, share) in self.pairs.iter().zip(shares).rev() {
            let correction = share - dot(&pair.gradient_change, &direction) / pair.curvature;
            add_scaled(&mut direction, correction, &pair.step);
        }
        direction
    }
}
