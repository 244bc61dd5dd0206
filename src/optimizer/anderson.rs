//! Anderson's (1965) acceleration of an iteration x ← x + f(x), where f = −A⁻¹g for a positive definite A.

use crate::vector::{add_scaled, along, dot};

/// f, g and x + f, or a change in each of them.
type Sample = [Vec<f64>; 3];

#[derive(Default)]
pub struct Anderson {
    last: Option<Sample>,
    /// The changes so far, orthogonal in A's inner product.
    changes: Vec<Sample>,
}

/// How much of `change`'s f there is in `f`.
fn share([own, pulled, _]: &Sample, f: &[f64]) -> f64 {
    dot(pulled, f) / dot(pulled, own)
}

impl Anderson {
    /// The mixture of the iterates so far whose f would be least, if f were linear.
    pub fn next(&mut self, x: &[f64], f: Vec<f64>, g: Vec<f64>) -> Vec<f64> {
        let mut next = along(x, 1.0, &f);
        let now = [f, g, next.clone()];
        if let Some(last) = &self.last {
            let mut change = [0, 1, 2].map(|part| along(&now[part], -1.0, &last[part]));
            for earlier in &self.changes {
                let overlap = share(earlier, &change[0]);
                change.iter_mut().zip(earlier).for_each(|(own, other)| add_scaled(own, -overlap, other));
            }
            self.changes.push(change);
        }
        self.changes.iter().for_each(|change| add_scaled(&mut next, -share(change, &now[0]), &change[2]));
        self.last = Some(now);
        next
    }
}
