//! The box that a problem lives in.

use super::spec::DomainSpec;
use crate::error::{ProblemError, Result, require};
use crate::formula::{AXIS_NAMES, Scope, TIME};
use crate::json::Scalar;
use crate::sampling::Point;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Domain {
    /// The axes present, ascending, so that time is last.
    pub axes: Vec<usize>,
    /// [0, 0] for an axis that is absent.
    pub ranges: [[f64; 2]; 4],
}

impl DomainSpec {
    pub(super) fn axes(&self) -> Vec<(usize, &[Scalar])> {
        let all = [&self.x, &self.y, &self.z, &self.t].into_iter().enumerate();
        all.filter_map(|(axis, ends)| Some((axis, ends.as_deref()?))).collect()
    }

    pub(super) fn build(&self, scope: &mut Scope) -> Result<Domain> {
        let mut ranges = [[0.0; 2]; 4];
        for (axis, ends) in self.axes() {
            let path = format!("domain.{}", AXIS_NAMES[axis]);
            let [low, high] = ends else { return Err(ProblemError::new(path, "Give two ends, such as [0, 1].")) };
            let low = scope.constant(&low.text(), &format!("{path}[0]"))?;
            let high = scope.constant(&high.text(), &format!("{path}[1]"))?;
            require!(low < high, path, "The first end must be below the second, and they are {low} and {high}.");
            let is_resolved = high - low > 1e-9 * low.abs().max(high.abs()) && (1e-60..1e60).contains(&(high - low));
            require!(
                is_resolved,
                path,
                "A range from {low:e} to {high:e} is lost in rounding. Shift or rescale this axis."
            );
            ranges[axis] = [low, high];
        }
        Ok(Domain { axes: scope.axes.clone(), ranges })
    }
}

impl Domain {
    pub fn has_time(&self) -> bool {
        self.axes.contains(&TIME)
    }

    pub fn space_axes(&self) -> &[usize] {
        &self.axes[..self.axes.len() - usize::from(self.has_time())]
    }

    pub fn without_time(&self) -> Self {
        let [x, y, z, _] = self.ranges;
        Self { axes: self.space_axes().into(), ranges: [x, y, z, [0.0; 2]] }
    }

    pub fn width(&self, axis: usize) -> f64 {
        self.ranges[axis][1] - self.ranges[axis][0]
    }

    /// The coordinate that lies `share` of the way along `axis`.
    pub fn along(&self, axis: usize, share: f64) -> f64 {
        self.ranges[axis][0] + share * self.width(axis)
    }

    /// The coordinate mapped to [−1, 1].
    pub fn normalize(&self, axis: usize, coordinate: f64) -> f64 {
        2.0 * (coordinate - self.ranges[axis][0]) / self.width(axis) - 1.0
    }

    /// Whether `at` is in the box, widened by `slack` of its width.
    pub fn contains(&self, at: [f64; 4], slack: f64) -> bool {
        self.axes.iter().all(|&axis| self.normalize(axis, at[axis]).abs() <= 1.0 + 2.0 * slack)
    }

    /// The point moved towards the centre by far less than any tolerance, so that it is on no test's exact edge.
    pub fn nudged(&self, mut point: Point) -> Point {
        for &axis in &self.axes {
            let step =
                (1e-9 * (1.0 + 0.3 * axis as f64) * self.width(axis)).max(4.0 * f64::EPSILON * point.at[axis].abs());
            point.at[axis] += if self.normalize(axis, point.at[axis]) > 0.5 { -step } else { step };
        }
        point
    }

    /// The coordinate of the low (0) or the high (1) face, moved inwards so that it is in the last cell of any raster.
    pub fn just_inside(&self, axis: usize, side: usize) -> f64 {
        let end = self.ranges[axis][side];
        end + [1.0, -1.0][side] * (1e-9 * self.width(axis)).max(64.0 * f64::EPSILON * end.abs())
    }

    /// A point as it appears in a message, such as `x = 0.5, t = 1`.
    pub fn describe(&self, at: [f64; 4]) -> String {
        let coordinate = |&axis: &usize| {
            let decimals = (2.0 - self.width(axis).log10()).ceil().max(0.0) as usize;
            let rounded: f64 = format!("{:.decimals$}", at[axis]).parse().unwrap_or(at[axis]);
            format!("{} = {}", AXIS_NAMES[axis], rounded + 0.0)
        };
        self.axes.iter().map(coordinate).collect::<Vec<_>>().join(", ")
    }
}
