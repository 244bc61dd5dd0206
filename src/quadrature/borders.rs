//! Finds where parts meet each other and the boundary.

use super::{Quadrature, Sample};
use crate::error::Result;
use crate::problem::Piece;
use crate::sampling::Point;
use crate::vector::dot;

/// How far to either side of a surface its neighbours are sought, as a share of the cell.
const STEP: f64 = 1e-6;

fn moved(point: Point, distance: f64) -> Point {
    (0..3).fold(point, |moved, axis| moved.with(axis, point.at[axis] + distance * point.normal[axis]))
}

impl Quadrature<'_> {
    fn part_in(&self, cell: usize, zone: u64) -> Option<usize> {
        let fits = |&part: &usize| self.parts[part].cut.is_none() || self.parts[part].zone == zone;
        self.parts_of(cell).find(fits).filter(|&part| self.parts[part].conducts)
    }

    fn add_walls(&mut self, piece: Piece, found: Vec<Sample<usize>>) -> Result<()> {
        let points: Vec<Point> = found.iter().map(|sample| sample.point).collect();
        for (Sample { point, weight, data }, wall) in
            found.into_iter().zip(self.problem.walls(self.form, piece, &points, None)?)
        {
            self.walls.extend(wall.map(|wall| Sample { point, weight, data: (data, wall) }));
        }
        Ok(())
    }

    /// The Gauss points on one face of a cell, each with the zone that it is in.
    fn on_face(&self, cell: usize, axis: usize, side: usize) -> Vec<Sample<u64>> {
        let position = self.mesh.position(cell);
        let shares = [0.0, 1.0].map(|end| [0, 1, 2].map(|own| if own == axis { side as f64 } else { end }));
        let (points, weights): (Vec<Point>, Vec<f64>) = match self.crossed[cell] {
            0 => {
                let widths = self.mesh.widths(position);
                let members =
                    self.mesh.members(position, self.rule.len()).into_iter().filter(|(_, own)| own[axis] == 0);
                let sample = |(_, own): (usize, [usize; 3])| {
                    let shares = [0, 1, 2].map(|a| if a == axis { side as f64 } else { self.rule[own[a]].0 });
                    let across = self.mesh.axes.iter().filter(|&&other| other != axis);
                    (
                        self.mesh.point(position, shares),
                        across.map(|&a| widths[a] * self.rule[own[a]].1).product::<f64>(),
                    )
                };
                members.map(sample).unzip()
            }
            curves => self.cutter(position, shares).volume(curves.trailing_zeros() as usize).into_iter().unzip(),
        };
        let zones = self.seams.zones((&points).into());
        let sample =
            |((point, weight), data): ((Point, f64), u64)| Sample { point: point.facing(axis, side), weight, data };
        points.into_iter().zip(weights).zip(zones).map(sample).collect()
    }

    /// Joins parts across the faces of cells, and finds the walls that lie on such faces.
    pub(super) fn trace_faces(&mut self) -> Result<()> {
        let (domain, mut on_cuts) = (&self.problem.domain, Vec::new());
        for (&axis, side) in domain.axes.iter().flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let (mut on_box, count, is_periodic) = (Vec::new(), self.mesh.shape[axis], self.problem.is_periodic(axis));
            let inside = domain.just_inside(axis, side);
            for cell in 0..self.mesh.count() {
                if self.parts_of(cell).is_empty() {
                    continue;
                }
                let mut position = self.mesh.position(cell);
                let (is_last, width) = (position[axis] == side * (count - 1), self.mesh.widths(position)[axis]);
                position[axis] = (position[axis] + count + 2 * side - 1) % count;
                let next = (is_periodic || !is_last).then(|| self.mesh.cell(position));
                if let Some(next) = next.filter(|&next| self.crossed[cell] | self.crossed[next] == 0)
                    && let [Some(own), Some(other)] = [cell, next].map(|cell| self.part_in(cell, 0))
                {
                    self.joins.extend((side == 1).then_some(([own, other], axis)));
                    continue;
                }
                let first = self.joins.len();
                for Sample { point, weight, data: zone } in self.on_face(cell, axis, side) {
                    let Some(own) = self.part_in(cell, zone) else { continue };
                    match next.map(|next| self.part_in(next, zone)) {
                        None => on_box.push(Sample { point: point.with(axis, inside), weight, data: own }),
                        Some(Some(other)) if side == 0 || self.joins[first..].contains(&([own, other], axis)) => {}
                        Some(Some(other)) => self.joins.push(([own, other], axis)),
                        Some(None) if self.problem.region.passes(&[moved(point, STEP * width)])[0] => {}
                        Some(None) => on_cuts.push(Sample { point: moved(point, -1e-8 * width), weight, data: own }),
                    }
                }
            }
            self.add_walls(Piece::Face { axis, side }, on_box)?;
        }
        self.add_walls(Piece::Cut(0), on_cuts)
    }

    /// Finds the contacts and the walls that lie on curves.
    pub(super) fn trace_curves(&mut self) -> Result<()> {
        let (mut walls, mut contacts, mut beside) = (Vec::new(), Vec::new(), Vec::new());
        for (cell, &curves) in self.crossed.iter().enumerate().filter(|&(_, &curves)| curves != 0) {
            let position = self.mesh.position(cell);
            let (cutter, widths) = (self.cutter(position, [[0.0; 3], [1.0; 3]]), self.mesh.widths(position));
            let width = self.mesh.axes.iter().map(|&axis| widths[axis]).fold(f64::INFINITY, f64::min);
            for level in (0..self.seams.curves.len()).filter(|level| curves >> level & 1 == 1) {
                for (point, weight) in cutter.surface(level) {
                    let pair = [-STEP, STEP].map(|step| moved(point, step * width));
                    let zones = self.seams.zones((&pair[..]).into());
                    // Where two curves coincide, the first stands for both.
                    if (zones[0] ^ zones[1]).trailing_zeros() as usize != level {
                        continue;
                    }
                    match [0, 1].map(|side| self.part_in(cell, zones[side])) {
                        [Some(a), Some(b)] => {
                            contacts.push(Sample { point, weight, data: ([a, b], 0.0) });
                            beside.extend(pair);
                        }
                        [None, None] => {}
                        [a, b] => {
                            let outward =
                                Point { normal: point.normal.map(|n| if a.is_some() { n } else { -n }), ..point };
                            let is_boundary = !self.problem.region.passes(&[moved(outward, STEP * width)])[0];
                            let wall = |data| Sample { point: moved(outward, -1e-7 * width), weight, data };
                            walls.extend(a.or(b).filter(|_| is_boundary).map(wall));
                        }
                    }
                }
            }
        }
        let coefficients = self.form.coefficients(self.problem, (&beside).into());
        for (index, Sample { point, data: (_, least), .. }) in contacts.iter_mut().enumerate() {
            let across = |side: usize| dot(&coefficients.at(2 * index + side).conormal(point.normal), &point.normal);
            *least = across(0).min(across(1));
        }
        self.contacts = contacts;
        self.add_walls(Piece::Cut(0), walls)
    }
}
