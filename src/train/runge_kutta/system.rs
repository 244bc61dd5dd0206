//! One step's stage equations, solved by Gauss–Newton for the output layer alone.
//!
//! The Runge–Kutta relations are built in: with W the highest rate at the stages, V = V₀ + Δt A W and U = U₀ + Δt A V.
//! What is left is least squares on the equations at the stages, the conditions at the stages and the end, and the
//! start state. Fitting the start too, where the paper takes it as given, keeps a run of steps from blowing up.
//! An unknown is Σ Cₖₘ Tₖ(time) φₘ(space), so the normal matrix is a sum of Kronecker products, one per stage.

use crate::engine::Term;
use crate::formula::{Columns, Jet, TIME};
use crate::network::Network;
use crate::problem::{Linearization, Piece, Site, Surface};
use crate::sampling::{Point, Sequence, Stream};
use crate::solution::Stages;
use crate::tableau::{Tableau, legendre};
use crate::train::collocation::Collocation;
use crate::train::group::Group;
use crate::train::monitor::Monitor;
use crate::vector::{add_scaled, along, dot, fold_pairs, orthonormalize};
use faer::linalg::solvers::{Llt, Solve};
use faer::{ColMut, Mat, MatRef, Side};
use std::ops::Range;
use web_time::Instant;

const MOST_ITERATIONS: usize = 30;
const MOST_FACTORIZATIONS: usize = 8;

/// For u, u_t and u_tt, a column per mode with a row for each stage, the end and the start.
type TimeBasis = Vec<Mat<f64>>;

/// The highest rate spans `modes` Legendre polynomials, which is all that the stages can hold if there are as many.
fn time_basis(tableau: &Tableau, modes: usize, order: usize, length: f64, frequency: f64) -> TimeBasis {
    let (stages, nodes) = (tableau.stages(), [&tableau.c[..], &[0.0]].concat());
    let mut rates = vec![Mat::from_fn(stages + 2, modes + order, |i, k| {
        if k < modes { legendre(k, 2.0 * nodes[i] - 1.0)[k] } else { 0.0 }
    })];
    for start in modes..modes + order {
        let integral = &tableau.a * rates[0].subrows(0, stages);
        rates.insert(
            0,
            Mat::from_fn(stages + 2, modes + order, |i, k| {
                if k == start {
                    1.0
                } else if i <= stages {
                    integral[(i, k)]
                } else {
                    0.0
                }
            }),
        );
    }
    let sized = |k: usize| {
        rates
            .iter()
            .zip(0..)
            .flat_map(|(rate, d)| rate.col_as_slice(k).iter().map(move |value| value / (length * frequency).powi(d)))
            .collect()
    };
    let combinations = orthonormalize((0..modes + order).map(sized).collect());
    let mixing = Mat::from_fn(modes + order, combinations.len(), |k, new| combinations[new][k]);
    rates.iter().zip(0..).map(|(rate, d)| rate * &mixing / length.powi(d)).collect()
}

/// One group, at each of its points in space for each of its times.
struct Rows {
    term: Term,
    /// Rows of the time basis.
    times: Range<usize>,
    /// For each jet, its part in space: a row per point and a column per feature.
    tables: Vec<Mat<f64>>,
}

pub struct System<'a> {
    collocation: &'a Collocation<'a>,
    features: Network,
    bases: Vec<TimeBasis>,
    rows: Vec<Rows>,
    /// Where each unknown's coefficients start, and then their count. Each has mode after mode, a feature at a time.
    starts: Vec<usize>,
}

