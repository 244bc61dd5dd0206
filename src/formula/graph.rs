//! One deduplicated expression graph for all of a problem's formulas.
//!
//! A node's operands always have smaller ids, so a pass over sorted ids needs no recursion.

use super::function::{Binary, Unary};
use crate::limits;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};

pub const AXIS_NAMES: [&str; 4] = ["x", "y", "z", "t"];
pub const TIME: usize = 3;

/// How many times something is differentiated along x, y, z and t.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Order(pub [u8; 4]);

impl Order {
    pub fn along(mut self, axis: usize) -> Self {
        self.0[axis] = self.0[axis].saturating_add(1);
        self
    }

    /// Each axis, as often as it is differentiated along.
    pub fn axes(self) -> impl Iterator<Item = usize> {
        (0..4).flat_map(move |axis| std::iter::repeat_n(axis, self.0[axis].into()))
    }

    pub fn in_space(mut self) -> Self {
        self.0[TIME] = 0;
        self
    }

    pub fn total(self) -> usize {
        self.axes().count()
    }
}

/// An unknown, or one of its derivatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Jet {
    pub unknown: usize,
    pub order: Order,
}

impl Jet {
    pub fn value(unknown: usize) -> Self {
        Self { unknown, order: Order::default() }
    }

    pub fn along(self, axis: usize) -> Self {
        Self { order: self.order.along(axis), ..self }
    }

