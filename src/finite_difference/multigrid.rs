//! Conjugate gradients with a multigrid preconditioner, for a network of cells joined by conductances.
//!
//! Only the narrowest cells are merged in pairs at each level, so stretched and graded cells converge as fast as square ones.

use crate::vector::{add_scaled, dot};
use std::ops::Range;

const TOLERANCE: f64 = 1e-10;
/// Pairs up to this many times as wide as the narrowest are merged.
const MERGED: f64 = 1.83;
const MOST_ITERATIONS: usize = 2000;

/// Σ conductance · (u − neighbour) + leak · u = source, in each cell.
///
/// Arrays have a layer of ghost cells on both sides of each axis in use, where u is 0. A conductance to a ghost is
/// then a boundary condition, and no loop needs a branch.
pub struct Cells {
    shape: [usize; 3],
    /// The axes in use are the first so many.
    axes: usize,
    pub strides: [usize; 3],
    /// For each axis, between a cell and the next one along it.
    pub conductances: Vec<Vec<f64>>,
    pub leaks: Vec<f64>,
    /// Pairs of cells on joined faces, and their conductance.
    pub wraps: Vec<([usize; 2], f64)>,
    /// For each axis, the cells' widths over the root of a typical conductivity along it.
    widths: Vec<Vec<f64>>,
    /// For each axis, the cell of the next coarser level that holds each of these.
    parents: [Vec<usize>; 3],
    /// Once prepared, the diagonal and 1 over it. Both are 0 in a cell that takes no part.
    diagonal: Vec<f64>,
    inverses: Vec<f64>,
}

impl Cells {
    pub fn new(widths: Vec<Vec<f64>>) -> Self {
        let counts: Vec<usize> = widths.iter().map(Vec::len).collect();
        let (mut shape, mut strides, mut length) = ([1; 3], [0; 3], 1);
        for (axis, &count) in counts.iter().enumerate() {
            (shape[axis], strides[axis]) = (count, length);
            length *= count + 2;
        }
        Self {
            shape,
            axes: counts.len(),
            strides,
            conductances: vec![vec![0.0; length]; counts.len()],
            leaks: vec![0.0; length],
            wraps: Vec::new(),
            widths,
            parents: [0; 3].map(|only| vec![only]),
            diagonal: Vec::new(),
            inverses: Vec::new(),
        }
    }

    pub fn zeros(&self) -> Vec<f64> {
        vec![0.0; self.leaks.len()]
    }

    fn index(&self, cell: [usize; 3]) -> usize {
        (0..3).map(|axis| (cell[axis] + 1) * self.strides[axis]).sum()
    }

    /// The first cell of each run along the first axis, and the run's indices.
    fn rows(&self) -> impl DoubleEndedIterator<Item = ([usize; 3], Range<usize>)> {
        (0..self.shape[1] * self.shape[2]).map(|row| {
            let cell = [0, row % self.shape[1], row / self.shape[1]];
            (cell, self.index(cell)..self.index(cell) + self.shape[0])
        })
    }

    /// sums += Σ conductance · neighbour, over the neighbours along `axes`.
    fn gather(&self, sums: &mut [f64], row: &Range<usize>, axes: Range<usize>, values: &[f64]) {
        for axis in axes {
            let (stride, conductances) = (self.strides[axis], &self.conductances[axis]);
            let before = conductances[row.start - stride..].iter().zip(&values[row.start - stride..]);
            let after = conductances[row.start..].iter().zip(&values[row.start + stride..]);
            sums.iter_mut().zip(before.zip(after)).for_each(|(sum, ((a, u), (b, v)))| *sum += a * u + b * v);
        }
    }

    fn prepare(&mut self) {
        let (ones, mut diagonal) = (vec![1.0; self.leaks.len()], self.leaks.clone());
        self.rows().for_each(|(_, row)| self.gather(&mut diagonal[row.clone()], &row, 0..self.axes, &ones));
        self.inverses = diagonal.iter().map(|&entry| if entry > 0.0 { entry.recip() } else { 0.0 }).collect();
        self.diagonal = diagonal;
    }

    fn apply(&self, values: &[f64], out: &mut [f64]) {
        for (_, row) in self.rows() {
            let out = &mut out[row.clone()];
            out.fill(0.0);
            self.gather(out, &row, 0..self.axes, values);
            let own = values[row.clone()].iter().zip(&self.diagonal[row]);
            out.iter_mut().zip(own).for_each(|(out, (value, diagonal))| *out = value * diagonal - *out);
        }
    }

    /// One Gauss–Seidel sweep. A sweep each way makes the preconditioner symmetric.
    fn relax<const FORWARD: bool>(&self, values: &mut [f64], sources: &[f64]) {
        let (count, mut sums, mut rows) = (self.shape[0], vec![0.0; self.shape[0]], self.rows());
        while let Some((_, row)) = if FORWARD { rows.next() } else { rows.next_back() } {
            sums.copy_from_slice(&sources[row.clone()]);
            self.gather(&mut sums, &row, 1..self.axes, values);
            let (links, inverses) =
                (&self.conductances[0][row.start - 1..][..count + 1], &self.inverses[row.start..][..count]);
            let (line, mut latest) = (&mut values[row.start - 1..][..count + 2], 0.0);
            for step in 0..count {
                let i = if FORWARD { step } else { count - 1 - step };
                let (waiting, link) =
                    if FORWARD { (links[i + 1] * line[i + 2], links[i]) } else { (links[i] * line[i], links[i + 1]) };
                latest = (sums[i] + waiting) * inverses[i] + link * inverses[i] * latest;
                line[i + 1] = latest;
            }
        }
    }

