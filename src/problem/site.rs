//! Draws points in the interior, and on the parts of the boundary where each condition holds.

use super::region::{Piece, keep};
use super::{Domain, Problem};
use crate::formula::TIME;
use crate::sampling::{Grid, Point, Sequence, linspace};
use crate::vector::spread;

/// Points tried on each piece, to learn what the boundary is made of.
const PROBES: usize = 4096;
/// Fewer hits than this are a tangent or a crossing, and no stretch of boundary.
const FEWEST_HITS: usize = 3;
/// The most points that are tried for each one wanted.
const MOST_TRIES: usize = 256;

/// A piece, or the part of it that one condition covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    pub piece: Piece,
    pub condition: Option<usize>,
}

impl Site {
    pub const INTERIOR: Self = Self::whole(Piece::Interior);

    pub const fn whole(piece: Piece) -> Self {
        Self { piece, condition: None }
    }
}

fn scatter(within: &Domain, piece: Piece, count: usize, sequence: &mut Sequence) -> Vec<Point> {
    let axes = piece.free_axes(within);
    let point = |_| {
        let mut point = Point::default();
        axes.iter().zip(sequence.draw()).for_each(|(&axis, share)| point.at[axis] = within.along(axis, share));
        point
    };
    (0..count).map(point).collect()
}

impl Problem {
    /// Puts `points` on the site, and keeps those that belong to it.
    pub fn settle(&self, site: Site, within: &Domain, points: Vec<Point>) -> Vec<Point> {
        let mut points = self.region.place(site.piece, points);
        if let Some(condition) = site.condition {
            let covered = self.covers(&self.conditions[condition], site.piece, &points);
            points = keep(points, &covered);
        }
        if site.piece == Piece::START {
            points.iter_mut().for_each(|point| point.at[TIME] = within.ranges[TIME][0]);
        }
        points
    }

    /// `count` points of `site`, or fewer if it is a tiny part of `within`: the domain, or a span of its time.
    pub fn sample(&self, site: Site, within: &Domain, count: usize, sequence: &mut Sequence) -> Vec<Point> {
        let (mut points, mut tried) = (Vec::new(), 0);
        while points.len() < count && tried < (MOST_TRIES * count).min(4 * count + (1 << 20)).max(4 * PROBES) {
            let expected = (count - points.len()) as f64 * (tried + 1) as f64 / (points.len() + 1) as f64;
            let batch = (expected as usize).clamp(8, 1 << 16);
            points.extend(self.settle(site, within, scatter(within, site.piece, batch, sequence)));
            tried += batch;
        }
        points.truncate(count);
        points
    }

    /// The points of `site` from a grid over `within`, with `counts` points along each axis.
    pub fn sample_grid(&self, site: Site, within: &Domain, counts: [usize; 4]) -> Vec<Point> {
        let axes = site.piece.free_axes(within);
        let line = |axis| linspace(within.ranges[axis], if axes.contains(&axis) { counts[axis] } else { 1 });
        self.settle(site, within, Grid(std::array::from_fn(line)).points())
    }

    /// A fixed sample of each piece that the boundary has.
    pub fn probes(&self) -> &[(Piece, Vec<Point>)] {
        self.probes.get_or_init(|| {
            let probe = |piece| {
                (piece, self.region.place(piece, scatter(&self.domain, piece, PROBES, &mut Sequence::sobol(0))))
            };
            self.region.pieces().into_iter().map(probe).filter(|(_, points)| points.len() >= FEWEST_HITS).collect()
        })
    }

    /// At each point, the length over which a cut can make the solution change: its radius plus the distance to it, as
    /// a share of the box. Near a well that is far shorter than the solution's typical length.
    pub fn local_lengths(&self, points: &[Point]) -> Vec<f64> {
        let mut lengths = vec![f64::INFINITY; points.len()];
        for (piece, probes) in self.probes() {
            let Piece::Cut(index) = *piece else { continue };
            let reach = |&axis: &usize| {
                let shares: Vec<f64> =
                    probes.iter().take(256).map(|point| point.at[axis] / self.domain.width(axis)).collect();
                spread(&shares).powi(2)
            };
            // A cut that is a single point, on a line, has no radius and bends nothing.
            let radius = self.domain.space_axes().iter().map(reach).sum::<f64>().sqrt();
            for (length, (distance, _)) in
                lengths.iter_mut().zip(self.region.cut(index).offsets(points)).filter(|_| radius > 1e-6)
            {
                *length = length.min(radius + distance.abs());
            }
        }
        lengths
    }

    /// Every pair of a condition and a piece on which it holds.
    pub fn boundary_sites(&self) -> Vec<Site> {
        let mut sites = Vec::new();
        for (index, condition) in self.conditions.iter().enumerate() {
            for (piece, points) in self.probes() {
                if self.covers(condition, *piece, points).into_iter().filter(|&is_hit| is_hit).count() >= FEWEST_HITS {
                    sites.push(Site { piece: *piece, condition: Some(index) });
                }
            }
        }
        sites
    }
}
