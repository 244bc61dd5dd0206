//! The CPU engine as optimisers see it. It hands shards to whichever helpers are free, and gives the same bits with any.

use super::shards::{Question, Shards, Share, add_in_pairs};
use super::{Cpu, Duty, Engine, LeastSquares, NormalEquations};
use std::cell::Cell;
use std::pin::Pin;

pub type Pending<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// Other threads or workers, each with a [`Helper`].
pub trait Crew {
    /// How many are ready. Until the next call, their numbers stay the same.
    fn muster(&self) -> Pending<'_, usize>;

    /// Sends the message at once. The answer is None if that helper has left.
    fn send(&self, helper: usize, message: Vec<u8>) -> Pending<'_, Option<Vec<f64>>>;
}

#[derive(Default)]
pub struct Helper(Option<Share>);

impl Helper {
    /// A message is a new share, if there is one, and a question.
    pub fn answer(&mut self, message: &[u8]) -> Option<Vec<f64>> {
        let (share, question): (Option<Share>, Question) = postcard::from_bytes(message).ok()?;
        self.0 = share.or(self.0.take());
        Some(self.0.as_mut()?.answer(&question))
    }
}

pub struct Team<'a> {
    cpu: Cpu<'a>,
    duty: Duty,
    shards: Shards,
    work: &'a Cell<f64>,
    crew: Option<&'a dyn Crew>,
    /// This one and its helpers, once they have their shares.
    members: Option<usize>,
}

impl<'a> Team<'a> {
    /// `duty` is what most of its time will go to.
    pub fn new(cpu: Cpu<'a>, duty: Duty, work: &'a Cell<f64>, crew: Option<&'a dyn Crew>) -> Self {
        Self { shards: Shards::new(cpu, duty), cpu, duty, work, crew, members: None }
    }

    async fn ask(&mut self, duty: Duty, weights: &[f64], trial: &[f64]) -> Vec<f64> {
        self.charge(self.shards.work(self.cpu, duty));
        let (question, count) = (Question { duty, weights: weights.into(), trial: trial.into() }, self.shards.count());
        let is_new = self.members.is_none();
        let members = match (self.members, self.crew) {
            (Some(members), _) => members,
            (None, Some(crew)) if count > 1 => count.min(1 << (1 + crew.muster().await).ilog2()),
            _ => 1,
        };
        self.members = Some(members);
        let shards_of = |member: usize| member * count / members..(member + 1) * count / members;
        let send = |member: usize| {
            let share = is_new.then(|| self.shards.share(self.cpu, shards_of(member)));
            Some(self.crew?.send(member - 1, postcard::to_allocvec(&(share, &question)).ok()?))
        };
        let pending: Vec<_> = (1..members).map(send).collect();
        let mut parts = vec![self.shards.answer(self.cpu, &question, shards_of(0))];
        for (pending, member) in pending.into_iter().zip(1..) {
            let answer = if let Some(pending) = pending { pending.await } else { None };
            parts.push(answer.unwrap_or_else(|| self.shards.answer(self.cpu, &question, shards_of(member))));
        }
        add_in_pairs(0..members, &mut |member| std::mem::take(&mut parts[member]))
    }
}

impl Engine for Team<'_> {
    async fn gradient(&mut self, weights: &[f64]) -> (f64, Vec<f64>) {
        let duty = if self.duty == Duty::RoughGradient { self.duty } else { Duty::Gradient };
        let mut sums = self.ask(duty, weights, &[]).await;
        (sums.pop().unwrap_or(f64::NAN), sums.into_iter().map(|half| 2.0 * half).collect())
    }

    fn refine(&mut self) -> bool {
        std::mem::replace(&mut self.duty, Duty::Gradient) == Duty::RoughGradient
    }
}

impl LeastSquares for Team<'_> {
    async fn normal_equations(&mut self, weights: &[f64]) -> NormalEquations {
        NormalEquations::unpack(&self.ask(Duty::NormalEquations, weights, &[]).await, weights.len())
    }

    async fn probe(&mut self, weights: &[f64], trial: &[f64]) -> (f64, Vec<f64>) {
        let mut sums = self.ask(Duty::Residuals, weights, trial).await;
        (sums.pop().unwrap_or(f64::NAN), sums)
    }

    fn charge(&mut self, work: f64) {
        self.work.update(|spent| spent + work);
    }
}