    /// Calls `visit` with each cell's position, its index, and the index of the coarse cell that holds it.
    #[inline(always)]
    fn pair_with(&self, coarse: &Self, mut visit: impl FnMut([usize; 3], usize, usize)) {
        for ([_, j, k], row) in self.rows() {
            let start = coarse.index([0, self.parents[1][j], self.parents[2][k]]);
            row.zip(&self.parents[0])
                .enumerate()
                .for_each(|(i, (index, parent))| visit([i, j, k], index, start + parent));
        }
    }

    fn coarsened(&mut self) -> Option<Self> {
        let narrowest = self.widths.iter().flat_map(|all| all.array_windows()).map(|[a, b]| a + b).reduce(f64::min)?;
        let mut widths = vec![Vec::<f64>::new(); self.axes];
        for (axis, merged) in widths.iter_mut().enumerate() {
            let mut is_single = false;
            self.parents[axis].clear();
            for &width in &self.widths[axis] {
                let partner = merged.last_mut().filter(|last| is_single && **last + width <= MERGED * narrowest);
                is_single = partner.map(|last| *last += width).is_none();
                merged.extend(is_single.then_some(width));
                self.parents[axis].push(merged.len() - 1);
            }
        }
        let (outline, mut coarse) = (Self::new(widths.clone()), Self::new(widths));
        // Faces side by side add up, and the sum falls as the distance between centres grows.
        let distance = |widths: &[f64], cell: usize| widths[cell] + widths.get(cell + 1).unwrap_or(&0.0);
        self.pair_with(&outline, |cell, fine, merged| {
            coarse.leaks[merged] += self.leaks[fine];
            for (axis, (own, wide)) in self.widths.iter().zip(&outline.widths).enumerate() {
                let (parents, at) = (&self.parents[axis], cell[axis]);
                if parents.get(at + 1) != Some(&parents[at]) {
                    let share = distance(own, at) / distance(wide, parents[at]);
                    coarse.conductances[axis][merged] += share * self.conductances[axis][fine];
                }
                if at == 0 {
                    coarse.conductances[axis][merged - outline.strides[axis]] +=
                        own[0] / wide[0] * self.conductances[axis][fine - self.strides[axis]];
                }
            }
        });
        Some(coarse)
    }

    /// [`Self::apply`] with the wraps, which the preconditioner leaves out.
    fn apply_whole(&self, values: &[f64], out: &mut [f64]) {
        self.apply(values, out);
        for &([a, b], conductance) in &self.wraps {
            out[a] += conductance * (values[a] - values[b]);
            out[b] += conductance * (values[b] - values[a]);
        }
    }
}

struct Level {
    cells: Cells,
    /// The cycle's right side and its answer.
    sources: Vec<f64>,
    values: Vec<f64>,
    scratch: Vec<f64>,
}

/// One V-cycle from a zero guess.
fn cycle(levels: &mut [Level]) {
    let [Level { cells, sources, values, scratch }, coarser @ ..] = levels else { return };
    values.fill(0.0);
    cells.relax::<true>(values, sources);
    if let Some(coarse) = coarser.first_mut() {
        cells.apply(values, scratch);
        coarse.sources.fill(0.0);
        cells.pair_with(&coarse.cells, |_, fine, merged| coarse.sources[merged] += sources[fine] - scratch[fine]);
        cycle(coarser);
        cells.pair_with(&coarser[0].cells, |_, fine, merged| values[fine] += coarser[0].values[merged]);
    }
    cells.relax::<false>(values, sources);
}

/// Returns the values without their ghosts and the iterations taken, or None if the solve does not converge.
pub fn solve(cells: Cells, sources: Vec<f64>) -> Option<(Vec<f64>, usize)> {
    let (mut levels, mut next) = (Vec::new(), Some(cells));
    while let Some(mut cells) = next {
        cells.prepare();
        next = cells.coarsened();
        levels.push(Level { sources: cells.zeros(), values: cells.zeros(), scratch: cells.zeros(), cells });
    }
    // Starting from the best constant keeps a large offset, such as a head of 350 m, out of the tolerance.
    let (top, mut solution) = (&mut levels[0], vec![0.0; sources.len()]);
    top.cells.rows().for_each(|(_, row)| solution[row].fill(1.0));
    top.cells.apply(&solution, &mut top.scratch);
    let constant = sources.iter().sum::<f64>() / top.scratch.iter().sum::<f64>();
    solution.iter_mut().for_each(|value| *value *= constant);
    top.sources = sources;
    add_scaled(&mut top.sources, -constant, &top.scratch);
    let (mut direction, mut first, mut previous) = (top.cells.zeros(), None, f64::INFINITY);
    for iteration in 0..MOST_ITERATIONS {
        cycle(&mut levels);
        let Level { cells, sources: residual, values: preconditioned, scratch: image } = &mut levels[0];
        let energy = dot(residual, preconditioned);
        if !energy.is_finite() {
            break;
        }
        if energy <= TOLERANCE * TOLERANCE * *first.get_or_insert(energy) {
            return Some((cells.rows().flat_map(|(_, row)| &solution[row]).copied().collect(), iteration));
        }
        direction.iter_mut().zip(&*preconditioned).for_each(|(part, new)| *part = new + energy / previous * *part);
        cells.apply_whole(&direction, image);
        let distance = energy / dot(&direction, image);
        add_scaled(&mut solution, distance, &direction);
        add_scaled(residual, -distance, image);
        previous = energy;
    }
    None
}
