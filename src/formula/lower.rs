//! Syntax to graph nodes: names are looked up, and scalars, vectors and tests are kept apart.

use super::function::{Binary, Unary};
use super::graph::{AXIS_NAMES, Graph, Id, Node};
use super::parser::{PRECEDENCE, Shape, Syntax};
use super::scope::{Scope, split_suffix};
use crate::error::{ProblemError, Result, nearest};

#[derive(Clone, Debug)]
pub enum Value {
    Scalar(Id),
    Vector(Vec<Id>),
    Test(Id),
}

/// The functions beyond [`Unary::NAMED`], each with a call that shows its arguments.
#[rustfmt::skip]
const CALLS: [(&str, &str); 10] = [
    ("atan2", "atan2(y, x)"), ("min", "min(a, b)"), ("max", "max(a, b)"), ("if", "if(test, a, b)"),
    ("diff", "diff(formula, x)"), ("grad", "grad(u)"), ("div", "div(vector)"), ("dot", "dot(vector, vector)"),
    ("laplacian", "laplacian(u)"), ("dn", "dn(u)"),
];

fn fail<T>(syntax: &Syntax, message: impl Into<String>) -> Result<T> {
    Err(ProblemError::spanning(&syntax.span, message))
}

fn function_names<'a>() -> impl Iterator<Item = &'a str> {
    Unary::NAMED.iter().map(|(name, _)| *name).chain(CALLS.iter().map(|(name, _)| *name))
}

fn suggestion<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let (name, distance) = nearest(word, known)?;
    (distance <= word.chars().count() / 3).then(|| format!("Did you mean {name}?"))
}

impl Scope {
    pub(super) fn lower(&mut self, syntax: &Syntax) -> Result<Value> {
        match &syntax.shape {
            Shape::Number(value) => Ok(Value::Scalar(self.graph.number(*value))),
            Shape::Name(name) => self.name(name, syntax),
            Shape::Call(name, arguments) => self.call(name, arguments, syntax),
            Shape::Vector(parts) => {
                let (found, wanted) = (parts.len(), self.space_axes().len());
                if found != wanted {
                    return fail(syntax, format!("A vector needs one entry per space axis: {wanted}, not {found}."));
                }
                Ok(Value::Vector(parts.iter().map(|part| self.scalar(part)).collect::<Result<_>>()?))
            }
            Shape::Negative(inner) => {
                let (minus_one, inner) = (Value::Scalar(self.graph.number(-1.0)), self.lower(inner)?);
                self.arithmetic("*", minus_one, inner, syntax)
            }
            Shape::Power(base, exponent) => {
                let (base, exponent) = (self.scalar(base)?, self.scalar(exponent)?);
                Ok(Value::Scalar(self.graph.binary(Binary::Power, base, exponent)))
            }
            Shape::Chain(first, rest) if PRECEDENCE[2].contains(&rest[0].0) => self.comparison(first, rest, syntax),
            Shape::Chain(first, rest) => rest.iter().try_fold(self.lower(first)?, |left, (operator, part)| {
                let right = self.lower(part)?;
                self.arithmetic(operator, left, right, syntax)
            }),
        }
    }

    pub(super) fn scalar(&mut self, syntax: &Syntax) -> Result<Id> {
        match self.lower(syntax)? {
            Value::Scalar(id) => Ok(id),
            Value::Vector(_) => {
                fail(syntax, "This is a vector, and a number is needed. Use div, dot or one component.")
            }
            Value::Test(_) => fail(syntax, "This is a test, and a number is needed. Use if(test, a, b)."),
        }
    }

    pub(super) fn boolean(&mut self, syntax: &Syntax) -> Result<Id> {
        match self.lower(syntax)? {
            Value::Test(id) => Ok(id),
            _ => fail(syntax, "A test is needed here, such as x < 1."),
        }
    }

    fn vector(&mut self, syntax: &Syntax) -> Result<Vec<Id>> {
        match self.lower(syntax)? {
            Value::Vector(parts) => Ok(parts),
            _ => fail(syntax, "A vector is needed here, such as grad(u) or [a, b]."),
        }
    }

