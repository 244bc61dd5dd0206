//! The fused SIMD engine. Each block of points goes forward, through the residual's tape and back while it is in cache.

use super::normal::{Accumulator, Jacobian};
use super::{Coupling, Term};
use crate::formula::{BLOCK, Block, Columns};
use crate::network::{Lanes, Network, Pass, Target, Weights};
use crate::problem::Input;
use crate::vector::{add_scaled, dot};
use serde::{Deserialize, Serialize};
use std::array::from_fn;
use std::cell::Cell;
use std::ops::Range;
use wide::f64x2;

/// Calls take the trained weights, and a range of blocks that counts on through all the terms.
#[derive(Clone, Copy)]
pub struct Cpu<'a> {
    pub network: &'a Network,
    pub terms: &'a [Term],
    /// Layers below this keep the network's own weights, and calls leave them out.
    pub frozen: usize,
}

/// What a sweep over the points computes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Duty {
    Residuals,
    /// In f32, which is twice as fast and precise enough for Adam and for L-BFGS at first. Residuals are still formed in f64.
    RoughGradient,
    Gradient,
    NormalEquations,
}

/// One block of a term, after its forward pass.
struct Visit<'a, V: Lanes> {
    term: &'a Term,
    weights: &'a Weights<V>,
    pass: Pass<'a, V>,
    lowest: usize,
    registers: Vec<Block>,
    /// For each row: its weights, with the sign that a pair needs, and its weighted residuals.
    factors: Vec<Block>,
    residuals: Vec<Block>,
    /// The derivatives of the target in the operator's outputs, and in the jets.
    by_output: Vec<Block>,
    by_jet: Vec<Block>,
}

fn padded(column: &[f64], start: usize) -> Block {
    match column[start..].first_chunk() {
        Some(&block) => block,
        None => from_fn(|i| column.get(start + i).copied().unwrap_or(0.0)),
    }
}

impl<V: Lanes> Visit<'_, V> {
    fn forward(&mut self, start: usize) {
        let (term, operator) = (self.term, &self.term.rule.operator);
        let count = BLOCK.min(term.points.len() - start);
        self.pass.forward(self.weights, &term.points[start..start + count]);
        for (register, &input) in self.registers.iter_mut().zip(&operator.inputs) {
            *register = match input {
                Input::Jet(index) => self.pass.jet(index),
                Input::Coefficient(index) => padded(&term.coefficients[index], start),
            };
            // Padding repeats a real point, so that it is finite wherever the real ones are.
            let first = register[0];
            register[count..].fill(first);
        }
        operator.state.run(&mut self.registers);
        let output = |index: usize| &self.registers[operator.state.outputs[index]];
        for (row, (factors, residuals)) in self.factors.iter_mut().zip(&mut self.residuals).enumerate() {
            *factors = padded(&term.weights[row], start);
            match &term.rule.coupling {
                Coupling::None => *residuals = *output(row),
                Coupling::Pairs => {
                    *residuals = from_fn(|i| if i % 2 == 0 { output(row)[i] - output(row)[i + 1] } else { 0.0 });
                    factors.as_chunks_mut::<2>().0.iter_mut().for_each(|pair| pair[1] = -pair[0]);
                }
                Coupling::Mixed(matrix) => {
                    *residuals = [0.0; BLOCK];
                    (0..operator.rows)
                        .filter(|&index| matrix[row][index] != 0.0)
                        .for_each(|index| add_scaled(residuals, matrix[row][index], output(index)));
                }
            }
            residuals.iter_mut().zip(factors).for_each(|(residual, factor)| *residual *= *factor);
        }
    }

    /// Differentiates Σ seed · row in the weights.
    fn backward(&mut self, seeds: impl Iterator<Item = (usize, Block)>, target: &mut Target<V>) {
        let rule = &self.term.rule;
        self.by_output.fill([0.0; BLOCK]);
        for (row, seed) in seeds {
            let partner = if rule.stride() == 2 { !1 } else { !0 };
            let seed = from_fn(|i| seed[i & partner] * self.factors[row][i]);
            if let Coupling::Mixed(matrix) = &rule.coupling {
                self.by_output
                    .iter_mut()
                    .enumerate()
                    .filter(|&(index, _)| matrix[row][index] != 0.0)
                    .for_each(|(index, sum)| add_scaled(sum, matrix[row][index], &seed));
            } else {
                self.by_output[row] = seed;
            }
        }
        self.by_jet.fill([0.0; BLOCK]);
        let operator = &rule.operator;
        for (&(output, jet), &register) in operator.partials.iter().zip(&operator.state.outputs[operator.rows..]) {
            let (seed, partial) = (&self.by_output[output], &self.registers[register]);
            self.by_jet[jet].iter_mut().enumerate().for_each(|(i, sum)| *sum += seed[i] * partial[i]);
        }
        self.pass.backward(self.weights, self.lowest, &self.by_jet, target);
    }
}

impl Visit<'_, f64x2> {
    /// Writes a row's block of the Jacobian, with each weight's entries `stride` after the last.
    fn differentiate(&mut self, row: usize, entries: &mut [f64x2], stride: usize) {
        self.backward([(row, [1.0; BLOCK])].into_iter(), &mut Target::Jacobian { entries, stride });
        for column in entries.chunks_mut(stride).filter(|_| self.term.rule.stride() == 2) {
            column[..f64x2::COUNT].iter_mut().for_each(|pair| *pair = [pair.sum(), 0.0].into());
        }
    }
}

