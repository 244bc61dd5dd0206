//! ln K = ln K_G + √(2σ²/N) Σ cos(φ + k·x), and its derivatives.

use super::Covariance;
use super::cosine::cosine;
use crate::formula::{Columns, Order, TIME};
use crate::sampling::{Grid, Places, Point};
use crate::vector::dot;
use bytemuck::cast_slice;
use faer::{Accum, MatMut, MatRef, Par, linalg::matmul::matmul};
use std::array::from_fn;
use wide::f64x4;

/// Grids are summed over this many modes and rows at a time, which bounds the memory.
const MODE_CHUNK: usize = 256;
const ROW_CHUNK: usize = 512;
/// A grid with fewer rows or columns than this gains nothing from matrix products.
const NARROWEST_GRID: usize = 4;
const WIDEST_GRID: usize = 16_384;

#[derive(Clone, Copy, Debug, Default)]
pub struct Mode {
    /// In radians per unit length, along x, y and z.
    pub wavenumber: [f64; 3],
    pub phase: f64,
}

/// Four modes side by side.
#[derive(Clone, Copy, Debug)]
struct Modes {
    wavenumber: [f64x4; 3],
    phase: f64x4,
    amplitude: f64x4,
}

impl Modes {
    fn angle(&self, at: [f64; 4]) -> f64x4 {
        self.phase + self.wavenumber[0] * at[0] + self.wavenumber[1] * at[1] + self.wavenumber[2] * at[2]
    }

    /// A derivative of a mode is this factor times the cosine of its angle for an even order, and the sine for an odd.
    fn factor(&self, order: Order) -> f64x4 {
        let sign = [1.0, -1.0, -1.0, 1.0][order.total() % 4];
        order.axes().fold(self.amplitude * sign, |factor, axis| factor * self.wavenumber[axis])
    }
}

/// The statistics that a field was drawn from.
#[derive(Clone, Copy, Debug)]
pub struct Law {
    pub log_mean: f64,
    pub variance: f64,
    /// Both are unknown where the modes were given.
    pub covariance: Option<Covariance>,
    pub seed: Option<u64>,
    /// Along x, y and z. For given modes it is one over their median wavenumber, which is within 5% for both covariances.
    pub lengths: [f64; 3],
}

#[derive(Clone, Debug)]
pub struct ModeSum {
    pub law: Law,
    modes: Vec<Modes>,
}

impl ModeSum {
    pub(super) fn new(law: Law, modes: Vec<Mode>) -> Self {
        let amplitude = (2.0 * law.variance / modes.len() as f64).sqrt();
        let pack = |four: &[Mode]| {
            let lanes =
                |part: &dyn Fn(&Mode) -> f64| f64x4::from_array(from_fn(|lane| four.get(lane).map_or(0.0, part)));
            Modes {
                wavenumber: from_fn(|axis| lanes(&|mode| mode.wavenumber[axis])),
                phase: lanes(&|mode| mode.phase),
                amplitude: lanes(&|_| amplitude),
            }
        };
        Self { law, modes: modes.chunks(4).map(pack).collect() }
    }

    /// The cost of one scattered point, in the units of [`crate::formula::Tape::work`].
    pub fn work(&self) -> f64 {
        160.0 * self.modes.len() as f64
    }

    /// One column for each derivative of ln K in `orders`.
    pub fn columns(&self, orders: &[Order], places: Places) -> Columns {
        let mut columns = match places {
            Places::Grid(grid) => orders.iter().map(|&order| self.on_grid(order, grid)).collect(),
            Places::Scattered(points) => self.at_points(orders, points),
        };
        for (column, _) in columns.iter_mut().zip(orders).filter(|(_, order)| order.total() == 0) {
            column.iter_mut().for_each(|value| *value += self.law.log_mean);
        }
        columns
    }

