//! Decides what holds at each node: one statement per unknown, with conditions taking the place of equations.

use super::lattice::{Lattice, Stencil};
use crate::error::{Result, require};
use crate::formula::{Jet, TIME};
use crate::problem::{Piece, Problem, Statement};
use crate::sampling::Point;
use crate::solution::lagrange;
use crate::vector::ranking;

/// Where a statement is applied.
#[derive(Clone, Debug)]
pub struct Spot {
    pub node: usize,
    pub point: Point,
    /// For a point on a cut, between nodes: the values there, extrapolated along a grid line (Collatz's method).
    pub extrapolation: Option<Stencil>,
}

/// One statement at many spots, each with its row in the system.
pub struct Rows<'a> {
    pub statement: &'a Statement,
    pub spots: Vec<(usize, Spot)>,
}

/// Assigns every row. Row `node * unknowns + e` is equation e's, unless a condition takes it.
pub fn assign<'a>(problem: &'a Problem, lattice: &Lattice) -> Result<Vec<Rows<'a>>> {
    let (count, mut all) = (problem.unknowns.len(), Vec::new());
    let mut claims = Vec::new();
    for (piece, spots) in boundary_spots(problem, lattice) {
        let nudged: Vec<Point> = spots
            .iter()
            .map(|spot| problem.domain.nudged(spot.point.at_time(problem.domain.along(TIME, 0.5))))
            .collect();
        for condition in &problem.conditions {
            let covered = problem.covers(condition, piece, &nudged);
            let own: Vec<Spot> =
                spots.iter().zip(covered).filter(|&(_, is_covered)| is_covered).map(|(spot, _)| spot.clone()).collect();
            for statement in condition.holds.iter().filter(|_| !own.is_empty()) {
                let jets = problem.jets_of([statement]);
                let has_slopes = jets.iter().any(|jet| jet.order.axes().any(|axis| axis != TIME));
                require!(
                    !(has_slopes && matches!(piece, Piece::Cut(_))),
                    &statement.path,
                    "On a boundary that the region cuts, finite differences take only conditions on values, and \"{}\" has a slope.",
                    statement.text
                );
                claims.push((has_slopes, statement, jets, own.clone()));
            }
        }
    }
    // At a corner, values go before slopes.
    let (slopes, values): (Vec<_>, Vec<_>) = claims.into_iter().partition(|&(has_slopes, ..)| has_slopes);
    let (mut is_taken, mut surplus) = (vec![false; lattice.points.len() * count], Vec::new());
    let mut given: Vec<Vec<Vec<Jet>>> = vec![Vec::new(); lattice.points.len()];
    let is_line = problem.domain.space_axes().len() == 1;
    for (_, statement, jets, spots) in values.into_iter().chain(slopes) {
        let (preferred, mut rows) = (preferences(problem, &jets), Rows { statement, spots: Vec::new() });
        for spot in spots {
            // Two faces that meet can say the same thing twice, or speak of the same unknown alone.
            let repeats = |earlier: &Vec<Jet>| {
                *earlier == jets
                    || !is_line
                        && earlier.iter().chain(&jets).all(|jet| jet.unknown == jets[0].unknown)
                        && is_corner(lattice, problem, spot.node)
            };
            if given[spot.node].iter().any(repeats) {
                continue;
            }
            given[spot.node].push(jets.clone());
            match preferred.iter().map(|equation| spot.node * count + equation).find(|&row| !is_taken[row]) {
                Some(row) => {
                    is_taken[row] = true;
                    rows.spots.push((row, spot));
                }
                None => surplus.push((all.len(), spot)),
            }
        }
        all.push(rows);
    }
    // On a line, an end with more conditions than unknowns gives the rest to the other end.
    for (index, spot) in surplus.into_iter().filter(|_| is_line) {
        let far = if spot.node == 0 { lattice.points.len() - 1 } else { 0 };
        let row = (far * count..(far + 1) * count).find(|&row| !is_taken[row]);
        require!(
            row.is_some(),
            &all[index].statement.path,
            "There are more conditions than finite differences can apply."
        );
        is_taken[row.unwrap_or(0)] = true;
        all[index].spots.push((row.unwrap_or(0), spot));
    }
    for (equation, statement) in problem.equations.iter().enumerate() {
        let spot =
            |(node, &point): (usize, &Point)| (node * count + equation, Spot { node, point, extrapolation: None });
        all.push(Rows {
            statement,
            spots: lattice.points.iter().enumerate().map(spot).filter(|&(row, _)| !is_taken[row]).collect(),
        });
    }
    all.retain(|rows| !rows.spots.is_empty());
    Ok(all)
}

