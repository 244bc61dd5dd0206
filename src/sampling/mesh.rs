//! A box divided into cells by lines along each axis.

use super::{Grid, Point};
use serde::{Deserialize, Serialize};
use std::array::from_fn;

/// Cells are numbered with x varying fastest. An axis that is absent has one cell of width 1 about 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mesh {
    pub axes: Vec<usize>,
    pub shape: [usize; 3],
    #[serde(skip)]
    pub lines: [Vec<f64>; 3],
}

impl Mesh {
    /// `along` gives the lines of each of `axes`, ascending and with both ends.
    pub fn new(axes: &[usize], along: &dyn Fn(usize) -> Vec<f64>) -> Self {
        let lines: [Vec<f64>; 3] = from_fn(|axis| if axes.contains(&axis) { along(axis) } else { vec![-0.5, 0.5] });
        Self { axes: axes.into(), shape: lines.each_ref().map(|line| line.len() - 1), lines }
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// The cells along each axis that is present.
    pub fn counts(&self) -> Vec<usize> {
        self.axes.iter().map(|&axis| self.shape[axis]).collect()
    }

    pub fn stride(&self, axis: usize) -> usize {
        self.shape[..axis].iter().product()
    }

    pub fn position(&self, cell: usize) -> [usize; 3] {
        [cell % self.shape[0], cell / self.shape[0] % self.shape[1], cell / (self.shape[0] * self.shape[1])]
    }

    pub fn cell(&self, [i, j, k]: [usize; 3]) -> usize {
        i + self.shape[0] * (j + self.shape[1] * k)
    }

    pub fn widths(&self, position: [usize; 3]) -> [f64; 3] {
        from_fn(|axis| self.lines[axis][position[axis] + 1] - self.lines[axis][position[axis]])
    }

    /// The point that lies `shares` of the way through a cell.
    pub fn point(&self, position: [usize; 3], shares: [f64; 3]) -> Point {
        let (widths, mut point) = (self.widths(position), Point::default());
        self.axes.iter().for_each(|&a| point.at[a] = self.lines[a][position[a]] + shares[a] * widths[a]);
        point
    }

    /// How far through a cell `at` lies.
    pub fn shares(&self, position: [usize; 3], at: [f64; 4]) -> [f64; 3] {
        let widths = self.widths(position);
        from_fn(|axis| (at[axis] - self.lines[axis][position[axis]]) / widths[axis])
    }

    /// The points at `shares` of the way through every cell, along each axis.
    pub fn grid(&self, shares: &[f64]) -> Grid {
        Grid(from_fn(|axis| {
            if !self.axes.contains(&axis) {
                return vec![0.0];
            }
            let cells = self.lines[axis].array_windows();
            cells.flat_map(|[low, high]| shares.iter().map(move |share| low + share * (high - low))).collect()
        }))
    }

    /// For a grid of `count` shares, each point of one cell: its index in the grid, and which share it has on each axis.
    pub fn members(&self, position: [usize; 3], count: usize) -> Vec<(usize, [usize; 3])> {
        let counts: [usize; 3] = from_fn(|axis| if self.axes.contains(&axis) { count } else { 1 });
        let member = |local: usize| {
            let own = [local % counts[0], local / counts[0] % counts[1], local / (counts[0] * counts[1])];
            let place = |index: usize, a: usize| (index * self.shape[a] + position[a]) * counts[a] + own[a];
            ((0..3).rev().fold(0, place), own)
        };
        (0..counts.iter().product()).map(member).collect()
    }

    /// The cell that holds `at`, or if `is_present` rejects that one, the nearest beside it that it accepts. A line
    /// belongs to the cell above it.
    pub fn locate(&self, at: [f64; 4], is_present: &dyn Fn(usize) -> bool) -> Option<[usize; 3]> {
        let own: [usize; 3] = from_fn(|axis| {
            let (line, cells) = (&self.lines[axis], self.shape[axis]);
            let slack = 1e-10 * (line[cells] - line[0]) / cells as f64 + 4.0 * f64::EPSILON * at[axis].abs();
            line[1..cells].partition_point(|&edge| edge <= at[axis] + slack)
        });
        if is_present(self.cell(own)) {
            return Some(own);
        }
        let beside = (0..27).map(|way: usize| [0, 1, 2].map(|a| (own[a] + way / [1, 3, 9][a] % 3).wrapping_sub(1)));
        let distance = |position| self.shares(position, at).iter().map(|share| (share - 0.5).powi(2)).sum::<f64>();
        beside
            .filter(|&position| (0..3).all(|axis| position[axis] < self.shape[axis]) && is_present(self.cell(position)))
            .min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
    }
}
