//! Makes weighted terms of the loss from points, over the domain or one window of its time.

use super::group::Group;
use super::scales::Scales;
use crate::engine::Term;
use crate::error::{Result, require};
use crate::formula::BLOCK;
use crate::json::OneOrMany;
use crate::limits;
use crate::problem::{Domain, Input, Piece, Problem, Surface};
use crate::sampling::{Point, Sequence, Stream};
use crate::settings::{PointSettings, Sampling, Settings};

pub struct Collocation<'a> {
    pub problem: &'a Problem,
    pub settings: &'a Settings,
    pub within: Domain,
    /// The equations come first.
    pub groups: Vec<Group>,
    pub scales: Scales,
    earlier: &'a dyn Surface,
}

/// How many points to draw. Those for `boundary` and `initial` are shared among their groups.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counts {
    pub interior: usize,
    pub boundary: usize,
    pub initial: usize,
}

impl Counts {
    pub fn around(interior: usize) -> Self {
        Self { interior, boundary: interior / 4, initial: interior / 8 }
    }

    pub fn times(self, factor: usize) -> Self {
        Self { interior: factor * self.interior, boundary: factor * self.boundary, initial: factor * self.initial }
    }
}

impl<'a> Collocation<'a> {
    pub fn new(problem: &'a Problem, settings: &'a Settings, within: Domain, earlier: Option<&'a dyn Surface>) -> Self {
        let groups = Group::all(problem, earlier.is_some());
        let earlier = earlier.unwrap_or(&|_| f64::NAN);
        let sample = |group| (group, draw(problem, &within, group, 256, &mut Sequence::sobol(0)));
        let scales = Scales::estimate(problem, &within, &groups.iter().map(sample).collect::<Vec<_>>(), earlier);
        Self { problem, settings, within, groups, scales, earlier }
    }

    fn asked(&self) -> PointSettings {
        self.settings.points.clone().unwrap_or_default()
    }

    /// The sampling in the settings, or `otherwise`.
    pub fn sampling(&self, otherwise: Sampling) -> Sampling {
        let asked = self.asked();
        asked.sampling.unwrap_or(if let Some(OneOrMany::Many(_)) = asked.interior { Sampling::Grid } else { otherwise })
    }

    /// The counts in the settings, with `interior` and counts that suit it for those that are not there.
    pub fn counts(&self, interior: usize) -> Counts {
        let asked = self.asked();
        let given = asked.interior.map(|counts| counts.entries("").iter().map(|(count, _)| **count).product());
        let usual = Counts::around(given.unwrap_or(interior.next_multiple_of(BLOCK)));
        Counts {
            boundary: asked.boundary.unwrap_or(usual.boundary),
            initial: asked.initial.unwrap_or(usual.initial),
            ..usual
        }
    }

    /// Refuses points whose coefficients would not fit in memory.
    pub fn require_room(&self) -> Result<()> {
        let (counts, usual) = (self.counts(0), Counts::around(8192));
        let numbers = |group: &Group| {
            let points = self.count_for(group, counts).max(self.count_for(group, usual)) * group.rule.stride();
            points as f64
                * (group.rule.operator.inputs.iter().filter(|input| matches!(input, Input::Coefficient(_))).count()
                    + group.rule.rows()) as f64
        };
        let (numbers, limit) = (self.groups.iter().map(numbers).sum::<f64>(), limits::POINT_NUMBERS);
        require!(
            numbers <= limit as f64,
            "points",
            "The formulas need {numbers} numbers at these points, and the limit is {limit}. Use fewer points."
        );
        Ok(())
    }

    /// The settings that ask for these points.
    pub fn describe(&self, counts: Counts, sampling: Sampling) -> PointSettings {
        PointSettings {
            interior: self.asked().interior.or(Some(OneOrMany::One(counts.interior))),
            boundary: Some(counts.boundary.max(1)),
            initial: self.within.has_time().then_some(counts.initial.max(1)),
            sampling: Some(sampling),
        }
    }

    /// A group's part of `counts`. It fills whole blocks, unless the settings give the count.
    pub fn count_for(&self, group: &Group, counts: Counts) -> usize {
        let asked = if group.site.piece.bounds_space() { self.asked().boundary } else { self.asked().initial };
        self.part_of(group, counts, asked.is_some())
    }

    /// A group's part of a batch with about this many points inside.
    pub fn batch_for(&self, group: &Group, interior: usize) -> usize {
        self.part_of(group, Counts::around(interior.next_multiple_of(BLOCK)), false)
    }

