//! Starting weights, and new neurons for a network that has some.

use super::{Activation, Network};
use crate::sampling::Stream;

impl Network {
    /// Xavier's rule, as both papers use it: normal weights of variance 2/(inputs + outputs), and no biases.
    pub fn with_xavier_weights(mut self, stream: &mut Stream) -> Self {
        for layer in self.layers().collect::<Vec<_>>() {
            let deviation = (2.0 / (layer.inputs + layer.outputs) as f64).sqrt();
            self.weights[layer.matrix()].fill_with(|| deviation * stream.normal());
        }
        self
    }

    /// Weights that suit Gauss–Newton: first-layer neurons that turn at places spread over the domain, with slopes up
    /// to `steepness` along each input, then nearly linear layers and a small last one.
    pub fn with_spread_weights(self, steepness: &[f64], stream: &mut Stream) -> Self {
        let empty = Self::new(&self.domain, &vec![0; self.hidden().len()], self.activation, &self.scales);
        let mut network = empty.widened(self.hidden(), steepness, stream);
        let last = network.last_layer();
        network.weights[last.matrix()].fill_with(|| 0.1 * stream.normal() / (last.inputs as f64).sqrt());
        network
    }

    /// The same function with wider layers. New neurons start at random, and nothing old listens to them yet.
    pub fn widened(&self, hidden: &[usize], steepness: &[f64], stream: &mut Stream) -> Self {
        let mut wider = Self::new(&self.domain, hidden, self.activation, &self.scales);
        for (index, old) in self.layers().enumerate() {
            let new = wider.layer(index);
            for neuron in 0..new.outputs {
                let row = &mut wider.weights[new.row(neuron)];
                let bias = if neuron < old.outputs {
                    row[..old.inputs].copy_from_slice(&self.weights[old.row(neuron)]);
                    self.weights[old.biases().start + neuron]
                } else if index == 0 {
                    row.iter_mut().zip(steepness).for_each(|(weight, steepness)| *weight = steepness * stream.signed());
                    let norm = row.iter().map(|weight| weight * weight).sum::<f64>().sqrt();
                    stream.signed() * if self.activation == Activation::Sine { std::f64::consts::PI } else { norm }
                } else {
                    row.fill_with(|| 0.5 * stream.normal() / (new.inputs as f64).sqrt());
                    0.1 * stream.normal()
                };
                wider.weights[new.biases().start + neuron] = bias;
            }
        }
        wider
    }
}
