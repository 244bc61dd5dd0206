//! The discrete equations at one time, and Newton's method on them with a sparse LU factorisation.

use super::lattice::{Lattice, Stencil};
use super::rows::Rows;
use crate::formula::{Columns, Jet, TIME};
use crate::problem::{Linearization, Operator, Problem};
use crate::sampling::Point;
use crate::vector::{along, norm};
use faer::ColMut;
use faer::linalg::solvers::Solve;
use faer::sparse::linalg::solvers::Lu;
use faer::sparse::{SparseColMat, Triplet};

const MOST_ITERATIONS: usize = 100;
const TOLERANCE: f64 = 1e-9;

/// An implicit stage makes rates linear in the values: u_t = slope (u − value) and u_tt = slope (u_t − rate).
#[derive(Default)]
pub struct Stage {
    pub time: f64,
    pub slope: f64,
    pub value: Vec<f64>,
    pub rate: Vec<f64>,
}

impl Stage {
    /// u, u_t and u_tt.
    pub fn rates(&self, values: &[f64]) -> [Vec<f64>; 3] {
        let difference = |new: &[f64], old: &[f64]| {
            new.iter().zip(old).map(|(new, old)| self.slope * (new - old)).collect::<Vec<_>>()
        };
        let first = difference(values, &self.value);
        let second = difference(&first, &self.rate);
        [values.to_vec(), first, second]
    }
}

/// One statement at its spots.
struct Block {
    operator: Operator,
    rows: Vec<usize>,
    /// For each jet and spot, the stencil of its part in space, over entries of the vector of values.
    stencils: Vec<Vec<Stencil>>,
    at_time: Box<dyn FnMut(f64) -> Columns>,
    coefficients: Columns,
}

struct Factor {
    lu: Lu<usize, f64>,
    /// Each row is scaled by this, so that pivoting does not depend on units.
    row_scales: Vec<f64>,
    /// The partials that were factored.
    partials: Vec<Columns>,
}

/// Values are stored node by node, with each node's unknowns together.
pub struct System {
    blocks: Vec<Block>,
    size: usize,
    factor: Option<Factor>,
    pub iterations: usize,
}

impl System {
    pub fn new(problem: &Problem, lattice: &Lattice, all: Vec<Rows>) -> Self {
        let count = problem.unknowns.len();
        let block = |Rows { statement, spots }| {
            let operator = Operator::new(problem, &[statement.residual]);
            let stencils = |jet: &Jet| {
                let nodes = spots.iter().map(|(_, spot)| {
                    spot.extrapolation.clone().unwrap_or_else(|| lattice.stencil(spot.node, jet.order))
                });
                nodes
                    .map(|stencil| {
                        stencil.into_iter().map(|(node, weight)| (node * count + jet.unknown, weight)).collect()
                    })
                    .collect()
            };
            let points: Vec<Point> = spots.iter().map(|(_, spot)| spot.point).collect();
            Block {
                rows: spots.iter().map(|&(row, _)| row).collect(),
                stencils: operator.jets.iter().map(stencils).collect(),
                at_time: Box::new(operator.coefficients.over_time((&points).into())),
                coefficients: Vec::new(),
                operator,
            }
        };
        Self {
            blocks: all.into_iter().map(block).collect(),
            size: lattice.points.len() * count,
            factor: None,
            iterations: 0,
        }
    }

    fn linearize(&self, stage: &Stage, values: &[f64]) -> Vec<Linearization> {
        let rates = stage.rates(values);
        let block = |block: &Block| {
            let column = |(jet, stencils): (&Jet, &Vec<Stencil>)| {
                let field = &rates[usize::from(jet.order.0[TIME])];
                stencils
                    .iter()
                    .map(|stencil| stencil.iter().map(|&(entry, weight)| weight * field[entry]).sum())
                    .collect()
            };
            let jets = block.operator.jets.iter().zip(&block.stencils).map(column).collect();
            block.operator.linearize(block.rows.len(), &block.coefficients, &jets)
        };
        self.blocks.iter().map(block).collect()
    }