    fn part_of(&self, group: &Group, counts: Counts, is_exact: bool) -> usize {
        let piece = group.site.piece;
        let peers = self.groups.iter().filter(|other| {
            other.site.piece != Piece::Interior && other.site.piece.bounds_space() == piece.bounds_space()
        });
        let total = if piece.bounds_space() { counts.boundary } else { counts.initial };
        match piece {
            Piece::Interior => counts.interior,
            Piece::Face { .. } if piece.dimension(&self.within) == 0 => 1,
            _ if is_exact => total.div_ceil(peers.count()),
            _ => (total / peers.count()).max(1).next_multiple_of(BLOCK),
        }
    }

    /// One term for each group. Adaptive sampling starts from Sobol points.
    pub fn terms(&self, counts: Counts, sampling: Sampling, stream: &mut Stream) -> Vec<Term> {
        let term = |group: &Group| {
            let mut sequence = if sampling == Sampling::Random {
                Sequence::random(stream.word())
            } else {
                Sequence::sobol(stream.word())
            };
            let count = self.count_for(group, counts);
            let mut points = if sampling == Sampling::Grid { self.grid(group, count) } else { Vec::new() };
            // A coarse grid can miss a narrow condition, which must hold all the same.
            if points.is_empty() {
                points = draw(self.problem, &self.within, group, count, &mut sequence);
            }
            let term = self.term_at(group, points);
            if sampling == Sampling::Grid { self.without_singular_points(term) } else { term }
        };
        self.groups.iter().map(term).collect()
    }

    pub fn term_at(&self, group: &Group, points: Vec<Point>) -> Term {
        let coefficients = group.rule.operator.coefficients.on(self.earlier, &points);
        let mut term = Term { rule: group.rule.clone(), points, coefficients, weights: Vec::new() };
        self.weigh(group, &mut term);
        term
    }

    /// Grid points land on edges and axes, where a coefficient such as 1/x has no value.
    fn without_singular_points(&self, term: Term) -> Term {
        let is_regular = |&index: &usize| term.coefficients.iter().all(|column| !column[index].is_infinite());
        term.select(&(0..term.points.len()).filter(is_regular).map(|index| (index, 1.0)).collect::<Vec<_>>())
    }

    /// A cut has no grid, so this gives it no points.
    fn grid(&self, group: &Group, count: usize) -> Vec<Point> {
        let (piece, asked) = (group.site.piece, self.asked());
        let mut counts =
            [(count as f64).powf(1.0 / piece.dimension(&self.within).max(1) as f64).round().max(2.0) as usize; 4];
        let has_own_count =
            piece != Piece::Interior && if piece.bounds_space() { asked.boundary } else { asked.initial }.is_some();
        if let (Some(OneOrMany::Many(per_axis)), false) = (asked.interior, has_own_count) {
            self.within.axes.iter().zip(per_axis).for_each(|(&axis, count)| counts[axis] = count);
        }
        let points = if let Piece::Cut(_) = piece {
            Vec::new()
        } else {
            self.problem.sample_grid(group.site, &self.within, counts)
        };
        group.with_partners(self.problem, points)
    }

    /// Sets the weights that make a term its penalty times the mean square of its scaled residual.
    pub fn weigh(&self, group: &Group, term: &mut Term) {
        let factor = (self.penalty(group) * term.rule.stride() as f64 / term.points.len() as f64).sqrt();
        term.weights = self.scales.row_weights(self.problem, &term.rule, &term.points, &term.coefficients);
        term.weights.iter_mut().flatten().for_each(|weight| *weight *= factor);
    }

    pub fn penalty(&self, group: &Group) -> f64 {
        let penalties = self.settings.weights.unwrap_or_default();
        match group.site.piece {
            Piece::Interior => None,
            piece if piece.bounds_space() => penalties.boundary,
            _ => penalties.initial,
        }
        .unwrap_or(1.0)
    }

    /// The cost of drawing `terms`.
    pub fn work_of(terms: &[Term]) -> f64 {
        let each =
            |term: &Term| 2500.0 + term.rule.operator.coefficients.work() + 2.0 * term.rule.operator.state.work();
        terms.iter().map(|term| term.points.len() as f64 * each(term)).sum()
    }
}

fn draw(problem: &Problem, within: &Domain, group: &Group, count: usize, sequence: &mut Sequence) -> Vec<Point> {
    group.with_partners(problem, problem.sample(group.site, within, count, sequence))
}
