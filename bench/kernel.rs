//! Two loops for `bench/kernel.js` to time in wasm. Each gives the floating-point operations that it did.

use pinnlab::engine::{Accumulator, Jacobian};
use pinnlab::formula::BLOCK;
use std::hint::black_box;
use wide::f64x2;

/// Independent multiplications and additions, with no memory traffic.
#[unsafe(no_mangle)]
pub extern "C" fn bare_loop(turns: usize) -> f64 {
    let (one, [mut products, mut sums]) = black_box((f64x2::ONE, [[f64x2::ONE; 6]; 2]));
    for _ in 0..turns {
        for _ in 0..4 {
            (products, sums) = (products.map(|product| product * one), sums.map(|sum| sum + one));
        }
    }
    black_box((products, sums));
    96.0 * turns as f64
}

/// JᵀJ for the default network's 361 weights. Only the lower triangle's products count.
#[unsafe(no_mangle)]
pub extern "C" fn normal_matrix(blocks: usize) -> f64 {
    let (weights, mut jacobian) = (black_box(361), Jacobian::default());
    let mut sums = Accumulator::new(weights, &mut jacobian);
    (0..blocks).for_each(|_| sums.push(&[1.0; BLOCK], |entries, _| _ = black_box(entries)));
    black_box(sums.finish());
    (blocks * BLOCK * (weights + 1) * (weights + 2)) as f64
}
