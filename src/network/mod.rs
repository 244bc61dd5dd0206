//! The multilayer perceptron, and its derivatives in its inputs and its weights.

mod activation;
mod arithmetic;
mod channels;
mod kernel;
mod lanes;
mod pass;
mod start;
mod window;

pub use activation::Activation;
pub use arithmetic::Arithmetic;
pub use channels::Channels;
pub use kernel::gram;
pub use lanes::Lanes;
pub use pass::{Pass, Target, Weights};
pub use window::{MOST_SHAPES, Window};

use crate::formula::{BLOCK, Columns, Jet};
use crate::problem::{Domain, Surface};
use crate::sampling::Places;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use wide::f64x2;

/// An unknown is offset + size · output.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub offset: f64,
    pub size: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Network {
    /// The inputs are its axes, mapped to [−1, 1].
    pub domain: Domain,
    /// Of the inputs, each hidden layer, and the outputs.
    pub widths: Vec<usize>,
    pub activation: Activation,
    pub scales: Vec<Scale>,
    /// Layer by layer: the matrix, a row per neuron, and then the biases.
    #[serde(skip)]
    pub weights: Vec<f64>,
}

/// Where one layer's weights are.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    pub start: usize,
    pub inputs: usize,
    pub outputs: usize,
}

impl Layer {
    pub fn of(widths: &[usize], index: usize) -> Self {
        Self { start: weight_count(&widths[..=index]), inputs: widths[index], outputs: widths[index + 1] }
    }

    pub fn matrix(self) -> Range<usize> {
        self.start..self.start + self.inputs * self.outputs
    }

    pub fn row(self, neuron: usize) -> Range<usize> {
        self.start + neuron * self.inputs..self.start + (neuron + 1) * self.inputs
    }

    pub fn biases(self) -> Range<usize> {
        self.matrix().end..self.matrix().end + self.outputs
    }
}

pub fn weight_count(widths: &[usize]) -> usize {
    widths.array_windows().map(|[inputs, outputs]| (inputs + 1) * outputs).sum()
}

impl Network {
    /// A network with every weight 0.
    pub fn new(domain: &Domain, hidden: &[usize], activation: Activation, scales: &[Scale]) -> Self {
        let widths = [&[domain.axes.len()], hidden, &[scales.len()]].concat();
        Self {
            weights: vec![0.0; weight_count(&widths)],
            domain: domain.clone(),
            widths,
            activation,
            scales: scales.into(),
        }
    }

    pub fn hidden(&self) -> &[usize] {
        &self.widths[1..self.widths.len() - 1]
    }

    pub fn layer(&self, index: usize) -> Layer {
        Layer::of(&self.widths, index)
    }

    pub fn layers(&self) -> impl Iterator<Item = Layer> + use<'_> {
        (0..self.widths.len() - 1).map(|index| self.layer(index))
    }

    pub fn last_layer(&self) -> Layer {
        self.layer(self.widths.len() - 2)
    }

    /// The cost of a forward pass at one point, in floating-point operations of a matrix product.
    pub fn work(&self, channels: usize) -> f64 {
        let neurons: usize = self.hidden().iter().sum();
        (channels * (3 * self.weights.len() + 12 * neurons) + 110 * neurons + 60) as f64
    }

    /// Changes the scales, and the last layer so that the unknowns stay as they are.
    pub fn rescale(&mut self, scales: &[Scale]) {
        let last = self.last_layer();
        for (output, (old, new)) in self.scales.iter().zip(scales).enumerate() {
            self.weights[last.row(output)].iter_mut().for_each(|weight| *weight *= old.size / new.size);
            let bias = &mut self.weights[last.biases().start + output];
            *bias = (old.offset - new.offset + old.size * *bias) / new.size;
        }
        self.scales = scales.into();
    }
}

impl Surface for Network {
    fn jets(&self, jets: &[Jet], places: Places) -> Columns {
        let channels = Channels::new(&self.domain, jets, None);
        let (mut pass, weights) = (Pass::<f64x2>::new(self, &channels, jets), Weights::new(self, &self.weights));
        let mut columns = vec![Vec::with_capacity(places.count()); jets.len()];
        for points in places.points().chunks(BLOCK) {
            pass.forward(&weights, points);
            for (index, column) in columns.iter_mut().enumerate() {
                column.extend_from_slice(&pass.jet(index)[..points.len()]);
            }
        }
        columns
    }
}