impl<'a> Cpu<'a> {
    pub fn new(network: &'a Network, terms: &'a [Term]) -> Self {
        Self { network, terms, frozen: 0 }
    }

    /// The first of the network's weights that calls are about.
    pub fn first_trained(&self) -> usize {
        self.network.layer(self.frozen).start
    }

    pub fn trained(&self) -> usize {
        self.network.weights.len() - self.first_trained()
    }

    pub fn block_work(&self, term: &Term, duty: Duty) -> f64 {
        let (channels, rows) = (term.channels(&self.network.domain).count(), term.rule.rows() as f64);
        let (forward, backward) = (self.network.work(channels), (7 * channels * self.trained()) as f64);
        let passes = match duty {
            Duty::Residuals => forward,
            Duty::RoughGradient => (forward + backward) / 2.0,
            Duty::Gradient => forward + backward,
            Duty::NormalEquations => forward + rows * (backward + (self.trained() as f64).powi(2)),
        };
        BLOCK as f64 * (passes + term.rule.operator.state.work())
    }

    pub fn work(&self, duty: Duty) -> f64 {
        self.terms.iter().map(|term| term.blocks() as f64 * self.block_work(term, duty)).sum()
    }

    /// Each term that has some of `blocks`, with its points in them.
    pub fn parts(&self, blocks: Range<usize>) -> impl Iterator<Item = (&'a Term, Range<usize>)> + use<'a> {
        let part = move |first: &mut usize, term: &'a Term| {
            let own = |block: usize| (block.saturating_sub(*first).saturating_mul(BLOCK)).min(term.points.len());
            let points = own(blocks.start)..own(blocks.end);
            *first += term.blocks();
            Some((term, points))
        };
        self.terms.iter().scan(0, part).filter(|(_, points)| !points.is_empty())
    }

    fn sweep<V: Lanes>(&self, weights: &[f64], blocks: Range<usize>, visit: &mut dyn FnMut(&mut Visit<V>)) {
        let network = self.network;
        let weights = Weights::new(network, &[&network.weights[..self.first_trained()], weights].concat());
        for (term, points) in self.parts(blocks) {
            let (operator, rows) = (&term.rule.operator, term.rule.rows());
            let channels = term.channels(&network.domain);
            let blocks = |count| vec![[0.0; BLOCK]; count];
            let mut block = Visit {
                term,
                weights: &weights,
                pass: Pass::new(network, &channels, &operator.jets),
                lowest: self.frozen,
                registers: operator.state.registers(),
                factors: blocks(rows),
                residuals: blocks(rows),
                by_output: blocks(operator.rows),
                by_jet: blocks(operator.jets.len()),
            };
            for start in points.step_by(BLOCK) {
                block.forward(start);
                visit(&mut block);
            }
        }
    }

    /// Block by block and row by row, with each term's last block padded by zeros.
    pub fn residuals(&self, weights: &[f64], blocks: Range<usize>) -> Vec<f64> {
        let mut residuals = Vec::new();
        self.sweep::<f64x2>(weights, blocks, &mut |block| residuals.extend(block.residuals.as_flattened()));
        residuals
    }

    /// For each term, a column of weighted residuals per row, at the network's own weights.
    pub fn residuals_by_term(&self, work: &Cell<f64>) -> Vec<Columns> {
        work.update(|spent| spent + self.work(Duty::Residuals));
        let residuals = self.residuals(&self.network.weights[self.first_trained()..], 0..usize::MAX);
        let mut rest = &residuals[..];
        self.terms.iter().map(|term| term.columns(rest.split_off(..term.entries()).unwrap_or_default())).collect()
    }

    /// Jᵀr and then |r|², with J at `weights`. Unless r is `given`, it is the residuals there.
    pub fn pull_back<V: Lanes>(&self, weights: &[f64], mut given: Option<&[Block]>, blocks: Range<usize>) -> Vec<f64> {
        let (mut loss, mut sums, mut seeds) = (0.0, vec![V::of(0.0); weights.len()], Vec::new());
        self.sweep(weights, blocks, &mut |block| {
            let own = given.as_mut().and_then(|rest| rest.split_off(..block.residuals.len()));
            own.unwrap_or(&block.residuals).clone_into(&mut seeds);
            loss += dot(seeds.as_flattened(), seeds.as_flattened());
            block.backward(seeds.iter().copied().enumerate(), &mut Target::Gradient(&mut sums));
        });
        sums.into_iter().map(V::sum).chain([loss]).collect()
    }

    /// J, column by column, and r.
    pub fn jacobian(&self, weights: &[f64]) -> (Vec<f64x2>, Vec<f64>) {
        let stride = self.terms.iter().map(Term::entries).sum::<usize>() / 2;
        let (mut entries, mut residuals) = (vec![f64x2::ZERO; stride * weights.len()], Vec::new());
        self.sweep::<f64x2>(weights, 0..usize::MAX, &mut |block| {
            for row in 0..block.residuals.len() {
                block.differentiate(row, &mut entries[residuals.len() / 2..], stride);
                residuals.extend(block.residuals[row]);
            }
        });
        (entries, residuals)
    }

    /// What [`Accumulator::finish`] gives.
    pub fn normal_equations(&self, weights: &[f64], jacobian: &mut Jacobian, blocks: Range<usize>) -> Vec<f64> {
        let mut sums = Accumulator::new(weights.len(), jacobian);
        self.sweep::<f64x2>(weights, blocks, &mut |block| {
            for row in 0..block.residuals.len() {
                sums.push(&block.residuals[row].clone(), |entries, stride| block.differentiate(row, entries, stride));
            }
        });
        sums.finish()
    }
}
