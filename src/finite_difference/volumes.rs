//! Cell-centred finite volumes for divergence form. They conserve flux exactly, also across a jump in k.
//!
//! The flux through a face is k (Δu/h + g/k), with the two half cells in series. A manufactured source is thus
//! differenced like the flux that it balances, and needs no ∇k. A cell is in the region if its centre is, and the
//! boundary is then put at its true distance along each axis (Gibou et al., 2002).

use super::multigrid::{self, Cells};
use crate::error::{ProblemError, Result};
use crate::problem::{Coefficients, DivergenceForm, Piece, Problem, Seams, Wall, anchored, crossings};
use crate::sampling::{Mesh, Places, Point};
use crate::solution::{Budget, CellValues, Form, GridValues};
use crate::vector::{norm, sorted};
use indexmap::IndexMap;

/// Evenly spread cells, against which those that gather at a well are weighed.
const EVEN_CELLS: f64 = 12.0;
/// Parts along each axis over which the budget sums the flow through a curved boundary.
const STRETCHES: usize = 16;
/// The median second difference of ln k above which it is not resolved.
const ROUGH: f64 = 0.1;

/// A face of a cell that lies on the boundary. The inflow there is supply − conductance · u.
struct Opening {
    cell: usize,
    axis: usize,
    side: usize,
    condition: usize,
    supply: f64,
    conductance: f64,
}

struct Volumes<'a> {
    problem: &'a Problem,
    form: &'a DivergenceForm,
    mesh: Mesh,
    coefficients: Coefficients,
    is_inside: Vec<bool>,
    openings: Vec<Opening>,
}

/// The solution, its budget and the iterations taken.
pub fn solve(
    problem: &Problem,
    form: &DivergenceForm,
    seams: &Seams,
    counts: &[usize],
) -> Result<(Form, Budget, usize)> {
    let axes = &problem.domain.axes;
    let lines = |axis: usize| {
        seams.ruler(axis, EVEN_CELLS).lines(&seams.breaks[axis], counts[axes.partition_point(|&other| other < axis)])
    };
    let mesh = Mesh::new(axes, &lines);
    let (centres, mut is_inside) = (mesh.grid(&[0.5]), vec![true; mesh.count()]);
    if !problem.region.is_box() {
        is_inside.clear();
        Places::Grid(&centres).in_parts(&mut |part| is_inside.extend(problem.region.contains(&part.points(), 0.0)));
    }
    let coefficients = form.coefficients(problem, (&centres).into());
    if let Some(cell) = (0..mesh.count()).find(|&cell| is_inside[cell] && !coefficients.at(cell).is_usable()) {
        return Err(problem.unusable(form, centres.point(cell)));
    }
    let mut volumes = Volumes { problem, form, mesh, coefficients, is_inside, openings: Vec::new() };
    for (&axis, side) in axes.iter().flat_map(|axis| [(axis, 0), (axis, 1)]) {
        if !problem.is_periodic(axis) {
            volumes.open_face(axis, side)?;
        }
        volumes.open_cuts(axis, side)?;
    }
    let is_solved = volumes.solvable_cells()?;
    let (cells, sources) = volumes.assemble(&is_solved);
    let failure =
        || ProblemError::new("equations[0]", "Finite volumes did not converge. The contrast may be too large.");
    let (mut values, iterations) = multigrid::solve(cells, sources).ok_or_else(failure)?;
    values.iter_mut().zip(&is_solved).filter(|(_, is)| !**is).for_each(|(value, _)| *value = f64::NAN);
    let budget = volumes.budget(&values);
    if !seams.is_plain() || volumes.is_rough() || is_solved.contains(&false) {
        return Ok((Form::Cells(volumes.with_faces(&values)), budget, iterations));
    }
    let [x, y, z] = volumes.mesh.widths([0; 3]);
    let grid =
        GridValues { origin: centres.point(0).at, spacing: [x, y, z, 1.0], shape: centres.shape(), reach: 4, values };
    Ok((Form::Grid(grid), budget, iterations))
}