    pub fn is_value(self) -> bool {
        self.order == Order::default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Id(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// The bits of an `f64`.
    Number(u64),
    Coordinate(usize),
    Normal(usize),
    /// A raster, or the logarithm of a log-normal field, or a derivative of either.
    Field(usize, Order),
    Unknown(Jet),
    /// The solution that an earlier time window or step hands on. It is data, and is not trained.
    Earlier(Jet),
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
    If(Id, Id, Id),
    /// A derivative not yet expanded, so that finite volumes can see the flux and a jump in it is not lost.
    Derivative(Id, usize),
}

impl Node {
    pub fn operands(self) -> impl Iterator<Item = Id> {
        match self {
            Self::Unary(_, a) | Self::Derivative(a, _) => [Some(a), None, None],
            Self::Binary(_, a, b) => [Some(a), Some(b), None],
            Self::If(test, a, b) => [Some(test), Some(a), Some(b)],
            _ => [None; 3],
        }
        .into_iter()
        .flatten()
    }
}

/// What an expression depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uses(u8);

impl Uses {
    pub const TIME: Self = Self::axis(TIME);
    pub const UNKNOWN: Self = Self(1 << 4);
    pub const NORMAL: Self = Self(1 << 5);

    pub const fn axis(axis: usize) -> Self {
        Self(1 << axis)
    }
}

#[derive(Clone, Debug)]
pub struct Graph {
    nodes: IndexSet<Node>,
    uses: Vec<u8>,
}

impl Default for Graph {
    fn default() -> Self {
        let nodes = [0.0, 1.0, f64::NAN].map(|value: f64| Node::Number(value.to_bits()));
        Self { nodes: nodes.into(), uses: vec![0; 3] }
    }
}

impl Graph {
    pub const ZERO: Id = Id(0);
    pub const ONE: Id = Id(1);
    const OVERFLOW: Id = Id(2);

    pub fn node(&self, id: Id) -> Node {
        self.nodes[id.0]
    }

    pub fn uses(&self, id: Id, what: Uses) -> bool {
        self.uses[id.0] & what.0 != 0
    }

    pub fn constant(&self, id: Id) -> Option<f64> {
        if let Node::Number(bits) = self.node(id) { Some(f64::from_bits(bits)) } else { None }
    }

    /// Whether the limit on nodes was reached. Expressions built since then are NaN.
    pub fn is_full(&self) -> bool {
        self.nodes.len() >= limits::GRAPH_NODES
    }

    /// Adds a node, or finds a simpler one with the same value.
    pub fn insert(&mut self, node: Node) -> Id {
        if let Some(simpler) = self.simplify(node) {
            return simpler;
        }
        if self.is_full() {
            return Self::OVERFLOW;
        }
        let (index, is_new) = self.nodes.insert_full(node);
        if is_new {
            self.uses.push(match node {
                Node::Coordinate(axis) => 1 << axis,
                Node::Normal(_) => Uses::NORMAL.0,
                Node::Field(..) | Node::Earlier(_) => 0b0111,
                Node::Unknown(_) => 0b1111 | Uses::UNKNOWN.0,
                _ => node.operands().fold(0, |uses, operand| uses | self.uses[operand.0]),
            });
        }
        Id(index)
    }

    fn simplify(&mut self, node: Node) -> Option<Id> {
        use Binary::*;
        match node {
            Node::Unary(function, a) => match (function, self.node(a)) {
                (_, Node::Number(bits)) => Some(self.number(function.apply(f64::from_bits(bits)))),
                (Unary::Negative, Node::Unary(Unary::Negative, inner))
                | (Unary::Log, Node::Unary(Unary::Exp, inner)) => Some(inner),
                (Unary::IntegerPower(0), _) => Some(Self::ONE),
                (Unary::IntegerPower(1), _) => Some(a),
                _ => None,
            },
            Node::Binary(operation, a, b) => match (operation, a, b, self.constant(a), self.constant(b)) {
                (.., Some(a), Some(b)) => Some(self.number(operation.apply(a, b))),
                (Add | Multiply, ..) if a > b => Some(self.binary(operation, b, a)),
                (Add, Self::ZERO, ..) | (Multiply | And, Self::ONE, ..) => Some(b),
                (Subtract, _, Self::ZERO, ..) | (Divide, _, Self::ONE, ..) => Some(a),
                (Multiply | Divide, Self::ZERO, ..) => Some(Self::ZERO),
                (Subtract, ..) if a == b => Some(Self::ZERO),
                (Subtract, Self::ZERO, ..) => Some(self.unary(Unary::Negative, b)),
                (Power, .., Some(n)) if n.fract() == 0.0 && n.abs() <= 64.0 => {
                    Some(self.unary(Unary::IntegerPower(n as i32), a))
                }
                _ => None,
            },
            Node::If(_, a, b) if a == b => Some(a),
            Node::If(test, a, b) => self.constant(test).map(|holds| if holds != 0.0 { a } else { b }),
            Node::Derivative(a, axis) => match self.node(a) {
                Node::Unknown(jet) => Some(self.insert(Node::Unknown(jet.along(axis)))),
                _ => (!self.uses(a, Uses::axis(axis))).then_some(Self::ZERO),
            },
            _ => None,
        }
    }

    pub fn number(&mut self, value: f64) -> Id {
        // Adding zero turns -0 into 0.
        self.insert(Node::Number((value + 0.0).to_bits()))
    }

    pub fn unary(&mut self, function: Unary, a: Id) -> Id {
        self.insert(Node::Unary(function, a))
    }

    pub fn binary(&mut self, operation: Binary, a: Id, b: Id) -> Id {
        self.insert(Node::Binary(operation, a, b))
    }

    pub fn add(&mut self, a: Id, b: Id) -> Id {
        self.binary(Binary::Add, a, b)
    }

    pub fn subtract(&mut self, a: Id, b: Id) -> Id {
        self.binary(Binary::Subtract, a, b)
    }

    pub fn multiply(&mut self, a: Id, b: Id) -> Id {
        self.binary(Binary::Multiply, a, b)
    }

    pub fn divide(&mut self, a: Id, b: Id) -> Id {
        self.binary(Binary::Divide, a, b)
    }

    pub fn scale(&mut self, factor: f64, a: Id) -> Id {
        let factor = self.number(factor);
        self.multiply(factor, a)
    }

    pub fn dot(&mut self, a: &[Id], b: &[Id]) -> Id {
        a.iter().zip(b).fold(Self::ZERO, |sum, (&a, &b)| {
            let product = self.multiply(a, b);
            self.add(sum, product)
        })
    }

    /// The nodes under `roots` in evaluation order, going no further down than a node for which `stop` holds.
    pub fn reach_until(&self, roots: &[Id], stop: impl Fn(Id) -> bool) -> Vec<Id> {
        let (mut seen, mut pending) = (BTreeSet::new(), roots.to_vec());
        while let Some(id) = pending.pop() {
            if seen.insert(id) && !stop(id) {
                pending.extend(self.node(id).operands());
            }
        }
        seen.into_iter().collect()
    }

    pub fn reach(&self, roots: &[Id]) -> Vec<Id> {
        self.reach_until(roots, |_| false)
    }

    /// The unknowns and their derivatives that `roots` read, sorted.
    pub fn jets(&self, roots: &[Id]) -> Vec<Jet> {
        let jet = |id| if let Node::Unknown(jet) = self.node(id) { Some(jet) } else { None };
        let mut jets: Vec<Jet> = self.reach(roots).into_iter().filter_map(jet).collect();
        jets.sort_unstable();
        jets
    }

    /// Rebuilds `root` from the leaves up. `replace` sees each node with its operands already rebuilt.
    pub fn rewrite(&mut self, root: Id, replace: &mut dyn FnMut(&mut Self, Node) -> Option<Id>) -> Id {
        let mut new: HashMap<Id, Id> = HashMap::new();
        for id in self.reach(&[root]) {
            let node = match self.node(id) {
                Node::Unary(function, a) => Node::Unary(function, new[&a]),
                Node::Binary(operation, a, b) => Node::Binary(operation, new[&a], new[&b]),
                Node::If(test, a, b) => Node::If(new[&test], new[&a], new[&b]),
                Node::Derivative(a, axis) => Node::Derivative(new[&a], axis),
                leaf => leaf,
            };
            let rebuilt = replace(self, node).unwrap_or_else(|| self.insert(node));
            new.insert(id, rebuilt);
        }
        new[&root]
    }

    /// `root` with each unknown replaced by its formula in `values`.
    pub fn substitute(&mut self, root: Id, values: &[Id]) -> Id {
        self.rewrite(root, &mut |graph, node| {
            let Node::Unknown(jet) = node else { return None };
            Some(jet.order.axes().fold(values[jet.unknown], |value, axis| graph.insert(Node::Derivative(value, axis))))
        })
    }
}
