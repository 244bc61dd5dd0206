//! A field as it is written in JSON, and the modes that it stands for.

use super::sum::{Law, Mode, ModeSum};
use super::{Field, Raster};
use crate::error::{ProblemError, Result, require};
use crate::formula::{AXIS_NAMES, Scope};
use crate::json::{OneOrMany, Scalar};
use crate::limits;
use crate::sampling::Stream;
use crate::vector::sorted;
use serde::Deserialize;
use std::f64::consts::{SQRT_2, TAU};

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS, schemars::JsonSchema), ts(optional_fields))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct FieldSpec {
    pub kind: FieldKind,
    pub covariance: Option<Covariance>,
    /// The arithmetic mean. Give this or `geometricMean`.
    pub mean: Option<Scalar>,
    pub geometric_mean: Option<Scalar>,
    /// The variance of the field's logarithm.
    pub variance: Option<Scalar>,
    /// The correlation length, or one per space axis.
    pub length: Option<OneOrMany<Scalar>>,
    pub modes: Option<Scalar>,
    pub seed: Option<Scalar>,
    /// One row per mode, in cycles per unit length.
    pub wavenumbers: Option<Vec<OneOrMany<f64>>>,
    pub phases: Option<Vec<f64>>,
    /// For a grid: the cells along each space axis, its low corner, and a cell's widths.
    pub shape: Option<Vec<usize>>,
    pub origin: Option<Vec<f64>>,
    pub spacing: Option<Vec<f64>>,
    /// With x varying fastest, then y, then z, each ascending. Null marks an inactive cell.
    pub values: Option<Vec<Option<f64>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS, schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum FieldKind {
    Random,
    Modes,
    Grid,
}

/// The covariance of the logarithm: σ² exp(−r²/λ²) or σ² exp(−r/λ).
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS, schemars::JsonSchema))]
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
    pub fn build(&self, scope: &mut Scope, ranges: [[f64; 2]; 4], path: &str) -> Result<Field> {
        require!(!scope.space_axes().is_empty(), path, "A field varies in space, and the domain has no x, y or z.");
        self.refuse_stray_keys(path)?;
        if self.kind == FieldKind::Grid {
            return self.raster(&scope.space_axes(), ranges, path).map(Field::Raster);
        }
        let variance_path = format!("{path}.variance");
        let variance = scope.constant(&needed(&self.variance, path, "variance")?.text(), &variance_path)?;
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
        let seed = whole(scope, &self.seed, &format!("{path}.seed"), [0, limits::SEED])?
            .or((self.kind == FieldKind::Random).then_some(0));
        let (modes, lengths) = match seed {
            Some(seed) => self.random_modes(scope, seed, path)?,
            None => self.given_modes(&scope.space_axes(), path)?,
        };
        Ok(Field::Logarithm(ModeSum::new(
            Law { log_mean, variance, covariance: self.covariance, seed, lengths },
            modes,
        )))
    }

    fn raster(&self, axes: &[usize], ranges: [[f64; 2]; 4], path: &str) -> Result<Raster> {
        let (shape, values) = (needed(&self.shape, path, "shape")?, needed(&self.values, path, "values")?);
        let (origin, spacing) = (needed(&self.origin, path, "origin")?, needed(&self.spacing, path, "spacing")?);
        for (key, found) in [("shape", shape.len()), ("origin", origin.len()), ("spacing", spacing.len())] {
            require!(
                found == axes.len(),
                format!("{path}.{key}"),
                "Give one entry per space axis: {}, not {found}.",
                axes.len()
            );
        }
        let (cells, limit) = (shape.iter().fold(1, |all, count| count.saturating_mul(all)), limits::RASTER_CELLS);
        require!(
            (1..=limit).contains(&cells),
            format!("{path}.shape"),
            "A grid has 1 to {limit} cells, and this has {cells}."
        );
        require!(
            values.len() == cells,
            format!("{path}.values"),
            "Give one value per cell: {cells}, not {}.",
            values.len()
        );
        require!(values.iter().any(Option::is_some), format!("{path}.values"), "Every cell is inactive.");
        let values = values.iter().map(|value| value.unwrap_or(f64::NAN)).collect();
        let mut raster = Raster { shape: [1; 3], origin: [0.0; 3], spacing: [1.0; 3], values };
        for (slot, &axis) in axes.iter().enumerate() {
            let (start, step, [low, high]) = (origin[slot], spacing[slot], ranges[axis]);
            require!(step > 0.0, format!("{path}.spacing[{slot}]"), "This must be greater than 0, and it is {step}.");
            let (end, slack) = (start + shape[slot] as f64 * step, 2e-5 * (high - low));
            require!(
                start <= low + slack && end >= high - slack,
                path,
                "The grid must cover the domain. Along {} it runs from {start} to {end}, and the domain from {low} to {high}.",
                AXIS_NAMES[axis]
            );
            (raster.shape[axis], raster.origin[axis], raster.spacing[axis]) = (shape[slot], start, step);
        }
        Ok(raster)
    }

    fn refuse_stray_keys(&self, path: &str) -> Result<()> {
        let [random, modes, grid] =
            [FieldKind::Random, FieldKind::Modes, FieldKind::Grid].map(|kind| kind == self.kind);
        let keys = [
            ("mean", self.mean.is_some(), !grid),
            ("geometricMean", self.geometric_mean.is_some(), !grid),
            ("variance", self.variance.is_some(), !grid),
            ("covariance", self.covariance.is_some(), random),
            ("length", self.length.is_some(), random),
            ("modes", self.modes.is_some(), random),
            ("seed", self.seed.is_some(), random),
            ("wavenumbers", self.wavenumbers.is_some(), modes),
            ("phases", self.phases.is_some(), modes),
            ("shape", self.shape.is_some(), grid),
            ("origin", self.origin.is_some(), grid),
            ("spacing", self.spacing.is_some(), grid),
            ("values", self.values.is_some(), grid),
        ];
        for (key, given, belongs) in keys {
            require!(!given || belongs, format!("{path}.{key}"), "This kind of field takes no \"{key}\". Remove it.");
        }
        Ok(())
    }

    /// With z a standard normal vector and w a standard normal scalar, the angular wavenumber is √2 z/λ for Gaussian
    /// covariance and z/(λ|w|) for exponential. Guo's appendix B would shrink the exponential length by 2π.
    fn random_modes(&self, scope: &mut Scope, seed: u64, path: &str) -> Result<(Vec<Mode>, [f64; 3])> {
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
        Ok(((0..count).map(draw).collect(), per_length.map(f64::recip)))
    }

    fn given_modes(&self, axes: &[usize], path: &str) -> Result<(Vec<Mode>, [f64; 3])> {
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
        let modes: Vec<Mode> = rows.iter().zip(phases).enumerate().map(mode).collect::<Result<_>>()?;
        let median =
            |axis: usize| sorted(&modes.iter().map(|mode| mode.wavenumber[axis].abs()).collect::<Vec<_>>())[count / 2];
        let lengths = [0, 1, 2].map(|axis| median(axis).recip());
        Ok((modes, lengths))
    }
}
