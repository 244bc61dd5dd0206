//! The fused SIMD engine. Each block of points goes forward, through the residual's tape and back while it is in cache.

use super::normal::Accumulator;
use super::{Coupling, Engine, LeastSquares, NormalEquations, Term};
use crate::formula::{BLOCK, Block, Columns};
use crate::network::{Lanes, Network, Pass, Target, Weights};
use crate::problem::Input;
use crate::vector::{add_scaled, dot};
use bytemuck::cast_slice_mut;
use std::array::from_fn;
use std::cell::Cell;
use std::marker::PhantomData;
use wide::{f32x4, f64x2};

pub struct Cpu<'a, V> {
    /// The shape and the scales. The weights come with each call.
    network: &'a Network,
    terms: &'a [Term],
    work: &'a Cell<f64>,
    /// Layers below this keep the network's own weights, and calls leave them out.
    lowest: usize,
    precision: PhantomData<V>,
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
                        .filter(|&index| matrix[(row, index)] != 0.0)
                        .for_each(|index| add_scaled(residuals, matrix[(row, index)], output(index)));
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
                    .filter(|&(index, _)| matrix[(row, index)] != 0.0)
                    .for_each(|(index, sum)| add_scaled(sum, matrix[(row, index)], &seed));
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

impl<'a> Cpu<'a, f64x2> {
    pub fn double(network: &'a Network, terms: &'a [Term], work: &'a Cell<f64>) -> Self {
        Self { network, terms, work, lowest: 0, precision: PhantomData }
    }
}

impl<'a> Cpu<'a, f32x4> {
    /// Twice as fast, and precise enough for Adam. Residuals are still formed in f64.
    pub fn single(network: &'a Network, terms: &'a [Term], work: &'a Cell<f64>) -> Self {
        Self { network, terms, work, lowest: 0, precision: PhantomData }
    }
}

impl<V: Lanes> Cpu<'_, V> {
    pub fn last_layer_only(self) -> Self {
        Self { lowest: self.network.hidden().len(), ..self }
    }

    /// The first of the network's weights that calls are about.
    pub fn first_trained(&self) -> usize {
        self.network.layer(self.lowest).start
    }

    fn trained(&self) -> usize {
        self.network.weights.len() - self.first_trained()
    }

    fn sweep_work(&self, cost: fn(usize) -> usize) -> f64 {
        let of_term = |term: &Term| {
            let channels = term.channels(&self.network.domain).count();
            let passes = self.network.work(channels) + (cost(term.rule.rows()) * channels * 7 * self.trained()) as f64;
            let each = passes * (V::COUNT as f64 / f64x2::COUNT as f64) + term.rule.operator.state.work();
            each * term.points.len().next_multiple_of(BLOCK) as f64
        };
        self.terms.iter().map(of_term).sum()
    }

    pub fn gradient_work(&self) -> f64 {
        self.sweep_work(|_| 1)
    }

    /// The work of multiplying out JᵀJ.
    pub fn normal_work(&self) -> f64 {
        self.terms.iter().map(Term::entries).sum::<usize>() as f64 * (self.trained() as f64).powi(2)
    }

    /// Visits every block. `cost` gives the backward passes that a term with so many rows will take.
    fn sweep(&mut self, weights: &[f64], cost: fn(usize) -> usize, visit: &mut dyn FnMut(&mut Visit<V>)) {
        let network = self.network;
        let weights = Weights::new(network, &[&network.weights[..self.first_trained()], weights].concat());
        self.charge(self.sweep_work(cost));
        for term in self.terms {
            let (operator, rows) = (&term.rule.operator, term.rule.rows());
            let channels = term.channels(&network.domain);
            let blocks = |count| vec![[0.0; BLOCK]; count];
            let mut block = Visit {
                term,
                weights: &weights,
                pass: Pass::new(network, &channels, &operator.jets),
                lowest: self.lowest,
                registers: operator.state.registers(),
                factors: blocks(rows),
                residuals: blocks(rows),
                by_output: blocks(operator.rows),
                by_jet: blocks(operator.jets.len()),
            };
            for start in (0..term.points.len()).step_by(BLOCK) {
                block.forward(start);
                visit(&mut block);
            }
        }
    }

    fn all_residuals(&mut self, weights: &[f64]) -> Vec<f64> {
        let mut residuals = Vec::with_capacity(self.terms.iter().map(Term::entries).sum());
        self.sweep(weights, |_| 0, &mut |block| residuals.extend(block.residuals.as_flattened()));
        residuals
    }

    /// For each term, a column of weighted residuals per row, at the network's own weights.
    pub fn residuals_by_term(&mut self) -> Vec<Columns> {
        let residuals = self.all_residuals(&self.network.weights);
        let mut rest = &residuals[..];
        self.terms.iter().map(|term| term.columns(rest.split_off(..term.entries()).unwrap_or_default())).collect()
    }
}

impl<V: Lanes> Engine for Cpu<'_, V> {
    async fn gradient(&mut self, weights: &[f64]) -> (f64, Vec<f64>) {
        let (mut loss, mut sums, mut seeds) = (0.0, vec![V::of(0.0); weights.len()], Vec::new());
        self.sweep(weights, |_| 1, &mut |block| {
            loss += dot(block.residuals.as_flattened(), block.residuals.as_flattened());
            seeds.clone_from(&block.residuals);
            block.backward(seeds.iter().copied().enumerate(), &mut Target::Gradient(&mut sums));
        });
        (loss, sums.into_iter().map(|sum| 2.0 * sum.sum()).collect())
    }
}

impl<V: Lanes> LeastSquares for Cpu<'_, V> {
    async fn residuals(&mut self, weights: &[f64]) -> Vec<f64> {
        self.all_residuals(weights)
    }

    async fn pull_back(&mut self, weights: &[f64], residuals: &[f64]) -> Vec<f64> {
        let (mut sums, mut seeds) = (vec![V::of(0.0); weights.len()], residuals.as_chunks::<BLOCK>().0.iter().copied());
        self.sweep(weights, |_| 1, &mut |block| {
            block.backward(seeds.by_ref().take(block.residuals.len()).enumerate(), &mut Target::Gradient(&mut sums));
        });
        sums.into_iter().map(V::sum).collect()
    }

    async fn normal_equations(&mut self, weights: &[f64]) -> NormalEquations {
        let (mut sums, stride) = (Accumulator::<V>::new(weights.len()), Accumulator::<V>::STRIDE);
        self.sweep(weights, |rows| rows, &mut |block| {
            for row in 0..block.residuals.len() {
                sums.push(&block.residuals[row].clone(), |entries| {
                    block.backward([(row, [1.0; BLOCK])].into_iter(), &mut Target::Jacobian { entries, stride });
                    for column in entries.chunks_mut(stride).filter(|_| block.term.rule.stride() == 2) {
                        let lanes: &mut [V::Scalar] = cast_slice_mut(&mut column[..V::COUNT]);
                        for pair in lanes.as_chunks_mut::<2>().0 {
                            *pair = [pair[0].into() + pair[1].into(), 0.0].map(V::narrow);
                        }
                    }
                });
            }
        });
        self.charge(self.normal_work());
        sums.finish()
    }

    fn charge(&mut self, work: f64) {
        self.work.set(self.work.get() + work);
    }
}
