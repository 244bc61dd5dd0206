//! Adam (Kingma and Ba, 2015).

use super::Step;
use crate::engine::Engine;

const DECAYS: [f64; 2] = [0.9, 0.999];
const EPSILON: f64 = 1e-8;

#[derive(Clone, Debug)]
pub struct Adam {
    rate: f64,
    steps: i32,
    /// The running means of each weight's gradient and of its square.
    moments: Vec<[f64; 2]>,
}

impl Adam {
    pub fn new(weights: usize, rate: f64) -> Self {
        Self { rate, steps: 0, moments: vec![[0.0; 2]; weights] }
    }

    pub async fn step(&mut self, engine: &mut impl Engine, weights: &mut [f64]) -> Step {
        let (loss, gradient) = engine.gradient(weights).await;
        if !(loss + gradient.iter().sum::<f64>()).is_finite() {
            return Step::Diverged;
        }
        self.steps += 1;
        let [first_bias, second_bias] = DECAYS.map(|decay| 1.0 - decay.powi(self.steps));
        for ((weight, [mean, square]), slope) in weights.iter_mut().zip(&mut self.moments).zip(gradient) {
            *mean = DECAYS[0] * *mean + (1.0 - DECAYS[0]) * slope;
            *square = DECAYS[1] * *square + (1.0 - DECAYS[1]) * slope * slope;
            *weight -= self.rate / first_bias * *mean / ((*square / second_bias).sqrt() + EPSILON);
        }
        Step::Moved { loss }
    }
}
