//! The fixed tanh neurons of a step, and the points that it is solved on. Both gather where the solution bends.

use crate::formula::{Columns, Jet, Order, TIME};
use crate::network::{Activation, Network, Scale};
use crate::problem::{Domain, Problem, Site, Surface};
use crate::sampling::{Point, Sequence, Stream, choose, curve_order, linspace};
use crate::solution::Stages;
use crate::train::scales::Scales;
use crate::vector::{add_scaled, mean, orthonormalize};

const POOL: usize = 8192;
/// In 1-D, neighbouring gaps between neurons differ by at most this share.
const GRADING: f64 = 0.25;
/// The share of the neurons that is spread evenly.
const EVEN_SHARE: f64 = 0.25;
/// A neuron's slope times the gap to its neighbours, in 1-D and in 2-D.
const SLOPES: [f64; 2] = [0.35, 0.2];
/// Neurons beyond each end of a line, without which the ends are fitted worst.
const OUTSIDE: usize = 3;

/// Where neurons and points are wanted.
pub struct Density {
    /// The domain without its time.
    space: Domain,
    /// In curve order.
    pool: Vec<Point>,
    /// At each point of the pool, with mean 1.
    values: Vec<f64>,
}

impl Density {
    pub fn even(problem: &Problem, stream: &mut Stream) -> Self {
        let mut pool = problem.sample(Site::INTERIOR, &problem.domain, POOL, &mut Sequence::sobol(stream.word()));
        pool.iter_mut().for_each(|point| point.at[TIME] = 0.0);
        let pool: Vec<Point> = curve_order(&pool).into_iter().map(|index| pool[index]).collect();
        Self { space: problem.domain.without_time(), values: vec![1.0; pool.len()], pool }
    }

    /// Partly even, and otherwise as the root of the largest curvature that `step` shows.
    pub fn follow(&mut self, step: &Stages, scales: &Scales) {
        let mut bends = vec![0.0f64; self.pool.len()];
        let nodes = linspace([0.0, step.stages as f64], 6.min(step.stages + 1));
        for (unknown, scale) in scales.unknowns.iter().enumerate() {
            let at_node = |node: &f64| Jet::value(step.first_output(unknown, 0) + node.round() as usize);
            let jets: Vec<Jet> = nodes
                .iter()
                .map(at_node)
                .flat_map(|jet| self.space.axes.iter().map(move |&axis| jet.along(axis).along(axis)))
                .collect();
            for (jet, column) in jets.iter().zip(step.network.jets(&jets, (&self.pool).into())) {
                let factor = jet.order.axes().map(|axis| self.space.width(axis)).product::<f64>() / scale.size;
                bends.iter_mut().zip(column).for_each(|(bend, value)| *bend = bend.max((value * factor).abs().sqrt()));
            }
        }
        let typical = mean(&bends);
        if typical.is_normal() {
            self.values = bends.iter().map(|bend| EVEN_SHARE + (1.0 - EVEN_SHARE) * bend / typical).collect();
        }
    }

    /// The density for `count` neurons. On a line their gaps are graded, since sudden changes cost accuracy.
    fn graded(&self, count: usize) -> Vec<f64> {
        if self.space.axes.len() > 1 {
            return self.values.clone();
        }
        let (mut gaps, growth): (Vec<f64>, _) =
            (self.values.iter().map(|value| value.recip()).collect(), GRADING * count as f64 / self.pool.len() as f64);
        for _ in 0..2 {
            (1..gaps.len()).for_each(|index| gaps[index] = gaps[index].min(gaps[index - 1] + growth));
            gaps.reverse();
        }
        let total = mean(&gaps.iter().map(|gap| gap.recip()).collect::<Vec<_>>());
        gaps.iter().map(|gap| (gap * total).recip()).collect()
    }

    pub fn points(&self, neurons: usize, count: usize) -> Vec<Point> {
        choose(&self.graded(neurons), count, 0.5).into_iter().map(|(index, _)| self.pool[index]).collect()
    }