impl Volumes<'_> {
    /// Whether the conductivity varies within cells, so that the solution does too and a cubic cannot follow it.
    fn is_rough(&self) -> bool {
        let conductivities = self.coefficients.along(self.mesh.axes[0])[0];
        let bend = |[a, b, c]: &[f64; 3]| libm::log(a / b * c / b).abs();
        let bends = sorted(
            &conductivities.array_windows().step_by(1 + conductivities.len() / 999).map(bend).collect::<Vec<_>>(),
        );
        !self.form.has_carried_flux() && bends.get(bends.len() / 2).is_some_and(|&median| median > ROUGH)
    }

    fn area(&self, position: [usize; 3], axis: usize) -> f64 {
        let widths = self.mesh.widths(position);
        widths[(axis + 1) % 3] * widths[(axis + 2) % 3]
    }

    /// `reach` is the distance along the axis from the cell's centre to the wall.
    fn open(&mut self, cell: usize, [axis, side]: [usize; 2], wall: Wall, reach: f64) {
        let slant = wall.point.normal[axis].abs().max(1e-9);
        let area = slant * self.area(self.mesh.position(cell), axis);
        let [supply, conductance] = wall.exchange(reach * slant).map(|part| part * area);
        self.openings.push(Opening { cell, axis, side, condition: wall.condition, supply, conductance });
    }

    fn open_face(&mut self, axis: usize, side: usize) -> Result<()> {
        let mut face = self.mesh.grid(&[0.5]);
        face.0[axis] = vec![self.problem.domain.just_inside(axis, side)];
        let points: Vec<Point> = face.points().into_iter().map(|point| point.facing(axis, side)).collect();
        let walls = self.problem.walls(self.form, Piece::Face { axis, side }, &points, Some(&face))?;
        let (stride, count) = (self.mesh.stride(axis), self.mesh.shape[axis]);
        for (index, wall) in walls.into_iter().enumerate() {
            let cell = index % stride + stride * (side * (count - 1) + index / stride * count);
            if let Some(wall) = wall.filter(|_| self.is_inside[cell]) {
                self.open(cell, [axis, side], wall, self.mesh.widths(self.mesh.position(cell))[axis] / 2.0);
            }
        }
        Ok(())
    }

    /// Opens the faces towards cells that the region's tests leave out. Those towards inactive cells stay closed.
    fn open_cuts(&mut self, axis: usize, side: usize) -> Result<()> {
        let (problem, mesh) = (self.problem, &self.mesh);
        let Some((levels, slopes)) = problem.cut_programs() else { return Ok(()) };
        let (mut cells, mut points) = (Vec::new(), Vec::new());
        for cell in (0..mesh.count()).filter(|&cell| self.is_inside[cell]) {
            let mut beside = mesh.position(cell);
            beside[axis] = (beside[axis] + 2 * side).wrapping_sub(1);
            if beside[axis] >= mesh.shape[axis] || self.is_inside[mesh.cell(beside)] {
                continue;
            }
            let (centre, end) = (mesh.point(mesh.position(cell), [0.5; 3]), mesh.point(beside, [0.5; 3]).at[axis]);
            let is_exit = |&(at, _): &(f64, usize)| {
                let around = [-1e-6, 1e-6].map(|step| centre.with(axis, at + step * (end - centre.at[axis])));
                problem.region.contains(&around, 0.0) == [true, false]
            };
            if let Some((at, level)) = crossings(&levels, centre, axis, end, 4).into_iter().find(is_exit) {
                let mut point = centre.with(axis, at + 1e-7 * (centre.at[axis] - end));
                let gradient = slopes.at(&[point][..])[3 * level..][..3].concat();
                let length = norm(&gradient).copysign(gradient[axis] * (end - centre.at[axis]));
                point.normal = [0, 1, 2].map(|axis| gradient[axis] / length);
                cells.push((cell, (at - centre.at[axis]).abs().max(1e-3 * (end - centre.at[axis]).abs())));
                points.push(point);
            }
        }
        for ((cell, reach), wall) in cells.into_iter().zip(problem.walls(self.form, Piece::Cut(0), &points, None)?) {
            wall.into_iter().for_each(|wall| self.open(cell, [axis, side], wall, reach));
        }
        Ok(())
    }

    /// Calls `visit` for each face between two cells, with the axis, the cell and the next, the first's position, and
    /// the conductance and the carried flux there: the cell gains conductance · (next u − u) + carried.
    #[inline(always)]
    fn each_link(&self, mut visit: impl FnMut(usize, [usize; 2], [usize; 3], [f64; 2])) {
        let (mesh, [columns, rows, layers]) = (&self.mesh, self.mesh.shape);
        for &axis in &mesh.axes {
            let ([k, g], stride, lines) = (self.coefficients.along(axis), mesh.stride(axis), &mesh.lines[axis]);
            let (last, is_periodic) = (mesh.shape[axis] - 1, self.problem.is_periodic(axis));
            for row in 0..rows * layers {
                let mut position = [0, row % rows, row / rows];
                for (cell, column) in (row * columns..).zip(0..columns) {
                    position[0] = column;
                    let own = position[axis];
                    let (next, other) = if own < last { (cell + stride, own + 1) } else { (cell - last * stride, 0) };
                    if own == last && !is_periodic || !(self.is_inside[cell] && self.is_inside[next]) {
                        continue;
                    }
                    // Each half cell's resistance, times 2 k k′.
                    let (near, far) =
                        ((lines[own + 1] - lines[own]) * k[next], (lines[other + 1] - lines[other]) * k[cell]);
                    if near * far > 0.0 {
                        let factor = self.area(position, axis) / (near + far);
                        visit(
                            axis,
                            [cell, next],
                            position,
                            [2.0 * k[cell] * k[next] * factor, (near * g[cell] + far * g[next]) * factor],
                        );
                    }
                }
            }
        }
    }

    /// The cells that are joined to a given value. Elsewhere any constant would do.
    fn solvable_cells(&self) -> Result<Vec<bool>> {
        let (count, mut links) = (self.mesh.count(), Vec::new());
        let mut anchors: Vec<usize> =
            self.openings.iter().filter(|own| own.conductance > 0.0).map(|own| own.cell).collect();
        let conducts = |&axis: &usize| !self.coefficients.along(axis)[0].contains(&0.0);
        if !anchors.is_empty() && !self.is_inside.contains(&false) && self.mesh.axes.iter().all(conducts) {
            return Ok(self.is_inside.clone());
        }
        anchors.extend((0..count).filter(|&cell| self.is_inside[cell] && self.coefficients.at(cell).reaction < 0.0));
        self.each_link(|_, pair, _, _| links.push(pair));
        anchored(count, &links, &anchors)
    }

    fn assemble(&self, is_solved: &[bool]) -> (Cells, Vec<f64>) {
        let widths = |&axis: &usize| {
            let conductivities = self.coefficients.along(axis)[0].iter().zip(is_solved);
            let typical = conductivities.filter_map(|(k, &is)| is.then_some(k)).sum::<f64>().sqrt().max(1e-150);
            self.mesh.lines[axis].array_windows().map(|[low, high]| (high - low) / typical).collect()
        };
        let (mesh, mut cells) = (&self.mesh, Cells::new(self.mesh.axes.iter().map(widths).collect()));
        let (mut sources, mut slots, mut strides) = (cells.zeros(), [0; 3], [0; 3]);
        mesh.axes
            .iter()
            .enumerate()
            .for_each(|(slot, &axis)| (slots[axis], strides[axis]) = (slot, cells.strides[slot]));
        let index = |position: [usize; 3]| (0..3).map(|axis| (position[axis] + 1) * strides[axis]).sum::<usize>();
        for cell in (0..mesh.count()).filter(|&cell| is_solved[cell]) {
            let (position, local) = (mesh.position(cell), self.coefficients.at(cell));
            let volume: f64 = mesh.widths(position).iter().product();
            (cells.leaks[index(position)], sources[index(position)]) =
                (-local.reaction * volume, local.source * volume);
        }
        self.each_link(|axis, [cell, next], position, [conductance, carried]| {
            let (own, is_wrap) = (index(position), next < cell);
            let other = if is_wrap { own - position[axis] * strides[axis] } else { own + strides[axis] };
            if is_solved[cell] {
                if is_wrap {
                    cells.wraps.push(([own, other], conductance))
                } else {
                    cells.conductances[slots[axis]][own] = conductance
                }
                sources[own] += carried;
                sources[other] -= carried;
            }
        });
        for &Opening { cell, axis, side, supply, conductance, .. } in
            self.openings.iter().filter(|own| is_solved[own.cell])
        {
            let position = mesh.position(cell);
            sources[index(position)] += supply;
            if position[axis] == side * (mesh.shape[axis] - 1) {
                cells.conductances[slots[axis]][index(position) - (1 - side) * strides[axis]] = conductance;
            } else {
                cells.leaks[index(position)] += conductance;
            }
        }
        (cells, sources)
    }

    fn budget(&self, values: &[f64]) -> Budget {
        let mut budget = Budget::new(self.problem);
        // Flow along a curved boundary goes in and out of its steps, so there only the sum over a stretch has a sign.
        let mut stretches = IndexMap::new();
        for own in &self.openings {
            let (position, inflow) = (self.mesh.position(own.cell), own.supply - own.conductance * values[own.cell]);
            if position[own.axis] == own.side * (self.mesh.shape[own.axis] - 1) {
                budget.add(Some(own.condition), inflow);
            } else {
                let stretch = [0, 1, 2].map(|axis| STRETCHES * position[axis] / self.mesh.shape[axis]);
                *stretches.entry((own.condition, stretch)).or_insert(0.0) += inflow;
            }
        }
        stretches.into_iter().for_each(|((condition, _), inflow)| budget.add(Some(condition), inflow));
        for (cell, value) in values.iter().enumerate().filter(|_| self.form.has_sources()) {
            let (local, widths) = (self.coefficients.at(cell), self.mesh.widths(self.mesh.position(cell)));
            budget.add(None, (local.source + local.reaction * value) * widths.iter().product::<f64>());
        }
        budget.closed()
    }

    /// Adds the change from each centre to each face, which the flux through that face gives.
    fn with_faces(&self, centres: &[f64]) -> CellValues {
        let mut found = CellValues {
            mesh: self.mesh.clone(),
            values: Vec::new(),
            conductivities: Some(self.form.conductivity_program(self.problem)),
        };
        let (mesh, size) = (&self.mesh, found.per_cell());
        let mut inflows = vec![0.0; size * mesh.count()];
        let face = |cell: usize, axis: usize, side: usize| {
            cell * size + 1 + 3 * mesh.axes.partition_point(|&other| other < axis) + side
        };
        self.each_link(|axis, [cell, next], _, [conductance, carried]| {
            let gain = conductance * (centres[next] - centres[cell]) + carried;
            (inflows[face(cell, axis, 1)], inflows[face(next, axis, 0)]) = (gain, -gain);
        });
        for own in &self.openings {
            inflows[face(own.cell, own.axis, own.side)] = own.supply - own.conductance * centres[own.cell];
        }
        for (cell, &centre) in centres.iter().enumerate() {
            let (position, local) = (mesh.position(cell), self.coefficients.at(cell));
            inflows[cell * size] = centre;
            for (&axis, side) in mesh.axes.iter().flat_map(|axis| [(axis, 0), (axis, 1)]) {
                inflows[face(cell, axis, 2)] = local.conductivity[axis];
                let entry = &mut inflows[face(cell, axis, side)];
                let driven = *entry / self.area(position, axis) - [-1.0, 1.0][side] * local.flux[axis];
                *entry = match (self.is_inside[cell], centre.is_nan()) {
                    (false, _) => f64::NAN,
                    (_, true) => 0.0,
                    _ => driven / local.conductivity[axis] * mesh.widths(position)[axis] / 2.0,
                };
            }
        }
        found.values = inflows;
        found
    }
}
