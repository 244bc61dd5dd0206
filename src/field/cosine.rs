//! The cosine that a field's modes need. It takes a fifth of the time of `wide`'s, which also forms the sine and keeps
//! relative accuracy near the zeros.

use std::f64::consts::TAU;
use wide::f64x4;

/// sin(2πu)/u in powers of u², highest first, for |u| ≤ 1/4: Taylor's series, shortened by Chebyshev's economisation.
const SERIES: [f64; 8] = [
    -0.6909330342703184,
    3.8169967608105932,
    -15.094471554054136,
    42.05868830240238,
    -76.70585964739314,
    81.60524927502529,
    -41.34170224039508,
    TAU - 6.2e-15,
];
/// Adding this leaves no bits for a fraction.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// cos(angle − `quarters` · π/2), so that 1 gives the sine. The error is that of rounding the angle.
#[inline(always)]
pub fn cosine(angle: f64x4, quarters: usize) -> f64x4 {
    let turns = angle * TAU.recip() - 0.25 * quarters as f64;
    let u = 0.25 - (turns - ((turns + ROUNDER) - ROUNDER)).abs();
    let square = u * u;
    u * SERIES[1..].iter().fold(f64x4::splat(SERIES[0]), |sum, &term| sum * square + term)
}
