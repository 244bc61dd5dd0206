//! The Gauss–Legendre Runge–Kutta methods, computed for any number of stages.

use faer::Mat;
use std::f64::consts::PI;

#[derive(Clone, Debug)]
pub struct Tableau {
    /// aᵢⱼ is the integral from 0 to cᵢ of the polynomial that is 1 at cⱼ and 0 at the other nodes. An extra last row
    /// integrates to 1, and so holds the weights bⱼ.
    pub a: Mat<f64>,
    /// The nodes in (0, 1), ascending, and then 1.
    pub c: Vec<f64>,
}

/// The Legendre polynomials P₀ to P_degree at `x`.
pub fn legendre(degree: usize, x: f64) -> Vec<f64> {
    let mut values = vec![1.0, x];
    for k in 1..degree {
        values.push(((2 * k + 1) as f64 * x * values[k] - k as f64 * values[k - 1]) / (k + 1) as f64);
    }
    values.truncate(degree + 1);
    values
}

/// The nodes and weights of Gauss's rule on (0, 1), by Newton's method on the Legendre polynomial.
pub fn gauss_rule(count: usize) -> Vec<(f64, f64)> {
    let node = |index: usize| {
        let (mut x, mut slope) = (-(PI * (index as f64 + 0.75) / (count as f64 + 0.5)).cos(), 1.0);
        for _ in 0..8 {
            let values = legendre(count, x);
            slope = count as f64 * (values[count - 1] - x * values[count]) / (1.0 - x * x);
            x -= values[count] / slope;
        }
        ((x + 1.0) / 2.0, ((1.0 - x * x) * slope * slope).recip())
    };
    (0..count).map(node).collect()
}

impl Tableau {
    /// Expanding each Lagrange polynomial in Legendre's, whose integrals are (Pₖ₊₁ − Pₖ₋₁)/(2k + 1), avoids the
    /// Vandermonde matrix and keeps full accuracy at 100 stages.
    pub fn new(stages: usize) -> Self {
        let (mut c, b): (Vec<f64>, Vec<f64>) = gauss_rule(stages).into_iter().unzip();
        c.push(1.0);
        let p: Vec<Vec<f64>> = c.iter().map(|c| legendre(stages, 2.0 * c - 1.0)).collect();
        let entry = |i: usize, j: usize| {
            b[j] * (c[i] + (1..stages).map(|k| p[j][k] * (p[i][k + 1] - p[i][k - 1]) / 2.0).sum::<f64>())
        };
        Self { a: Mat::from_fn(stages + 1, stages, entry), c }
    }

    pub fn stages(&self) -> usize {
        self.a.ncols()
    }
}
