//! The names that a problem declares, and the kinds of formula that can be read against them.

use super::function::Unary;
use super::graph::{AXIS_NAMES, Graph, Id, Jet, Node, Order, TIME, Uses};
use super::lexer::is_name;
use super::lower::Value;
use super::parser::{Shape, Syntax, parse};
use crate::error::{ProblemError, Result, require};
use crate::limits;
use indexmap::IndexMap;

#[derive(Clone, Debug)]
pub struct Scope {
    pub graph: Graph,
    /// The axes of the domain, ascending.
    pub axes: Vec<usize>,
    pub(super) names: IndexMap<String, Value>,
}

impl Scope {
    /// Declares the names. Each field comes with whether it is held as its logarithm. Definitions may use each other in
    /// any order.
    pub fn new(
        axes: Vec<usize>,
        unknowns: &[String],
        fields: &[(&str, bool)],
        definitions: &[(&str, String)],
    ) -> Result<Self> {
        let mut scope = Self { graph: Graph::default(), axes, names: IndexMap::new() };
        let declared: Vec<(&str, String)> = (unknowns.iter().enumerate())
            .map(|(index, name)| (name.as_str(), format!("unknowns[{index}]")))
            .chain(fields.iter().map(|&(name, _)| (name, format!("fields.{name}"))))
            .chain(definitions.iter().map(|&(name, _)| (name, format!("define.{name}"))))
            .collect();
        scope.check_names(&declared)?;
        for (index, name) in unknowns.iter().enumerate() {
            let unknown = scope.graph.insert(Node::Unknown(Jet::value(index)));
            scope.names.insert(name.clone(), Value::Scalar(unknown));
        }
        for (index, &(name, is_logarithm)) in fields.iter().enumerate() {
            let leaf = scope.graph.insert(Node::Field(index, Order::default()));
            let field = if is_logarithm { scope.graph.unary(Unary::Exp, leaf) } else { leaf };
            scope.names.insert(name.into(), Value::Scalar(field));
        }
        let mut pending = IndexMap::new();
        for (name, text) in definitions {
            pending.insert(*name, parse(text).map_err(|error| error.at(&format!("define.{name}")))?);
        }
        for index in 0..pending.len() {
            scope.define(index, &pending, &mut Vec::new())?;
        }
        Ok(scope)
    }

    fn check_names(&self, declared: &[(&str, String)]) -> Result<()> {
        for (index, (name, path)) in declared.iter().enumerate() {
            require!(is_name(name), path, "\"{name}\" cannot be a name. Use a letter, then letters, digits or _.");
            require!(self.axis(name).is_none(), path, "\"{name}\" is already an axis of the domain. Rename it.");
            if let Some((_, first)) = declared[..index].iter().find(|(other, _)| other == name) {
                return Err(ProblemError::new(path, format!("\"{name}\" is already declared at {first}. Rename one.")));
            }
            if let Some((base, axes)) = split_suffix(name) {
                require!(
                    !(axes.iter().all(|axis| self.axes.contains(axis)) && declared.iter().any(|(n, _)| *n == base)),
                    path,
                    "Both {base} and {name} are declared, so {name} could also be a derivative of {base}. Rename one."
                );
            }
        }
        Ok(())
    }

    /// Defines entry `index`, after the definitions that it uses. `trail` holds those waiting for it.
    fn define(&mut self, index: usize, all: &IndexMap<&str, Syntax>, trail: &mut Vec<usize>) -> Result<()> {
        let name_of = |index: usize| all.keys()[index];
        let (name, syntax) = (name_of(index), &all[index]);
        if self.names.contains_key(name) {
            return Ok(());
        }
        let path = format!("define.{name}");
        if let Some(start) = trail.iter().position(|&waiting| waiting == index) {
            let circle: Vec<_> = trail[start..].iter().map(|&index| name_of(index)).chain([name]).collect();
            return Err(ProblemError::new(path, format!("{name} is defined by itself: {}.", circle.join(" uses "))));
        }
        trail.push(index);
        for used in syntax.names() {
            let mut bases = std::iter::successors(Some(used), |name| split_suffix(name).map(|(base, _)| base));
            let declared = bases.find(|base| all.contains_key(base) || self.names.contains_key(*base));
            if let Some(needed) = declared.and_then(|base| all.get_index_of(base)) {
                self.define(needed, all, trail)?;
            }
        }
        trail.pop();
        let value = self.lower(syntax).map_err(|error| error.at(&path))?;
        self.names.insert(name.into(), value);
        Ok(())
    }

