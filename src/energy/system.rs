//! Minimises ∫ ½ ∇u·k∇u + g·∇u − ½ q u² − s u, less the work of the boundary, over the output weights of one mesh.
//!
//! A given value holds through a thin layer outside the wall, and so do the two sides of a curve to each other. That
//! penalty is a Robin condition, so every boundary is treated alike and the matrix stays positive definite.

use super::front::{Front, add_product};
use super::frontal;
use super::whole::WholePatch;
use crate::error::{ProblemError, Result};
use crate::network::Window;
use crate::problem::{Local, Problem, Wall, anchored};
use crate::quadrature::{Quadrature, Sample};
use crate::sampling::Point;
use crate::solution::{Budget, Patches};
use crate::vector::dot;
use faer::MatRef;
use petgraph::unionfind::UnionFind;

/// The layer's thickness: on a face as a share of the box, and in a cut patch as a share of the patch. A thinner one
/// there would ask more of a network than it can give.
const LAYER: [f64; 2] = [1e-8, 1e-5];
/// Shares that are added to the diagonal in cut patches, where a sliver leaves weights all but free. Each is tried in turn.
const SHIFTS: [f64; 3] = [1e-14, 1e-12, 1e-9];

pub struct System<'a> {
    quadrature: Quadrature<'a>,
    window: &'a Window,
    whole: WholePatch,
    /// The weights of one part.
    size: usize,
    /// For each part in turn, the number of each of its weights. Parts that are joined share those on their face.
    numbers: Vec<usize>,
    /// Those of a part's weights that belong to its corners. Their functions add up to 1.
    corners: Vec<usize>,
    is_solved: Vec<bool>,
    /// The walls of each part.
    walls: Vec<Vec<usize>>,
    /// A typical value, which is solved about so that a head near 350 m costs no digits.
    offset: f64,
}

/// Adds ½ stiffness · (row · w)² − load · (row · w) for each of `rows` and its stiffness and load.
fn add_terms(front: &mut Front, rows: &[f64], factors: &[[f64; 2]]) {
    if rows.is_empty() {
        return;
    }
    let size = front.weights.len();
    let (mut left, mut right) =
        (Vec::with_capacity(rows.len() + factors.len()), Vec::with_capacity(rows.len() + factors.len()));
    for (row, &[stiffness, load]) in rows.chunks(size).zip(factors).filter(|(_, factors)| **factors != [0.0; 2]) {
        left.extend(row.iter().map(|value| stiffness * value).chain([load]));
        right.extend(row.iter().copied().chain([0.0]));
    }
    let [left, right] =
        [&left, &right].map(|all| MatRef::from_column_major_slice(all, size + 1, all.len() / (size + 1)));
    add_product(front.matrix(), 1.0, left, right);
}

impl<'a> System<'a> {
    pub fn new(quadrature: Quadrature<'a>, window: &'a Window) -> Result<Self> {
        let (axes, shapes, parts) = (&quadrature.mesh.axes, window.shapes(), quadrature.parts.len());
        let size = shapes.pow(axes.len() as u32);
        let (mut shared, mut walls) = (UnionFind::<usize>::new(parts * size), vec![Vec::new(); parts]);
        for &([low, high], axis) in &quadrature.joins {
            let stride = shapes.pow(axes.partition_point(|&other| other < axis) as u32);
            for local in (0..size).filter(|local| local / stride % shapes == 0) {
                shared.union(low * size + local + stride, high * size + local);
            }
        }
        quadrature.walls.iter().enumerate().for_each(|(index, wall)| walls[wall.data.0].push(index));
        let is_corner = |local: &usize| (0..axes.len() as u32).all(|slot| local / shapes.pow(slot) % shapes < 2);
        let corners = (0..size).filter(is_corner).collect();
        let numbers = shared.into_labeling();
        let whole = WholePatch::new(window, &quadrature.rule, axes.len());
        let mut system =
            Self { quadrature, window, whole, size, numbers, corners, is_solved: Vec::new(), walls, offset: 0.0 };
        let (quadrature, mut anchors, mut sums) = (&system.quadrature, Vec::new(), [0.0, f64::MIN_POSITIVE]);
        for wall in &quadrature.walls {
            let [supply, conductance] = system.exchange(wall);
            if conductance > 0.0 {
                anchors.push(wall.data.0);
                sums = [sums[0] + supply, sums[1] + conductance];
            }
        }
        anchors.extend(
            quadrature.fed_parts().filter(|&part| quadrature.samples(part).iter().any(|own| own.data.reaction < 0.0)),
        );
        let links = quadrature.joins.iter().map(|join| join.0).chain(quadrature.contacts.iter().map(|own| own.data.0));
        (system.is_solved, system.offset) = (anchored(parts, &links.collect::<Vec<_>>(), &anchors)?, sums[0] / sums[1]);
        Ok(system)
    }

