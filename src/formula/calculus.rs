//! Symbolic differentiation, along an axis or with respect to one node.

use super::function::{Binary, Unary};
use super::graph::{Graph, Id, Node};
use std::collections::HashMap;
use std::f64::consts::FRAC_2_SQRT_PI;

impl Graph {
    /// `root` with every [`Node::Derivative`] worked out by the chain rule.
    pub fn expand(&mut self, root: Id) -> Id {
        self.rewrite(root, &mut |graph, node| {
            let Node::Derivative(inner, axis) = node else { return None };
            Some(graph.chain_rule(inner, &|graph, leaf| match leaf {
                Node::Coordinate(other) if other == axis => Self::ONE,
                Node::Field(field, order) if axis != super::TIME => graph.insert(Node::Field(field, order.along(axis))),
                Node::Unknown(jet) => graph.insert(Node::Unknown(jet.along(axis))),
                Node::Earlier(jet) => graph.insert(Node::Earlier(jet.along(axis))),
                _ => Self::ZERO,
            }))
        })
    }

    /// The expanded derivative of `root` along `axis`.
    pub fn differentiate(&mut self, root: Id, axis: usize) -> Id {
        let derivative = self.insert(Node::Derivative(root, axis));
        self.expand(derivative)
    }

    /// ∂root/∂variable, where `variable` is a leaf or an unexpanded derivative, and all others are held fixed.
    pub fn partial(&mut self, root: Id, variable: Node) -> Id {
        self.chain_rule(root, &|_, leaf| if leaf == variable { Self::ONE } else { Self::ZERO })
    }

    fn chain_rule(&mut self, root: Id, of_leaf: &dyn Fn(&mut Self, Node) -> Id) -> Id {
        let mut slopes: HashMap<Id, Id> = HashMap::new();
        for id in self.reach_until(&[root], |id| matches!(self.node(id), Node::Derivative(..))) {
            let slope = match self.node(id) {
                Node::Unary(_, a) if slopes[&a] == Self::ZERO => Self::ZERO,
                Node::Unary(function, a) => {
                    let outer = self.unary_slope(function, a, id);
                    self.multiply(outer, slopes[&a])
                }
                Node::Binary(operation, a, b) => self.binary_slope(operation, [a, b], [slopes[&a], slopes[&b]], id),
                Node::If(test, a, b) => self.insert(Node::If(test, slopes[&a], slopes[&b])),
                leaf => of_leaf(self, leaf),
            };
            slopes.insert(id, slope);
        }
        slopes[&root]
    }

    /// f′(a), where `value` is f(a).
    fn unary_slope(&mut self, function: Unary, a: Id, value: Id) -> Id {
        use Unary::*;
        let (factor, shape) = match function {
            Negative => (-1.0, Self::ONE),
            IntegerPower(n) => (n.into(), self.unary(IntegerPower(n - 1), a)),
            Sin => (1.0, self.unary(Cos, a)),
            Cos => (-1.0, self.unary(Sin, a)),
            Tan => (1.0, self.compose(&[Cos, IntegerPower(-2)], a)),
            Asin | Acos => {
                let square = self.multiply(a, a);
                let rest = self.subtract(Self::ONE, square);
                (if function == Asin { 1.0 } else { -1.0 }, self.compose(&[Sqrt, IntegerPower(-1)], rest))
            }
            Atan => {
                let sum = self.dot(&[Self::ONE, a], &[Self::ONE, a]);
                (1.0, self.unary(IntegerPower(-1), sum))
            }
            Sinh => (1.0, self.unary(Cosh, a)),
            Cosh => (1.0, self.unary(Sinh, a)),
            Tanh => (1.0, self.compose(&[Sech, IntegerPower(2)], a)),
            Sech => {
                let tanh = self.unary(Tanh, a);
                (-1.0, self.multiply(value, tanh))
            }
            Exp => (1.0, value),
            Log => (1.0, self.unary(IntegerPower(-1), a)),
            Sqrt => (0.5, self.unary(IntegerPower(-1), value)),
            Abs => {
                let (is_negative, minus_one) = (self.binary(Binary::Less, a, Self::ZERO), self.number(-1.0));
                (1.0, self.insert(Node::If(is_negative, minus_one, Self::ONE)))
            }
            Erf => (FRAC_2_SQRT_PI, self.compose(&[IntegerPower(2), Negative, Exp], a)),
            Erfc => (-FRAC_2_SQRT_PI, self.compose(&[IntegerPower(2), Negative, Exp], a)),
        };
        self.scale(factor, shape)
    }

    fn compose(&mut self, functions: &[Unary], a: Id) -> Id {
        functions.iter().fold(a, |inner, &function| self.unary(function, inner))
    }

    fn binary_slope(&mut self, operation: Binary, [a, b]: [Id; 2], [da, db]: [Id; 2], value: Id) -> Id {
        use Binary::*;
        if da == Self::ZERO && db == Self::ZERO {
            return Self::ZERO;
        }
        match operation {
            Add | Subtract => self.binary(operation, da, db),
            Multiply => self.dot(&[da, a], &[b, db]),
            // (a/b)′ = (a′ − (a/b) b′) / b
            Divide => {
                let shift = self.multiply(value, db);
                let top = self.subtract(da, shift);
                self.divide(top, b)
            }
            // (a^b)′ = b a^(b−1) a′ + a^b ln(a) b′
            Power => {
                let lowered = self.subtract(b, Self::ONE);
                let (power, log) = (self.binary(Power, a, lowered), self.unary(Unary::Log, a));
                let by_operand = [self.multiply(b, power), self.multiply(value, log)];
                self.dot(&by_operand, &[da, db])
            }
            // atan2(a, b)′ = (b a′ − a b′) / (a² + b²)
            Atan2 => {
                let minus_a = self.unary(Unary::Negative, a);
                let (top, bottom) = (self.dot(&[b, minus_a], &[da, db]), self.dot(&[a, b], &[a, b]));
                self.divide(top, bottom)
            }
            Min | Max => {
                let a_is_less = self.binary(Less, a, b);
                self.insert(if operation == Min { Node::If(a_is_less, da, db) } else { Node::If(a_is_less, db, da) })
            }
            Less | LessOrEqual | And | Or => Self::ZERO,
        }
    }
}
