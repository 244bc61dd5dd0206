//! Typesets a formula as MathML. Only names, numbers and operators that the parser accepted reach the markup.

use super::parser::{PRECEDENCE, Shape, Syntax, parse};

#[rustfmt::skip]
const GREEK: [(&str, &str); 22] = [
    ("alpha", "α"), ("beta", "β"), ("gamma", "γ"), ("delta", "δ"), ("eps", "ε"), ("epsilon", "ε"), ("eta", "η"),
    ("theta", "θ"), ("kappa", "κ"), ("lambda", "λ"), ("mu", "μ"), ("nu", "ν"), ("xi", "ξ"), ("pi", "π"), ("rho", "ρ"),
    ("sigma", "σ"), ("tau", "τ"), ("phi", "φ"), ("chi", "χ"), ("psi", "ψ"), ("omega", "ω"), ("Omega", "Ω"),
];
/// Binding strengths are indices into [`PRECEDENCE`], and these follow on.
const SUM: usize = 3;
const PRODUCT: usize = 4;
const POWER: usize = 5;
const ATOM: usize = 6;

/// None if `text` does not parse.
pub fn typeset(text: &str) -> Option<String> {
    Some(format!("<math displaystyle=\"true\">{}</math>", markup(&parse(text).ok()?, 0)))
}

fn bracketed(open: char, inner: &str, close: char) -> String {
    let stretchy = inner.contains("<mfrac>");
    format!(
        "<mrow><mo stretchy=\"{stretchy}\">{open}</mo><mrow>{inner}</mrow><mo stretchy=\"{stretchy}\">{close}</mo></mrow>"
    )
}

fn list(parts: &[Syntax]) -> String {
    parts.iter().map(|part| markup(part, 0)).collect::<Vec<_>>().join("<mo>,</mo>")
}

/// One element for `syntax`, in brackets if it binds less tightly than `least`.
fn markup(syntax: &Syntax, least: usize) -> String {
    let (strength, inner) = match &syntax.shape {
        Shape::Number(value) if *value == 0.0 || (1e-4..1e6).contains(value) => (ATOM, format!("<mn>{value}</mn>")),
        Shape::Number(value) => {
            let digits = format!("{value:e}").replace('-', "−").replace('e', "</mn><mo>×</mo><msup><mn>10</mn><mn>");
            (PRODUCT, format!("<mn>{digits}</mn></msup>"))
        }
        Shape::Name(text) => (ATOM, name(text)),
        Shape::Call(function, arguments) => call(function, arguments),
        Shape::Vector(parts) => (ATOM, bracketed('[', &list(parts), ']')),
        Shape::Negative(inner) => (PRODUCT, format!("<mo>−</mo>{}", markup(inner, PRODUCT))),
        Shape::Power(base, exponent) => (POWER, format!("<msup>{}{}</msup>", markup(base, ATOM), markup(exponent, 0))),
        Shape::Chain(first, rest) => chain(first, rest),
    };
    if strength < least { bracketed('(', &inner, ')') } else { format!("<mrow>{inner}</mrow>") }
}

fn name(text: &str) -> String {
    let letter =
        |word: &str| format!("<mi>{}</mi>", GREEK.iter().find(|(name, _)| *name == word).map_or(word, |pair| pair.1));
    match text.split_once('_') {
        Some((base, index)) => {
            let index: String = index.chars().map(|symbol| format!("<mi>{symbol}</mi>")).collect();
            format!("<msub>{}<mrow>{index}</mrow></msub>", letter(base))
        }
        None => letter(text),
    }
}

fn call(function: &str, arguments: &[Syntax]) -> (usize, String) {
    let nabla = "<mi mathvariant=\"normal\">∇</mi>";
    let partial = |top: String, bottom: String| {
        let symbol = "<mi mathvariant=\"normal\">∂</mi>";
        (POWER, format!("<mfrac><mrow>{symbol}{top}</mrow><mrow>{symbol}{bottom}</mrow></mfrac>"))
    };
    match (function, arguments) {
        ("sqrt", [inner]) => (ATOM, format!("<msqrt>{}</msqrt>", markup(inner, 0))),
        ("abs", [inner]) => (ATOM, bracketed('|', &markup(inner, 0), '|')),
        ("grad", [inner]) => (POWER, format!("{nabla}{}", markup(inner, ATOM))),
        ("div", [inner]) => (POWER, format!("{nabla}<mo>⋅</mo>{}", markup(inner, POWER))),
        ("laplacian", [inner]) => (POWER, format!("<msup>{nabla}<mn>2</mn></msup>{}", markup(inner, ATOM))),
        ("dot", [a, b]) => (PRODUCT, format!("{}<mo>⋅</mo>{}", markup(a, POWER), markup(b, POWER))),
        ("dn", [inner]) => partial(markup(inner, ATOM), name("n")),
        ("diff", [inner, axis]) => partial(markup(inner, ATOM), markup(axis, ATOM)),
        _ => (ATOM, name(function) + &bracketed('(', &list(arguments), ')')),
    }
}

fn chain(first: &Syntax, rest: &[(&str, Syntax)]) -> (usize, String) {
    let strength = PRECEDENCE.iter().position(|operators| operators.contains(&rest[0].0)).unwrap_or(0);
    let mut out = markup(first, if rest[0].0 == "/" { 0 } else { strength });
    for (operator, part) in rest {
        let is_negative = matches!(part.shape, Shape::Negative(_)) && strength >= SUM;
        let right = markup(part, if is_negative { ATOM } else { strength + 1 });
        out = match *operator {
            "/" => format!("<mfrac><mrow>{out}</mrow>{}</mfrac>", markup(part, 0)),
            "*" if right.trim_start_matches("<mrow>").trim_start_matches("<msup><mrow>").starts_with("<mn>") => {
                format!("{out}<mo>⋅</mo>{right}")
            }
            "*" => format!("{out}<mspace width=\"0.15em\"></mspace>{right}"),
            _ => {
                let symbols = [("-", "−"), ("<", "&lt;"), (">", "&gt;"), ("<=", "≤"), (">=", "≥")];
                let symbol = symbols.into_iter().find(|(typed, _)| typed == operator).map_or(*operator, |pair| pair.1);
                format!("{out}<mo>{symbol}</mo>{right}")
            }
        };
    }
    (strength, out)
}
