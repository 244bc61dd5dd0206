//! ln K = ln K_G + √(2σ²/N) Σ cos(φ + k·x), and its derivatives.

use crate::formula::{Columns, Order, TIME};
use crate::sampling::{Grid, Places, Point};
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

#[derive(Clone, Debug)]
pub struct Field {
    log_mean: f64,
    modes: Vec<Modes>,
}

impl Field {
    pub(super) fn new(log_mean: f64, variance: f64, modes: Vec<Mode>) -> Self {
        let amplitude = (2.0 * variance / modes.len() as f64).sqrt();
        let pack = |four: &[Mode]| {
            let lanes =
                |part: &dyn Fn(&Mode) -> f64| f64x4::from_array(from_fn(|lane| four.get(lane).map_or(0.0, part)));
            Modes {
                wavenumber: from_fn(|axis| lanes(&|mode| mode.wavenumber[axis])),
                phase: lanes(&|mode| mode.phase),
                amplitude: lanes(&|_| amplitude),
            }
        };
        Self { log_mean, modes: modes.chunks(4).map(pack).collect() }
    }

    /// The cost of one scattered point, in the units of [`crate::formula::Tape::work`].
    pub fn work(&self) -> f64 {
        400.0 * self.modes.len() as f64
    }

    /// One column for each derivative of ln K in `orders`.
    pub fn logarithm(&self, orders: &[Order], places: Places) -> Columns {
        let mut columns = match places {
            Places::Grid(grid) => orders.iter().map(|&order| self.on_grid(order, grid)).collect(),
            Places::Scattered(points) => self.at_points(orders, points),
        };
        for (column, _) in columns.iter_mut().zip(orders).filter(|(_, order)| order.total() == 0) {
            column.iter_mut().for_each(|value| *value += self.log_mean);
        }
        columns
    }

    fn at_points(&self, orders: &[Order], points: &[Point]) -> Columns {
        let factors =
            |order: &Order| (order.total() % 2, self.modes.iter().map(|modes| modes.factor(*order)).collect());
        let factors: Vec<(usize, Vec<f64x4>)> = orders.iter().map(factors).collect();
        let mut columns = vec![Vec::with_capacity(points.len()); orders.len()];
        let mut waves = vec![[f64x4::ZERO; 2]; self.modes.len()];
        for point in points {
            for (wave, modes) in waves.iter_mut().zip(&self.modes) {
                let (sine, cosine) = modes.angle(point.at).sin_cos();
                *wave = [cosine, sine];
            }
            for (column, (parity, factors)) in columns.iter_mut().zip(&factors) {
                let sum = factors
                    .iter()
                    .zip(&waves)
                    .fold(f64x4::ZERO, |sum, (&factor, wave)| sum + factor * wave[parity & 1]);
                column.push(sum.reduce_add());
            }
        }
        columns
    }

    /// cos(a + b) = cos a cos b − sin a sin b, with a along the grid's first axis of any length and b along the rest,
    /// makes the sum over modes a matrix product.
    fn on_grid(&self, order: Order, grid: &Grid) -> Vec<f64> {
        let shape = grid.shape();
        let first = (0..TIME).find(|&axis| shape[axis] > 1).unwrap_or(0);
        let (width, rows) = (shape[first], shape[first + 1..TIME].iter().product::<usize>());
        if width.min(rows) < NARROWEST_GRID || width > WIDEST_GRID {
            let points: Vec<Point> = (0..width * rows).map(|index| grid.point(index)).collect();
            return self.at_points(&[order], &points).concat().repeat(shape[TIME]);
        }
        let mut sums = vec![0.0; width * rows];
        let (mut across, mut down) = (Vec::new(), Vec::new());
        for chunk in self.modes.chunks(MODE_CHUNK / 4) {
            across.clear();
            for &coordinate in &grid.0[first] {
                across.extend(chunk.iter().map(|modes| {
                    let ((sine, cosine), factor) =
                        ((modes.wavenumber[first] * coordinate).sin_cos(), modes.factor(order));
                    let pair = if order.total().is_multiple_of(2) { [cosine, -sine] } else { [sine, cosine] };
                    pair.map(|wave| wave * factor)
                }));
            }
            for (band, sums) in sums.chunks_mut(ROW_CHUNK * width).enumerate() {
                let height = sums.len() / width;
                down.clear();
                for row in 0..height {
                    let mut at = grid.point((band * ROW_CHUNK + row) * width).at;
                    at[first] = 0.0;
                    down.extend(
                        chunk.iter().map(|modes| modes.angle(at).sin_cos()).map(|(sine, cosine)| [cosine, sine]),
                    );
                }
                let left = MatRef::<f64>::from_row_major_slice(bytemuck::cast_slice(&across), width, 8 * chunk.len());
                let right =
                    MatRef::<f64>::from_column_major_slice(bytemuck::cast_slice(&down), 8 * chunk.len(), height);
                matmul(
                    MatMut::from_column_major_slice_mut(sums, width, height),
                    Accum::Add,
                    left,
                    right,
                    1.0,
                    Par::Seq,
                );
            }
        }
        if shape[TIME] == 1 { sums } else { sums.repeat(shape[TIME]) }
    }
}
