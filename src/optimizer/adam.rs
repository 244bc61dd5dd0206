//! Adam (Kingma and Ba, 2015). An engine takes its steps, through [`crate::engine::Engine::adam`].
//!
//! The moments are kept as plain decaying sums, and the factors 1 − β go into the rate with the corrections for bias.
//! That is the same method, in fewer operations on a device.

const EPSILON: f64 = 1e-8;

#[derive(Clone, Debug)]
pub struct Adam {
    rate: f64,
    pub steps: usize,
    /// The decaying sums of each weight's gradient and of its square.
    pub means: Vec<f64>,
    pub squares: Vec<f64>,
}

impl Adam {
    pub const DECAYS: [f64; 2] = [0.9, 0.999];

    pub fn new(weights: usize, rate: f64) -> Self {
        Self { rate, steps: 0, means: vec![0.0; weights], squares: vec![0.0; weights] }
    }

    /// The step that is `ahead` of the last one is −rate · mean/(√square + floor). This gives its rate and floor.
    pub fn rates(&self, ahead: usize) -> [f64; 2] {
        let [first, second] = Self::DECAYS.map(|decay| (1.0 - decay) / (1.0 - decay.powi((self.steps + ahead) as i32)));
        [self.rate * first / second.sqrt(), EPSILON / second.sqrt()]
    }

    pub fn advance(&mut self, weights: &mut [f64], gradient: &[f64]) {
        let [rate, floor] = self.rates(1);
        for ((weight, slope), (mean, square)) in
            weights.iter_mut().zip(gradient).zip(self.means.iter_mut().zip(&mut self.squares))
        {
            *mean = Self::DECAYS[0] * *mean + slope;
            *square = Self::DECAYS[1] * *square + slope * slope;
            *weight -= rate * *mean / (square.sqrt() + floor);
        }
        self.steps += 1;
    }
}
