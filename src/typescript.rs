//! Keeps `www/library/types.ts` equal to the Rust types. Run the tests with `UPDATE_TYPES=1` to rewrite it.

use crate::check::{Check, Verdict};
use crate::field::{Covariance, FieldKind, FieldSpec};
use crate::finite_difference::{Options, Resolution};
use crate::json::{OneOrMany, Scalar};
use crate::network::Activation;
use crate::problem::{ConditionSpec, Control, DomainSpec, ProblemSpec};
use crate::settings::*;
use crate::solution::{Report, StopReason, TermResidual};
use crate::train::Progress;
use ts_rs::{Config, TS};

macro_rules! declarations {
    ($($name:ty),+) => {
        [$(format!("{}export {}\n", <$name>::docs().unwrap_or_default(), <$name>::decl(&Config::new()))),+].join("\n")
    };
}

#[test]
fn the_generated_types_are_current() {
    let declarations = declarations!(
        ProblemSpec,
        DomainSpec,
        ConditionSpec,
        Control,
        FieldSpec,
        FieldKind,
        Covariance,
        Scalar,
        OneOrMany<f64>,
        Settings,
        Effort,
        Device,
        Method,
        NetworkSettings,
        Activation,
        PointSettings,
        Sampling,
        Penalties,
        OptimizerSettings,
        OptimizerKind,
        Options,
        Resolution,
        Progress,
        Report,
        StopReason,
        TermResidual,
        Check,
        Verdict
    );
    let text = format!("// Generated from the Rust types by src/typescript.rs. Do not edit.\n\n{declarations}")
        .replace(" \n", "\n");
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/www/library/types.ts");
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().lines().eq(text.lines()), "run: UPDATE_TYPES=1 cargo test --lib");
}
