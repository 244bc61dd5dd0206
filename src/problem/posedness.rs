//! Checks before solving: that the region exists, that enough conditions hold, and that coefficients are finite.

use super::{Operator, Piece, Problem, Selector, Site, Statement};
use crate::error::{ProblemError, Result, require};
use crate::formula::{Jet, Node, Order, TIME, Uses};
use crate::sampling::{Point, Sequence};

const SAMPLE: usize = 512;

impl Problem {
    /// Refuses a problem that cannot have one solution, and says what to add or change.
    pub fn require_well_posed(&self) -> Result<()> {
        let interior = self.sample(Site::INTERIOR, &self.domain, SAMPLE, &mut Sequence::sobol(0));
        require!(
            !interior.is_empty(),
            "region",
            "No point of the domain passes these tests. Widen the region or the domain."
        );
        self.require_finite(&self.equations, &interior)?;
        let sites = self.boundary_sites();
        for (index, condition) in self.conditions.iter().enumerate() {
            let own: Vec<Site> = sites.iter().copied().filter(|site| site.condition == Some(index)).collect();
            require!(
                !own.is_empty() || matches!(condition.selector, Selector::Rest),
                &condition.path,
                "\"{}\" selects no stretch of the boundary. Check it, and any \"where\", against the domain and the region.",
                condition.text
            );
            for site in own {
                self.require_finite(&condition.holds, &self.sample(site, &self.domain, 64, &mut Sequence::sobol(0)))?;
                for statement in condition.holds.iter().filter(|_| !site.piece.bounds_space()) {
                    let has_normal = self.graph().uses(statement.residual, Uses::NORMAL);
                    require!(!has_normal, &statement.path, "normal and dn point in space, and this holds at one time.");
                }
            }
        }
        self.require_every_unknown()?;
        self.require_initial_conditions(&sites)?;
        self.require_boundary_conditions(&sites)
    }

