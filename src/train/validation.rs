//! Judges networks on points that none of them trains on.

use super::collocation::{Collocation, Counts};
use super::group::Group;
use super::monitor::Monitor;
use crate::engine::{Cpu, Term};
use crate::formula::{Columns, Jet, TIME};
use crate::network::Network;
use crate::problem::{Piece, Surface};
use crate::sampling::{Point, Stream};
use crate::settings::Sampling;
use crate::solution::TermResidual;
use crate::vector::dot;

/// A network with its residuals on the validation points.
#[derive(Clone, Debug)]
pub struct Judged {
    pub network: Network,
    /// The root of the loss. Infinite if the loss is not finite.
    pub residual: f64,
    pub terms: Vec<TermResidual>,
}

pub struct Validation {
    pub terms: Vec<Term>,
}

impl Validation {
    pub fn new(collocation: &Collocation, monitor: &Monitor, stream: &mut Stream) -> Self {
        let count = if collocation.within.axes.len() == 1 { 1024 } else { 4096 };
        let terms = collocation.terms(Counts::around(count), Sampling::Sobol, stream);
        monitor.charge(Collocation::work_of(&terms));
        Self { terms }
    }

    pub fn reweigh(&mut self, collocation: &Collocation) {
        collocation.groups.iter().zip(&mut self.terms).for_each(|(group, term)| collocation.weigh(group, term));
    }

    /// The same places, each at the nearest of these shares of the time.
    pub fn at_times(&self, collocation: &Collocation, shares: &[f64]) -> Self {
        let times: Vec<f64> = shares.iter().map(|&share| collocation.within.along(TIME, share)).collect();
        let nearest = |point: &Point| {
            point.at_time(times[times.partition_point(|&time| time < point.at[TIME]).min(times.len() - 1)])
        };
        let moved = |(group, term): (&Group, &Term)| match group.site.piece {
            Piece::START => term.clone(),
            _ => collocation.term_at(group, term.points.iter().map(nearest).collect()),
        };
        Self { terms: collocation.groups.iter().zip(&self.terms).map(moved).collect() }
    }

    /// The same, without the points at which `surface` has no value.
    pub fn where_solved(&self, surface: &dyn Surface) -> Self {
        let solved = |term: &Term| {
            let values = surface.jets(&[Jet::value(0)], (&term.points).into()).remove(0);
            let has_value =
                |&index: &usize| !values[index].is_nan() && !values[index ^ (term.rule.stride() - 1)].is_nan();
            term.select(&(0..values.len()).filter(has_value).map(|index| (index, 1.0)).collect::<Vec<_>>())
        };
        Self { terms: self.terms.iter().map(solved).collect() }
    }

    pub fn judge(&self, collocation: &Collocation, network: &Network, monitor: &Monitor) -> Judged {
        let (residual, terms) =
            summarize(collocation, Cpu::new(network, &self.terms).residuals_by_term(monitor.meter()));
        Judged { network: network.clone(), residual, terms }
    }

    /// The root of the loss and each term's residual, for a solution of any form.
    pub fn assess(&self, collocation: &Collocation, surface: &dyn Surface) -> (f64, Vec<TermResidual>) {
        let rows = |term: &Term| {
            let mut rows = term.linearize(surface).residuals;
            term.weigh(&mut rows);
            rows
        };
        summarize(collocation, self.terms.iter().map(rows).collect())
    }
}

fn summarize(collocation: &Collocation, residuals: Vec<Columns>) -> (f64, Vec<TermResidual>) {
    let (mut loss, mut terms) = (0.0, Vec::new());
    for (group, rows) in collocation.groups.iter().zip(residuals) {
        for (label, row) in group.labels.iter().zip(rows) {
            loss += dot(&row, &row);
            let residual = (dot(&row, &row) / collocation.penalty(group)).sqrt();
            TermResidual { path: label.path.clone(), name: label.name.clone(), residual }.merge_into(&mut terms);
        }
    }
    (if loss.is_finite() { loss.sqrt() } else { f64::INFINITY }, terms)
}
