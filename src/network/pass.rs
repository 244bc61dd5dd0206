//! One block of points through the network: forward mode for derivatives in the inputs, and reverse mode for
//! derivatives in the weights.
//!
//! A layer's buffer has one row per neuron, and a row holds each channel's block in turn. For a neuron a = σ(z), with
//! Q = Σ c z_a z_b for a second-order channel L:
//!
//! ```text
//! a_i = σ′ z_i        a_L = σ′ z_L + σ″ Q
//! ```

use super::kernel::{gram, multiply};
use super::{Activation, Channels, Lanes, Layer, Network};
use crate::formula::{BLOCK, Block, Jet};
use crate::sampling::Point;
use bytemuck::{cast_slice, cast_slice_mut};

/// The weights in the engine's precision, with each layer's matrix also transposed.
pub struct Weights<V: Lanes> {
    values: Vec<V::Scalar>,
    transposed: Vec<V::Scalar>,
}

impl<V: Lanes> Weights<V> {
    pub fn new(network: &Network, weights: &[f64]) -> Self {
        let values: Vec<V::Scalar> = weights.iter().map(|&weight| V::narrow(weight)).collect();
        let mut transposed = values.clone();
        for layer in network.layers() {
            for (neuron, row) in values[layer.matrix()].chunks(layer.inputs).enumerate() {
                let column = transposed[layer.start + neuron..].iter_mut().step_by(layer.outputs);
                column.zip(row).for_each(|(slot, &weight)| *slot = weight);
            }
        }
        Self { values, transposed }
    }
}

/// Where a backward pass puts derivatives in the weights.
pub enum Target<'a, V> {
    /// Added over points, lane by lane, in one vector per weight.
    Gradient(&'a mut [V]),
    /// Kept for each point: weight w has the block that starts at `w * stride`.
    Jacobian { entries: &'a mut [V], stride: usize },
}

pub struct Pass<'a, V> {
    network: &'a Network,
    channels: &'a Channels,
    jets: &'a [Jet],
    /// Vectors in a row.
    length: usize,
    /// Each layer's inputs.
    inputs: Vec<Vec<V>>,
    /// Each layer's weighted sums z.
    sums: Vec<Vec<V>>,
    /// For each hidden neuron, a block each of σ′, σ″ and σ‴.
    slopes: Vec<Vec<V>>,
    /// The derivatives of the target in the current layer's sums, and in its inputs.
    sum_adjoint: Vec<V>,
    input_adjoint: Vec<V>,
}

#[inline(always)]
fn block<V: Lanes>(row: &[V], channel: usize) -> &[V] {
    &row[channel * V::COUNT..][..V::COUNT]
}

#[inline(always)]
fn set<V: Lanes>(row: &mut [V], channel: usize, value: impl Fn(usize) -> V) {
    row[channel * V::COUNT..][..V::COUNT].iter_mut().enumerate().for_each(|(i, slot)| *slot = value(i));
}

#[inline(always)]
fn add<V: Lanes>(row: &mut [V], channel: usize, value: impl Fn(usize) -> V) {
    row[channel * V::COUNT..][..V::COUNT].iter_mut().enumerate().for_each(|(i, slot)| *slot += value(i));
}

impl<'a, V: Lanes> Pass<'a, V> {
    pub fn new(network: &'a Network, channels: &'a Channels, jets: &'a [Jet]) -> Self {
        let length = channels.count() * V::COUNT;
        let zeros = |count: usize| vec![V::of(0.0); count];
        let widest = network.widths.iter().copied().max().unwrap_or(0);
        let mut inputs: Vec<Vec<V>> = network.layers().map(|layer| zeros(layer.inputs * length)).collect();
        for (row, axis) in inputs[0].chunks_mut(length).zip(&network.domain.axes) {
            if let Some(index) = channels.firsts.iter().position(|first| first == axis) {
                set(row, 1 + index, |_| V::of(1.0));
            }
        }
        Self {
            sums: network.layers().map(|layer| zeros(layer.outputs * length)).collect(),
            slopes: network.layers().map(|layer| zeros(layer.outputs * 3 * V::COUNT)).collect(),
            sum_adjoint: zeros(widest * length),
            input_adjoint: zeros(widest * length),
            network,
            channels,
            jets,
            length,
            inputs,
        }
    }

