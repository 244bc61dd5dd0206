//! Sums over the points, in shards whose bounds and order depend only on the job, and not on who computes them.

use super::normal::Jacobian;
use super::{Cpu, Duty, Term};
use crate::network::Network;
use crate::vector::add_scaled;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use wide::{f32x4, f64x2};

/// From each of these amounts of work, a sweep has twice as many shards. Less would not pay for a message.
const SPLITS: [f64; 2] = [8e6, 8e7];
/// A Jacobian of up to this many numbers is kept, which spares each probe a backward pass.
const KEPT_NUMBERS: usize = 8_000_000;

#[derive(Serialize, Deserialize)]
pub struct Question {
    pub duty: Duty,
    pub weights: Vec<f64>,
    /// For `Duty::Residuals`: the weights at which to take them. They are pulled back through the Jacobian at `weights`.
    pub trial: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct Shards {
    /// The first block of each shard, and the end of the last.
    bounds: Vec<usize>,
    keeps_jacobian: bool,
    /// For each shard, its Jacobian and the weights that it is for.
    #[serde(skip)]
    kept: Vec<(Jacobian, Vec<f64>)>,
}

/// Some shards with their points, for a helper.
#[derive(Serialize, Deserialize)]
pub struct Share {
    network: Network,
    /// A network's own serialisation leaves them out.
    weights: Vec<f64>,
    frozen: usize,
    terms: Vec<Term>,
    shards: Shards,
}

/// Adds halves, so that any worker with a half or a quarter of the parts forms a sum that the whole also forms.
pub fn add_in_pairs(parts: Range<usize>, part: &mut dyn FnMut(usize) -> Vec<f64>) -> Vec<f64> {
    if parts.len() == 1 {
        return part(parts.start);
    }
    let middle = parts.start + parts.len() / 2;
    let mut sums = add_in_pairs(parts.start..middle, part);
    add_scaled(&mut sums, 1.0, &add_in_pairs(middle..parts.end, part));
    sums
}

impl Shards {
    /// Shards that take about equal work for this duty.
    pub fn new(cpu: Cpu, duty: Duty) -> Self {
        let total = cpu.work(duty);
        let count = 1 << SPLITS.iter().filter(|&&least| total >= least).count();
        let bound = |shard: usize| {
            let mut left = total * shard as f64 / count as f64;
            let take = |term: &Term| {
                let each = cpu.block_work(term, duty);
                let blocks = ((left / each).round() as usize).min(term.blocks());
                left -= each * term.blocks() as f64;
                blocks
            };
            cpu.terms.iter().map(take).sum()
        };
        let rows: usize = cpu.terms.iter().map(Term::entries).sum();
        Self {
            bounds: (0..count).map(bound).chain([cpu.terms.iter().map(Term::blocks).sum()]).collect(),
            keeps_jacobian: rows.saturating_mul(cpu.trained()) <= KEPT_NUMBERS,
            kept: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn work(&self, cpu: Cpu, duty: Duty) -> f64 {
        let rows: usize = cpu.terms.iter().map(Term::entries).sum();
        cpu.work(duty)
            + match duty {
                Duty::Residuals if self.keeps_jacobian => 6.0 * (rows * cpu.trained()) as f64,
                Duty::Residuals => cpu.work(Duty::Gradient),
                _ => 0.0,
            }
    }

    pub fn share(&self, cpu: Cpu, shards: Range<usize>) -> Share {
        let bounds = &self.bounds[shards.start..=shards.end];
        let cut = |(term, points): (&Term, Range<usize>)| term.select(&points.map(|at| (at, 1.0)).collect::<Vec<_>>());
        Share {
            network: cpu.network.clone(),
            weights: cpu.network.weights.clone(),
            frozen: cpu.frozen,
            terms: cpu.parts(bounds[0]..bounds[shards.len()]).map(cut).collect(),
            shards: Self { bounds: bounds.iter().map(|bound| bound - bounds[0]).collect(), kept: Vec::new(), ..*self },
        }
    }

    pub fn answer(&mut self, cpu: Cpu, question: &Question, shards: Range<usize>) -> Vec<f64> {
        self.kept.resize_with(self.count(), Default::default);
        let Question { duty, weights, trial } = question;
        add_in_pairs(shards, &mut |shard| {
            let (blocks, (jacobian, at)) = (self.bounds[shard]..self.bounds[shard + 1], &mut self.kept[shard]);
            jacobian.is_kept = self.keeps_jacobian;
            match duty {
                Duty::RoughGradient => cpu.pull_back::<f32x4>(weights, None, blocks),
                Duty::Gradient => cpu.pull_back::<f64x2>(weights, None, blocks),
                Duty::NormalEquations => {
                    at.clone_from(weights);
                    cpu.normal_equations(weights, jacobian, blocks)
                }
                Duty::Residuals if jacobian.is_kept => {
                    // A helper that has left took this shard's Jacobian with it.
                    if at != weights {
                        at.clone_from(weights);
                        cpu.normal_equations(weights, jacobian, blocks.clone());
                    }
                    jacobian.pull_back(weights.len(), &cpu.residuals(trial, blocks))
                }
                Duty::Residuals => {
                    cpu.pull_back::<f64x2>(weights, Some(cpu.residuals(trial, blocks.clone()).as_chunks().0), blocks)
                }
            }
        })
    }
}

impl Share {
    pub fn answer(&mut self, question: &Question) -> Vec<f64> {
        self.network.weights.append(&mut self.weights);
        let cpu = Cpu { network: &self.network, terms: &self.terms, frozen: self.frozen };
        self.shards.answer(cpu, question, 0..self.shards.count())
    }
}
