//! Reads JSON input into typed structures, with errors in a student's words.

use crate::error::{ProblemError, Result, nearest, require, require_bytes};
use crate::limits;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

/// A number, or a formula with a constant value.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS, schemars::JsonSchema))]
#[serde(untagged, expecting = "This must be a number or a formula.")]
pub enum Scalar {
    Number(f64),
    Formula(String),
}

impl Scalar {
    pub fn text(&self) -> String {
        match self {
            Self::Number(value) => format!("{value:e}"),
            Self::Formula(text) => text.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS, schemars::JsonSchema))]
#[serde(untagged, expecting = "This has the wrong kind of value. Give one entry, or a list of them.")]
pub enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> OneOrMany<T> {
    /// Each entry, with its path under `path`.
    pub fn entries(&self, path: &str) -> Vec<(&T, String)> {
        match self {
            Self::One(entry) => vec![(entry, path.into())],
            Self::Many(entries) => entries.iter().zip(0..).map(|(entry, i)| (entry, format!("{path}[{i}]"))).collect(),
        }
    }
}

/// Parses JSON text. `what` names the whole input, such as `problem`.
pub fn parse(text: &str, what: &str) -> Result<Value> {
    require_bytes(text.len(), limits::JSON_BYTES, what)?;
    let (entries, limit) = (text.bytes().filter(|byte| b",:[".contains(byte)).count(), limits::JSON_ENTRIES);
    require!(entries <= limit, what, "This has about {entries} entries, and the limit is {limit}.");
    serde_json::from_str(text).map_err(|error| ProblemError::new(what, format!("This is not valid JSON: {error}.")))
}

pub fn from_text<T: DeserializeOwned>(text: &str, what: &str) -> Result<T> {
    read(&parse(text, what)?, what)
}

pub fn read<T: DeserializeOwned>(value: &Value, what: &str) -> Result<T> {
    if !value.is_object() {
        return Err(ProblemError::new(what, format!("The {what} must be an object, written {{...}}.")));
    }
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().to_string();
        ProblemError::new(if path == "." { what } else { &path }, reword(&error.inner().to_string()))
    })
}

fn reword(message: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let opening = message.split(" `").next().unwrap_or_default();
    match (opening, &quoted[..]) {
        ("missing field", [key]) => format!("\"{key}\" is missing. Add it."),
        ("unknown field", [key, valid @ ..]) => {
            let (meant, _) = nearest(key, valid.iter().copied()).unwrap_or_default();
            format!("There is no key \"{key}\" here. The nearest is \"{meant}\".")
        }
        ("unknown variant", [value, valid @ ..]) => {
            format!("\"{value}\" is not a choice here. Use one of: {}.", valid.join(", "))
        }
        _ => {
            let Some((found, wanted)) = message.rsplit_once(", expected ") else { return message.into() };
            let wanted = match wanted {
                "usize" | "u32" | "u64" => "a whole number, 0 or more",
                "f64" => "a number",
                "a sequence" => "a list, written [...]",
                "a string" => "text in quotes",
                "a boolean" => "true or false",
                _ if wanted == "a map" || wanted.starts_with("struct") => "an object, written {...}",
                _ => wanted,
            };
            let found = found.trim_start_matches("invalid ").rsplit_once(": ").map_or(found, |(_, value)| value);
            format!("This must be {wanted}. Found: {}.", found.replace('`', "").replace("sequence", "a list"))
        }
    }
}
