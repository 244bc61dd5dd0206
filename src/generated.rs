//! Keeps the files that are generated from Rust current. `UPDATE=1 cargo test --lib` rewrites them.

use crate::check::{Check, Verdict};
use crate::ensemble::{EnsembleSettings, EnsembleSolver};
use crate::field::{Covariance, FieldKind, FieldSpec};
use crate::finite_difference::{Options, Resolution};
use crate::flow::{Flow, Heterogeneity, Histogram, LagCovariance, Means};
use crate::import::{DecimalMark, FirstRow, Quantity, RasterFormat, RasterOptions};
use crate::json::{OneOrMany, Scalar};
use crate::limits;
use crate::network::Activation;
use crate::problem::{ConditionSpec, Control, DomainSpec, ProblemSpec};
use crate::settings::*;
use crate::solution::{Budget, Exchange, Report, StopReason, TermResidual};
use crate::train::Progress;
use crate::tuning::*;
use ts_rs::{Config, TS};

macro_rules! declarations {
    ($($name:ty),+) => {
        [$(format!("{}export {}\n", <$name>::docs().unwrap_or_default(), <$name>::decl(&Config::new()))),+].join("\n")
    };
}

const NOTICE: &str = "// Generated from Rust by src/generated.rs. Do not edit.";

fn assert_current(path: &str, text: &str) {
    let path = format!("{}/{path}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().lines().eq(text.lines()), "run: UPDATE=1 cargo test --lib");
}

#[test]
fn the_schema_is_current() {
    assert_current("docs/problem.schema.json", &format!("{:#}\n", schemars::schema_for!(ProblemSpec).as_value()));
}

/// These are checked in JavaScript too, before anything is read or copied.
#[test]
fn the_limits_are_current() {
    let limits = serde_json::json!({
        "jsonBytes": limits::JSON_BYTES,
        "modelBytes": limits::MODEL_BYTES,
        "rasterBytes": limits::RASTER_BYTES,
        "evaluationPoints": limits::EVALUATION_POINTS,
        "recordNumbers": ([false, true].map(crate::ensemble::Moments::record_size)),
        "ensembleBytes": limits::ENSEMBLE_BYTES,
        "printedValues": limits::PRINTED_VALUES,
        "pipelineChanges": limits::PIPELINE_CHANGES,
    });
    assert_current("www/library/limits.ts", &format!("{NOTICE}\n\nexport const LIMITS = {limits:#};\n"));
}

#[test]
fn the_types_are_current() {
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
        Verdict,
        Budget,
        Exchange,
        Flow,
        Means,
        Heterogeneity,
        Histogram,
        LagCovariance,
        EnsembleSettings,
        EnsembleSolver,
        RasterOptions,
        RasterFormat,
        Quantity,
        FirstRow,
        DecimalMark,
        Parameter,
        SensitivitySettings,
        SearchSettings,
        SearchMethod,
        PlannedTrial,
        Screening,
        Landscape,
        Morris,
        Efast
    );
    assert_current("www/library/types.ts", &format!("{NOTICE}\n\n{declarations}").replace(" \n", "\n"));
}