    /// The operations that assembly takes.
    pub fn work(&self) -> f64 {
        let cut: usize = self.quadrature.parts.iter().filter_map(|part| Some(part.cut.as_ref()?.len())).sum();
        cut as f64 * (2e4 + 4.0 * (self.size * self.size) as f64)
    }

    fn position(&self, part: usize) -> [usize; 3] {
        self.quadrature.mesh.position(self.quadrature.parts[part].cell)
    }

    /// The thickness of the layer at a point of a part's surface.
    fn layer(&self, part: usize, point: Point) -> f64 {
        let (mesh, is_cut) = (&self.quadrature.mesh, self.quadrature.parts[part].cut.is_some());
        let whole = mesh.lines.each_ref().map(|line| line[line.len() - 1] - line[0]);
        let widths = if is_cut { mesh.widths(self.position(part)) } else { whole };
        LAYER[usize::from(is_cut)] / (0..3).map(|axis| point.normal[axis].abs() / widths[axis]).sum::<f64>()
    }

    /// The supply and the conductance of a wall's point, for values about the offset.
    fn exchange(&self, &Sample { point, weight, data: (part, wall) }: &Sample<(usize, Wall)>) -> [f64; 2] {
        let gap = if wall.head().is_some() { self.layer(part, point) } else { 0.0 };
        wall.about(self.offset).exchange(gap).map(|own| own * weight)
    }

    /// For each point, the values of a part's functions and then, if asked, their slopes along each axis in shares.
    fn rows(&self, part: usize, points: &mut dyn Iterator<Item = Point>, has_slopes: bool) -> Vec<f64> {
        let (mesh, position, mut rows) = (&self.quadrature.mesh, self.position(part), Vec::new());
        for point in points {
            let lines: Vec<_> =
                mesh.axes.iter().map(|&axis| self.window.at(mesh.shares(position, point.at)[axis])).collect();
            for row in 0..=usize::from(has_slopes) * lines.len() {
                let factors: Vec<_> =
                    lines.iter().zip(1..).map(|(line, slot)| line[usize::from(slot == row)]).collect();
                self.window.products(&factors, &mut rows);
            }
        }
        rows
    }

    fn inner_rows(&self, part: usize) -> Vec<f64> {
        self.rows(part, &mut self.quadrature.samples(part).iter().map(|sample| sample.point), true)
    }

    /// [`Self::inner_rows`] of any whole patch.
    fn whole_rows(&self) -> Vec<f64> {
        self.quadrature.parts.iter().position(|part| part.cut.is_none()).map_or_default(|part| self.inner_rows(part))
    }

    fn front(&self, parts: &[usize]) -> Front {
        Front::zero(
            parts.iter().map(|part| &self.numbers[part * self.size..][..self.size]).collect::<Vec<_>>().concat(),
        )
    }