    /// Runs up to a block of points. A short block repeats its points.
    pub fn forward(&mut self, weights: &Weights<V>, points: &[Point]) {
        let (length, domain) = (self.length, &self.network.domain);
        for (row, &axis) in self.inputs[0].chunks_mut(length).zip(&domain.axes) {
            let slots: &mut [V::Scalar] = cast_slice_mut(&mut row[..V::COUNT]);
            for (slot, point) in slots.iter_mut().zip(points.iter().cycle()) {
                *slot = V::narrow(domain.normalize(axis, point.at[axis]));
            }
        }
        for (index, layer) in self.network.layers().enumerate() {
            let sums = &mut self.sums[index];
            multiply(sums, &weights.values[layer.matrix()], &self.inputs[index], length);
            for (row, &bias) in sums.chunks_exact_mut(length).zip(&weights.values[layer.biases()]) {
                add(row, 0, |_| V::spread(bias));
            }
            let Some(outputs) = self.inputs.get_mut(index + 1) else { break };
            let slopes = self.slopes[index].chunks_exact_mut(3 * V::COUNT);
            for ((z, a), slopes) in sums.chunks_exact(length).zip(outputs.chunks_exact_mut(length)).zip(slopes) {
                activate(self.network.activation, self.channels, z, a, slopes);
            }
        }
    }

    /// The values of one of the jets, in the problem's units.
    pub fn jet(&self, index: usize) -> Block {
        let (jet, Some((channel, factor))) = (self.jets[index], self.channels.of_jet[index]) else {
            return [0.0; BLOCK];
        };
        let scale = self.network.scales[jet.unknown];
        let (offset, factor) = (if channel == 0 { scale.offset } else { 0.0 }, factor * scale.size);
        let row = &self.sums[self.sums.len() - 1][jet.unknown * self.length..];
        let values: &[V::Scalar] = cast_slice(block(row, channel));
        std::array::from_fn(|i| offset + factor * values[i].into())
    }

    /// Differentiates Σ seed · jet at the points of the last forward pass, in the weights from layer `lowest` on. The
    /// target counts from that layer's first weight.
    pub fn backward(&mut self, weights: &Weights<V>, lowest: usize, seeds: &[Block], target: &mut Target<V>) {
        let length = self.length;
        self.sum_adjoint[..self.network.scales.len() * length].fill(V::of(0.0));
        for ((jet, channel), seed) in self.jets.iter().zip(&self.channels.of_jet).zip(seeds) {
            let Some((channel, factor)) = *channel else { continue };
            let factor = factor * self.network.scales[jet.unknown].size;
            let slots: &mut [V::Scalar] =
                cast_slice_mut(&mut self.sum_adjoint[jet.unknown * length + channel * V::COUNT..]);
            slots.iter_mut().zip(seed).for_each(|(slot, seed)| *slot = V::narrow(seed * factor));
        }
        for index in (lowest..self.sums.len()).rev() {
            let whole = self.network.layer(index);
            let layer = Layer { start: whole.start - self.network.layer(lowest).start, ..whole };
            let (adjoint, inputs) = (&self.sum_adjoint[..layer.outputs * length], &self.inputs[index]);
            let biases = adjoint.chunks_exact(length).zip(layer.biases());
            match target {
                Target::Gradient(sums) => {
                    let matrix = &mut sums[layer.matrix()];
                    gram(adjoint, inputs, [length; 2], false, |neuron, input, sum| {
                        matrix[neuron * layer.inputs + input] += sum
                    });
                    biases.for_each(|(row, bias)| {
                        sums[bias] = block(row, 0).iter().fold(sums[bias], |sum, &part| sum + part)
                    });
                }
                Target::Jacobian { entries, stride } => {
                    for (neuron, (row, bias)) in biases.enumerate() {
                        entries[bias * *stride..][..V::COUNT].copy_from_slice(block(row, 0));
                        for (input, weight) in inputs.chunks_exact(length).zip(layer.start + neuron * layer.inputs..) {
                            sum_channels(&mut entries[weight * *stride..][..V::COUNT], row, input);
                        }
                    }
                }
            }
            if index == lowest {
                break;
            }
            let input_adjoint = &mut self.input_adjoint[..layer.inputs * length];
            multiply(input_adjoint, &weights.transposed[whole.matrix()], adjoint, length);
            let forward =
                self.sums[index - 1].chunks_exact(length).zip(self.slopes[index - 1].chunks_exact(3 * V::COUNT));
            let adjoints = input_adjoint.chunks_exact(length).zip(self.sum_adjoint.chunks_exact_mut(length));
            for ((z, slopes), (a_bar, z_bar)) in forward.zip(adjoints) {
                pull_through(self.channels, z, slopes, a_bar, z_bar);
            }
        }
    }
}

