//! The operations that formulas are made of, and their values. A test is 1 where it holds and 0 elsewhere.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unary {
    Negative,
    IntegerPower(i32),
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Sech,
    Exp,
    Log,
    Sqrt,
    Abs,
    Erf,
    Erfc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Atan2,
    Min,
    Max,
    Less,
    LessOrEqual,
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operation {
    Unary(Unary),
    Binary(Binary),
    /// A test, then the values where it holds and where it does not.
    If,
}

impl Operation {
    pub fn arity(self) -> usize {
        match self {
            Self::Unary(_) => 1,
            Self::Binary(_) => 2,
            Self::If => 3,
        }
    }
}

impl Unary {
    #[rustfmt::skip]
    pub const NAMED: [(&str, Unary); 20] = [
        ("sin", Self::Sin), ("cos", Self::Cos), ("tan", Self::Tan), ("asin", Self::Asin), ("acos", Self::Acos),
        ("atan", Self::Atan), ("arcsin", Self::Asin), ("arccos", Self::Acos), ("arctan", Self::Atan),
        ("sinh", Self::Sinh), ("cosh", Self::Cosh), ("tanh", Self::Tanh), ("sech", Self::Sech), ("exp", Self::Exp),
        ("log", Self::Log), ("ln", Self::Log), ("sqrt", Self::Sqrt), ("abs", Self::Abs), ("erf", Self::Erf),
        ("erfc", Self::Erfc),
    ];

    #[inline(always)]
    pub fn apply(self, a: f64) -> f64 {
        match self {
            Self::Negative => -a,
            Self::IntegerPower(n) => a.powi(n),
            Self::Sin => a.sin(),
            Self::Cos => a.cos(),
            Self::Tan => a.tan(),
            Self::Asin => a.asin(),
            Self::Acos => a.acos(),
            Self::Atan => a.atan(),
            Self::Sinh => a.sinh(),
            Self::Cosh => a.cosh(),
            Self::Tanh => a.tanh(),
            Self::Sech => a.cosh().recip(),
            Self::Exp => a.exp(),
            Self::Log => a.ln(),
            Self::Sqrt => a.sqrt(),
            Self::Abs => a.abs(),
            Self::Erf => libm::erf(a),
            Self::Erfc => libm::erfc(a),
        }
    }
}

impl Binary {
    #[inline(always)]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power => a.powf(b),
            Self::Atan2 => a.atan2(b),
            // f64::min and max would hide a NaN.
            Self::Min | Self::Max if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Min | Self::And => a.min(b),
            Self::Max | Self::Or => a.max(b),
            Self::Less => f64::from(a < b),
            Self::LessOrEqual => f64::from(a <= b),
        }
    }
}