    /// A layer of `count` neurons, each turning at its own centre over a few times the gap to its neighbours. The
    /// outputs are the neurons themselves, and then a constant.
    fn layer(&self, count: usize, stream: &mut Stream) -> Network {
        let (axes, density) = (&self.space.axes, self.graded(count));
        let outside = if axes.len() == 1 { OUTSIDE.min(count / 4) } else { 0 };
        let inside = count - 2 * outside;
        let neuron = |(index, _): (usize, f64)| {
            let centre: Vec<f64> =
                axes.iter().map(|&axis| self.space.normalize(axis, self.pool[index].at[axis])).collect();
            (centre, 2.0 / (inside as f64 * density[index]).powf(1.0 / axes.len() as f64))
        };
        let mut neurons: Vec<(Vec<f64>, f64)> = choose(&density, inside, 0.5).into_iter().map(neuron).collect();
        for (end, direction) in [(0, -1.0), (neurons.len() - 1, 1.0)] {
            let (centre, gap) = neurons[end].clone();
            neurons.extend((1..=outside).map(|steps| (vec![centre[0] + direction * steps as f64 * gap], gap)));
        }
        let width = neurons.len();
        let mut network =
            Network::new(&self.space, &[width], Activation::Tanh, &vec![Scale { offset: 0.0, size: 1.0 }; width + 1]);
        let (first, last) = (network.layer(0), network.last_layer());
        for (index, (centre, gap)) in neurons.into_iter().enumerate() {
            let angle = std::f64::consts::TAU * stream.uniform();
            let slopes = if axes.len() == 1 {
                vec![SLOPES[0] / gap]
            } else {
                vec![angle.cos() * SLOPES[1] / gap, angle.sin() * SLOPES[1] / gap]
            };
            network.weights[first.biases().start + index] =
                -slopes.iter().zip(centre).map(|(slope, at)| slope * at).sum::<f64>();
            network.weights[first.row(index)].copy_from_slice(&slopes);
            network.weights[last.row(index).start + index] = 1.0;
        }
        network.weights[last.biases().end - 1] = 1.0;
        network
    }

    /// A network whose outputs span what `count` neurons span, and are orthonormal together with their curvatures on
    /// `points`. The neurons themselves are so nearly dependent that normal equations in them would be singular.
    pub fn features(&self, count: usize, points: &[Point], scales: &Scales, stream: &mut Stream) -> Network {
        let layer = self.layer(count, stream);
        let orders: Vec<Order> = [Order::default()]
            .into_iter()
            .chain(self.space.axes.iter().map(|&axis| Order::default().along(axis).along(axis)))
            .collect();
        let jets: Vec<Jet> = (0..layer.scales.len())
            .flat_map(|unknown| orders.iter().map(move |&order| Jet { unknown, order }))
            .collect();
        let mut columns = layer.jets(&jets, points.into());
        for (column, jet) in columns.iter_mut().zip(&jets) {
            let factor = scales.stretch(Jet { unknown: 0, ..*jet }).recip();
            column.iter_mut().for_each(|value| *value *= factor);
        }
        layer.mixed(&orthonormalize(columns.chunks(orders.len()).map(<[Vec<f64>]>::concat).collect()))
    }
}

impl Network {
    /// The network whose outputs are these combinations of this one's, which must be unscaled.
    pub(super) fn mixed(&self, combinations: &Columns) -> Self {
        let mut mixed =
            Self::new(&self.domain, self.hidden(), self.activation, &vec![self.scales[0]; combinations.len()]);
        let (old, new) = (self.last_layer(), mixed.last_layer());
        mixed.weights[..old.start].copy_from_slice(&self.weights[..old.start]);
        for (output, combination) in combinations.iter().enumerate() {
            for (part, &factor) in combination.iter().enumerate() {
                add_scaled(&mut mixed.weights[new.row(output)], factor, &self.weights[old.row(part)]);
                mixed.weights[new.biases().start + output] += factor * self.weights[old.biases().start + part];
            }
        }
        mixed
    }
}