    fn name(&mut self, name: &str, syntax: &Syntax) -> Result<Value> {
        if let Some(value) = self.names.get(name) {
            return Ok(value.clone());
        }
        if let Some(axis) = self.axis(name) {
            return Ok(Value::Scalar(self.graph.insert(Node::Coordinate(axis))));
        }
        if let Some((base, axes)) = split_suffix(name).filter(|(base, _)| self.names.contains_key(*base)) {
            let Value::Scalar(mut id) = self.names[base] else {
                return fail(syntax, format!("{base} is not a scalar, so it has no derivative {name}."));
            };
            if self.graph.constant(id).is_some() {
                return fail(
                    syntax,
                    format!("{base} is a constant, so {name} would be 0. Define {name}, or remove it."),
                );
            }
            for axis in axes {
                if !self.axes.contains(&axis) {
                    let axis = AXIS_NAMES[axis];
                    return fail(
                        syntax,
                        format!(
                            "{name} is a derivative along {axis}, but the domain has no {axis}. Add {axis} to the domain, or use another axis."
                        ),
                    );
                }
                id = self.graph.insert(Node::Derivative(id, axis));
            }
            return Ok(Value::Scalar(id));
        }
        let advice = match name {
            "pi" | "π" => return Ok(Value::Scalar(self.graph.number(std::f64::consts::PI))),
            "normal" => return Ok(Value::Vector(self.normal(syntax)?)),
            "e" => "Write exp(x) for e^x.".into(),
            _ if AXIS_NAMES.contains(&name) => format!("The domain has no {name} axis: add it, or use another."),
            _ if function_names().any(|function| function == name) => format!("The function is written {name}(...)."),
            _ => suggestion(name, self.names.keys().map(String::as_str).chain(["pi"]))
                .unwrap_or("Add it to \"define\", or write * between two names.".into()),
        };
        fail(syntax, format!("\"{name}\" is not defined. {advice}"))
    }

    fn space(&self, syntax: &Syntax) -> Result<Vec<usize>> {
        let axes = self.space_axes();
        if axes.is_empty() { fail(syntax, "This acts in space, and the domain has no x, y or z.") } else { Ok(axes) }
    }

    fn normal(&mut self, syntax: &Syntax) -> Result<Vec<Id>> {
        Ok(self.space(syntax)?.into_iter().map(|axis| self.graph.insert(Node::Normal(axis))).collect())
    }

    fn gradient(&mut self, syntax: &Syntax) -> Result<Vec<Id>> {
        let inner = self.scalar(syntax)?;
        Ok(self.space(syntax)?.into_iter().map(|axis| self.graph.insert(Node::Derivative(inner, axis))).collect())
    }

    fn divergence(&mut self, parts: Vec<Id>) -> Id {
        parts.into_iter().zip(self.space_axes()).fold(Graph::ZERO, |sum, (part, axis)| {
            let derivative = self.graph.insert(Node::Derivative(part, axis));
            self.graph.add(sum, derivative)
        })
    }

