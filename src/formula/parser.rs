//! Tokens to a syntax tree.

use super::lexer::{Token, tokens};
use crate::error::{ProblemError, Result};
use crate::limits;
use std::ops::Range;

#[derive(Debug)]
pub struct Syntax {
    pub shape: Shape,
    pub span: Range<usize>,
}

#[derive(Debug)]
pub enum Shape {
    Number(f64),
    Name(String),
    Call(String, Vec<Syntax>),
    Vector(Vec<Syntax>),
    Negative(Box<Syntax>),
    Power(Box<Syntax>, Box<Syntax>),
    /// Operators of one precedence, applied from the left. A flat list keeps a long sum shallow.
    Chain(Box<Syntax>, Vec<(&'static str, Syntax)>),
}

/// The operators of [`Shape::Chain`], loosest first.
pub const PRECEDENCE: [&[&str]; 5] = [&["or"], &["and"], &["=", "<", "<=", ">", ">="], &["+", "-"], &["*", "/"]];

impl Syntax {
    /// Every name that the formula reads, functions aside.
    pub fn names(&self) -> Vec<&str> {
        match &self.shape {
            Shape::Number(_) => Vec::new(),
            Shape::Name(name) => vec![name],
            Shape::Call(_, parts) | Shape::Vector(parts) => parts.iter().flat_map(Self::names).collect(),
            Shape::Negative(inner) => inner.names(),
            Shape::Power(base, exponent) => [base.names(), exponent.names()].concat(),
            Shape::Chain(first, rest) => {
                first.names().into_iter().chain(rest.iter().flat_map(|(_, part)| part.names())).collect()
            }
        }
    }
}

pub fn parse(text: &str) -> Result<Syntax> {
    let (length, limit) = (text.chars().count(), limits::FORMULA_CHARACTERS);
    if length > limit {
        let message = format!("This formula has {length} characters, and the limit is {limit}.");
        return Err(ProblemError::spanning(&(limit..length), message));
    }
    let mut parser = Parser { text, tokens: tokens(text)?, next: 0, depth: 0 };
    let syntax = parser.chain(0)?;
    match parser.peek() {
        Token::End => Ok(syntax),
        Token::Symbol(",") => Err(parser.error("This comma separates nothing. Write decimals with a point: 0.5.")),
        Token::Symbol(")" | "]") => Err(parser.error("This bracket closes nothing.")),
        _ => Err(parser.missing_operator()),
    }
}

/// The operator that binds the operand being read, if that makes `2x` ambiguous there, and where its left side starts.
type Binder = Option<(&'static str, usize)>;

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, Range<usize>)>,
    next: usize,
    depth: usize,
}

impl Parser<'_> {
    fn peek(&self) -> &Token {
        &self.tokens[self.next].0
    }