    pub fn jets_of<'a>(&self, statements: impl IntoIterator<Item = &'a Statement>) -> Vec<Jet> {
        let graph = &mut *self.graph();
        let expanded: Vec<_> = statements.into_iter().map(|statement| graph.expand(statement.residual)).collect();
        graph.jets(&expanded)
    }

    /// How often the equations differentiate `unknown` along `axis`.
    pub fn order_along(&self, unknown: usize, axis: usize) -> usize {
        let own = self.jets_of(&self.equations).into_iter().filter(|jet| jet.unknown == unknown);
        own.map(|jet| jet.order.0[axis].into()).max().unwrap_or(0)
    }

    /// The values and rates that fix the state at one time.
    pub fn state_jets(&self) -> Vec<Jet> {
        let rates = |unknown| {
            (0..self.order_along(unknown, TIME) as u8).map(move |rate| Jet { unknown, order: Order([0, 0, 0, rate]) })
        };
        (0..self.unknowns.len()).flat_map(rates).collect()
    }

    pub fn jet_name(&self, jet: Jet) -> String {
        self.scope.borrow().jet_name(jet)
    }

    /// What holds at a boundary site.
    pub fn statements_at(&self, site: Site) -> &[Statement] {
        site.condition.map_or(&self.equations, |index| &self.conditions[index].holds)
    }

    fn require_finite(&self, statements: &[Statement], points: &[Point]) -> Result<()> {
        for statement in statements {
            // A formula such as if(x > 0, log(x), 0) is finite as a whole, so the whole is tested, on a few states.
            let operator = Operator::new(self, &[statement.residual]);
            let coefficients = operator.coefficients.at(points);
            let mut is_finite = vec![false; points.len()];
            for state in [0.37, 1.9, -0.6, 400.0] {
                let jets = vec![vec![state; points.len()]; operator.jets.len()];
                let residuals = operator.linearize(points.len(), &coefficients, &jets).residuals.remove(0);
                is_finite.iter_mut().zip(residuals).for_each(|(is_finite, value)| *is_finite |= value.is_finite());
            }
            if let Some(index) = is_finite.iter().position(|&is_finite| !is_finite) {
                let message = format!(
                    "\"{}\" is not finite at {}. Look for a division by zero, an overflow, or a root or logarithm of a \
                     negative number.",
                    statement.text,
                    self.domain.describe(points[index].at)
                );
                return Err(ProblemError::new(&statement.path, message));
            }
        }
        Ok(())
    }

    fn require_every_unknown(&self) -> Result<()> {
        let in_equations = self.jets_of(&self.equations);
        let in_conditions = self.jets_of(self.conditions.iter().flat_map(|condition| &condition.holds));
        for (unknown, name) in self.unknowns.iter().enumerate() {
            let is_used = in_equations.iter().any(|jet| jet.unknown == unknown);
            require!(is_used, "equations", "No equation contains {name}. Use it, or remove it from the unknowns.");
            let is_pinned = in_equations.iter().chain(&in_conditions).any(|&jet| jet == Jet::value(unknown));
            require!(
                is_pinned || self.order_along(unknown, TIME) > 0,
                "conditions",
                "Only derivatives of {name} appear, so any constant could be added to it. Give {name} a value on \
                 part of the boundary."
            );
        }
        Ok(())
    }

    fn require_initial_conditions(&self, sites: &[Site]) -> Result<()> {
        let Some((_, points)) = self.probes().iter().find(|(piece, _)| *piece == Piece::START) else { return Ok(()) };
        let starts = sites.iter().filter(|site| site.piece == Piece::START).filter_map(|site| site.condition);
        let starts: Vec<_> = starts.map(|index| &self.conditions[index]).collect();
        for jet in self.state_jets() {
            let mut is_given = vec![false; points.len()];
            for condition in starts.iter().filter(|condition| self.jets_of(&condition.holds).contains(&jet)) {
                is_given
                    .iter_mut()
                    .zip(self.covers(condition, Piece::START, points))
                    .for_each(|(is, covered)| *is |= covered);
            }
            if let Some(index) = is_given.iter().position(|&is_given| !is_given) {
                let (name, start) = (self.jet_name(jet), self.domain.ranges[TIME][0]);
                let what = if jet.is_value() { "value" } else { "velocity" };
                let place = if is_given.contains(&true) {
                    format!(" near {}", self.domain.describe(points[index].at))
                } else {
                    String::new()
                };
                let message = format!(
                    "The initial {what} {name} is missing{place}. Add a condition on \"t = {start}\" that holds \"{name} = ...\"."
                );
                return Err(ProblemError::new("conditions", message));
            }
        }
        Ok(())
    }

    /// The order of the system in space: the most derivatives that a pairing of equations with unknowns can collect.
    fn order_in_space(&self) -> usize {
        let count = self.unknowns.len();
        // best[set] is the best pairing of the first equations with that set of unknowns.
        let mut best: Vec<Option<usize>> = vec![None; 1 << count];
        best[0] = Some(0);
        let jets: Vec<Vec<Jet>> = self.equations.iter().map(|equation| self.jets_of([equation])).collect();
        for set in 0..(1usize << count) - 1 {
            for jet in jets[set.count_ones() as usize].iter().filter(|jet| set & 1 << jet.unknown == 0) {
                let order = jet.order.axes().filter(|&axis| axis != TIME).count();
                let next = set | 1 << jet.unknown;
                best[next] = best[next].max(best[set].map(|total| total + order));
            }
        }
        best[(1 << count) - 1].unwrap_or(0)
    }

    /// Whether any second derivative across the boundary has a coefficient at each point. Where none has, as on the
    /// axis of x u_xx + u_x, the equation needs no condition.
    fn is_second_order_across(&self, points: &[Point]) -> Vec<bool> {
        let mut is_second_order = vec![false; points.len()];
        for equation in &self.equations {
            for jet in self.jets_of([equation]) {
                let &[a @ 0..TIME, b @ 0..TIME] = &jet.order.axes().collect::<Vec<_>>()[..] else { continue };
                let expanded = self.graph().expand(equation.residual);
                let slope = self.graph().partial(expanded, Node::Unknown(jet));
                let slopes = self.program(&[slope]).on(&|_| 0.37, points).remove(0);
                for ((is, point), slope) in is_second_order.iter_mut().zip(points).zip(slopes) {
                    *is |= slope * point.normal[a] * point.normal[b] != 0.0;
                }
            }
        }
        is_second_order
    }

    /// On a line, conditions are counted over both ends, as a cantilever needs. Otherwise each stretch of boundary
    /// needs one for every second-order equation.
    fn require_boundary_conditions(&self, sites: &[Site]) -> Result<()> {
        let (order, is_line) = (self.order_in_space(), self.domain.space_axes().len() == 1);
        let (mut total, mut excused, mut barest) = (0, 0, None);
        let has_second_order =
            self.jets_of(&self.equations).iter().any(|jet| jet.order.total() == 2 && jet.order.0[TIME] == 0);
        for (piece, points) in self.probes().iter().filter(|(piece, _)| self.is_wall(*piece)) {
            let points = &points[..points.len().min(SAMPLE)];
            let mut counts = vec![0; points.len()];
            for index in sites.iter().filter(|site| site.piece == *piece).filter_map(|site| site.condition) {
                let condition = &self.conditions[index];
                for (count, is_covered) in counts.iter_mut().zip(self.covers(condition, *piece, points)) {
                    *count += usize::from(is_covered) * condition.holds.len();
                }
            }
            let Some((index, &fewest)) = counts.iter().enumerate().min_by_key(|&(_, count)| count) else { continue };
            total += fewest;
            if has_second_order && !self.is_second_order_across(&points[index..=index])[0] {
                excused += 1;
            } else if barest.is_none_or(|(count, _)| fewest < count) {
                barest = Some((fewest, points[index]));
            }
        }
        let Some((fewest, point)) = barest else { return Ok(()) };
        // A line that a region cuts can have more ends than pieces, so it is counted end by end.
        let by_total = is_line && self.region.is_box();
        let (found, needed) =
            if by_total { (total + excused, order) } else { (fewest, if has_second_order { order / 2 } else { 0 }) };
        let lack = if fewest == 0 { "has no condition" } else { "has too few conditions" };
        require!(
            found >= needed,
            "conditions",
            "The boundary at {} {lack}: the equations need {needed} {}, and there are {found}. Add one there, or use \
             \"on\": \"rest\".",
            self.domain.describe(point.at),
            if by_total { "over both ends" } else { "at each point" }
        );
        Ok(())
    }
}
