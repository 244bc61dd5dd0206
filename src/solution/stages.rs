//! One Runge–Kutta step: a network of space that gives every stage, and the polynomial in time through them.

use crate::formula::{Columns, Jet, TIME};
use crate::network::Network;
use crate::problem::Surface;
use crate::sampling::Places;
use crate::tableau::gauss_rule;
use crate::vector::add_scaled;
use serde::{Deserialize, Serialize};

/// Points evaluated at once. Each has a value for every stage.
const CHUNK: usize = 1024;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stages {
    pub range: [f64; 2],
    pub stages: usize,
    /// Each unknown's order in time, 1 or 2.
    pub orders: Vec<usize>,
    /// Its outputs are, for each unknown and then for its rate if it is of second order, the stages and the end state.
    pub network: Network,
}

impl Stages {
    /// The first output of an unknown, or with `rate` 1 of its rate.
    pub fn first_output(&self, unknown: usize, rate: usize) -> usize {
        (self.orders[..unknown].iter().sum::<usize>() + rate) * (self.stages + 1)
    }
}

/// Interpolation through the stages and the end, in barycentric form.
struct Interpolant {
    nodes: Vec<f64>,
    weights: Vec<f64>,
}

impl Interpolant {
    fn new(stages: usize) -> Self {
        let nodes: Vec<f64> = gauss_rule(stages).into_iter().map(|(node, _)| node).chain([1.0]).collect();
        // The factor 4 keeps a product of a hundred differences near 1.
        let weight = |&own: &f64| {
            nodes.iter().filter(|&&other| other != own).map(|other| 4.0 * (own - other)).product::<f64>().recip()
        };
        Self { weights: nodes.iter().map(weight).collect(), nodes }
    }

    /// Each node's weight in the polynomial's derivative of this order, at `share` of the step.
    fn at(&self, share: f64, order: usize) -> Vec<f64> {
        let pull = |(node, weight): (&f64, &f64)| weight / if share == *node { 1e-100 } else { share - node };
        let mut row: Vec<f64> = self.nodes.iter().zip(&self.weights).map(pull).collect();
        let total: f64 = row.iter().sum();
        row.iter_mut().for_each(|weight| *weight /= total);
        for _ in 0..order {
            let mut next = vec![0.0; row.len()];
            for (i, j) in (0..row.len()).flat_map(|i| (0..row.len()).map(move |j| (i, j))).filter(|(i, j)| i != j) {
                let part = row[i] * self.weights[j] / self.weights[i] / (self.nodes[i] - self.nodes[j]);
                next[j] += part;
                next[i] -= part;
            }
            row = next;
        }
        row
    }
}

impl Surface for Stages {
    fn jets(&self, jets: &[Jet], places: Places) -> Columns {
        let (interpolant, length, count) =
            (Interpolant::new(self.stages), self.range[1] - self.range[0], self.stages + 1);
        let rate_of = |jet: &Jet| usize::from(jet.order.0[TIME]).min(self.orders[jet.unknown] - 1);
        let outputs = |jet: &Jet| {
            let (first, order) = (self.first_output(jet.unknown, rate_of(jet)), jet.order.in_space());
            (first..first + count).map(move |unknown| Jet { unknown, order })
        };
        // A derivative's weights are the value's times this matrix, which is worked out once.
        let matrix = |jet: &Jet| {
            let order = usize::from(jet.order.0[TIME]) - rate_of(jet);
            (order > 0).then(|| {
                (
                    length.powi(-(order as i32)),
                    interpolant.nodes.iter().map(|&node| interpolant.at(node, order)).collect(),
                )
            })
        };
        let matrices: Vec<Option<(f64, Columns)>> = jets.iter().map(matrix).collect();
        let (outputs, mut columns): (Vec<Jet>, _) =
            (jets.iter().flat_map(outputs).collect(), vec![Vec::new(); jets.len()]);
        for points in places.points().chunks(CHUNK) {
            let weights: Columns =
                points.iter().map(|point| interpolant.at((point.at[TIME] - self.range[0]) / length, 0)).collect();
            for ((column, matrix), values) in
                columns.iter_mut().zip(&matrices).zip(self.network.jets(&outputs, points.into()).chunks(count))
            {
                let derivative = |row: &Vec<f64>, factor: f64| {
                    let mut sums = vec![0.0; points.len()];
                    row.iter().zip(values).for_each(|(weight, values)| add_scaled(&mut sums, factor * weight, values));
                    sums
                };
                let derivatives: Option<Columns> =
                    matrix.as_ref().map(|(factor, rows)| rows.iter().map(|row| derivative(row, *factor)).collect());
                let at_nodes = derivatives.as_deref().unwrap_or(values);
                column.extend(weights.iter().enumerate().map(|(point, own)| {
                    own.iter().zip(at_nodes).map(|(weight, values)| weight * values[point]).sum::<f64>()
                }));
            }
        }
        columns
    }
}
