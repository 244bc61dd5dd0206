//! The typical size of each unknown and of its derivatives, so that units never matter.

use super::group::Group;
use crate::engine::{Coupling, Rule};
use crate::formula::{Columns, Graph, Jet, Node, TIME};
use crate::network::{Network, Scale};
use crate::problem::{Domain, Linearization, Piece, Problem, Surface};
use crate::sampling::Point;
use crate::vector::{mean, root_mean_square, spread};

#[derive(Clone, Debug)]
pub struct Scales {
    pub unknowns: Vec<Scale>,
    /// For each unknown and axis, the size of the derivative over the size of the unknown.
    pub wavenumbers: Vec<[f64; 4]>,
}

/// A group at a few points, linearised about constant unknowns.
struct Sample<'a> {
    group: &'a Group,
    points: &'a [Point],
    values: Linearization,
}

fn finite(values: impl Iterator<Item = f64>) -> Vec<f64> {
    values.filter(|value| value.is_finite()).collect()
}

impl Scales {
    fn gentlest(unknowns: Vec<Scale>, within: &Domain) -> Self {
        Self { wavenumbers: vec![std::array::from_fn(|axis| 2.0 / within.width(axis)); unknowns.len()], unknowns }
    }

    pub fn stretch(&self, jet: Jet) -> f64 {
        jet.order.axes().map(|axis| self.wavenumbers[jet.unknown][axis]).product()
    }

    pub fn size_of(&self, jet: Jet) -> f64 {
        self.unknowns[jet.unknown].size * self.stretch(jet)
    }

    /// The scales of a Runge–Kutta network's outputs, for unknowns of these orders in time.
    pub fn of_stages(&self, orders: &[usize], stages: usize) -> Self {
        let mut outputs = Self { unknowns: Vec::new(), wavenumbers: Vec::new() };
        for (unknown, &order) in orders.iter().enumerate() {
            let rate = Scale { offset: 0.0, size: self.size_of(Jet::value(unknown).along(TIME)) };
            outputs
                .unknowns
                .extend([self.unknowns[unknown], rate][..order].iter().flat_map(|&scale| vec![scale; stages + 1]));
            outputs.wavenumbers.resize(outputs.unknowns.len(), self.wavenumbers[unknown]);
        }
        outputs
    }

    /// The largest wavenumber along each axis, in radians per half width of the domain.
    pub fn frequencies(&self, within: &Domain) -> Vec<f64> {
        let largest =
            |&axis: &usize| self.wavenumbers.iter().map(|own| own[axis] * within.width(axis) / 2.0).fold(1.0, f64::max);
        within.axes.iter().map(largest).collect()
    }

