//! The points that one network trains on.

use super::collocation::{Collocation, Counts};
use super::group::Group;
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
/// Batches come from this many points inside, if the settings choose the points and not their count.
const BATCHED_POINTS: usize = 4096;

pub struct TrainingPoints {
    pub terms: Vec<Term>,
    pub sampling: Sampling,
    pub counts: Counts,
    pool: Vec<Term>,
    /// The points that the settings choose, if `terms` is a batch of them.
    chosen: Vec<Term>,
    /// The monitor's work at which either is next redrawn.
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
            chosen: Vec::new(),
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
            self.pool = self.draw_pool(collocation, counts.times(factor), monitor, stream);
        }
        self.terms = resample_all(
            collocation,
            network,
            &self.pool,
            &|group| collocation.count_for(group, counts),
            monitor,
            stream,
        );
    }

    /// About `interior` points inside, and their share of the rest. If the settings choose points, these are some of them.
    pub fn draw_batch(
        &mut self,
        collocation: &Collocation,
        network: &Network,
        interior: usize,
        monitor: &Monitor,
        stream: &mut Stream,
    ) {
        if collocation.settings.points.is_none() {
            return self.refresh(collocation, network, collocation.counts(interior), monitor, stream);
        }
        self.counts = collocation.counts(BATCHED_POINTS);
        let has_expired = self.sampling == Sampling::Adaptive && monitor.work() >= self.expiry;
        if std::mem::take(&mut self.is_outdated) || self.chosen.is_empty() || has_expired {
            self.chosen = self.draw_pool(collocation, self.counts, monitor, stream);
        }
        let count = |group: &Group| collocation.batch_for(group, interior);
        let thinned = |(group, pool): (&Group, &Term)| {
            resample(pool, &vec![1.0; pool.points.len() / pool.rule.stride()], POOL * count(group), stream)
        };
        let pool: Vec<Term> = collocation.groups.iter().zip(&self.chosen).map(thinned).collect();
        self.terms = resample_all(collocation, network, &pool, &count, monitor, stream);
    }

    fn draw_pool(
        &mut self,
        collocation: &Collocation,
        counts: Counts,
        monitor: &Monitor,
        stream: &mut Stream,
    ) -> Vec<Term> {
        // The last ones go first, so that memory never holds both.
        (self.pool, self.chosen) = Default::default();
        let pool: Vec<Term> =
            collocation.terms(counts, self.sampling, stream).into_iter().map(in_curve_order).collect();
        let cost = Collocation::work_of(&pool);
        monitor.charge(cost);
        self.expiry = monitor.work() + POOL_LIFE * cost;
        pool
    }

    /// What it trains on: not only the last batch, if the settings choose the points.
    pub fn all(&self) -> &[Term] {
        if self.chosen.is_empty() { &self.terms } else { &self.chosen }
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

/// Each group's `count` of points from its pool, with an appeal of |r|/mean|r| + 1. Their sum of squares then has less
/// noise than an even choice's.
fn resample_all(
    collocation: &Collocation,
    network: &Network,
    pools: &[Term],
    count: &dyn Fn(&Group) -> usize,
    monitor: &Monitor,
    stream: &mut Stream,
) -> Vec<Term> {
    let term = |((group, pool), residuals): ((&Group, &Term), Columns)| {
        let size = |index: usize| residuals.iter().map(|row| row[index] * row[index]).sum::<f64>().sqrt();
        let sizes: Vec<f64> = (0..pool.points.len()).step_by(pool.rule.stride()).map(size).collect();
        let mean = mean(&sizes);
        let appeal = sizes.iter().map(|size| if mean.is_normal() { size / mean + 1.0 } else { 1.0 });
        resample(pool, &appeal.collect::<Vec<_>>(), count(group), stream)
    };
    collocation
        .groups
        .iter()
        .zip(pools)
        .zip(Cpu::new(network, pools).residuals_by_term(monitor.meter()))
        .map(term)
        .collect()
}

/// `count` points of `pool`, each chosen with probability p proportional to its appeal and weighted by p^(−1/2), so that
/// their sum of squares estimates the whole pool's.
fn resample(pool: &Term, appeal: &[f64], count: usize, stream: &mut Stream) -> Term {
    select(
        pool,
        choose(appeal, count, stream.uniform())
            .into_iter()
            .map(|(index, probability)| (index, probability.sqrt().recip())),
    )
}
