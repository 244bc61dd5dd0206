//! Which derivatives a pass carries through the layers.

use crate::formula::{Jet, Order};
use crate::problem::Domain;

/// Channel 0 is the value, then come the first derivatives, then the second. All are in the inputs mapped to [−1, 1].
#[derive(Clone, Debug, Default)]
pub struct Channels {
    /// The axis of each first derivative.
    pub firsts: Vec<usize>,
    /// Each second-order channel is Σ c ∂a ∂b, stored as (a, b, c) with a and b naming channels.
    pub seconds: Vec<Vec<(usize, usize, f64)>>,
    /// For each jet, its channel and the factor to the domain's units. None if another jet stands in for it.
    pub of_jet: Vec<Option<(usize, f64)>>,
}

impl Channels {
    /// With a `combination`, the first jet in it takes the whole sum and the others are 0.
    pub fn new(domain: &Domain, jets: &[Jet], combination: Option<&[(Order, f64)]>) -> Self {
        let stretch = |order: Order| order.axes().map(|axis| 2.0 / domain.width(axis)).product::<f64>();
        let is_needed = |&axis: &usize| jets.iter().any(|jet| jet.order.0[axis] > 0);
        let firsts: Vec<usize> = domain.axes.iter().copied().filter(is_needed).collect();
        let first = |axis: usize| 1 + firsts.partition_point(|&other| other < axis);
        let (mut orders, mut seconds, mut of_jet) = (Vec::new(), Vec::new(), Vec::new());
        for &Jet { order, .. } in jets {
            let axes: Vec<usize> = order.axes().collect();
            let alone = [(order, 1.0)];
            let sum = combination.unwrap_or(&alone);
            of_jet.push(match axes[..] {
                _ if axes.iter().any(|axis| !firsts.contains(axis)) => None,
                [] => Some((0, 1.0)),
                [axis] => Some((first(axis), stretch(order))),
                _ if sum[0].0 != order => None,
                _ => {
                    let factor = sum.iter().map(|&(order, weight)| (weight * stretch(order)).abs()).fold(0.0, f64::max);
                    if !orders.contains(&order) {
                        let part = |&(order, weight): &(Order, f64)| {
                            let pair: Vec<usize> = order.axes().map(first).collect();
                            (pair[0], pair[1], weight * stretch(order) / factor)
                        };
                        orders.push(order);
                        seconds.push(sum.iter().map(part).collect());
                    }
                    orders.iter().position(|&other| other == order).map(|index| (1 + firsts.len() + index, factor))
                }
            });
        }
        Self { firsts, seconds, of_jet }
    }

    pub fn count(&self) -> usize {
        1 + self.firsts.len() + self.seconds.len()
    }
}