    fn part_terms(&self, part: usize, whole_rows: &[f64]) -> Front {
        let (mesh, mut front, mut factors) = (&self.quadrature.mesh, self.front(&[part]), Vec::new());
        let (widths, samples) = (mesh.widths(self.position(part)), self.quadrature.samples(part));
        for Sample { weight, data, .. } in &samples {
            factors.push([-data.reaction * weight, (data.source + data.reaction * self.offset) * weight]);
            let along =
                |&a: &usize| [data.conductivity[a] / widths[a], -data.flux[a]].map(|own| own * weight / widths[a]);
            factors.extend(mesh.axes.iter().map(along));
        }
        let own = self.quadrature.parts[part].cut.as_ref().map(|_| self.inner_rows(part));
        match &own {
            Some(rows) => add_terms(&mut front, rows, &factors),
            None => self.whole.add_terms(&mut front, &factors),
        }
        if samples.iter().any(|sample| sample.data.cross != [0.0; 3]) {
            self.add_cross_terms(&mut front, own.as_deref().unwrap_or(whole_rows), &samples, widths);
        }
        let walls = self.walls[part].iter().map(|&index| &self.quadrature.walls[index]);
        let factors: Vec<_> =
            walls.clone().map(|wall| self.exchange(wall)).map(|[supply, own]| [own, supply]).collect();
        add_terms(&mut front, &self.rows(part, &mut walls.map(|wall| wall.point), false), &factors);
        front
    }

    /// Adds kₐᵦ uₐ uᵦ for each pair of axes, as kₐᵦ ((uₐ + uᵦ)² − (uₐ − uᵦ)²) / 4.
    fn add_cross_terms(&self, front: &mut Front, rows: &[f64], samples: &[Sample<Local>], widths: [f64; 3]) {
        let (axes, mut mixed, mut factors) = (&self.quadrature.mesh.axes, Vec::new(), Vec::new());
        for (Sample { weight, data, .. }, rows) in samples.iter().zip(rows.chunks(self.size * (1 + axes.len()))) {
            let slopes = || axes.iter().zip(rows.chunks(self.size).skip(1));
            for ((&a, first), (&b, second)) in slopes().flat_map(|own| slopes().map(move |other| (own, other))) {
                if a != b {
                    let sign = if a < b { 1.0 } else { -1.0 };
                    mixed.extend(first.iter().zip(second).map(|(first, second)| first + sign * second));
                    factors.push([0.5 * sign * data.cross[3 - a - b] * weight / (widths[a] * widths[b]), 0.0]);
                }
            }
        }
        add_terms(front, &mixed, &factors);
    }

    fn contact_terms(&self, contacts: &[Sample<([usize; 2], f64)>]) -> Front {
        let (parts, mut factors) = (contacts[0].data.0, Vec::new());
        let values = self.rows(parts[0], &mut contacts.iter().map(|contact| contact.point), false);
        let jumps: Vec<f64> = values
            .chunks(self.size)
            .flat_map(|row| row.iter().copied().chain(row.iter().map(|value| -value)))
            .collect();
        for &Sample { point, weight, data: (_, conductivity) } in contacts {
            factors.push([weight * conductivity / self.layer(parts[0], point), 0.0]);
        }
        let mut front = self.front(&parts);
        add_terms(&mut front, &jumps, &factors);
        front
    }

    /// The networks, and what flows in and out of them.
    pub fn solve(self, problem: &Problem) -> Result<(Patches, Budget)> {
        let (quadrature, size, whole_rows) = (&self.quadrature, self.size, self.whole_rows());
        let contacts = quadrature.contacts.chunk_by(|a, b| a.data.0 == b.data.0);
        let contacts: Vec<_> = contacts.filter(|run| self.is_solved[run[0].data.0[0]]).collect();
        let mut holders = vec![0; self.numbers.len()];
        let solved = (0..quadrature.parts.len()).filter(|&part| self.is_solved[part]);
        for part in solved.chain(contacts.iter().flat_map(|run| run[0].data.0)) {
            self.numbers[part * size..][..size].iter().for_each(|&number| holders[number] += 1);
        }
        let attempt = |shift: f64| {
            let terms_of = |position: [usize; 3]| {
                let parts = quadrature.parts_of(quadrature.mesh.cell(position));
                let [first, last] =
                    [parts.start, parts.end].map(|end| contacts.partition_point(|run| run[0].data.0[0] < end));
                let is_cut = parts.clone().any(|part| quadrature.parts[part].cut.is_some());
                let own = parts.filter(|&part| self.is_solved[part]).map(|part| self.part_terms(part, &whole_rows));
                let mut fronts: Vec<Front> =
                    own.chain(contacts[first..last].iter().map(|run| self.contact_terms(run))).collect();
                for front in fronts.iter_mut().filter(|_| is_cut) {
                    let free = (0..front.weights.len())
                        .filter(|row| shift > SHIFTS[1] || !self.corners.contains(&(row % size)));
                    free.for_each(|row| front.matrix()[(row, row)] *= 1.0 + shift);
                }
                fronts
            };
            frontal::solve(quadrature.mesh.shape, size, holders.clone(), &terms_of)
        };
        let failure =
            || ProblemError::new("equations[0]", "The energy has no minimum in f64. The contrast is too large.");
        let shared = SHIFTS.into_iter().find_map(attempt).ok_or_else(failure)?;
        let weight =
            |(index, &number): (usize, &usize)| if self.is_solved[index / size] { shared[number] } else { f64::NAN };
        let mut weights: Vec<f64> = self.numbers.iter().enumerate().map(weight).collect();
        let budget = self.budget(problem, &weights, &whole_rows);
        weights.chunks_mut(size).for_each(|own| self.corners.iter().for_each(|&corner| own[corner] += self.offset));
        let Quadrature { mesh, parts, .. } = self.quadrature;
        let homes = parts.iter().flat_map(|part| part.home.at_time(part.cell as f64).at).collect();
        Ok((Patches { mesh, window: self.window.clone(), networks: parts.len(), homes, weights, levels: None }, budget))
    }

