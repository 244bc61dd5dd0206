//! Text to tokens, with the characters that people paste from papers read as what they look like.

use crate::error::{ProblemError, Result};
use std::ops::Range;
use winnow::Parser;
use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, opt};
use winnow::error::EmptyError;
use winnow::token::{one_of, take_while};

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Number(f64),
    Name(String),
    Symbol(&'static str),
    /// A superscript digit, as in `x²`.
    Exponent(f64),
    End,
}

/// Spellings and what they mean. A spelling comes before any that it starts with.
#[rustfmt::skip]
const SYMBOLS: [(&str, &str); 26] = [
    ("**", "^"), ("<=", "<="), (">=", ">="), ("==", "="), ("≤", "<="), ("≥", ">="), ("−", "-"), ("–", "-"),
    ("·", "*"), ("⋅", "*"), ("×", "*"), ("∗", "*"), ("÷", "/"), ("+", "+"), ("-", "-"), ("*", "*"), ("/", "/"),
    ("^", "^"), ("<", "<"), (">", ">"), ("=", "="), ("(", "("), (")", ")"), ("[", "["), ("]", "]"), (",", ","),
];

fn continues_name(character: char) -> bool {
    character.is_alphabetic() || character.is_ascii_digit() || character == '_'
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphabetic) && text.chars().all(continues_name) && !matches!(text, "and" | "or")
}

fn number(input: &mut &str) -> winnow::Result<f64, EmptyError> {
    let mantissa = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    let exponent = opt((one_of(['e', 'E']), opt(one_of(['+', '-', '−'])), digit1));
    (mantissa, exponent).take().verify_map(|text: &str| text.replace('−', "-").parse().ok()).parse_next(input)
}

fn token(input: &mut &str) -> winnow::Result<Token, EmptyError> {
    if let Some((spelling, symbol)) = SYMBOLS.iter().find(|(spelling, _)| input.starts_with(spelling)) {
        *input = &input[spelling.len()..];
        return Ok(Token::Symbol(symbol));
    }
    let word = (one_of(char::is_alphabetic), take_while(0.., continues_name)).take().map(|word| match word {
        "and" => Token::Symbol("and"),
        "or" => Token::Symbol("or"),
        name => Token::Name(name.into()),
    });
    alt((number.map(Token::Number), word, '²'.value(Token::Exponent(2.0)), '³'.value(Token::Exponent(3.0))))
        .parse_next(input)
}

/// The tokens of `text` with their spans in characters, closed by [`Token::End`].
pub fn tokens(text: &str) -> Result<Vec<(Token, Range<usize>)>> {
    let (mut rest, mut position, mut tokens) = (text, 0, Vec::new());
    while let Some(first) = rest.chars().next() {
        if first.is_whitespace() {
            rest = &rest[first.len_utf8()..];
            position += 1;
            continue;
        }
        let Ok((token, spelling)) = token.with_taken().parse_next(&mut rest) else {
            let advice = match first {
                '\'' | '′' | '∂' => " Write a derivative as u_x, u_tt or diff(u, x).",
                '{' | '}' => " Use round brackets, and write a derivative as u_xx.",
                '∇' => " Use grad, div or laplacian.",
                '|' => " Use abs(...) for a magnitude, and \"or\" in a test.",
                '&' => " Use \"and\" in a test.",
                _ => "",
            };
            let message = format!("A formula cannot contain {first:?}.{advice}");
            return Err(ProblemError::spanning(&(position..position + 1), message));
        };
        let span = position..position + spelling.chars().count();
        if token == Token::Number(f64::INFINITY) {
            return Err(ProblemError::spanning(&span, format!("{spelling} is too large: numbers end at 1e308.")));
        }
        position = span.end;
        tokens.push((token, span));
    }
    tokens.push((Token::End, position..position));
    Ok(tokens)
}
