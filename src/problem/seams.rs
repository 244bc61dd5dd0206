//! Where the data of a problem in divergence form jumps, so that a mesh can follow it.

use super::level::Level;
use super::{DivergenceForm, Domain, Problem, Program, Site};
use crate::error::{Result, require};
use crate::field::Field;
use crate::formula::{Id, Node, Unary, Uses};
use crate::limits;
use crate::sampling::{Places, Point, Ruler, Sequence, linspace};
use crate::vector::sorted;

/// Samples along an axis among which changes of sign are sought.
const SEARCH: usize = 16_384;
/// A closed curve is a spot if it spans less than this share of the box.
const SPOT: f64 = 0.06;
/// Cells for each factor e in the distance from a spot.
const GRADING: f64 = 1.5;

/// Something small, such as a well. Both are shares of the box along x, y and z.
#[derive(Clone, Copy, Debug)]
struct Spot {
    centre: [f64; 3],
    radius: [f64; 3],
}

#[derive(Clone, Debug)]
pub struct Seams {
    /// For each axis, the coordinates of the planes across it on which something jumps, ascending.
    pub breaks: [Vec<f64>; 3],
    /// Formulas that are 0 on the other surfaces where something jumps or the region ends.
    pub curves: Vec<Id>,
    pub levels: Program,
    spots: Vec<Spot>,
    domain: Domain,
}

/// The places where each column of `levels` changes sign on the line from `start` to `end` along `axis`, with the
/// column. The line is first sampled in `steps` steps.
pub fn crossings(levels: &Program, start: Point, axis: usize, end: f64, steps: usize) -> Vec<(f64, usize)> {
    let sample = |ends: [f64; 2], steps: usize| {
        let line = linspace(ends, steps + 1);
        let points: Vec<Point> = line.iter().map(|&coordinate| start.with(axis, coordinate)).collect();
        (levels.at(&points), line)
    };
    let changes = |pair: &[f64]| (pair[0] < 0.0) != (pair[1] < 0.0) && (pair[0] + pair[1]).is_finite();
    let ((columns, line), mut found) = (sample([start.at[axis], end], steps), Vec::new());
    for (level, column) in columns.iter().enumerate() {
        for step in (0..steps).filter(|&step| changes(&column[step..])) {
            let (mut ends, mut values) = ([line[step], line[step + 1]], [column[step], column[step + 1]]);
            for _ in 0..3 {
                let (columns, line) = sample(ends, 15);
                let Some(step) = columns[level].windows(2).position(changes) else { break };
                (ends, values) = ([line[step], line[step + 1]], [columns[level][step], columns[level][step + 1]]);
            }
            found.push((ends[0] + (ends[1] - ends[0]) * values[0] / (values[0] - values[1]), level));
        }
    }
    found
}

impl Problem {
    pub fn seams(&self, form: &DivergenceForm) -> Result<Seams> {
        let (domain, mut breaks) = (&self.domain, <[Vec<f64>; 3]>::default());
        let inside = [&form.roots()[..], &[self.region.formula]].concat();
        let on_walls = self.conditions.iter().flat_map(|own| own.holds.iter().map(|it| it.residual).chain(own.test));
        let (mut curves, mut outlines) = (Vec::new(), Vec::new());
        for (index, root) in inside.iter().copied().chain(on_walls).enumerate() {
            let differences = Level::comparisons(&mut self.graph(), root);
            for difference in differences.into_iter().filter(|&id| self.varies_smoothly(id)) {
                let is_read = |&&axis: &&usize| self.graph().uses(difference, Uses::axis(axis));
                if let [&axis] = domain.axes.iter().filter(is_read).collect::<Vec<_>>()[..] {
                    let ([low, high], levels) = (domain.ranges[axis], self.program(&[difference]));
                    let found = crossings(&levels, Point::default().with(axis, low), axis, high, SEARCH);
                    breaks[axis].extend(found.into_iter().map(|(at, _)| at));
                } else if index < inside.len() && !curves.contains(&difference) {
                    curves.push(difference);
                }
            }
        }
        let limit = limits::REGION_TESTS;
        require!(curves.len() <= limit, "equations[0]", "The coefficients may jump on at most {limit} curves.");
        // A narrow bell, which is how a well is often typed, has an outline where its exponent is −2.
        let nodes = self.graph().reach(&form.roots());
        for id in nodes {
            let Node::Unary(Unary::Exp, exponent) = self.graph().node(id) else { continue };
            if self.fields_under(&[exponent]).is_empty() {
                let two = self.graph().number(2.0);
                outlines.push(self.graph().add(exponent, two));
            }
        }
        let read = self.fields_under(&form.roots());
        for (index, field) in self.fields.iter().enumerate() {
            if let Some(raster) = field.raster().filter(|own| read.contains(&index) || own.has_inactive_cells()) {
                domain.axes.iter().for_each(|&axis| breaks[axis].extend(raster.edges(axis)));
            }
        }
        for &axis in &domain.axes {
            breaks[axis] = sorted(&breaks[axis]);
            breaks[axis].retain(|&at| domain.normalize(axis, at).abs() < 1.0 - 2e-7);
            breaks[axis].dedup_by(|later, earlier| *later - *earlier < 1e-7 * domain.width(axis));
        }
        let spots = curves.iter().chain(&outlines).take(2 * limit).filter_map(|&outline| self.spot(outline)).collect();
        Ok(Seams { breaks, levels: self.program(&curves), curves, spots, domain: domain.clone() })
    }