    fn call(&mut self, name: &str, arguments: &[Syntax], syntax: &Syntax) -> Result<Value> {
        if self.names.contains_key(name) || self.axis(name).is_some() || matches!(name, "pi" | "π") {
            return fail(syntax, format!("{name} is not a function here. For a product, write {name}*(...)."));
        }
        if let Some(&(_, function)) = Unary::NAMED.iter().find(|(known, _)| *known == name) {
            let [argument] = arguments else { return fail(syntax, format!("{name} takes one value: {name}(x).")) };
            let argument = self.scalar(argument)?;
            return Ok(Value::Scalar(self.graph.unary(function, argument)));
        }
        Ok(Value::Scalar(match (name, arguments) {
            ("atan2", [y, x]) => {
                let (y, x) = (self.scalar(y)?, self.scalar(x)?);
                self.graph.binary(Binary::Atan2, y, x)
            }
            ("min" | "max", [first, rest @ ..]) if !rest.is_empty() => {
                let operation = if name == "min" { Binary::Min } else { Binary::Max };
                rest.iter()
                    .try_fold(self.scalar(first)?, |a, b| self.scalar(b).map(|b| self.graph.binary(operation, a, b)))?
            }
            ("if", [test, a, b]) => {
                let node = Node::If(self.boolean(test)?, self.scalar(a)?, self.scalar(b)?);
                self.graph.insert(node)
            }
            ("diff", [inner, along]) => {
                let axis = if let Shape::Name(name) = &along.shape { self.axis(name) } else { None };
                let Some(axis) = axis else { return fail(along, "diff needs an axis of the domain here.") };
                let inner = self.scalar(inner)?;
                self.graph.insert(Node::Derivative(inner, axis))
            }
            ("grad", [inner]) => return Ok(Value::Vector(self.gradient(inner)?)),
            ("div", [inner]) => self.vector(inner).map(|parts| self.divergence(parts))?,
            ("laplacian", [inner]) => self.gradient(inner).map(|parts| self.divergence(parts))?,
            ("dot", [a, b]) => {
                let (a, b) = (self.vector(a)?, self.vector(b)?);
                self.graph.dot(&a, &b)
            }
            ("dn", [inner]) => {
                let (gradient, normal) = (self.gradient(inner)?, self.normal(syntax)?);
                self.graph.dot(&gradient, &normal)
            }
            _ => {
                if let Some((_, usage)) = CALLS.iter().find(|(known, _)| *known == name) {
                    return fail(syntax, format!("{name} is written {usage}."));
                }
                let advice =
                    suggestion(name, function_names()).unwrap_or(format!("For a product, write {name}*(...)."));
                return fail(syntax, format!("There is no function \"{name}\". {advice}"));
            }
        }))
    }

    /// `a < b <= c` holds where each neighbouring pair does.
    fn comparison(&mut self, first: &Syntax, rest: &[(&str, Syntax)], syntax: &Syntax) -> Result<Value> {
        let (mut left, mut all) = (self.scalar(first)?, Graph::ONE);
        for (operator, part) in rest {
            let right = self.scalar(part)?;
            let pair = match *operator {
                "<" => self.graph.binary(Binary::Less, left, right),
                "<=" => self.graph.binary(Binary::LessOrEqual, left, right),
                ">" => self.graph.binary(Binary::Less, right, left),
                ">=" => self.graph.binary(Binary::LessOrEqual, right, left),
                _ => return fail(syntax, "An = sign does not belong here. A test uses <, <=, > or >=."),
            };
            (left, all) = (right, self.graph.binary(Binary::And, all, pair));
        }
        Ok(Value::Test(all))
    }

    fn arithmetic(&mut self, operator: &str, left: Value, right: Value, syntax: &Syntax) -> Result<Value> {
        use Value::*;
        let operation = match operator {
            "+" => Binary::Add,
            "-" => Binary::Subtract,
            "*" => Binary::Multiply,
            "/" => Binary::Divide,
            "and" => Binary::And,
            _ => Binary::Or,
        };
        let mut apply = |a, b| self.graph.binary(operation, a, b);
        Ok(match (operator, left, right) {
            ("and" | "or", Test(a), Test(b)) => Test(apply(a, b)),
            ("and" | "or", ..) => {
                return fail(syntax, format!("\"{operator}\" joins two tests, such as x > 0 {operator} y > 0."));
            }
            (_, Test(_), _) | (_, _, Test(_)) => return fail(syntax, "A test is not a number. Use if(test, a, b)."),
            (_, Scalar(a), Scalar(b)) => Scalar(apply(a, b)),
            ("+" | "-", Vector(a), Vector(b)) => Vector(a.into_iter().zip(b).map(|(a, b)| apply(a, b)).collect()),
            ("*" | "/", Vector(a), Scalar(b)) | ("*", Scalar(b), Vector(a)) => {
                Vector(a.into_iter().map(|a| apply(a, b)).collect())
            }
            ("*", ..) => return fail(syntax, "Two vectors multiply by dot(a, b)."),
            _ => return fail(syntax, format!("\"{operator}\" cannot combine these: one side is a vector.")),
        })
    }
}
