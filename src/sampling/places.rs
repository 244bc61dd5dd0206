//! Scattered points and tensor grids.

use crate::formula::TIME;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// The most points of a grid that are evaluated at once.
const PART: usize = 1 << 18;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// x, y, z and t. An axis that the domain lacks is 0.
    pub at: [f64; 4],
    /// The outward unit normal, on a boundary in space.
    pub normal: [f64; 3],
}

impl Point {
    pub fn with(mut self, axis: usize, coordinate: f64) -> Self {
        self.at[axis] = coordinate;
        self
    }

    pub fn at_time(self, time: f64) -> Self {
        self.with(TIME, time)
    }

    /// With the normal of the low (0) or the high (1) face across `axis`.
    pub fn facing(self, axis: usize, side: usize) -> Self {
        Self { normal: std::array::from_fn(|own| if own == axis { [-1.0, 1.0][side] } else { 0.0 }), ..self }
    }
}

impl From<[f64; 4]> for Point {
    fn from(at: [f64; 4]) -> Self {
        Self { at, normal: [0.0; 3] }
    }
}

/// Every combination of the coordinates along x, y, z and t, with x varying fastest.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid(pub [Vec<f64>; 4]);

impl Grid {
    pub fn shape(&self) -> [usize; 4] {
        self.0.each_ref().map(Vec::len)
    }

    pub fn count(&self) -> usize {
        self.shape().iter().product()
    }

    pub fn point(&self, mut index: usize) -> Point {
        Point::from(self.0.each_ref().map(|line| {
            let coordinate = line[index % line.len()];
            index /= line.len();
            coordinate
        }))
    }

    pub fn points(&self) -> Vec<Point> {
        (0..self.count()).map(|index| self.point(index)).collect()
    }
}

/// `count` evenly spaced values that include both ends, or the midpoint alone.
pub fn linspace([low, high]: [f64; 2], count: usize) -> Vec<f64> {
    let share = |index: usize| if count == 1 { 0.5 } else { index as f64 / (count - 1) as f64 };
    (0..count).map(|index| low * (1.0 - share(index)) + high * share(index)).collect()
}

#[derive(Clone, Copy, Debug)]
pub enum Places<'a> {
    Scattered(&'a [Point]),
    Grid(&'a Grid),
}

impl<'a> Places<'a> {
    pub fn count(self) -> usize {
        match self {
            Self::Scattered(points) => points.len(),
            Self::Grid(grid) => grid.count(),
        }
    }

    pub fn points(self) -> Cow<'a, [Point]> {
        match self {
            Self::Scattered(points) => points.into(),
            Self::Grid(grid) => grid.points().into(),
        }
    }

    /// Visits the places in order, in parts small enough that the working columns of a formula stay small.
    pub fn in_parts(self, visit: &mut dyn FnMut(Places)) {
        match self {
            Self::Scattered(points) => points.chunks(PART / 8).for_each(|part| visit(part.into())),
            Self::Grid(grid) if grid.count() == 0 => {}
            Self::Grid(grid) if grid.count() <= PART => visit(self),
            Self::Grid(grid) => {
                let slowest = (0..4).rfind(|&axis| grid.0[axis].len() > 1).unwrap_or(0);
                let layer = grid.count() / grid.0[slowest].len();
                for slab in grid.0[slowest].chunks((PART / layer).max(1)) {
                    let line = |axis: usize| if axis == slowest { slab.to_vec() } else { grid.0[axis].clone() };
                    Places::Grid(&Grid(std::array::from_fn(line))).in_parts(visit);
                }
            }
        }
    }

    pub fn coordinate(self, axis: usize) -> Vec<f64> {
        match self {
            Self::Scattered(points) => points.iter().map(|point| point.at[axis]).collect(),
            Self::Grid(grid) => {
                let shape = grid.shape();
                let run = |&value: &f64| std::iter::repeat_n(value, shape[..axis].iter().product());
                grid.0[axis].iter().flat_map(run).collect::<Vec<_>>().repeat(shape[axis + 1..].iter().product())
            }
        }
    }
}

impl<'a> From<&'a [Point]> for Places<'a> {
    fn from(points: &'a [Point]) -> Self {
        Self::Scattered(points)
    }
}

impl<'a> From<&'a Vec<Point>> for Places<'a> {
    fn from(points: &'a Vec<Point>) -> Self {
        Self::Scattered(points)
    }
}

impl<'a> From<&'a Grid> for Places<'a> {
    fn from(grid: &'a Grid) -> Self {
        Self::Grid(grid)
    }
}