    /// The layer's flux balances exactly, but only its mean about each corner is accurate. So where a value is given,
    /// the flux is the network's own, corrected to have those means.
    fn budget(&self, problem: &Problem, weights: &[f64], whole_rows: &[f64]) -> Budget {
        let (mesh, size, mut budget) = (&self.quadrature.mesh, self.size, Budget::new(problem));
        let read = |part: usize, row: &[f64]| dot(&row[..size], &weights[part * size..][..size]);
        for part in self.quadrature.fed_parts().filter(|&part| self.is_solved[part]) {
            let own = self.quadrature.parts[part].cut.as_ref().map(|_| self.inner_rows(part));
            let rows = own.as_deref().unwrap_or(whole_rows).chunks(size * (1 + mesh.axes.len()));
            for (Sample { weight, data, .. }, row) in self.quadrature.samples(part).into_iter().zip(rows) {
                let value = if data.reaction == 0.0 { 0.0 } else { self.offset + read(part, row) };
                budget.add(None, (data.source + data.reaction * value) * weight);
            }
        }
        let (mut corrections, mut heads) = (vec![[0.0; 3]; self.numbers.len()], Vec::new());
        for sample @ &Sample { point, weight, data: (part, wall) } in &self.quadrature.walls {
            let ([supply, conductance], rows) =
                (self.exchange(sample), self.rows(part, &mut [point].into_iter(), true));
            let through_layer = supply - conductance * read(part, &rows);
            if wall.head().is_none() {
                budget.add(Some(wall.condition), through_layer);
                continue;
            }
            let widths = mesh.widths(self.position(part));
            let along = |(&a, row): (&usize, &[f64])| wall.conormal[a] * read(part, row) / widths[a];
            let direct =
                weight * (wall.carried + mesh.axes.iter().zip(rows.chunks(size).skip(1)).map(along).sum::<f64>());
            let shares: Vec<_> =
                self.corners.iter().map(|&corner| (self.numbers[part * size + corner], rows[corner])).collect();
            for &(number, share) in &shares {
                corrections[number][0] += share * (through_layer - direct);
                corrections[number][1] += share * weight;
                corrections[number][2] += share * supply.abs();
            }
            heads.push((wall.condition, direct, weight, shares));
        }
        // Behind a barrier the flux can be smaller than the layer's rounding, and the network's own is then the better.
        corrections
            .iter_mut()
            .filter(|[own, _, size]| own.abs() < 16.0 * f64::EPSILON * size)
            .for_each(|own| own[0] = 0.0);
        for (condition, direct, weight, shares) in heads {
            let part =
                |&(number, share): &(usize, f64)| share * weight * corrections[number][0] / corrections[number][1];
            budget.add(Some(condition), direct + shares.iter().filter(|own| own.1 != 0.0).map(part).sum::<f64>());
        }
        budget.closed()
    }
}