impl<'a> System<'a> {
    pub fn new(
        collocation: &'a Collocation<'a>,
        tableau: &Tableau,
        modes: usize,
        features: Network,
        interior: &[Point],
        stream: &mut Stream,
    ) -> Self {
        let (problem, within, count) = (collocation.problem, &collocation.within, features.scales.len());
        let basis = |unknown: usize| {
            time_basis(
                tableau,
                modes,
                problem.order_along(unknown, TIME),
                within.width(TIME),
                collocation.scales.wavenumbers[unknown][TIME],
            )
        };
        let bases: Vec<TimeBasis> = (0..problem.unknowns.len()).map(basis).collect();
        let starts = (0..=bases.len())
            .map(|unknown| bases[..unknown].iter().map(|basis| basis[0].ncols() * count).sum())
            .collect();
        let stages = tableau.stages();
        let rows = |group: &Group| {
            let (space, times) = match group.site {
                Site::INTERIOR => (interior.to_vec(), 0..stages),
                site @ Site { piece: Piece::START, .. } => {
                    let at_start = interior.iter().map(|&point| point.at_time(problem.domain.ranges[TIME][0]));
                    (problem.settle(site, within, at_start.collect()), stages + 1..stages + 2)
                }
                site => {
                    let wanted = if within.axes.len() == 2 && matches!(site.piece, Piece::Face { .. }) {
                        1
                    } else {
                        32 + 4 * (count as f64).sqrt() as usize
                    };
                    (
                        group.with_partners(
                            problem,
                            problem.sample(site, within, wanted, &mut Sequence::sobol(stream.word())),
                        ),
                        0..stages + 1,
                    )
                }
            };
            let time = |row: usize| within.along(TIME, tableau.c.get(row).copied().unwrap_or(0.0));
            let mut term = collocation.term_at(
                group,
                times.clone().flat_map(|row| space.iter().map(move |point| point.at_time(time(row)))).collect(),
            );
            // The stages crowd towards the ends of the step, and Gauss's weights undo that.
            for (weights, stage) in
                term.weights.iter_mut().flat_map(|row| row.chunks_mut(space.len().max(1)).zip(times.start..stages))
            {
                weights.iter_mut().for_each(|weight| *weight *= (tableau.a[(stages, stage)] * stages as f64).sqrt());
            }
            let table = |jet: &Jet| {
                let columns = features.jets(
                    &(0..count).map(|unknown| Jet { unknown, order: jet.order.in_space() }).collect::<Vec<_>>(),
                    (&space).into(),
                );
                Mat::from_fn(space.len(), count, |point, feature| columns[feature][point])
            };
            Rows { tables: group.rule.operator.jets.iter().map(table).collect(), term, times }
        };
        let rows = collocation.groups.iter().map(rows).filter(|rows| !rows.term.points.is_empty()).collect();
        Self { collocation, features, bases, rows, starts }
    }

    pub fn size(&self) -> usize {
        self.starts[self.bases.len()]
    }

    pub fn points(&self) -> impl Iterator<Item = &Term> {
        self.rows.iter().map(|rows| &rows.term)
    }

