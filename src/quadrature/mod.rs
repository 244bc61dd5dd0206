//! The region of a problem in divergence form, divided by a mesh and its seams into parts where the data is smooth,
//! with Gauss points in each part and on the boundary.

mod borders;
mod cut;

use crate::error::Result;
use crate::problem::{Coefficients, DivergenceForm, Local, Problem, Program, Seams, Wall};
use crate::sampling::{Mesh, Point, linspace};
use crate::tableau::gauss_rule;
use cut::Cutter;
use std::ops::Range;

/// The most points along each axis of a cell at which the curves' signs are tried, and about the most in all.
const TRIALS: [f64; 2] = [17.0, 2e6];

/// A whole cell, or one side of the curves that cross it.
pub struct Part {
    pub cell: usize,
    /// A point in it.
    pub home: Point,
    /// For a part of a cut cell, its entries among the cut points.
    pub cut: Option<Range<usize>>,
    pub conducts: bool,
    zone: u64,
}

/// A Gauss point, with its share of the volume or the area.
pub struct Sample<T> {
    pub point: Point,
    pub weight: f64,
    pub data: T,
}

pub struct Quadrature<'a> {
    problem: &'a Problem,
    form: &'a DivergenceForm,
    seams: &'a Seams,
    slopes: Program,
    pub mesh: Mesh,
    pub rule: Vec<(f64, f64)>,
    /// In the order of their cells.
    pub parts: Vec<Part>,
    /// Each cell's first part, and then the number of parts.
    firsts: Vec<usize>,
    /// For each cell, a bit for each curve that crosses it.
    crossed: Vec<u64>,
    cut_points: Vec<(Point, f64)>,
    /// On the Gauss points of every cell, and on the cut points.
    coefficients: Vec<Coefficients>,
    /// Parts that meet on the high face of the first, and that face's axis.
    pub joins: Vec<([usize; 2], usize)>,
    /// Points on curves, with the part on either side and the lesser conductivity across.
    pub contacts: Vec<Sample<([usize; 2], f64)>>,
    /// Points on the boundary, with their parts.
    pub walls: Vec<Sample<(usize, Wall)>>,
}

impl<'a> Quadrature<'a> {
    /// With `points` Gauss points along each axis of a cell.
    pub fn new(
        problem: &'a Problem,
        form: &'a DivergenceForm,
        seams: &'a Seams,
        mesh: Mesh,
        points: usize,
    ) -> Result<Self> {
        let mut made = Self {
            problem,
            form,
            seams,
            slopes: problem.gradients(&seams.curves),
            crossed: crossed(seams, &mesh),
            mesh,
            rule: gauss_rule(points),
            parts: Vec::new(),
            firsts: vec![0],
            cut_points: Vec::new(),
            coefficients: Vec::new(),
            joins: Vec::new(),
            contacts: Vec::new(),
            walls: Vec::new(),
        };
        made.divide();
        let grid = made.mesh.grid(&made.rule.iter().map(|&(share, _)| share).collect::<Vec<_>>());
        let cut: Vec<Point> = made.cut_points.iter().map(|&(point, _)| point).collect();
        made.coefficients = vec![form.coefficients(problem, (&grid).into()), form.coefficients(problem, (&cut).into())];
        for part in 0..made.parts.len() {
            let samples = made.samples(part);
            if let Some(sample) = samples.iter().find(|sample| !sample.data.is_usable()) {
                return Err(problem.unusable(form, sample.point));
            }
            made.parts[part].conducts = samples.iter().any(|sample| sample.data.conductivity != [0.0; 3]);
        }
        made.trace_faces()?;
        made.trace_curves()?;
        Ok(made)
    }

    fn cutter(&self, position: [usize; 3], shares: [[f64; 3]; 2]) -> Cutter<'_> {
        let corners = shares.map(|own| self.mesh.point(position, own));
        Cutter { levels: &self.seams.levels, slopes: &self.slopes, rule: &self.rule, corners }
    }

    fn divide(&mut self) {
        let centres = self.mesh.grid(&[0.5]).points();
        let (zones, inside) = (self.seams.zones((&centres).into()), self.problem.region.contains(&centres, 0.0));
        for (cell, home) in centres.into_iter().enumerate() {
            if self.crossed[cell] == 0 {
                self.parts.extend(inside[cell].then_some(Part {
                    cell,
                    home,
                    cut: None,
                    conducts: true,
                    zone: zones[cell],
                }));
            } else {
                self.divide_cell(cell);
            }
            self.firsts.push(self.parts.len());
        }
    }

    fn divide_cell(&mut self, cell: usize) {
        let cutter = self.cutter(self.mesh.position(cell), [[0.0; 3], [1.0; 3]]);
        let (points, weights): (Vec<Point>, Vec<f64>) =
            cutter.volume(self.crossed[cell].trailing_zeros() as usize).into_iter().unzip();
        let (zones, mut is_waiting) = (self.seams.zones((&points).into()), self.problem.region.contains(&points, 0.0));
        while let Some(first) = is_waiting.iter().position(|&is| is) {
            let (zone, start) = (zones[first], self.cut_points.len());
            for index in (first..points.len()).filter(|&index| zones[index] == zone) {
                self.cut_points
                    .extend(std::mem::take(&mut is_waiting[index]).then_some((points[index], weights[index])));
            }
            let cut = Some(start..self.cut_points.len());
            self.parts.push(Part { cell, home: points[first], cut, conducts: true, zone });
        }
    }

    pub fn parts_of(&self, cell: usize) -> Range<usize> {
        self.firsts[cell]..self.firsts[cell + 1]
    }

    /// The parts that may have a source or a leak: all of them, or none.
    pub fn fed_parts(&self) -> Range<usize> {
        0..if self.coefficients.iter().any(Coefficients::has_sources) { self.parts.len() } else { 0 }
    }

    /// The Gauss points of one part. Those of a whole cell are always in the same places within it.
    pub fn samples(&self, part: usize) -> Vec<Sample<Local>> {
        let (Part { cell, cut, .. }, mesh) = (&self.parts[part], &self.mesh);
        if let Some(range) = cut.clone() {
            let sample = |index: usize| {
                let (point, weight) = self.cut_points[index];
                Sample { point, weight, data: self.coefficients[1].at(index) }
            };
            return range.map(sample).collect();
        }
        let position = mesh.position(*cell);
        let volume: f64 = mesh.widths(position).iter().product();
        let sample = |(index, own): (usize, [usize; 3])| Sample {
            point: mesh.point(position, own.map(|node| self.rule[node].0)),
            weight: mesh.axes.iter().fold(volume, |weight, &axis| weight * self.rule[own[axis]].1),
            data: self.coefficients[0].at(index),
        };
        mesh.members(position, self.rule.len()).into_iter().map(sample).collect()
    }
}

fn crossed(seams: &Seams, mesh: &Mesh) -> Vec<u64> {
    if seams.curves.is_empty() {
        return vec![0; mesh.count()];
    }
    let count = (TRIALS[1] / mesh.count() as f64).powf(1.0 / mesh.axes.len() as f64).clamp(3.0, TRIALS[0]) as usize;
    let zones = seams.zones((&mesh.grid(&linspace([1e-6, 1.0 - 1e-6], count))).into());
    let changes = |cell: usize| {
        let members = mesh.members(mesh.position(cell), count);
        members.iter().fold(0, |bits, &(index, _)| bits | zones[index] ^ zones[members[0].0])
    };
    (0..mesh.count()).map(changes).collect()
}
