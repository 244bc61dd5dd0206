//! The points that one network trains on.

use super::collocation::{Collocation, Counts};
use super::monitor::Monitor;
use crate::engine::{Cpu, Term};
use crate::formula::Columns;
use crate::limits;
use crate::network::Network;
use crate::sampling::{Point, Stream, choose, curve_order};
use crate::settings::Sampling;
use crate::vector::mean;

/// Adaptive points are chosen from this many times as many.
const POOL: usize = 4;
/// A pool is redrawn once training has cost this many times as much as drawing it.
const POOL_LIFE: f64 = 12.0;

pub struct TrainingPoints {
    pub terms: Vec<Term>,
    pub sampling: Sampling,
    pub counts: Counts,
    pool: Vec<Term>,
    /// The monitor's work at which the pool is next redrawn.
    expiry: f64,
    is_outdated: bool,
}

impl TrainingPoints {
    pub fn new(sampling: Sampling) -> Self {
        Self {
            terms: Vec::new(),
            sampling,
            counts: Counts::around(0),
            pool: Vec::new(),
            expiry: 0.0,
            is_outdated: true,
        }
    }

    /// Draws points if there are none or the counts changed. Adaptive points are chosen afresh every time.
    pub fn refresh(
        &mut self,
        collocation: &Collocation,
        network: &Network,
        counts: Counts,
        monitor: &Monitor,
        stream: &mut Stream,
    ) {
        let is_outdated = std::mem::take(&mut self.is_outdated);
        let is_new = std::mem::replace(&mut self.counts, counts) != counts || is_outdated;
        if self.sampling != Sampling::Adaptive {
            if is_new {
                self.terms = collocation.terms(counts, self.sampling, stream);
                monitor.charge(Collocation::work_of(&self.terms));
            }
            return;
        }
        let factor = POOL.min(limits::POINTS / counts.interior.max(counts.boundary).max(counts.initial)).max(1);
        if is_outdated || monitor.work() >= self.expiry || 2 * self.pool[0].points.len() < factor * counts.interior {
            self.pool = collocation
                .terms(counts.times(factor), Sampling::Sobol, stream)
                .into_iter()
                .map(in_curve_order)
                .collect();
            let cost = Collocation::work_of(&self.pool);
            monitor.charge(cost);
            self.expiry = monitor.work() + POOL_LIFE * cost;
        }
        let residuals = Cpu::new(network, &self.pool).residuals_by_term(monitor.meter());
        let term = |((group, pool), residuals)| resample(pool, residuals, collocation.count_for(group, counts), stream);
        self.terms = collocation.groups.iter().zip(&self.pool).zip(&residuals).map(term).collect();
    }

    /// Has the next refresh draw anew, since a change of scales has outdated the weights. Until then the points stay, for
    /// a run that ends here to show.
    pub fn outdate(&mut self) {
        self.is_outdated = true;
    }
}

/// The term at its points in curve order, with pairs kept together.
fn in_curve_order(term: Term) -> Term {
    let leaders: Vec<Point> = term.points.iter().copied().step_by(term.rule.stride()).collect();
    select(&term, curve_order(&leaders).into_iter().map(|index| (index, 1.0)))
}

/// The term at the chosen points or pairs, each with a factor on its weights.
fn select(term: &Term, chosen: impl Iterator<Item = (usize, f64)>) -> Term {
    let stride = term.rule.stride();
    term.select(
        &chosen
            .flat_map(|(index, factor)| (0..stride).map(move |member| (index * stride + member, factor)))
            .collect::<Vec<_>>(),
    )
}

/// `count` points of `pool`, each chosen with probability p proportional to |r|/mean|r| + 1 and weighted by p^(−1/2).
/// Their sum of squares then estimates the whole pool's, and with less noise than an even choice.
fn resample(pool: &Term, residuals: &Columns, count: usize, stream: &mut Stream) -> Term {
    let size = |index: usize| residuals.iter().map(|row| row[index] * row[index]).sum::<f64>().sqrt();
    let sizes: Vec<f64> = (0..pool.points.len()).step_by(pool.rule.stride()).map(size).collect();
    let mean = mean(&sizes);
    let appeal: Vec<f64> = sizes.iter().map(|size| if mean.is_normal() { size / mean + 1.0 } else { 1.0 }).collect();
    select(
        pool,
        choose(&appeal, count, stream.uniform())
            .into_iter()
            .map(|(index, probability)| (index, probability.sqrt().recip())),
    )
}