    fn at_points(&self, orders: &[Order], points: &[Point]) -> Columns {
        let factors =
            |order: &Order| (order.total() % 2, self.modes.iter().map(|modes| modes.factor(*order)).collect());
        let factors: Vec<(usize, Vec<f64x4>)> = orders.iter().map(factors).collect();
        let mut columns = vec![Vec::with_capacity(points.len()); orders.len()];
        let mut waves = [0, 1].map(|parity| {
            vec![f64x4::ZERO; if factors.iter().any(|&(own, _)| own == parity) { self.modes.len() } else { 0 }]
        });
        for point in points {
            for (parity, waves) in waves.iter_mut().enumerate() {
                waves
                    .iter_mut()
                    .zip(&self.modes)
                    .for_each(|(wave, modes)| *wave = cosine(modes.angle(point.at), parity));
            }
            for (column, (parity, factors)) in columns.iter_mut().zip(&factors) {
                column.push(dot(cast_slice(factors), cast_slice(&waves[*parity])));
            }
        }
        columns
    }

    /// cos(a + b) = cos a cos b − sin a sin b, with a along the grid's first axis of any length and b along the rest,
    /// makes the sum over modes two matrix products. With a measured from that axis's middle, the first is even and the
    /// second is odd, so evenly spaced points need them on only half of it.
    fn on_grid(&self, order: Order, grid: &Grid) -> Vec<f64> {
        let shape = grid.shape();
        let first = (0..TIME).find(|&axis| shape[axis] > 1).unwrap_or(0);
        let (width, rows) = (shape[first], shape[first + 1..TIME].iter().product::<usize>());
        if width.min(rows) < NARROWEST_GRID || width > WIDEST_GRID {
            let points: Vec<Point> = (0..width * rows).map(|index| grid.point(index)).collect();
            return self.at_points(&[order], &points).concat().repeat(shape[TIME]);
        }
        let line = &grid.0[first];
        let (middle, slack) =
            ((line[0] + line[width - 1]) / 2.0, 2.0 * f64::EPSILON * (line[0].abs() + line[width - 1].abs()));
        let is_mirrored = line.iter().zip(line.iter().rev()).all(|(a, b)| (a + b - 2.0 * middle).abs() <= slack);
        let kept = if is_mirrored { width.div_ceil(2) } else { width };
        let mut parts = [(); 2].map(|()| vec![0.0; kept * rows]);
        let (mut across, mut down) = (Vec::new(), Vec::new());
        for (chunk, part) in self.modes.chunks(MODE_CHUNK / 4).flat_map(|chunk| [(chunk, 0), (chunk, 1)]) {
            let factors: Vec<f64x4> = chunk.iter().map(|modes| modes.factor(order)).collect();
            across.clear();
            for &coordinate in &line[..kept] {
                let wave = |(modes, &factor): (&Modes, &f64x4)| {
                    factor * cosine(modes.wavenumber[first] * (coordinate - middle), part)
                };
                across.extend(chunk.iter().zip(&factors).map(wave));
            }
            for (band, sums) in parts[part].chunks_mut(ROW_CHUNK * kept).enumerate() {
                let (height, quarters) = (sums.len() / kept, order.total() % 2 + 3 * part);
                down.clear();
                for row in 0..height {
                    let at = grid.point((band * ROW_CHUNK + row) * width).with(first, middle).at;
                    down.extend(chunk.iter().map(|modes| cosine(modes.angle(at), quarters)));
                }
                let left = MatRef::<f64>::from_row_major_slice(cast_slice(&across), kept, 4 * chunk.len());
                let right = MatRef::<f64>::from_column_major_slice(cast_slice(&down), 4 * chunk.len(), height);
                matmul(MatMut::from_column_major_slice_mut(sums, kept, height), Accum::Add, left, right, 1.0, Par::Seq);
            }
        }
        let mut sums = Vec::with_capacity(width * rows);
        for (even, odd) in parts[0].chunks(kept).zip(parts[1].chunks(kept)) {
            sums.extend(even.iter().zip(odd).map(|(even, odd)| even + odd));
            sums.extend(even.iter().zip(odd).take(width - kept).rev().map(|(even, odd)| even - odd));
        }
        if shape[TIME] == 1 { sums } else { sums.repeat(shape[TIME]) }
    }
}
