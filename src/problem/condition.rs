//! Conditions, and which boundary points each one selects.

use super::level::Level;
use super::region::Piece;
use super::spec::ConditionSpec;
use super::{Problem, Program, Statement};
use crate::error::{ProblemError, Result, require};
use crate::formula::{AXIS_NAMES, Id, Node, Uses};
use crate::json::OneOrMany;
use crate::limits;
use crate::sampling::Point;

/// How near an `on` surface a boundary point must be, as a share of the box.
const ON: f64 = 1e-7;

#[derive(Clone, Debug)]
pub enum Selector {
    Surface(Box<Level>),
    Boundary,
    Rest,
    /// The low face of this axis, joined to the high one.
    Periodic(usize),
}

/// One entry of `on` or `periodic`, with what holds there.
#[derive(Clone, Debug)]
pub struct Condition {
    /// The path of the entry.
    pub path: String,
    pub text: String,
    pub selector: Selector,
    /// The test in `where`, and its program.
    pub(super) test: Option<Id>,
    narrowing: Option<Program>,
    pub holds: Vec<Statement>,
}

fn entries<'a>(list: &'a Option<OneOrMany<String>>, path: &str, key: &str) -> Result<Vec<(&'a String, String)>> {
    let entries = list.as_ref().map(|list| list.entries(&format!("{path}.{key}"))).unwrap_or_default();
    require!(
        !entries.is_empty(),
        path,
        "\"{key}\" is missing or empty. A condition has \"on\" and \"holds\", or \"periodic\"."
    );
    let limit = limits::CONDITIONS;
    require!(entries.len() <= limit, path, "\"{key}\" has {} entries, and the limit is {limit}.", entries.len());
    Ok(entries)
}

impl Problem {
    pub(super) fn read_condition(&self, spec: &ConditionSpec, path: &str) -> Result<Vec<Condition>> {
        if spec.periodic.is_some() {
            let is_alone = spec.on.is_none() && spec.holds.is_none() && spec.r#where.is_none();
            require!(is_alone, path, "\"periodic\" stands alone. Put \"on\" and \"holds\" in another condition.");
            let periodic = |(name, path): (&String, String)| {
                let Some(&axis) = self.domain.space_axes().iter().find(|&&axis| AXIS_NAMES[axis] == name) else {
                    return Err(ProblemError::new(path, format!("\"{name}\" is not a space axis of the domain.")));
                };
                let text = format!("periodic in {name}");
                Ok(Condition {
                    path,
                    text,
                    selector: Selector::Periodic(axis),
                    test: None,
                    narrowing: None,
                    holds: Vec::new(),
                })
            };
            return entries(&spec.periodic, path, "periodic")?.into_iter().map(periodic).collect();
        }
        let places = entries(&spec.on, path, "on")?;
        let holds = entries(&spec.holds, path, "holds")?.into_iter().map(|(text, path)| self.statement(text, path));
        let holds: Vec<Statement> = holds.collect::<Result<_>>()?;
        let scope = &mut *self.scope.borrow_mut();
        let mut chosen = None;
        if let Some(text) = &spec.r#where {
            let path = format!("{path}.where");
            let test = scope.test(text, &path)?;
            require!(
                !scope.graph.uses(test, Uses::UNKNOWN),
                path,
                "\"where\" picks places, so it cannot use an unknown."
            );
            chosen = Some(test);
        }
        let narrowing = chosen.map(|test| Program::new(&mut scope.graph, &self.fields, &[test]));
        let condition = |(text, path): (&String, String)| {
            let selector = match text.trim() {
                "boundary" => Selector::Boundary,
                "rest" => Selector::Rest,
                _ => {
                    require!(
                        text.contains('='),
                        path,
                        "\"{text}\" names no boundary. Use an equality such as x = 0, or \"boundary\", or \"rest\"."
                    );
                    let difference = scope.equation(text, &path)?;
                    scope.require_known(difference, &path)?;
                    Selector::Surface(Level::new(&mut scope.graph, &self.fields, &self.domain, difference).into())
                }
            };
            Ok(Condition {
                path,
                text: text.clone(),
                selector,
                test: chosen,
                narrowing: narrowing.clone(),
                holds: holds.clone(),
            })
        };
        places.into_iter().map(condition).collect()
    }

    /// `root` on a flat face.
    pub fn with_normal(&self, root: Id, normal: [f64; 3]) -> Id {
        self.graph().rewrite(root, &mut |graph, node| {
            if let Node::Normal(axis) = node { Some(graph.number(normal[axis])) } else { None }
        })
    }

    pub fn is_periodic(&self, axis: usize) -> bool {
        self.conditions.iter().any(|condition| matches!(condition.selector, Selector::Periodic(own) if own == axis))
    }

    /// Whether `piece` bounds the region in space. Faces that are joined do not.
    pub fn is_wall(&self, piece: Piece) -> bool {
        piece.bounds_space() && !matches!(piece, Piece::Face { axis, .. } if self.is_periodic(axis))
    }

    /// Whether `condition` applies at each of `points`, which lie on `piece`.
    pub fn covers(&self, condition: &Condition, piece: Piece, points: &[Point]) -> Vec<bool> {
        let mut covered = match &condition.selector {
            Selector::Surface(level) => level.offsets(points).iter().map(|(distance, _)| distance.abs() < ON).collect(),
            Selector::Boundary | Selector::Rest => vec![self.is_wall(piece); points.len()],
            &Selector::Periodic(axis) => vec![piece == Piece::Face { axis, side: 0 }; points.len()],
        };
        let mut narrow =
            |keeps: &mut dyn Iterator<Item = bool>| covered.iter_mut().zip(keeps).for_each(|(is, keep)| *is &= keep);
        if matches!(condition.selector, Selector::Rest) {
            for other in self.conditions.iter().filter(|other| !matches!(other.selector, Selector::Rest)) {
                narrow(&mut self.covers(other, piece, points).into_iter().map(|is_taken| !is_taken));
            }
        }
        if let Some(narrowing) = &condition.narrowing {
            narrow(&mut narrowing.at(points)[0].iter().map(|&holds| holds != 0.0));
        }
        covered
    }
}
