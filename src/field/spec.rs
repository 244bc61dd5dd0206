//! A field as it is written in JSON, and the modes that it stands for.

use super::sum::{Field, Mode};
use crate::error::{ProblemError, Result, require};
use crate::formula::Scope;
use crate::json::{OneOrMany, Scalar};
use crate::limits;
use crate::sampling::Stream;
use serde::Deserialize;
use std::f64::consts::{SQRT_2, TAU};

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct FieldSpec {
    pub kind: FieldKind,
    pub covariance: Option<Covariance>,
    /// The arithmetic mean. Give this or `geometricMean`.
    pub mean: Option<Scalar>,
    pub geometric_mean: Option<Scalar>,
    /// The variance of the field's logarithm.
    pub variance: Scalar,
    /// The correlation length, or one per space axis.
    pub length: Option<OneOrMany<Scalar>>,
    pub modes: Option<Scalar>,
    pub seed: Option<Scalar>,
    /// One row per mode, in cycles per unit length.
    pub wavenumbers: Option<Vec<OneOrMany<f64>>>,
    pub phases: Option<Vec<f64>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum FieldKind {
    Random,
    Modes,
}

/// The covariance of the logarithm: σ² exp(−r²/λ²) or σ² exp(−r/λ).
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Covariance {
    Gaussian,
    Exponential,
}

fn needed<'a, T>(value: &'a Option<T>, path: &str, key: &str) -> Result<&'a T> {
    value.as_ref().ok_or_else(|| ProblemError::new(path, format!("\"{key}\" is missing. Add it.")))
}

fn positive(scope: &mut Scope, value: &Scalar, path: &str) -> Result<f64> {
    let value = scope.constant(&value.text(), path)?;
    require!(value > 0.0, path, "This must be greater than 0, and it is {value}.");
    Ok(value)
}

fn whole(scope: &mut Scope, value: &Option<Scalar>, path: &str, [low, high]: [u64; 2]) -> Result<Option<u64>> {
    let Some(value) = value else { return Ok(None) };
    let value = scope.constant(&value.text(), path)?;
    let fits = value.fract() == 0.0 && (low as f64..=high as f64).contains(&value);
    require!(fits, path, "This must be a whole number from {low} to {high}, and it is {value}.");
    Ok(Some(value as u64))
}

impl FieldSpec {
    pub fn build(&self, scope: &mut Scope, path: &str) -> Result<Field> {
        require!(!scope.space_axes().is_empty(), path, "A field varies in space, and the domain has no x, y or z.");
        self.refuse_stray_keys(path)?;
        let variance_path = format!("{path}.variance");
        let variance = scope.constant(&self.variance.text(), &variance_path)?;
        let limit = limits::VARIANCE;
        require!(
            (0.0..=limit).contains(&variance),
            variance_path,
            "The variance must be from 0 to {limit}, and it is {variance}."
        );
        let log_mean = match (&self.mean, &self.geometric_mean) {
            (Some(mean), None) => positive(scope, mean, &format!("{path}.mean"))?.ln() - variance / 2.0,
            (None, Some(mean)) => positive(scope, mean, &format!("{path}.geometricMean"))?.ln(),
            _ => return Err(ProblemError::new(path, "Give exactly one of \"mean\" and \"geometricMean\".")),
        };
        let modes = match self.kind {
            FieldKind::Random => self.random_modes(scope, path)?,
            FieldKind::Modes => self.given_modes(&scope.space_axes(), path)?,
        };
        Ok(Field::new(log_mean, variance, modes))
    }

    fn refuse_stray_keys(&self, path: &str) -> Result<()> {
        let keys = [
            ("covariance", self.covariance.is_some(), FieldKind::Random),
            ("length", self.length.is_some(), FieldKind::Random),
            ("modes", self.modes.is_some(), FieldKind::Random),
            ("seed", self.seed.is_some(), FieldKind::Random),
            ("wavenumbers", self.wavenumbers.is_some(), FieldKind::Modes),
            ("phases", self.phases.is_some(), FieldKind::Modes),
        ];
        for (key, given, kind) in keys {
            require!(
                !given || kind == self.kind,
                format!("{path}.{key}"),
                "This kind of field takes no \"{key}\". Remove it."
            );
        }
        Ok(())
    }

    /// With z a standard normal vector and w a standard normal scalar, the angular wavenumber is √2 z/λ for Gaussian
    /// covariance and z/(λ|w|) for exponential. Guo's appendix B would shrink the exponential length by 2π.
    fn random_modes(&self, scope: &mut Scope, path: &str) -> Result<Vec<Mode>> {
        let covariance = *needed(&self.covariance, path, "covariance")?;
        let (axes, length_path) = (scope.space_axes(), format!("{path}.length"));
        let length = needed(&self.length, path, "length")?;
        let entries = length.entries(&length_path);
        let (found, wanted) = (entries.len(), axes.len());
        let fits = matches!(length, OneOrMany::One(_)) || found == wanted;
        require!(fits, length_path, "Give one length, or one per space axis: {wanted}, not {found}.");
        let mut per_length = [0.0; 3];
        for (&axis, (length, path)) in axes.iter().zip(entries.iter().cycle()) {
            per_length[axis] = positive(scope, length, path)?.recip();
        }
        let count = whole(scope, &self.modes, &format!("{path}.modes"), [1, limits::MODES as u64])?.unwrap_or(1000);
        let seed = whole(scope, &self.seed, &format!("{path}.seed"), [0, limits::SEED])?.unwrap_or(0);
        let mut stream = Stream::new(seed, "field");
        // Every mode takes the same nine words, so a seed keeps its pattern whatever else changes.
        let draw = |_| {
            let (phase, z, w) = (TAU * stream.uniform(), [(); 3].map(|()| stream.normal()), stream.normal());
            let stretch = match covariance {
                Covariance::Gaussian => SQRT_2,
                Covariance::Exponential => w.abs().recip(),
            };
            Mode { phase, wavenumber: std::array::from_fn(|axis| z[axis] * stretch * per_length[axis]) }
        };
        Ok((0..count).map(draw).collect())
    }

    fn given_modes(&self, axes: &[usize], path: &str) -> Result<Vec<Mode>> {
        let (rows, phases) = (needed(&self.wavenumbers, path, "wavenumbers")?, needed(&self.phases, path, "phases")?);
        let (count, limit, wanted) = (rows.len(), limits::MODES, axes.len());
        require!((1..=limit).contains(&count), format!("{path}.wavenumbers"), "Give 1 to {limit} modes, not {count}.");
        require!(
            phases.len() == count,
            format!("{path}.phases"),
            "Give one phase per mode: {count}, not {}.",
            phases.len()
        );
        let mode = |(index, (row, &phase)): (usize, (&OneOrMany<f64>, &f64))| {
            let row = row.entries("");
            require!(
                row.len() == wanted,
                format!("{path}.wavenumbers[{index}]"),
                "Give one number per space axis: {wanted}, not {}.",
                row.len()
            );
            let mut wavenumber = [0.0; 3];
            axes.iter().zip(row).for_each(|(&axis, (cycles, _))| wavenumber[axis] = TAU * cycles);
            Ok(Mode { wavenumber, phase })
        };
        rows.iter().zip(phases).enumerate().map(mode).collect()
    }
}
