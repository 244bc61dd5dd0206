//! The parts of the loss: the equations, and each condition on each piece of boundary.

use crate::engine::{Coupling, Rule};
use crate::formula::{AXIS_NAMES, Id, Jet, Node};
use crate::problem::{Operator, Piece, Problem, Selector, Site};
use crate::sampling::Point;
use std::rc::Rc;

/// Names one row of a group in reports.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub path: String,
    pub name: String,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub site: Site,
    pub residuals: Vec<Id>,
    pub labels: Vec<Label>,
    pub rule: Rc<Rule>,
}

impl Group {
    fn new(problem: &Problem, site: Site, rows: Vec<(Id, Label)>, coupling: Coupling) -> Self {
        let (residuals, labels): (Vec<Id>, Vec<Label>) = rows.into_iter().unzip();
        Self { rule: Rc::new(Rule { operator: Operator::new(problem, &residuals), coupling }), site, residuals, labels }
    }

    /// The equations, then the conditions. If `continues`, the start is tied to an earlier solution instead of to the
    /// problem's initial conditions.
    pub fn all(problem: &Problem, continues: bool) -> Vec<Self> {
        let sites = problem.boundary_sites().into_iter().filter(|site| !(continues && site.piece == Piece::START));
        let mut groups: Vec<Self> =
            [Site::INTERIOR].into_iter().chain(sites).map(|site| Self::at(problem, site)).collect();
        if continues {
            let row = |jet: Jet| {
                let label =
                    Label { path: "conditions".into(), name: format!("{} between windows", problem.jet_name(jet)) };
                let graph = &mut *problem.graph();
                let (new, old) = (graph.insert(Node::Unknown(jet)), graph.insert(Node::Earlier(jet)));
                (graph.subtract(new, old), label)
            };
            let rows = problem.state_jets().into_iter().map(row).collect();
            groups.push(Self::new(problem, Site::whole(Piece::START), rows, Coupling::None));
        }
        groups.retain(|group| !group.residuals.is_empty());
        groups
    }

    fn at(problem: &Problem, site: Site) -> Self {
        let condition = site.condition.map(|index| &problem.conditions[index]);
        if let Some((condition, &Selector::Periodic(axis))) =
            condition.map(|condition| (condition, &condition.selector))
        {
            // The value must match across the faces, and so must the slope if the equations are of second order.
            let joined = |unknown| {
                [Jet::value(unknown), Jet::value(unknown).along(axis)]
                    .into_iter()
                    .take(problem.order_along(unknown, axis).max(1))
            };
            let row = |jet: Jet| {
                let name = format!("{} periodic in {}", problem.jet_name(jet), AXIS_NAMES[axis]);
                (problem.graph().insert(Node::Unknown(jet)), Label { path: condition.path.clone(), name })
            };
            return Self::new(
                problem,
                site,
                (0..problem.unknowns.len()).flat_map(joined).map(row).collect(),
                Coupling::Pairs,
            );
        }
        let source = if problem.is_manufactured { " + source" } else { "" };
        let place = condition.map_or(source.into(), |condition| format!("{source} on {}", condition.text));
        let statements = problem.statements_at(site).iter();
        let rows = statements
            .map(|own| (own.residual, Label { path: own.path.clone(), name: format!("{}{place}", own.text) }));
        Self::new(problem, site, rows.collect(), Coupling::None)
    }

    /// `points` of the site, each followed by its image on the opposite face if the group is periodic.
    pub fn with_partners(&self, problem: &Problem, points: Vec<Point>) -> Vec<Point> {
        let (Coupling::Pairs, Piece::Face { axis, .. }) = (&self.rule.coupling, self.site.piece) else { return points };
        let pair = |point: Point| {
            let mut partner = point;
            partner.at[axis] = problem.domain.ranges[axis][1];
            [point, partner]
        };
        points.into_iter().flat_map(pair).collect()
    }
}
