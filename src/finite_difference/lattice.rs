//! The nodes of a grid that lie in the region, and difference stencils on them.

use crate::formula::{Order, TIME};
use crate::problem::Problem;
use crate::sampling::{Grid, Point, linspace};
use crate::solution::lagrange;

/// Nodes and their weights.
pub type Stencil = Vec<(usize, f64)>;

/// How many layers of nodes outside the region get values, so that interpolation near a cut has all its nodes.
const EXTENSION: usize = 4;

pub struct Lattice {
    pub grid: Grid,
    pub spacing: [f64; 4],
    /// Each node's place in the grid. The far face of a periodic axis has no nodes.
    pub places: Vec<usize>,
    pub points: Vec<Point>,
    /// The node at each place in the grid.
    nodes: Vec<Option<usize>>,
    is_periodic: [bool; 3],
}

impl Lattice {
    pub fn new(problem: &Problem, cells: &[usize]) -> Self {
        let domain = &problem.domain;
        let (mut lines, mut spacing) = (domain.ranges.map(|[low, _]| vec![low]), [1.0; 4]);
        for (&axis, &count) in domain.space_axes().iter().zip(cells) {
            (lines[axis], spacing[axis]) =
                (linspace(domain.ranges[axis], count + 1), domain.width(axis) / count as f64);
        }
        let (grid, is_periodic) = (Grid(lines), [0, 1, 2].map(|axis| problem.is_periodic(axis)));
        let all = grid.points();
        let inside = problem.region.contains(&all.iter().map(|&point| domain.nudged(point)).collect::<Vec<_>>(), 0.0);
        let is_image =
            |point: Point| (0..TIME).any(|axis| is_periodic[axis] && point.at[axis] == domain.ranges[axis][1]);
        let places: Vec<usize> = (0..all.len()).filter(|&place| inside[place] && !is_image(all[place])).collect();
        let mut nodes = vec![None; all.len()];
        places.iter().enumerate().for_each(|(node, &place)| nodes[place] = Some(node));
        Self { points: places.iter().map(|&place| all[place]).collect(), grid, spacing, places, nodes, is_periodic }
    }

    /// The place `steps` further along `axis`, if the box has one.
    pub fn shifted(&self, place: usize, axis: usize, steps: isize) -> Option<usize> {
        let shape = self.grid.shape();
        let (stride, count) = (shape[..axis].iter().product::<usize>(), shape[axis] as isize);
        let from = place / stride % shape[axis];
        let to =
            if self.is_periodic[axis] { (from as isize + steps).rem_euclid(count - 1) } else { from as isize + steps };
        (0..count).contains(&to).then(|| place - from * stride + to as usize * stride)
    }

    pub fn neighbour(&self, node: usize, axis: usize, steps: isize) -> Option<usize> {
        self.nodes[self.shifted(self.places[node], axis, steps)?]
    }

    /// Up to `count` nodes in a row, from `node` on in `direction`.
    pub fn run(&self, node: usize, axis: usize, direction: isize, count: usize) -> Vec<usize> {
        std::iter::successors(Some(node), |&node| self.neighbour(node, axis, direction)).take(count).collect()
    }

    /// A derivative in space, to second order. It is central where it can be, and one-sided at the boundary.
    pub fn stencil(&self, node: usize, order: Order) -> Stencil {
        let mut stencil = vec![(node, 1.0)];
        for axis in (0..TIME).filter(|&axis| order.0[axis] > 0) {
            let along = |(node, weight): (usize, f64)| {
                self.line(node, axis, order.0[axis].into()).map(move |(other, own)| (other, weight * own))
            };
            stencil = stencil.into_iter().flat_map(along).collect();
        }
        stencil
    }

    fn line(&self, node: usize, axis: usize, order: usize) -> impl Iterator<Item = (usize, f64)> {
        let (nodes, position, direction) = match [-1, 1].map(|steps| self.neighbour(node, axis, steps)) {
            [Some(before), Some(after)] => (vec![before, node, after], 1.0, 1),
            [None, _] => (self.run(node, axis, 1, order + 2), 0.0, 1),
            [_, None] => (self.run(node, axis, -1, order + 2), 0.0, -1),
        };
        let weights = lagrange(nodes.len(), position)[order];
        nodes
            .into_iter()
            .zip(weights.map(|weight| weight / (f64::from(direction) * self.spacing[axis]).powi(order as i32)))
    }

    /// How to fill the places that have no node, in order, each from places that are filled before it.
    pub fn extension(&self) -> Vec<(usize, Stencil)> {
        let (mut is_filled, mut fills): (Vec<bool>, _) = (self.nodes.iter().map(Option::is_some).collect(), Vec::new());
        for _ in 0..EXTENSION {
            let first = fills.len();
            for place in (0..is_filled.len()).filter(|&place| !is_filled[place]) {
                let image = (0..TIME).fold(place, |place, axis| self.shifted(place, axis, 0).unwrap_or(place));
                if image != place {
                    fills.extend(is_filled[image].then(|| (place, vec![(image, 1.0)])));
                    continue;
                }
                let run = |(axis, direction): (usize, isize)| {
                    (1..=3)
                        .map_while(|steps| {
                            self.shifted(place, axis, direction * steps).filter(|&other| is_filled[other])
                        })
                        .collect()
                };
                let mut runs: Vec<Vec<usize>> = (0..TIME).flat_map(|axis| [(axis, -1), (axis, 1)]).map(run).collect();
                let longest = runs.iter().map(Vec::len).max().unwrap_or(0);
                runs.retain(|run| run.len() == longest);
                let weights = lagrange(longest, -1.0)[0].map(|weight| weight / runs.len() as f64);
                fills.extend(
                    (longest > 0)
                        .then(|| (place, runs.into_iter().flat_map(|run| run.into_iter().zip(weights)).collect())),
                );
            }
            fills[first..].iter().for_each(|&(place, _)| is_filled[place] = true);
        }
        fills
    }
}