    fn in_time(&self, rows: &Rows, jet: Jet) -> MatRef<'_, f64> {
        self.bases[jet.unknown][usize::from(jet.order.0[TIME])].subrows(rows.times.start, rows.times.len())
    }

    /// An unknown's coefficients, a column per mode.
    fn part<'c>(&self, coefficients: &'c [f64], unknown: usize) -> MatRef<'c, f64> {
        let own = &coefficients[self.starts[unknown]..self.starts[unknown + 1]];
        MatRef::from_column_major_slice(own, self.features.scales.len(), self.bases[unknown][0].ncols())
    }

    /// The coefficients stand for each unknown's departure from its offset, in units of its size.
    fn jets(&self, rows: &Rows, coefficients: &[f64]) -> Columns {
        let column = |(&jet, table): (&Jet, &Mat<f64>)| {
            let (scale, values) = (
                self.collocation.scales.unknowns[jet.unknown],
                table * self.part(coefficients, jet.unknown) * self.in_time(rows, jet).transpose(),
            );
            let offset = if jet.is_value() { scale.offset } else { 0.0 };
            (0..values.ncols())
                .flat_map(|time| values.col_as_slice(time))
                .map(|value| offset + scale.size * value)
                .collect()
        };
        rows.term.rule.operator.jets.iter().zip(&rows.tables).map(column).collect()
    }

    /// The weighted residuals at `coefficients`, with the operator linearised there or about `guess`.
    fn linearize(&self, coefficients: &[f64], guess: Option<&dyn Surface>) -> Vec<Linearization> {
        let linearize = |rows: &Rows| {
            let (term, operator, jets) = (&rows.term, &rows.term.rule.operator, self.jets(rows, coefficients));
            let guessed =
                guess.filter(|_| !operator.is_linear).map(|guess| guess.jets(&operator.jets, (&term.points).into()));
            let mut state =
                operator.linearize(term.points.len(), &term.coefficients, guessed.as_ref().unwrap_or(&jets));
            for (&(row, jet), slopes) in operator.partials.iter().zip(&mut state.partials) {
                let size = self.collocation.scales.unknowns[operator.jets[jet].unknown].size;
                for (point, slope) in slopes.iter_mut().enumerate() {
                    state.residuals[row][point] +=
                        guessed.as_ref().map_or(0.0, |guessed| *slope * (jets[jet][point] - guessed[jet][point]));
                    *slope *= size * term.weights[row][point];
                }
            }
            term.weigh(&mut state.residuals);
            state
        };
        self.rows.iter().map(linearize).collect()
    }

    /// Jᵀr
    fn gradient(&self, state: &[Linearization]) -> Vec<f64> {
        let mut gradient = vec![0.0; self.size()];
        for (rows, state) in self.rows.iter().zip(state) {
            let (operator, is_paired) = (&rows.term.rule.operator, rows.term.rule.stride() == 2);
            for (&(row, index), slopes) in operator.partials.iter().zip(&state.partials) {
                let (jet, table, residuals) = (operator.jets[index], &rows.tables[index], &state.residuals[row]);
                let seed = |point: usize| {
                    slopes[point] * if is_paired && point % 2 == 1 { -residuals[point - 1] } else { residuals[point] }
                };
                let seeds =
                    Mat::from_fn(table.nrows(), rows.times.len(), |point, time| seed(time * table.nrows() + point));
                let own = table.transpose() * seeds * self.in_time(rows, jet);
                for (mode, sums) in
                    gradient[self.starts[jet.unknown]..].chunks_mut(own.nrows()).take(own.ncols()).enumerate()
                {
                    add_scaled(sums, 1.0, own.col_as_slice(mode));
                }
            }
        }
        gradient
    }

    fn factorize(&self, state: &[Linearization], monitor: &Monitor) -> Option<Llt<f64>> {
        let (size, count) = (self.size(), self.features.scales.len());
        let mut matrix = Mat::<f64>::zeros(size, size);
        for (rows, state) in self.rows.iter().zip(state) {
            let (operator, points) = (&rows.term.rule.operator, rows.tables[0].nrows());
            for (time, row) in (0..rows.times.len()).flat_map(|time| (0..operator.rows).map(move |row| (time, row))) {
                // Jets that differ only in space share their factor in time, so their tables add.
                let mut parts: Vec<(Jet, Mat<f64>)> = Vec::new();
                for (&(_, index), slopes) in
                    operator.partials.iter().zip(&state.partials).filter(|((own, _), _)| *own == row)
                {
                    let (mut key, slopes) = (operator.jets[index], &slopes[time * points..]);
                    key.order.0[..TIME].fill(0);
                    let mut table = Mat::from_fn(points, count, |point, feature| {
                        slopes[point] * rows.tables[index][(point, feature)]
                    });
                    (0..count)
                        .filter(|_| rows.term.rule.stride() == 2)
                        .for_each(|feature| fold_pairs(table.col_as_slice_mut(feature)));
                    match parts.iter_mut().find(|(own, _)| *own == key) {
                        Some((_, sum)) => *sum += table,
                        None => parts.push((key, table)),
                    }
                }
                for ((a, left), (b, right)) in parts
                    .iter()
                    .flat_map(|a| parts.iter().map(move |b| (a, b)))
                    .filter(|(a, b)| a.0.unknown >= b.0.unknown)
                {
                    let (gram, [down, across]) =
                        (left.transpose() * right, [a, b].map(|&jet| self.in_time(rows, jet).row(time)));
                    for (l, feature) in (0..across.ncols()).flat_map(|l| (0..count).map(move |feature| (l, feature))) {
                        let column = &mut matrix.col_as_slice_mut(self.starts[b.unknown] + l * count + feature)
                            [self.starts[a.unknown]..];
                        for k in if a.unknown == b.unknown { l } else { 0 }..down.ncols() {
                            add_scaled(&mut column[k * count..], down[k] * across[l], gram.col_as_slice(feature));
                        }
                    }
                    monitor.charge(
                        (count * count) as f64 * (3.5 * points as f64 + 3.5 * (down.ncols() * across.ncols()) as f64),
                    );
                }
            }
        }
        // The least ridge that rounding lets the factorisation through with. The iterations make up for it.
        [1e-14, 1e-11, 1e-8].into_iter().find_map(|ridge| {
            (0..size).for_each(|i| matrix[(i, i)] *= 1.0 + ridge);
            monitor.charge(0.6 * (size as f64).powi(3));
            matrix.llt(Side::Lower).ok()
        })
    }

    /// Starts from `guess`, and keeps each factorisation while it converges fast. Returns the step, its loss, and
    /// whether the iterations converged.
    pub fn solve(&self, guess: &dyn Surface, stages: usize, monitor: &Monitor) -> (Stages, f64, bool) {
        let loss_of =
            |state: &[Linearization]| state.iter().flat_map(|own| &own.residuals).map(|row| dot(row, row)).sum::<f64>();
        let is_linear = self.points().all(|term| term.rule.operator.is_linear);
        let (clock, mut iterations, mut coefficients) = (Instant::now(), 0, vec![0.0; self.size()]);
        let mut state = self.linearize(&coefficients, Some(guess));
        let (mut loss, mut previous_gain, mut has_converged) = (f64::INFINITY, f64::INFINITY, false);
        let (mut factor, mut factorizations) = (self.factorize(&state, monitor), 1);
        for _ in 0..MOST_ITERATIONS {
            let Some(llt) = &factor else { break };
            iterations += 1;
            monitor.charge(
                12.0 * (self.size() as f64).powi(2)
                    + self
                        .points()
                        .map(|term| term.points.len() as f64 * (2000.0 + term.rule.operator.state.work()))
                        .sum::<f64>(),
            );
            let gradient = self.gradient(&state);
            let mut step = gradient.clone();
            llt.solve_in_place(ColMut::from_slice_mut(&mut step).as_mat_mut());
            // What the step would take off the loss if the equations were linear.
            let gain = dot(&gradient, &step);
            has_converged = gain < 0.02 * loss && loss.is_finite() || loss < 1e-20;
            if has_converged {
                break;
            }
            let attempt = |share: f64| {
                let trial = along(&coefficients, -share, &step);
                Some((self.linearize(&trial, None), trial)).filter(|(state, _)| loss_of(state) < loss)
            };
            let moved = [1.0, 0.5, 0.2, 0.05].into_iter().find_map(attempt);
            let is_slow = moved.is_none() || gain > 0.2 * previous_gain;
            previous_gain = if is_slow { f64::INFINITY } else { gain };
            if let Some(found) = moved {
                (loss, (state, coefficients)) = (loss_of(&found.0), found);
            }
            if is_slow {
                factor = None;
                if !is_linear && factorizations < MOST_FACTORIZATIONS {
                    (factor, factorizations) = (self.factorize(&state, monitor), factorizations + 1);
                }
            }
        }
        monitor.count_iterations(iterations, clock);
        (self.step_of(&coefficients, stages), loss, has_converged || is_linear)
    }

    /// The paper's form of the answer: a network whose outputs are the stages and the end state.
    fn step_of(&self, coefficients: &[f64], stages: usize) -> Stages {
        let orders: Vec<usize> = self.bases.iter().map(|basis| basis.len() - 1).collect();
        let mut combinations = Columns::new();
        for (unknown, basis) in self.bases.iter().enumerate() {
            for (rate, in_time) in basis[..orders[unknown]].iter().enumerate() {
                let outputs = self.part(coefficients, unknown) * in_time.transpose()
                    / self.collocation.scales.wavenumbers[unknown][TIME].powi(rate as i32);
                combinations.extend((0..=stages).map(|node| outputs.col_as_slice(node).to_vec()));
            }
        }
        let network = Network {
            scales: self.collocation.scales.of_stages(&orders, stages).unknowns,
            ..self.features.mixed(&combinations)
        };
        Stages { range: self.collocation.within.ranges[TIME], stages, orders, network }
    }
}
