//! The small windowed network along one axis of a patch, with its hidden weights fixed.

use crate::sampling::linspace;
use crate::tableau::gauss_rule;
use crate::vector::orthonormalize;
use serde::{Deserialize, Serialize};

/// The most functions along one axis.
pub const MOST_SHAPES: usize = 9;
/// Gentle neurons span nearly the polynomials, which converge fastest.
const STEEPNESS: f64 = 0.25;

/// Functions of s in [0, 1]. The first two are the windows 1 − s and s, which neighbouring patches share. The rest are
/// s(1 − s) times a mixture of neurons tanh(w(2s − 1) + b), and vanish at both ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Window {
    /// w and b of each neuron.
    neurons: Vec<[f64; 2]>,
    /// A row of factors on the neurons for each function.
    mixtures: Vec<Vec<f64>>,
}

impl Window {
    /// With `count` neurons, one of them constant. Mixing them so that their slopes are orthonormal keeps the matrix
    /// well conditioned.
    pub fn new(count: usize) -> Self {
        let biases = linspace([-0.7, 0.7], count.saturating_sub(1));
        let neurons = [[0.0, 1.0]].into_iter().chain(biases.into_iter().map(|b| [STEEPNESS, b])).take(count).collect();
        let alone = (0..count).map(|row| (0..count).map(|column| f64::from(row == column)).collect());
        let (plain, rule) = (Self { neurons, mixtures: alone.collect() }, gauss_rule(2 * MOST_SHAPES));
        let slopes = |shape: usize| rule.iter().map(|&(s, weight)| weight.sqrt() * plain.at(s)[1][2 + shape]).collect();
        Self { mixtures: orthonormalize((0..count).map(slopes).collect()), ..plain }
    }

    pub fn shapes(&self) -> usize {
        2 + self.mixtures.len()
    }

    pub fn is_consistent(&self) -> bool {
        self.shapes() <= MOST_SHAPES && self.mixtures.iter().all(|row| row.len() == self.neurons.len())
    }

    /// Every function's value, slope and curvature at `s`.
    pub fn at(&self, s: f64) -> [[f64; MOST_SHAPES]; 3] {
        let [mut values, mut slopes, mut bends] = [[0.0; MOST_SHAPES]; 3];
        (values[0], values[1], slopes[0], slopes[1]) = (1.0 - s, s, -1.0, 1.0);
        let (window, tilt) = (s * (1.0 - s), 1.0 - 2.0 * s);
        for (index, &[w, b]) in self.neurons.iter().enumerate() {
            let value = 1.0 - 2.0 / (libm::exp(2.0 * (b - w * tilt)) + 1.0);
            let slope = 2.0 * w * (1.0 - value * value);
            let bend = -4.0 * w * value * slope;
            for (shape, row) in (2..).zip(&self.mixtures) {
                values[shape] += row[index] * window * value;
                slopes[shape] += row[index] * (window * slope + tilt * value);
                bends[shape] += row[index] * (window * bend + 2.0 * (tilt * slope - value));
            }
        }
        [values, slopes, bends]
    }

    /// Appends every product of one of `factors` per axis, with the first axis varying fastest.
    pub fn products(&self, factors: &[[f64; MOST_SHAPES]], out: &mut Vec<f64>) {
        let start = out.len();
        out.push(1.0);
        for line in factors {
            let known = out.len() - start;
            for factor in &line[1..self.shapes()] {
                out.extend_from_within(start..start + known);
                out.iter_mut().rev().take(known).for_each(|product| *product *= factor);
            }
            out[start..start + known].iter_mut().for_each(|product| *product *= line[0]);
        }
    }
}
