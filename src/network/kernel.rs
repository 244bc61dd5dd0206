//! The two matrix products that training spends its time in.
//!
//! A matrix is rows of `length` vectors. Tiles of 2 × 4 sums fit the 16 vector registers of x86, and need no packing,
//! which is what makes a general library slow on layers this narrow.

use super::Lanes;
use std::array::from_fn;

/// out = weights · input, with `weights` stored by rows. `length` is a multiple of 4.
pub fn multiply<V: Lanes>(out: &mut [V], weights: &[V::Scalar], input: &[V], length: usize) {
    let inputs = input.len() / length;
    for (out, weights) in out.chunks_mut(2 * length).zip(weights.chunks(2 * inputs)) {
        if weights.len() == inputs {
            multiply_rows::<V, 1>(out, weights, input, length);
        } else {
            multiply_rows::<V, 2>(out, weights, input, length);
        }
    }
}

#[inline(always)]
fn multiply_rows<V: Lanes, const ROWS: usize>(out: &mut [V], weights: &[V::Scalar], input: &[V], length: usize) {
    let (inputs, tiles) = (weights.len() / ROWS, length / 4);
    let (input, out) = (input.as_chunks::<4>().0, out.as_chunks_mut::<4>().0);
    let weights: [&[V::Scalar]; ROWS] = from_fn(|row| &weights[row * inputs..][..inputs]);
    for tile in 0..tiles {
        let mut sums = [[V::of(0.0); 4]; ROWS];
        for index in 0..inputs {
            let values = input[index * tiles + tile];
            for (sums, weights) in sums.iter_mut().zip(weights) {
                let weight = V::spread(weights[index]);
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
            }
        }
        sums.into_iter().enumerate().for_each(|(row, sums)| out[row * tiles + tile] = sums);
    }
}

/// Gives `store` the lanes of the dot product of each row of `left` with each row of `right`. Rows start `stride`
/// apart. If `is_symmetric`, most products above the diagonal are skipped.
#[inline(always)]
pub fn gram<V: Lanes>(
    left: &[V],
    right: &[V],
    [stride, length]: [usize; 2],
    is_symmetric: bool,
    mut store: impl FnMut(usize, usize, V),
) {
    let (rows, columns) = (left.len() / stride, right.len() / stride);
    for column in (0..columns).step_by(4) {
        let first_row = if is_symmetric { column } else { 0 };
        let mut tiles = Tiles { left, right, stride, length, store: &mut store };
        match columns - column {
            1 => tiles.down::<1>(first_row, rows, column),
            2 => tiles.down::<2>(first_row, rows, column),
            3 => tiles.down::<3>(first_row, rows, column),
            _ => tiles.down::<4>(first_row, rows, column),
        }
    }
}

struct Tiles<'a, V, F> {
    left: &'a [V],
    right: &'a [V],
    stride: usize,
    length: usize,
    store: &'a mut F,
}

impl<V: Lanes, F: FnMut(usize, usize, V)> Tiles<'_, V, F> {
    fn down<const COLUMNS: usize>(&mut self, mut row: usize, rows: usize, column: usize) {
        while row + 2 <= rows {
            self.tile::<2, COLUMNS>(row, column);
            row += 2;
        }
        if row < rows {
            self.tile::<1, COLUMNS>(row, column);
        }
    }

    #[inline(always)]
    fn tile<const ROWS: usize, const COLUMNS: usize>(&mut self, row: usize, column: usize) {
        let (stride, length) = (self.stride, self.length);
        let left: [&[V]; ROWS] = from_fn(|i| &self.left[(row + i) * stride..][..length]);
        let right: [&[V]; COLUMNS] = from_fn(|j| &self.right[(column + j) * stride..][..length]);
        let mut sums = [[V::of(0.0); ROWS]; COLUMNS];
        // Unrolled, this loop spills: V8 puts all of a body's loads before its arithmetic.
        for index in 0..length {
            let values = left.map(|row| row[index]);
            for (sums, right) in sums.iter_mut().zip(right) {
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value * right[index]);
            }
        }
        for (j, sums) in sums.into_iter().enumerate() {
            sums.into_iter().enumerate().for_each(|(i, sum)| (self.store)(row + i, column + j, sum));
        }
    }
}