    fn take(&mut self, symbols: &[&'static str]) -> Option<&'static str> {
        let symbol = symbols.iter().find(|symbol| *self.peek() == Token::Symbol(symbol))?;
        self.next += 1;
        Some(symbol)
    }

    fn position(&self) -> usize {
        self.tokens[self.next].1.start
    }

    fn since(&self, start: usize, shape: Shape) -> Syntax {
        Syntax { shape, span: start..self.tokens[self.next - 1].1.end }
    }

    fn quote(&self, span: Range<usize>) -> String {
        self.text.chars().skip(span.start).take(span.len()).collect()
    }

    fn error(&self, message: impl Into<String>) -> ProblemError {
        ProblemError::spanning(&self.tokens[self.next].1, message)
    }

    fn missing_operator(&self) -> ProblemError {
        let found = self.quote(self.tokens[self.next].1.clone());
        self.error(format!("An operator is missing before \"{found}\". Write * for a product."))
    }

    fn chain(&mut self, level: usize) -> Result<Syntax> {
        let start = self.position();
        let operand = |parser: &mut Self, binder| match level + 1 < PRECEDENCE.len() {
            true => parser.chain(level + 1),
            false => parser.signed(binder),
        };
        let first = operand(self, None)?;
        let mut rest = Vec::new();
        while let Some(operator) = self.take(PRECEDENCE[level]) {
            rest.push((operator, operand(self, (operator == "/").then_some(("/", start)))?));
        }
        Ok(if rest.is_empty() { first } else { self.since(start, Shape::Chain(first.into(), rest)) })
    }

    /// Every recursion passes through here, so this is where depth is counted.
    fn signed(&mut self, binder: Binder) -> Result<Syntax> {
        if self.depth == limits::FORMULA_DEPTH {
            let limit = limits::FORMULA_DEPTH;
            return Err(self.error(format!("This is nested over {limit} deep. Move parts of it into \"define\".")));
        }
        self.depth += 1;
        let start = self.position();
        let syntax = match self.take(&["-", "+"]) {
            Some("-") => {
                let inner = self.signed(binder)?;
                self.since(start, Shape::Negative(inner.into()))
            }
            Some(_) => self.signed(binder)?,
            None => self.power(binder)?,
        };
        self.depth -= 1;
        Ok(syntax)
    }

    fn power(&mut self, binder: Binder) -> Result<Syntax> {
        let start = self.position();
        let is_number = matches!(self.peek(), Token::Number(_));
        let base = self.atom()?;
        if is_number && matches!(self.peek(), Token::Name(_) | Token::Symbol("(")) {
            let factor = self.signed(None)?;
            let Some((operator, left)) = binder else {
                return Ok(self.since(start, Shape::Chain(base.into(), vec![("*", factor)])));
            };
            let (whole, number) = (self.quote(left..factor.span.end), self.quote(base.span));
            let (before, after) = (self.quote(left..start), self.quote(factor.span.clone()));
            let message = format!(
                "\"{whole}\" is ambiguous after {operator}. Write {before}({number}*{after}) or ({before}{number})*{after}."
            );
            return Err(ProblemError::spanning(&(start..factor.span.end), message));
        }
        let exponent = if let (Token::Exponent(digit), span) = self.tokens[self.next].clone() {
            self.next += 1;
            Syntax { shape: Shape::Number(digit), span }
        } else if self.take(&["^"]).is_some() {
            self.signed(Some(("^", start)))?
        } else {
            return Ok(base);
        };
        Ok(self.since(start, Shape::Power(base.into(), exponent.into())))
    }

    fn atom(&mut self) -> Result<Syntax> {
        let (token, span) = self.tokens[self.next].clone();
        let fail = |message: &str| Err(ProblemError::spanning(&span, message));
        self.next += 1;
        let shape = match token {
            Token::Number(value) => Shape::Number(value),
            Token::Name(name) => match self.take(&["("]) {
                Some(_) => Shape::Call(name, self.list(")")?),
                None => Shape::Name(name),
            },
            Token::Symbol("[") => Shape::Vector(self.list("]")?),
            Token::Symbol("(") => match <[Syntax; 1]>::try_from(self.list(")")?) {
                Ok([inner]) => inner.shape,
                Err(_) => return fail("Round brackets hold one value. Write decimals as 0.5, and vectors as [a, b]."),
            },
            Token::End if self.next == 1 => return fail("This formula is empty."),
            Token::End => return fail("The formula stops too soon: a number or a name should follow."),
            _ => return fail(&format!("A number or a name should come before \"{}\".", self.quote(span.clone()))),
        };
        Ok(self.since(span.start, shape))
    }

    fn list(&mut self, close: &'static str) -> Result<Vec<Syntax>> {
        let open = self.tokens[self.next - 1].1.clone();
        let mut parts = vec![self.chain(0)?];
        while self.take(&[","]).is_some() {
            parts.push(self.chain(0)?);
        }
        match (self.take(&[close]), self.peek()) {
            (Some(_), _) => Ok(parts),
            (None, Token::End | Token::Symbol(")" | "]")) => {
                Err(ProblemError::spanning(&open, format!("This bracket is never closed. Add \"{close}\".")))
            }
            _ => Err(self.missing_operator()),
        }
    }
}
