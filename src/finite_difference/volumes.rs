//! Cell-centred finite volumes for divergence form on a box. They conserve flux exactly, also across a jump in k.
//!
//! The flux through a face is k (Δu/h + g/k), with k the harmonic mean of the two cells and g/k the plain mean. A
//! manufactured source is thus differenced like the flux that it balances, and needs no ∇k.

use super::divergence::DivergenceForm;
use super::multigrid::{self, Cells};
use crate::formula::{Columns, Graph, Id, Jet};
use crate::problem::{Operator, Piece, Problem, Surface};
use crate::sampling::{Grid, Places, Point};
use crate::solution::GridValues;

struct Assembly<'a> {
    problem: &'a Problem,
    form: &'a DivergenceForm,
    centres: Grid,
    spacing: [f64; 4],
    /// Makes the conductivities positive.
    sign: f64,
    cells: Cells,
    sources: Vec<f64>,
}

/// The values and the iterations. None if the problem is not one that this method can take: it needs conductivities
/// of one sign, a reaction of the other, and one linear condition on u and its normal slope on each face.
pub fn solve(problem: &Problem, form: &DivergenceForm, counts: &[usize]) -> Option<(GridValues, usize)> {
    let (domain, mut spacing, mut shape) = (&problem.domain, [1.0; 4], [1; 4]);
    for (&axis, &count) in domain.axes.iter().zip(counts) {
        (spacing[axis], shape[axis]) = (domain.width(axis) / count as f64, count);
    }
    let line = |axis: usize| {
        (0..shape[axis]).map(|cell| domain.along(axis, (cell as f64 + 0.5) / shape[axis] as f64)).collect()
    };
    let (centres, cells) = (Grid(std::array::from_fn(line)), Cells::new(counts));
    let origin = centres.point(0);
    let sign = problem.program(&form.conductivities[..1]).at(&[origin][..])[0][0].signum();
    let mut assembly = Assembly { problem, form, centres, spacing, sign, sources: cells.zeros(), cells };
    assembly.join_cells()?;
    for slot in 0..counts.len() {
        assembly.close_face(slot, 0)?;
        assembly.close_face(slot, 1)?;
    }
    let (values, iterations) = multigrid::solve(assembly.cells, assembly.sources)?;
    let reach = if form.has_kinks(&problem.graph()) { 2 } else { 4 };
    Some((GridValues { origin: origin.at, spacing, shape, reach, values }, iterations))
}

