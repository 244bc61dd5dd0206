//! Quadrature in a cell that curves cross, by lines that are split where they meet a curve (Saye, 2015).

use crate::problem::{Program, crossings};
use crate::sampling::Point;
use crate::vector::{norm, ranking, sorted};

/// Samples along a line among which crossings are sought.
const STEPS: usize = 15;

pub struct Cutter<'a> {
    pub levels: &'a Program,
    /// Each level's derivatives along x, y and z.
    pub slopes: &'a Program,
    pub rule: &'a [(f64, f64)],
    /// The cell's low and high corner. They are equal along an axis that is not integrated over.
    pub corners: [Point; 2],
}

impl Cutter<'_> {
    fn gradient(&self, level: usize, point: Point) -> Vec<f64> {
        self.slopes.at(&[point][..])[3 * level..][..3].concat()
    }

    /// The axes of the cell, ending with the one along which `level` changes most.
    fn axes(&self, level: usize) -> Vec<usize> {
        let [low, high] = self.corners.map(|corner| corner.at);
        let gradient = self.gradient(level, Point::from([0, 1, 2, 3].map(|axis| (low[axis] + high[axis]) / 2.0)));
        ranking(&[0, 1, 2].map(|axis| gradient[axis].abs()))
            .into_iter()
            .filter(|&axis| low[axis] < high[axis])
            .collect()
    }

    /// A rule over `axes`, split wherever a curve meets one of the cell's edges or faces along `later` axes.
    fn over(&self, axes: &[usize], later: &[usize]) -> Vec<(Point, f64)> {
        let Some((&axis, outer)) = axes.split_last() else { return vec![(self.corners[0], 1.0)] };
        let ([low, high], mut found) = (self.corners.map(|corner| corner.at[axis]), Vec::new());
        for (start, weight) in self.over(outer, &[later, &[axis]].concat()) {
            let mut ends = vec![low, high];
            for sides in 0..1usize << later.len() {
                let pin = |point: Point, (bit, &own): (usize, &usize)| {
                    point.with(own, self.corners[sides >> bit & 1].at[own])
                };
                let start = later.iter().enumerate().fold(start, pin);
                ends.extend(crossings(self.levels, start, axis, high, STEPS).into_iter().map(|(at, _)| at));
            }
            for pair in sorted(&ends).windows(2).filter(|pair| pair[1] - pair[0] > 1e-7 * (high - low)) {
                let length = pair[1] - pair[0];
                found.extend(
                    self.rule.iter().map(|(s, own)| (start.with(axis, pair[0] + s * length), weight * own * length)),
                );
            }
        }
        found
    }

    /// Points and weights that fill the cell, none of whose intervals crosses a curve. `level` is one that cuts it.
    pub fn volume(&self, level: usize) -> Vec<(Point, f64)> {
        self.over(&self.axes(level), &[])
    }

    /// Points and weights on the surface of `level`, with normals that point the way it grows.
    pub fn surface(&self, level: usize) -> Vec<(Point, f64)> {
        let (axes, mut found) = (self.axes(level), Vec::new());
        let Some((&axis, outer)) = axes.split_last() else { return found };
        for (start, weight) in self.over(outer, &[axis]) {
            let all = crossings(self.levels, start, axis, self.corners[1].at[axis], STEPS);
            for (at, _) in all.into_iter().filter(|&(_, own)| own == level) {
                let gradient = self.gradient(level, start.with(axis, at));
                let normal = [0, 1, 2].map(|axis| gradient[axis] / norm(&gradient));
                if normal[axis].abs() > 1e-4 {
                    found.push((Point { normal, ..start.with(axis, at) }, weight / normal[axis].abs()));
                }
            }
        }
        found
    }
}