    fn factorize(&self, stage: &Stage, state: &[Linearization]) -> Option<Factor> {
        let (mut entries, mut largest) = (Vec::new(), vec![0.0f64; self.size]);
        for (block, values) in self.blocks.iter().zip(state) {
            for (&(_, jet), slopes) in block.operator.partials.iter().zip(&values.partials) {
                let in_time = stage.slope.powi(block.operator.jets[jet].order.0[TIME].into());
                for ((&row, stencil), slope) in block.rows.iter().zip(&block.stencils[jet]).zip(slopes) {
                    entries.extend(
                        stencil.iter().map(|&(column, weight)| Triplet::new(row, column, in_time * slope * weight)),
                    );
                }
            }
        }
        entries.iter().for_each(|entry| largest[entry.row] = largest[entry.row].max(entry.val.abs()));
        let row_scales: Vec<f64> = largest.into_iter().map(f64::recip).collect();
        entries.iter_mut().for_each(|entry| entry.val *= row_scales[entry.row]);
        entries.iter().all(|entry| entry.val.is_finite()).then_some(())?;
        let lu = SparseColMat::try_new_from_triplets(self.size, self.size, &entries).ok()?.sp_lu().ok()?;
        Some(Factor { lu, row_scales, partials: state.iter().map(|values| values.partials.clone()).collect() })
    }

    /// −J⁻¹r
    fn correction(&self, factor: &Factor, state: &[Linearization]) -> Vec<f64> {
        let mut step = vec![0.0; self.size];
        for (block, values) in self.blocks.iter().zip(state) {
            block
                .rows
                .iter()
                .zip(&values.residuals[0])
                .for_each(|(&row, residual)| step[row] = -residual * factor.row_scales[row]);
        }
        factor.lu.solve_in_place(ColMut::from_slice_mut(&mut step).as_mat_mut());
        step
    }

    /// Solves the stage from the guess `values`. A factorisation is kept, across stages too, while it converges fast.
    /// A step is accepted if the next correction is smaller (Deuflhard's test), which needs no scaling of residuals.
    pub fn solve(&mut self, stage: &Stage, mut values: Vec<f64>) -> Option<Vec<f64>> {
        self.blocks.iter_mut().for_each(|block| block.coefficients = (block.at_time)(stage.time));
        let is_linear = self.blocks.iter().all(|block| block.operator.is_linear);
        let (mut state, mut kept) = (self.linearize(stage, &values), None);
        for _ in 0..MOST_ITERATIONS {
            self.iterations += 1;
            let factor = self.factor.take().or_else(|| self.factorize(stage, &state))?;
            let is_fresh = factor.partials.iter().eq(state.iter().map(|values| &values.partials));
            let step = kept.take().unwrap_or_else(|| self.correction(&factor, &state));
            if is_linear && is_fresh || norm(&step) <= TOLERANCE * norm(&values) {
                self.factor = Some(factor);
                return Some(along(&values, 1.0, &step)).filter(|values| norm(values).is_finite());
            }
            let attempt = |share: f64| {
                let trial = along(&values, share, &step);
                let state = self.linearize(stage, &trial);
                let next = self.correction(&factor, &state);
                (norm(&next) < (1.0 - share / 4.0) * norm(&step)).then_some((trial, state, next))
            };
            match (0..if is_fresh { 12 } else { 1 }).map(|halvings| 0.5f64.powi(halvings)).find_map(attempt) {
                Some((trial, trial_state, next)) => {
                    (values, state) = (trial, trial_state);
                    if norm(&next) < 0.03 * norm(&step) {
                        (self.factor, kept) = (Some(factor), Some(next));
                    }
                }
                // Rounding can stop the corrections from shrinking before they reach the tolerance.
                None if is_fresh => return (norm(&step) <= TOLERANCE.sqrt() * norm(&values)).then_some(values),
                None => {}
            }
        }
        None
    }
}