    pub(super) fn axis(&self, name: &str) -> Option<usize> {
        self.axes.iter().copied().find(|&axis| AXIS_NAMES[axis] == name)
    }

    pub fn space_axes(&self) -> Vec<usize> {
        self.axes.iter().copied().filter(|&axis| axis != TIME).collect()
    }

    fn read(&mut self, text: &str, path: &str, lower: fn(&mut Self, &Syntax) -> Result<Id>) -> Result<Id> {
        let id = parse(text).and_then(|syntax| lower(self, &syntax)).map_err(|error| error.at(path))?;
        let expanded = self.expand(id, path)?;
        for jet in self.graph.jets(&[expanded]) {
            require!(
                jet.order.total() <= 2,
                path,
                "This needs {}, and derivatives of unknowns stop at second order. Add an unknown for the second \
                 derivative, with an equation such as m = u_xx.",
                self.jet_name(jet)
            );
        }
        Ok(id)
    }

    /// Expands the derivatives in `id`, or refuses the formula at `path` as too large.
    pub fn expand(&mut self, id: Id, path: &str) -> Result<Id> {
        let expanded = self.graph.expand(id);
        let limit = limits::GRAPH_NODES;
        require!(!self.graph.is_full(), path, "The formulas and their derivatives need over {limit} operations.");
        Ok(expanded)
    }

    /// A formula with one value at each point.
    pub fn formula(&mut self, text: &str, path: &str) -> Result<Id> {
        self.read(text, path, Self::scalar)
    }

    pub fn test(&mut self, text: &str, path: &str) -> Result<Id> {
        self.read(text, path, Self::boolean)
    }

    /// The left side of an equation minus its right side.
    pub fn equation(&mut self, text: &str, path: &str) -> Result<Id> {
        self.read(text, path, |scope, syntax| match &syntax.shape {
            Shape::Chain(left, rest) if matches!(rest[..], [("=", _)]) => {
                let (left, right) = (scope.scalar(left)?, scope.scalar(&rest[0].1)?);
                Ok(scope.graph.subtract(left, right))
            }
            _ => Err(ProblemError::spanning(&syntax.span, "Write this as an equation, with exactly one = sign.")),
        })
    }

    pub fn constant(&mut self, text: &str, path: &str) -> Result<f64> {
        let id = self.formula(text, path)?;
        let id = self.graph.expand(id);
        let value = self.graph.constant(id);
        let value =
            value.ok_or_else(|| ProblemError::new(path, format!("\"{text}\" must be a constant, and it varies.")))?;
        require!(value.is_finite(), path, "\"{text}\" is {value}, and must be a finite number.");
        Ok(value)
    }

    /// Refuses the formula at `path` if it reads an unknown or the boundary's normal.
    pub fn require_known(&self, id: Id, path: &str) -> Result<Id> {
        require!(
            !self.graph.uses(id, Uses::UNKNOWN),
            path,
            "This must be known before solving, so it cannot use an unknown."
        );
        self.require_no_normal(id, path)
    }

    pub fn require_no_normal(&self, id: Id, path: &str) -> Result<Id> {
        require!(!self.graph.uses(id, Uses::NORMAL), path, "normal and dn exist only in what holds on a boundary.");
        Ok(id)
    }

    /// The jet as a user would type it, such as `u_xt`.
    pub fn jet_name(&self, jet: Jet) -> String {
        let suffix: String = jet.order.axes().map(|axis| AXIS_NAMES[axis]).collect();
        let name = &self.names.keys()[jet.unknown];
        if suffix.is_empty() { name.clone() } else { format!("{name}_{suffix}") }
    }
}

/// `u_xy` as `u` and the axes x and y.
pub(super) fn split_suffix(name: &str) -> Option<(&str, Vec<usize>)> {
    let (base, suffix) = name.rsplit_once('_').filter(|(_, suffix)| !suffix.is_empty())?;
    let axis = |letter| AXIS_NAMES.iter().position(|name| name.starts_with(letter));
    Some((base, suffix.chars().map(axis).collect::<Option<_>>()?))
}