fn is_corner(lattice: &Lattice, problem: &Problem, node: usize) -> bool {
    let is_open = |&&axis: &&usize| [-1, 1].iter().any(|&steps| lattice.neighbour(node, axis, steps).is_none());
    problem.domain.space_axes().iter().filter(is_open).count() > 1
}

/// The equations, with those first that differentiate the unknowns in `jets` most in space.
fn preferences(problem: &Problem, jets: &[Jet]) -> Vec<usize> {
    let order = |equation: usize| {
        let own = problem.jets_of([&problem.equations[equation]]).into_iter();
        let shared = own.filter(|own| jets.iter().any(|jet| jet.unknown == own.unknown));
        // A derivative twice along one axis outranks a mixed one.
        shared.map(|jet| jet.order.0[..TIME].iter().map(|&count| f64::from(count).powi(2)).sum()).fold(-1.0, f64::max)
    };
    ranking(&(0..problem.equations.len()).map(|equation| -order(equation)).collect::<Vec<_>>())
}

/// The nodes on each face, then a spot on the cuts for each node that has a neighbour outside the region.
fn boundary_spots(problem: &Problem, lattice: &Lattice) -> Vec<(Piece, Vec<Spot>)> {
    let (mut pieces, mut crossings) = (Vec::new(), Vec::new());
    for &axis in problem.domain.space_axes() {
        for (side, direction) in [(0, -1), (1, 1)] {
            let mut spots = Vec::new();
            for node in (0..lattice.points.len()).filter(|&node| lattice.neighbour(node, axis, direction).is_none()) {
                if lattice.shifted(lattice.places[node], axis, direction).is_some() {
                    crossings.push((node, axis, direction));
                } else {
                    let mut point = lattice.points[node];
                    point.normal[axis] = direction as f64;
                    spots.push(Spot { node, point, extrapolation: None });
                }
            }
            pieces.push((Piece::Face { axis, side }, spots));
        }
    }
    let at = |(&(node, axis, direction), share): (&(usize, usize, isize), f64)| {
        let mut point = lattice.points[node];
        point.at[axis] += direction as f64 * share * lattice.spacing[axis];
        point
    };
    // Bisection finds the share of a cell at which each grid line leaves the region.
    let mut shares = vec![0.0; crossings.len()];
    for step in (1..=36).map(|halvings| 0.5f64.powi(halvings)) {
        let trials = crossings.iter().zip(shares.iter().map(|share| share + step)).map(at);
        let inside =
            problem.region.contains(&trials.map(|point| problem.domain.nudged(point)).collect::<Vec<_>>(), 0.0);
        shares.iter_mut().zip(inside).for_each(|(share, is_in)| *share += f64::from(is_in) * step);
    }
    let keys: Vec<f64> = crossings.iter().zip(&shares).map(|(&(node, ..), share)| node as f64 + share / 2.0).collect();
    let mut nearest: Vec<_> = ranking(&keys).into_iter().map(|index| (&crossings[index], shares[index])).collect();
    nearest.dedup_by_key(|(crossing, _)| crossing.0);
    let spot = |(crossing @ &(node, axis, direction), share): (&(usize, usize, isize), f64)| {
        let run = lattice.run(node, axis, -direction, 3);
        let weights = lagrange(run.len(), -share)[0];
        Spot { node, point: at((crossing, share)), extrapolation: Some(run.into_iter().zip(weights).collect()) }
    };
    // Conditions select by geometry, so it does not matter which cut a spot is on.
    pieces.push((Piece::Cut(0), nearest.into_iter().map(spot).collect()));
    pieces
}