impl Assembly<'_> {
    /// `roots` times the sign.
    fn evaluate(&self, roots: &[Id], grid: &Grid) -> Columns {
        let (program, mut columns) = (self.problem.program(roots), vec![Vec::with_capacity(grid.count()); roots.len()]);
        Places::Grid(grid).in_parts(&mut |part| {
            for (column, values) in columns.iter_mut().zip(program.at(part)) {
                column.extend(values.into_iter().map(|value| self.sign * value));
            }
        });
        columns
    }

    fn join_cells(&mut self) -> Option<()> {
        let form = self.form;
        let mut roots = [&form.conductivities[..], &form.fluxes, &[form.reaction, form.source, Graph::ZERO]].concat();
        roots.sort_unstable();
        roots.dedup();
        let columns = self.evaluate(&roots, &self.centres);
        let column = |root: Id| &columns[roots.partition_point(|&other| other < root)];
        let rows: Vec<_> = self.cells.rows().zip((0..).step_by(self.cells.shape[0])).collect();
        let (reaction, source) = (column(form.reaction), column(form.source));
        for ((_, row), first) in &rows {
            for (index, cell) in row.clone().zip(*first..) {
                (self.cells.leaks[index], self.sources[index]) = (-reaction[cell], source[cell]);
            }
        }
        for (slot, &axis) in self.problem.domain.axes.iter().enumerate() {
            let (k, g, h) = (column(form.conductivities[slot]), column(form.fluxes[slot]), self.spacing[axis]);
            k.iter().all(|&k| k > 0.0).then_some(())?;
            let (step, stride, last) = (
                self.cells.shape[..slot].iter().product::<usize>(),
                self.cells.strides[slot],
                self.cells.shape[slot] - 1,
            );
            for ((_, row), first) in rows.iter().filter(|((position, _), _)| slot == 0 || position[slot] < last) {
                for (index, cell) in (row.start..row.end - usize::from(slot == 0)).zip(*first..) {
                    let next = cell + step;
                    let share = k[next] / (k[cell] + k[next]);
                    let flux = (share * g[cell] + (1.0 - share) * g[next]) / h;
                    self.cells.conductances[slot][index] = 2.0 * k[cell] * share / (h * h);
                    self.sources[index] += flux;
                    self.sources[index + stride] -= flux;
                }
            }
        }
        reaction.iter().all(|&q| q <= 0.0).then_some(())
    }

    /// With α u + β uₙ + γ = 0 on the face and uₙ = (u − u_cell)/(h/2), the slope is uₙ = −(α u_cell + γ)/(β + α h/2).
    fn close_face(&mut self, slot: usize, side: usize) -> Option<()> {
        let (problem, outward) = (self.problem, [-1.0, 1.0][side]);
        let (axis, mut face) = (problem.domain.axes[slot], self.centres.clone());
        face.0[axis] = vec![problem.domain.ranges[axis][side]];
        let (piece, h) = (Piece::Face { axis, side }, self.spacing[axis]);
        let points = problem.region.place(piece, face.points());
        let coefficients = self.evaluate(&[self.form.conductivities[slot], self.form.fluxes[slot]], &face);
        let mut shape = self.cells.shape;
        shape[slot] = 1;
        for (point, [alpha, beta, gamma]) in self.conditions(piece, &points, &face)?.into_iter().enumerate() {
            let mut cell = [point % shape[0], point / shape[0] % shape[1], point / (shape[0] * shape[1])];
            cell[slot] = side * (self.cells.shape[slot] - 1);
            let (index, k, g) = (self.cells.index(cell), coefficients[0][point], coefficients[1][point]);
            let per_value = k / (beta + alpha * h / 2.0) / h;
            (per_value.is_finite() && per_value * alpha >= 0.0).then_some(())?;
            self.cells.conductances[slot][index - (1 - side) * self.cells.strides[slot]] = per_value * alpha;
            self.sources[index] += outward * g / h - per_value * gamma;
        }
        Some(())
    }

    /// α, β and γ at each of `points`, which are those of `face`.
    fn conditions(&self, piece: Piece, points: &[Point], face: &Grid) -> Option<Vec<[f64; 3]>> {
        let (problem, mut found) = (self.problem, vec![None; points.len()]);
        let nudged: Vec<Point> = points.iter().map(|&point| problem.domain.nudged(point)).collect();
        for condition in &problem.conditions {
            let covered = problem.covers(condition, piece, &nudged);
            if !covered.contains(&true) {
                continue;
            }
            let [statement] = &condition.holds[..] else { return None };
            let operator = Operator::new(problem, &[problem.with_normal(statement.residual, points[0].normal)]);
            let values = operator.linearize(
                points.len(),
                &operator.coefficients.at(face),
                &(|_| 0.0).jets(&operator.jets, face.into()),
            );
            for point in (0..points.len()).filter(|&point| covered[point]) {
                let mut row = [0.0, 0.0, values.residuals[0][point]];
                for (&(_, jet), slopes) in operator.partials.iter().zip(&values.partials) {
                    match (operator.jets[jet], piece) {
                        (jet, _) if jet.is_value() => row[0] = slopes[point],
                        (jet, Piece::Face { axis, .. }) if jet == Jet::value(0).along(axis) => {
                            row[1] = slopes[point] * points[point].normal[axis]
                        }
                        _ => return None,
                    }
                }
                (operator.is_linear && found[point].replace(row).is_none()).then_some(())?;
            }
        }
        found.into_iter().collect()
    }
}