    /// Whether `root` is known and changes other than at the edges of a raster's cells.
    fn varies_smoothly(&self, root: Id) -> bool {
        let graph = self.graph();
        let varies = |id: Id| match graph.node(id) {
            Node::Field(index, _) => matches!(self.fields[index], Field::Logarithm(_)),
            node => matches!(node, Node::Coordinate(_)),
        };
        !graph.uses(root, Uses::UNKNOWN) && graph.reach(&[root]).into_iter().any(varies)
    }

    fn spot(&self, outline: Id) -> Option<Spot> {
        let seeds = self.sample(Site::INTERIOR, &self.domain, 32, &mut Sequence::sobol(0));
        let level = Level::new(&mut self.graph(), &self.fields, &self.domain, outline);
        let (points, mut spot) = (level.project(seeds), Spot { centre: [0.0; 3], radius: [f64::INFINITY; 3] });
        for &axis in &self.domain.axes {
            let share = |(point, _): &(Point, _)| (self.domain.normalize(axis, point.at[axis]) + 1.0) / 2.0;
            let shares = sorted(&points.iter().map(share).collect::<Vec<_>>());
            let (low, high) = (shares.first()?, shares.last()?);
            if high - low < SPOT {
                (spot.centre[axis], spot.radius[axis]) = ((low + high) / 2.0, (high - low) / 2.0);
            }
        }
        // A spot in a corner of the box is reached from one side only, and may show no extent along an axis.
        let widest = spot.radius.iter().copied().filter(|radius| radius.is_finite()).reduce(f64::max)?;
        spot.radius = spot.radius.map(|radius| radius.max(widest / 8.0));
        (widest > 1e-7).then_some(spot)
    }
}

impl Seams {
    /// Whether evenly spaced lines suit the problem, and its solution is smooth across them.
    pub fn is_plain(&self) -> bool {
        self.breaks.iter().all(Vec::is_empty) && self.curves.is_empty() && self.spots.is_empty()
    }

    pub fn curved_levels(&self) -> Option<Program> {
        (!self.curves.is_empty()).then(|| self.levels.clone())
    }

    /// Which side of each curve each place is on, a bit for each.
    pub fn zones(&self, places: Places) -> Vec<u64> {
        zones(&self.levels, places)
    }

    /// `cells` evenly spread along `axis`, and more that shrink towards each spot.
    pub fn ruler(&self, axis: usize, cells: f64) -> Ruler {
        let density = |share: f64| {
            let near = |spot: &Spot| GRADING / (spot.radius[axis] + (share - spot.centre[axis]).abs());
            cells + self.spots.iter().map(near).fold(0.0, f64::max)
        };
        let (mut share, mut knots, mut counts) = (0.0, vec![self.domain.ranges[axis][0]], Vec::new());
        while share < 1.0 {
            let step = (0.25 / (density(share) - cells)).min(1.0 - share);
            counts.push(step * density(share + step / 2.0));
            share = if share + step > 1.0 - 1e-9 { 1.0 } else { share + step };
            knots.push(if share < 1.0 { self.domain.along(axis, share) } else { self.domain.ranges[axis][1] });
        }
        Ruler::new(knots, &counts)
    }
}

/// The signs of `levels` at each place, as bits.
pub fn zones(levels: &Program, places: Places) -> Vec<u64> {
    let mut zones = Vec::with_capacity(places.count());
    places.in_parts(&mut |part| {
        let columns = levels.at(part);
        let zone = |index: usize| columns.iter().rev().fold(0, |bits, own| bits << 1 | u64::from(own[index] < 0.0));
        zones.extend((0..part.count()).map(zone));
    });
    zones
}
