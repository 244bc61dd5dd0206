//! A problem as it is written in JSON. `docs/problems.md` describes it for users.

use crate::field::FieldSpec;
use crate::json::{OneOrMany, Scalar};
use indexmap::IndexMap;
use serde::Deserialize;

pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(
    test,
    derive(ts_rs::TS, schemars::JsonSchema),
    ts(rename = "Problem", optional_fields),
    schemars(title = "A pinnlab problem")
)]
#[serde(deny_unknown_fields)]
pub struct ProblemSpec {
    /// The address of this schema, for editors. It is ignored.
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    #[cfg_attr(test, schemars(range(min = 1, max = FORMAT)))]
    pub format: Option<u32>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub domain: DomainSpec,
    /// Tests in space, all of which must hold.
    pub region: Option<OneOrMany<String>>,
    pub define: Option<IndexMap<String, Scalar>>,
    pub fields: Option<IndexMap<String, FieldSpec>>,
    pub unknowns: Vec<String>,
    pub equations: Vec<String>,
    pub conditions: Option<Vec<ConditionSpec>>,
    /// A formula per unknown, for reporting the error and for `manufactured`.
    pub exact: Option<IndexMap<String, Scalar>>,
    /// Whether every equation and condition gains the source that makes `exact` satisfy it.
    pub manufactured: Option<bool>,
    pub units: Option<IndexMap<String, String>>,
    pub controls: Option<IndexMap<String, Control>>,
    /// Anything. It is ignored and kept.
    #[cfg_attr(test, ts(optional, type = "unknown"), schemars(with = "Option<serde_json::Value>"))]
    pub meta: Option<serde::de::IgnoredAny>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS, schemars::JsonSchema), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct DomainSpec {
    pub x: Option<Vec<Scalar>>,
    pub y: Option<Vec<Scalar>>,
    pub z: Option<Vec<Scalar>>,
    pub t: Option<Vec<Scalar>>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS, schemars::JsonSchema), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct ConditionSpec {
    /// An equality such as `x = 0`, or `boundary`, or `rest`.
    pub on: Option<OneOrMany<String>>,
    pub holds: Option<OneOrMany<String>>,
    pub r#where: Option<String>,
    /// An axis whose two faces are joined.
    pub periodic: Option<OneOrMany<String>>,
}

/// A slider for one number in the problem.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS, schemars::JsonSchema), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Control {
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
    pub log: Option<bool>,
    pub label: Option<String>,
}
