//! The surface on which a formula is zero.

use super::{Domain, Program};
use crate::field::Field;
use crate::formula::{Binary, Graph, Id, Node};
use crate::sampling::Point;
use std::rc::Rc;

const NEWTON_STEPS: usize = 24;

/// Distances are shares of the box's widths, so that they mean the same in any units.
#[derive(Clone, Debug)]
pub struct Level {
    /// The formula, then its derivative along each axis of the domain.
    program: Program,
    domain: Domain,
}

impl Level {
    pub fn new(graph: &mut Graph, fields: &Rc<[Field]>, domain: &Domain, formula: Id) -> Self {
        let slopes = domain.axes.iter().map(|&axis| graph.differentiate(formula, axis));
        let roots: Vec<Id> = std::iter::once(formula).chain(slopes).collect();
        Self { program: Program::new(graph, fields, &roots), domain: domain.clone() }
    }

    /// The difference of the two sides of each comparison under `root`.
    pub fn comparisons(graph: &mut Graph, root: Id) -> Vec<Id> {
        let mut differences = Vec::new();
        for id in graph.reach(&[root]) {
            if let Node::Binary(Binary::Less | Binary::LessOrEqual, a, b) = graph.node(id) {
                differences.push(graph.subtract(a, b));
            }
        }
        differences
    }

    /// For each point, its signed distance f/|∇f| and the move per unit of distance in which f grows fastest.
    pub fn offsets(&self, points: &[Point]) -> Vec<(f64, [f64; 4])> {
        let columns = self.program.at(points);
        let offset = |index: usize| {
            let mut slope = [0.0; 4];
            for (&axis, column) in self.domain.axes.iter().zip(&columns[1..]) {
                slope[axis] = column[index] * self.domain.width(axis);
            }
            let (value, norm) = (columns[0][index], slope.iter().map(|s| s * s).sum::<f64>().sqrt());
            let direction = std::array::from_fn(|axis| slope[axis] / norm * self.domain.width(axis));
            (if value == 0.0 { 0.0 } else { value / norm }, direction)
        };
        (0..points.len()).map(offset).collect()
    }

    /// Moves points onto the surface by Newton's method. Keeps those that arrive inside the box, each with the
    /// direction in which the formula grows.
    pub fn project(&self, mut points: Vec<Point>) -> Vec<(Point, [f64; 4])> {
        let mut offsets = self.offsets(&points);
        for _ in 0..NEWTON_STEPS {
            if !offsets.iter().any(|(distance, _)| distance.abs() > 1e-14) {
                break;
            }
            for (point, &(distance, direction)) in points.iter_mut().zip(&offsets) {
                *point = moved(*point, direction, -distance);
            }
            offsets = self.offsets(&points);
        }
        let arrived = |(point, (distance, direction)): (Point, (f64, [f64; 4]))| {
            (distance.abs() < 1e-10 && self.domain.contains(point.at, 1e-12)).then_some((point, direction))
        };
        points.into_iter().zip(offsets).filter_map(arrived).collect()
    }
}

pub fn moved(point: Point, direction: [f64; 4], distance: f64) -> Point {
    Point { at: std::array::from_fn(|axis| point.at[axis] + distance * direction[axis]), ..point }
}
