//! The network as tensors, by the rules of [`crate::network::Pass`]. burn's autodiff gives the weights' gradient.
//!
//! A tensor is [channel, batch, point, neuron]. There are three: the values, all first derivatives and all second
//! derivatives, so the number of launches does not grow with the channels.

use super::executor::{floats, indices};
use super::plan::Chunk;
use crate::network::{Activation, Arithmetic};
use burn::tensor::{Device, Int, Tensor};
use std::f64::consts::TAU;

impl<const D: usize> Arithmetic for Tensor<D> {
    fn times(self, factor: f64) -> Self {
        self.mul_scalar(factor)
    }

    fn plus(self, shift: f64) -> Self {
        self.add_scalar(shift)
    }

    /// Some drivers give NaN for large arguments. Past 10 the result is ±1 in f32 and the slope is 0, so the gradient
    /// can ignore the clamp, which saves its launches.
    fn safe_tanh(self) -> Self {
        let plain = self.clone().detach();
        ((self - plain.clone()) + plain.clamp(-10.0, 10.0)).tanh()
    }

    /// WGSL defines sin and cos only on [−π, π].
    fn sine_and_cosine(self) -> (Self, Self) {
        let reduced = self.clone() - self.detach().div_scalar(TAU).round().mul_scalar(TAU);
        (reduced.clone().sin(), reduced.cos())
    }

    fn step(self) -> Self {
        self.detach().greater_elem(0.0).float()
    }
}

/// The sums Σ c z_a z_b of the second-order channels, each padded to the same number of parts.
struct Quadratics {
    count: usize,
    /// The channels a and b of every part. None stands for all the first derivatives in order.
    sides: [Option<Tensor<1, Int>>; 2],
    /// None if every c is 1.
    weights: Option<Tensor<4>>,
}

impl Quadratics {
    fn new(chunk: &Chunk, device: &Device) -> Option<Self> {
        let longest = chunk.seconds.iter().map(Vec::len).max()?;
        let padded = chunk
            .seconds
            .iter()
            .flat_map(|parts| (0..longest).map(|index| parts.get(index).copied().unwrap_or((1, 1, 0.0))));
        let parts: Vec<([i32; 2], f32)> =
            padded.map(|(a, b, weight)| ([a as i32 - 1, b as i32 - 1], weight as f32)).collect();
        let side = |side: usize| {
            let channels: Vec<i32> = parts.iter().map(|(pair, _)| pair[side]).collect();
            (!channels.iter().copied().eq(0..chunk.firsts.len() as i32)).then(|| indices(channels, device))
        };
        let weights: Vec<f32> = parts.iter().map(|&(_, weight)| weight).collect();
        let weights = weights
            .iter()
            .any(|&weight| weight != 1.0)
            .then(|| floats(weights, [parts.len(), 1, 1, 1], device).autodiff());
        Some(Self { count: chunk.seconds.len(), sides: [side(0), side(1)], weights })
    }

    fn of(&self, firsts: &Tensor<4>) -> Tensor<4> {
        let [a, b] =
            self.sides.clone().map(|side| side.map_or(firsts.clone(), |channels| firsts.clone().select(0, channels)));
        let parts = self.weights.iter().fold(a * b, |parts, weights| parts * weights.clone());
        match parts.dims() {
            [all, ..] if all == self.count => parts,
            [all, batches, points, neurons] => parts
                .reshape([self.count, all / self.count, batches * points, neurons])
                .sum_dim(1)
                .reshape([self.count, batches, points, neurons]),
        }
    }
}

/// A chunk's points on the device.
pub struct Layers {
    activation: Activation,
    inputs: Tensor<4>,
    /// The inputs' own first derivatives, which are the same at every point.
    directions: Option<Tensor<4>>,
    quadratics: Option<Quadratics>,
}

impl Layers {
    pub fn new(chunk: &Chunk, inputs: usize, activation: Activation, device: &Device) -> Self {
        let directions: Vec<f32> =
            chunk.firsts.iter().flat_map(|&own| (0..inputs).map(move |input| f32::from(input == own))).collect();
        Self {
            activation,
            inputs: floats(
                chunk.inputs.clone(),
                [1, chunk.inputs.len() / inputs / chunk.batch, chunk.batch, inputs],
                device,
            )
            .autodiff(),
            directions: (!directions.is_empty())
                .then(|| floats(directions, [chunk.firsts.len(), 1, 1, inputs], device).autodiff()),
            quadratics: Quadratics::new(chunk, device),
        }
    }

    /// The outputs' values and those of their derivatives that the chunk needs. `layers` holds each layer's matrix, a
    /// row per neuron, and its biases.
    pub fn forward(&self, layers: &[[Tensor<4>; 2]]) -> Vec<Tensor<4>> {
        let (mut values, mut firsts, mut seconds) = (self.inputs.clone(), self.directions.clone(), None::<Tensor<4>>);
        for (index, [matrix, biases]) in layers.iter().enumerate() {
            let through = |channels: Tensor<4>| channels.matmul(matrix.clone().transpose());
            (values, firsts, seconds) = (through(values) + biases.clone(), firsts.map(through), seconds.map(through));
            if index + 1 == layers.len() {
                break;
            }
            let [value, slope, bend] = self.activation.derivatives(values);
            let curved =
                self.quadratics.as_ref().zip(firsts.as_ref()).map(|(quadratics, firsts)| bend * quadratics.of(firsts));
            seconds = curved
                .map(|curved| seconds.into_iter().fold(curved, |curved, seconds| curved + slope.clone() * seconds));
            (values, firsts) = (value, firsts.map(|firsts| slope * firsts));
        }
        [Some(values), firsts, seconds].into_iter().flatten().collect()
    }
}
