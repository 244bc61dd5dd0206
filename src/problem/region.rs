//! The part of the box where the region's tests hold, and the pieces of its boundary.

use super::level::{Level, moved};
use super::{Domain, Program};
use crate::field::{Field, Raster};
use crate::formula::{Graph, Id, TIME};
use crate::sampling::{Places, Point};
use std::rc::Rc;

/// How far to either side of a surface the region is tested, as a share of the box.
const STEP: f64 = 1e-8;
/// Points this close to the region count as in it, so that boundary points typed to four or five digits have values.
const ROUNDING: f64 = 2e-5;

/// Where a set of points lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece {
    Interior,
    /// A face of the box: side 0 is the low end of the axis, and side 1 the high end.
    Face {
        axis: usize,
        side: usize,
    },
    /// The surface of one of the region's comparisons.
    Cut(usize),
}

impl Piece {
    pub const START: Self = Self::Face { axis: TIME, side: 0 };

    pub fn bounds_space(self) -> bool {
        !matches!(self, Self::Interior | Self::Face { axis: TIME, .. })
    }

    /// The axes along which points of this piece are spread before they are placed.
    pub fn free_axes(self, domain: &Domain) -> Vec<usize> {
        let is_free = |&free: &usize| !matches!(self, Self::Face { axis, .. } if axis == free);
        domain.axes.iter().copied().filter(is_free).collect()
    }

    pub fn dimension(self, domain: &Domain) -> usize {
        domain.axes.len() - usize::from(self != Self::Interior)
    }
}

#[derive(Clone, Debug)]
pub struct Region {
    domain: Domain,
    /// All the tests, joined by `and`.
    pub formula: Id,
    test: Option<Program>,
    cuts: Vec<Level>,
    fields: Rc<[Field]>,
    /// The fields that have inactive cells.
    masks: Vec<usize>,
}

impl Region {
    pub fn new(graph: &mut Graph, fields: &Rc<[Field]>, domain: &Domain, test: Id) -> Self {
        let differences = Level::comparisons(graph, test);
        Self {
            cuts: differences.into_iter().map(|difference| Level::new(graph, fields, domain, difference)).collect(),
            test: (test != Graph::ONE).then(|| Program::new(graph, fields, &[test])),
            domain: domain.clone(),
            formula: test,
            fields: fields.clone(),
            masks: (0..fields.len())
                .filter(|&index| fields[index].raster().is_some_and(Raster::has_inactive_cells))
                .collect(),
        }
    }

    pub fn is_box(&self) -> bool {
        self.test.is_none() && self.masks.is_empty()
    }

    pub fn has_inactive_cells(&self) -> bool {
        !self.masks.is_empty()
    }

    /// The pieces that the boundary may have. Some can turn out to be empty.
    pub fn pieces(&self) -> Vec<Piece> {
        let faces = self.domain.axes.iter().flat_map(|&axis| [0, 1].map(|side| Piece::Face { axis, side }));
        faces.chain((0..self.cuts.len()).map(Piece::Cut)).collect()
    }

    pub fn cut(&self, index: usize) -> &Level {
        &self.cuts[index]
    }

    /// Whether each point passes the region's tests.
    pub fn passes(&self, points: &[Point]) -> Vec<bool> {
        let passes = |test: &Program| test.at(points)[0].iter().map(|&holds| holds != 0.0).collect();
        self.test.as_ref().map_or_else(|| vec![true; points.len()], passes)
    }

    /// Whether each point passes the tests, is in no inactive cell, and is in the box widened by `slack`.
    pub fn contains(&self, points: &[Point], slack: f64) -> Vec<bool> {
        let mut inside = self.passes(points);
        for (is, point) in inside.iter_mut().zip(points) {
            let is_active = |&mask: &usize| self.fields[mask].raster().is_none_or(|own| !own.value(point.at).is_nan());
            *is &= self.domain.contains(point.at, slack) && self.masks.iter().all(is_active);
        }
        inside
    }

    /// Whether each place is in the region, or within rounding of it.
    pub fn nearly_contains(&self, places: Places) -> Vec<bool> {
        let points = places.points();
        let mut inside = self.contains(&points, ROUNDING);
        if self.is_box() {
            return inside;
        }
        let outside: Vec<usize> = (0..points.len()).filter(|&index| !inside[index]).collect();
        let mut nudged: Vec<Point> = outside.iter().map(|&index| points[index]).collect();
        // Across one cut after another, so that a corner between two is reached as well.
        for cut in &self.cuts {
            let offsets = cut.offsets(&nudged);
            for (point, (distance, direction)) in nudged.iter_mut().zip(offsets) {
                if distance.abs() < ROUNDING {
                    *point = moved(*point, direction, -distance - STEP.max(distance.abs() / 8.0));
                }
            }
        }
        outside
            .into_iter()
            .zip(self.contains(&nudged, 2.0 * ROUNDING))
            .for_each(|(index, is_in)| inside[index] = is_in);
        inside
    }

    /// Puts points of the box on `piece`, with their normals, and drops those that miss the region.
    pub fn place(&self, piece: Piece, mut points: Vec<Point>) -> Vec<Point> {
        let inside = match piece {
            Piece::Interior => self.contains(&points, STEP),
            Piece::Cut(index) => return self.place_on_cut(&self.cuts[index], points),
            Piece::Face { axis, side } => {
                let (mut outward, sign) = ([0.0; 4], [-1.0, 1.0][side]);
                outward[axis] = sign * self.domain.width(axis);
                points
                    .iter_mut()
                    .for_each(|point| *point = point.with(axis, self.domain.ranges[axis][side]).facing(axis, side));
                self.contains(&points.iter().map(|&point| moved(point, outward, -STEP)).collect::<Vec<_>>(), STEP)
            }
        };
        keep(points, &inside)
    }

    /// A cut is boundary where the region lies on exactly one side of it.
    fn place_on_cut(&self, cut: &Level, points: Vec<Point>) -> Vec<Point> {
        let surface = cut.project(points);
        let [behind, ahead] = [-STEP, STEP].map(|step| {
            let beside: Vec<Point> = surface.iter().map(|&(point, direction)| moved(point, direction, step)).collect();
            self.contains(&beside, 0.0)
        });
        let with_normal = |index: usize| {
            let (point, direction) = surface[index];
            let slope: [f64; 3] = std::array::from_fn(|axis| match direction[axis] {
                0.0 => 0.0,
                part => part / self.domain.width(axis).powi(2),
            });
            let length =
                slope.iter().map(|part| part * part).sum::<f64>().sqrt() * if behind[index] { 1.0 } else { -1.0 };
            Point { normal: slope.map(|part| part / length), ..point }
        };
        (0..surface.len()).filter(|&index| behind[index] != ahead[index]).map(with_normal).collect()
    }
}

pub fn keep(points: Vec<Point>, wanted: &[bool]) -> Vec<Point> {
    points.into_iter().zip(wanted).filter_map(|(point, &wanted)| wanted.then_some(point)).collect()
}