/// out = Σ over channels of left · right, point by point.
#[inline(always)]
fn sum_channels<V: Lanes>(out: &mut [V], left: &[V], right: &[V]) {
    let (left, right, tiles) = (left.as_chunks::<8>().0, right.as_chunks::<8>().0, V::COUNT / 8);
    for (tile, out) in out.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let mut sums = [V::of(0.0); 8];
        for (left, right) in left.chunks_exact(tiles).zip(right.chunks_exact(tiles)) {
            sums.iter_mut().enumerate().for_each(|(i, sum)| *sum += left[tile][i] * right[tile][i]);
        }
        *out = sums;
    }
}

fn activate<V: Lanes>(activation: Activation, channels: &Channels, z: &[V], a: &mut [V], slopes: &mut [V]) {
    for (i, &z) in block(z, 0).iter().enumerate() {
        [a[i], slopes[i], slopes[V::COUNT + i]] = activation.derivatives(z);
        slopes[2 * V::COUNT + i] = activation.third(slopes[i]);
    }
    let (slope, bend) = (block(slopes, 0), block(slopes, 1));
    for channel in 1..channels.count() {
        let z = block(z, channel);
        set(a, channel, |i| slope[i] * z[i]);
    }
    for (parts, channel) in channels.seconds.iter().zip(1 + channels.firsts.len()..) {
        for &(first, second, weight) in parts {
            let (first, second, weight) = (block(z, first), block(z, second), V::of(weight));
            add(a, channel, |i| weight * bend[i] * first[i] * second[i]);
        }
    }
}

/// The transpose of [`activate`]'s derivative.
fn pull_through<V: Lanes>(channels: &Channels, z: &[V], slopes: &[V], a_bar: &[V], z_bar: &mut [V]) {
    let (slope, bend, third) = (block(slopes, 0), block(slopes, 1), block(slopes, 2));
    for channel in 0..channels.count() {
        let (a_bar, z) = (block(a_bar, channel), block(z, channel));
        set(z_bar, channel, |i| slope[i] * a_bar[i]);
        if channel > 0 {
            add(z_bar, 0, |i| bend[i] * a_bar[i] * z[i]);
        }
    }
    for (parts, channel) in channels.seconds.iter().zip(1 + channels.firsts.len()..) {
        let a_bar = block(a_bar, channel);
        for &(first, second, weight) in parts {
            let (z_first, z_second, weight) = (block(z, first), block(z, second), V::of(weight));
            add(z_bar, 0, |i| weight * a_bar[i] * third[i] * z_first[i] * z_second[i]);
            if first == second {
                add(z_bar, first, |i| (weight + weight) * a_bar[i] * bend[i] * z_first[i]);
            } else {
                add(z_bar, first, |i| weight * a_bar[i] * bend[i] * z_second[i]);
                add(z_bar, second, |i| weight * a_bar[i] * bend[i] * z_first[i]);
            }
        }
    }
}