    /// A first guess, from the values that the conditions give and from the sources. It never reads `exact`.
    pub fn estimate(
        problem: &Problem,
        within: &Domain,
        groups: &[(&Group, Vec<Point>)],
        earlier: &dyn Surface,
    ) -> Self {
        let mut scales = Self::gentlest(vec![Scale { offset: 0.0, size: 0.0 }; problem.unknowns.len()], within);
        for unknown in 0..problem.unknowns.len() {
            scales.read_given_values(problem, unknown, groups, earlier);
        }
        let sample = |(group, points): &'_ (&'_ Group, Vec<Point>)| {
            let operator = &group.rule.operator;
            let offsets = |jet: Jet| if jet.is_value() { scales.unknowns[jet.unknown].offset } else { 0.0 };
            operator.linearize(
                points.len(),
                &operator.coefficients.on(earlier, points),
                &offsets.jets(&operator.jets, points.into()),
            )
        };
        let samples: Vec<Sample> =
            groups.iter().map(|pair| Sample { group: pair.0, points: &pair.1, values: sample(pair) }).collect();
        // Sources size some unknowns, and those in turn drive the others.
        for round in 0..=problem.unknowns.len() {
            let driven: Vec<f64> =
                (0..problem.unknowns.len()).map(|unknown| scales.driven_size(unknown, &samples, round > 0)).collect();
            for (scale, driven) in scales.unknowns.iter_mut().zip(driven) {
                if (round == 0 || scale.size == 0.0) && driven > 1e-13 * scale.offset.abs() {
                    scale.size = scale.size.max(driven / 4.0);
                }
            }
        }
        for scale in scales.unknowns.iter_mut().filter(|scale| scale.size == 0.0) {
            scale.size = if scale.offset == 0.0 { 1.0 } else { scale.offset.abs() };
        }
        scales.balance_time(&samples[0]);
        scales
    }

    /// Takes the offset, the size and the wavenumbers along faces from conditions of the form u = g.
    fn read_given_values(
        &mut self,
        problem: &Problem,
        unknown: usize,
        groups: &[(&Group, Vec<Point>)],
        earlier: &dyn Surface,
    ) {
        let (mut values, mut slopes) = (Vec::new(), [0.0f64; 4]);
        for (group, points) in
            groups.iter().filter(|(group, _)| group.site.piece != Piece::Interior && group.rule.stride() == 1)
        {
            let axes = if let Piece::Face { .. } = group.site.piece {
                group.site.piece.free_axes(&problem.domain)
            } else {
                Vec::new()
            };
            for &residual in &group.residuals {
                let mut graph = problem.graph();
                let residual = graph.expand(residual);
                if graph.jets(&[residual]) != [Jet::value(unknown)] {
                    continue;
                }
                let slope = graph.partial(residual, Node::Unknown(Jet::value(unknown)));
                let ratio = graph.divide(residual, slope);
                let at_zero = graph.substitute(ratio, &vec![Graph::ZERO; problem.unknowns.len()]);
                let given = graph.scale(-1.0, at_zero);
                let roots: Vec<_> =
                    [given].into_iter().chain(axes.iter().map(|&axis| graph.differentiate(given, axis))).collect();
                drop(graph);
                let columns = problem.program(&roots).on(earlier, points);
                values.push(finite(columns[0].iter().copied()));
                for (&axis, column) in axes.iter().zip(&columns[1..]) {
                    slopes[axis] = slopes[axis].max(root_mean_square(&finite(column.iter().copied())));
                }
            }
        }
        let offset = mean(&values.iter().map(|own| mean(own)).collect::<Vec<_>>());
        let about_offset =
            |own: &Vec<f64>| root_mean_square(&own.iter().map(|value| value - offset).collect::<Vec<_>>());
        let size = values.iter().map(about_offset).fold(0.0, f64::max);
        self.unknowns[unknown] = Scale { offset, size: if size > 1e-13 * offset.abs() { size } else { 0.0 } };
        for (wavenumber, slope) in
            self.wavenumbers[unknown].iter_mut().zip(slopes).filter(|_| self.unknowns[unknown].size > 0.0)
        {
            *wavenumber = wavenumber.max(slope / size);
        }
    }

    /// The size that `unknown` needs in order to cancel the sources and, if `by_others`, the other unknowns' terms.
    fn driven_size(&self, unknown: usize, samples: &[Sample], by_others: bool) -> f64 {
        let mut largest = 0.0f64;
        for sample in samples.iter().filter(|sample| matches!(sample.group.rule.coupling, Coupling::None)) {
            for (row, residuals) in sample.values.residuals.iter().enumerate() {
                let own = sample.squares(row, |jet| if jet.unknown == unknown { self.stretch(jet) } else { 0.0 });
                let others = sample
                    .squares(row, |jet| if by_others && jet.unknown != unknown { self.size_of(jet) } else { 0.0 });
                let needed = (0..own.len()).map(|i| ((residuals[i].powi(2) + others[i]) / own[i]).sqrt());
                largest = largest.max(root_mean_square(&finite(needed)));
            }
        }
        largest
    }

    /// No data shows how fast things change in time, but each equation's highest rate has to balance its other terms.
    fn balance_time(&mut self, interior: &Sample) {
        let operator = &interior.group.rule.operator;
        for row in 0..operator.rows {
            let jets = operator.partials.iter().filter(|&&(own, _)| own == row).map(|&(_, jet)| operator.jets[jet]);
            let Some(rate) = jets.filter(|jet| jet.order.0[TIME] > 0).max_by_key(|jet| jet.order.0[TIME]) else {
                continue;
            };
            let own = interior.squares(row, |jet| if jet == rate { self.size_of(jet) } else { 0.0 });
            let rest = interior.squares(row, |jet| if jet.order.0[TIME] == 0 { self.size_of(jet) } else { 0.0 });
            let ratio = mean(&finite(rest.iter().zip(own).map(|(rest, own)| (rest / own).sqrt())));
            self.wavenumbers[rate.unknown][TIME] *= ratio.max(1.0).powf(f64::from(rate.order.0[TIME]).recip());
        }
    }

    /// The scales that a partly trained network shows at `points`.
    pub fn measure(&self, network: &Network, points: &[Point]) -> Self {
        let mut scales = Self::gentlest(self.unknowns.clone(), &network.domain);
        for (unknown, (scale, wavenumbers)) in scales.unknowns.iter_mut().zip(&mut scales.wavenumbers).enumerate() {
            let value = Jet::value(unknown);
            let jets: Vec<Jet> =
                [value].into_iter().chain(network.domain.axes.iter().map(|&axis| value.along(axis))).collect();
            let columns = network.jets(&jets, points.into());
            // The floor keeps an unknown that is truly constant from being magnified to noise.
            *scale = Scale { offset: mean(&columns[0]), size: spread(&columns[0]).max(scale.size / 30.0) };
            for (&axis, slopes) in network.domain.axes.iter().zip(&columns[1..]) {
                wavenumbers[axis] = wavenumbers[axis].max(root_mean_square(slopes) / scale.size);
            }
        }
        scales
    }

    /// The largest factor by which a size or a wavenumber differs.
    pub fn distance(&self, other: &Self) -> f64 {
        let sizes = self.unknowns.iter().zip(&other.unknowns).map(|(a, b)| a.size / b.size);
        let wavenumbers =
            self.wavenumbers.as_flattened().iter().zip(other.wavenumbers.as_flattened()).map(|(a, b)| a / b);
        sizes.chain(wavenumbers).map(|ratio| ratio.max(ratio.recip())).fold(1.0, f64::max)
    }

    /// For each output of the rule and each point, 1/√Σ(∂r/∂jet · size of jet)². A typical error then gives a residual
    /// of order one everywhere, even where a rough field's gradient is huge.
    pub fn row_weights(&self, problem: &Problem, rule: &Rule, points: &[Point], coefficients: &Columns) -> Columns {
        let operator = &rule.operator;
        let signs: &[f64] = if operator.is_linear { &[1.0] } else { &[1.0, -1.0] };
        let (mut sums, lengths) = (vec![vec![0.0; points.len()]; operator.rows], problem.local_lengths(points));
        let size_at = |jet: Jet, length: f64| {
            let local = |axis: usize| if axis == TIME { 0.0 } else { (length * problem.domain.width(axis)).recip() };
            self.unknowns[jet.unknown].size
                * jet.order.axes().map(|axis| self.wavenumbers[jet.unknown][axis].max(local(axis))).product::<f64>()
        };
        for sign in signs {
            let typical = |jet: Jet| {
                sign * self.size_of(jet) + if jet.is_value() { self.unknowns[jet.unknown].offset } else { 0.0 }
            };
            let partials =
                operator.linearize(points.len(), coefficients, &typical.jets(&operator.jets, points.into())).partials;
            for (&(row, jet), slopes) in operator.partials.iter().zip(partials) {
                let (jet, usual) = (operator.jets[jet], self.size_of(operator.jets[jet]));
                for ((sum, slope), &length) in
                    sums[row].iter_mut().zip(slopes).zip(&lengths).filter(|((_, slope), _)| slope.is_finite())
                {
                    let size = if length.is_finite() { size_at(jet, length) } else { usual };
                    *sum += (slope * size).powi(2) / signs.len() as f64;
                }
            }
        }
        for sums in &mut sums {
            let logs = finite(sums.iter().map(|sum| sum.ln()));
            let floor = if logs.is_empty() { 1.0 } else { 1e-8 * mean(&logs).exp() };
            sums.iter_mut().for_each(|sum| *sum = sum.max(floor).sqrt().recip());
        }
        sums
    }
}

impl Sample<'_> {
    /// Σ (∂row/∂jet · size(jet))² at each point.
    fn squares(&self, row: usize, size: impl Fn(Jet) -> f64) -> Vec<f64> {
        let (operator, mut sums) = (&self.group.rule.operator, vec![0.0; self.points.len()]);
        for (&(_, jet), slopes) in
            operator.partials.iter().zip(&self.values.partials).filter(|((own, _), _)| *own == row)
        {
            let size = size(operator.jets[jet]);
            sums.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += (slope * size).powi(2));
        }
        sums
    }
}
