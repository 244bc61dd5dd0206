//! Four searches of the unit cube. Each is a function of the scores so far, so it can stop and resume anywhere, and it
//! proposes whole batches, so the outcome does not depend on how many run at once.

use super::Design;
use super::process::Process;
use crate::sampling::Stream;
use crate::vector::ranking;
use serde::Deserialize;

/// Points among which the greatest expected improvement is sought. Half of them lie near the best so far.
const CANDIDATES: usize = 1200;
/// Hyperband's brackets at a third surviving: the starters, and the rungs after the first.
const BRACKETS: [(usize, u32); 3] = [(9, 2), (5, 1), (3, 0)];

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum SearchMethod {
    #[default]
    Bayesian,
    Random,
    Hyperband,
    Jaya,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    pub point: Vec<f64>,
    /// The stretch of a full training run to do, as shares of it.
    pub span: [f64; 2],
    /// The trial that did the stretch before.
    pub resumes: Option<usize>,
}

pub struct Search<'a> {
    pub method: SearchMethod,
    pub inputs: usize,
    /// In full training runs.
    pub budget: usize,
    pub batch: usize,
    pub seed: u64,
    /// Moves a point to the nearest that can be tried.
    pub snap: &'a dyn Fn(&[f64]) -> Vec<f64>,
}

impl Search<'_> {
    /// What to try next, after trials at `points` with `scores`: the rest of the current batch, or nothing at the end.
    pub fn propose(&self, points: &[Vec<f64>], scores: &[f64]) -> Vec<Proposal> {
        if self.method == SearchMethod::Hyperband {
            return self.hyperband(scores);
        }
        let (first, done) = (scores.len() / self.batch * self.batch, scores.len());
        let (mut stream, points, scores) =
            (Stream::new(self.seed, &format!("batch {first}")), &points[..first], &scores[..first]);
        let batch = match self.method {
            _ if done >= self.budget => Vec::new(),
            SearchMethod::Random => (0..self.batch).map(|_| self.anywhere(&mut stream)).collect(),
            _ if first == 0 => self.latin_hypercube(&mut stream),
            SearchMethod::Jaya => self.jaya(points, scores, &mut stream),
            _ => self.bayesian(points, scores, &mut stream),
        };
        let whole = |point| Proposal { point, span: [0.0, 1.0], resumes: None };
        batch.into_iter().take(self.budget.saturating_sub(first)).skip(done - first).map(whole).collect()
    }

    fn anywhere(&self, stream: &mut Stream) -> Vec<f64> {
        (self.snap)(&(0..self.inputs).map(|_| stream.uniform()).collect::<Vec<_>>())
    }

    fn latin_hypercube(&self, stream: &mut Stream) -> Design {
        let orders: Vec<Vec<usize>> = (0..self.inputs).map(|_| stream.shuffled(self.batch)).collect();
        let point = |member: usize| {
            (self.snap)(
                &orders
                    .iter()
                    .map(|order| (order[member] as f64 + stream.uniform()) / self.batch as f64)
                    .collect::<Vec<_>>(),
            )
        };
        (0..self.batch).map(point).collect()
    }

    fn bayesian(&self, points: &[Vec<f64>], scores: &[f64], stream: &mut Stream) -> Design {
        let (leader, mut batch) = (ranking(scores)[0], Design::new());
        let Some(mut process) = Process::fit(points, scores) else { return self.latin_hypercube(stream) };
        let mut best = scores[leader];
        let candidate = |index: usize| match index % 2 {
            0 => self.anywhere(stream),
            _ => {
                let reach = 0.3 * libm::exp(-4.0 * stream.uniform());
                (self.snap)(
                    &points[leader].iter().map(|at| (at + reach * stream.normal()).clamp(0.0, 1.0)).collect::<Vec<_>>(),
                )
            }
        };
        let candidates: Design = (0..CANDIDATES).map(candidate).collect();
        while batch.len() < self.batch {
            // A trial repeats exactly, so trying a point again would teach nothing.
            let loss = |own: &Vec<f64>| {
                if points.contains(own) || batch.contains(own) { 1.0 } else { -process.expected_improvement(own, best) }
            };
            let chosen = &candidates[ranking(&candidates.iter().map(loss).collect::<Vec<_>>())[0]];
            best = best.min(process.predict(chosen)[0]);
            process = process.believing(chosen);
            batch.push(chosen.clone());
        }
        batch
    }

    /// Rao (2016). Each member moves towards the best and away from the worst, and keeps the move if it gains.
    fn jaya(&self, points: &[Vec<f64>], scores: &[f64], stream: &mut Stream) -> Design {
        let fittest = |member: usize| {
            (member..scores.len())
                .step_by(self.batch)
                .fold(member, |best, own| if scores[own] < scores[best] { own } else { best })
        };
        let members: Vec<usize> = (0..self.batch).map(fittest).collect();
        let order = ranking(&members.iter().map(|&member| scores[member]).collect::<Vec<_>>());
        let [best, worst] = [0, self.batch - 1].map(|rank| &points[members[order[rank]]]);
        let moved = |&member: &usize| {
            let step = |(input, at): (usize, &f64)| {
                (at + stream.uniform() * (best[input] - at) - stream.uniform() * (worst[input] - at)).clamp(0.0, 1.0)
            };
            let point = (self.snap)(&points[member].iter().enumerate().map(step).collect::<Vec<_>>());
            if points.contains(&point) { self.anywhere(stream) } else { point }
        };
        members.iter().map(moved).collect()
    }

    /// Li et al. (2018), with as many brackets as the budget pays for. A batch is one rung of every bracket.
    fn hyperband(&self, scores: &[f64]) -> Vec<Proposal> {
        let (mut stream, mut left, mut rung) = (Stream::new(self.seed, "hyperband"), self.budget as f64, Vec::new());
        for (starters, rungs) in BRACKETS.into_iter().cycle() {
            let share = |rung: u32| 3f64.powi(rung as i32 - rungs as i32);
            let later: f64 =
                (1..=rungs).map(|rung| (starters / 3usize.pow(rung)) as f64 * (share(rung) - share(rung - 1))).sum();
            left -= starters as f64 * share(0) + later;
            if left < -1e-9 && !rung.is_empty() {
                break;
            }
            let start = |_| Proposal { point: self.anywhere(&mut stream), span: [0.0, share(0)], resumes: None };
            rung.push((0..starters).map(start).collect::<Vec<_>>());
        }
        let mut first = 0;
        loop {
            let batch = rung.concat();
            if batch.is_empty() || scores.len() < first + batch.len() {
                return batch.into_iter().skip(scores.len() - first).collect();
            }
            for bracket in &mut rung {
                let order = ranking(&scores[first..first + bracket.len()]).into_iter().take(bracket.len() / 3);
                let resume = |rank: usize| {
                    let Proposal { point, span: [_, done], .. } = bracket[rank].clone();
                    (done < 0.99).then(|| Proposal {
                        point,
                        span: [done, (3.0 * done).min(1.0)],
                        resumes: Some(first + rank),
                    })
                };
                (first, *bracket) = (first + bracket.len(), order.filter_map(resume).collect());
            }
        }
    }
}
