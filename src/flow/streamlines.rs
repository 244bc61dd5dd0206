//! Follows the Darcy flux from the boundary, by the midpoint rule.

use crate::formula::Graph;
use crate::problem::DivergenceForm;
use crate::sampling::Point;
use crate::solution::Solution;
use crate::vector::{dot, norm};

const LINES: usize = 24;
/// A step's length, as a share of the box.
const STEP: f64 = 1.0 / 400.0;
const MOST_STEPS: usize = 3000;

/// Points of the boundary that share its `direction` of flow equally: 1 for in, and −1 for out.
fn seeds(inflows: &[(Point, f64)], direction: f64) -> (f64, Vec<Point>) {
    let share = |&(_, inflow): &(Point, f64)| (direction * inflow).max(0.0);
    let (total, mut passed, mut seeds) = (inflows.iter().map(share).sum::<f64>(), 0.0, Vec::new());
    for own in inflows {
        passed += share(own) / total * LINES as f64;
        if passed > seeds.len() as f64 + 0.5 {
            seeds.resize((passed + 0.5) as usize, own.0);
        }
    }
    seeds.dedup();
    (total, seeds)
}

/// Lines start where water enters or, if recharge supplies most of it, are traced back from where it leaves.
pub fn trace(solution: &Solution, form: &DivergenceForm, inflows: &[(Point, f64)]) -> Vec<Vec<Vec<f64>>> {
    let (problem, domain) = (&solution.problem, &solution.problem.domain);
    let [(entering, starts), (leaving, ends)] = [1.0, -1.0].map(|direction| seeds(inflows, direction));
    let (direction, seeds) = if leaving > 1.1 * entering { (-1.0, ends) } else { (1.0, starts) };
    // Only the flux's direction matters, so a conductivity that is the same along every axis need not be evaluated.
    let first = form.conductivities[domain.axes[0]];
    let is_isotropic = domain.axes.iter().all(|&axis| form.conductivities[axis] == first)
        && !form.is_rotated()
        && !form.has_carried_flux();
    let plain = DivergenceForm { conductivities: [Graph::ONE; 3], ..*form };
    let fluxes: Vec<_> =
        domain.axes.iter().map(|&axis| if is_isotropic { &plain } else { form }.flux(problem, axis)).collect();
    let program = problem.program(&fluxes);
    // Each is in shares of the box, and of length 1.
    let headings = |points: &[Point]| -> Vec<Vec<f64>> {
        let columns = program.on(&solution.form, points);
        let heading = |index: usize| {
            let own: Vec<f64> =
                domain.axes.iter().zip(&columns).map(|(&a, flux)| flux[index] / domain.width(a)).collect();
            own.iter().map(|part| direction * part / norm(&own)).collect()
        };
        (0..points.len()).map(heading).collect()
    };
    let moved = |point: Point, heading: &[f64], length: f64| {
        let step = |point: Point, (&axis, part): (&usize, &f64)| {
            let [low, high] = domain.ranges[axis];
            point.with(axis, (point.at[axis] + length * part * domain.width(axis)).clamp(low, high))
        };
        domain.axes.iter().zip(heading).fold(point, step)
    };
    let mut lines: Vec<Vec<Point>> = seeds.into_iter().map(|seed| vec![seed]).collect();
    // Each line that goes on, and the length of its next step.
    let mut running: Vec<(usize, f64)> =
        (0..lines.len()).filter(|_| domain.axes.len() > 1).map(|line| (line, STEP)).collect();
    for _ in 0..MOST_STEPS {
        let points: Vec<Point> = running.iter().map(|&(line, _)| lines[line][lines[line].len() - 1]).collect();
        let advance = |headings: &[Vec<f64>], share: f64| -> Vec<Point> {
            (0..points.len()).map(|index| moved(points[index], &headings[index], share * running[index].1)).collect()
        };
        let first = headings(&points);
        let second = headings(&advance(&first, 0.5));
        let ends = advance(&second, 1.0);
        let (inside, mut next) = (problem.region.contains(&ends, 1e-9), Vec::new());
        for (index, &(line, length)) in running.iter().enumerate() {
            let gone = |&axis: &usize| ((ends[index].at[axis] - points[index].at[axis]) / domain.width(axis)).powi(2);
            let has_moved = domain.axes.iter().map(gone).sum::<f64>().sqrt() > 0.9 * length;
            // A step that leaves the region or turns back is shortened, and the line ends where that does not help.
            if inside[index] && has_moved && dot(&first[index], &second[index]) > 0.2 {
                lines[line].push(ends[index]);
                next.push((line, (2.0 * length).min(STEP)));
            } else if length > STEP / 64.0 {
                next.push((line, length / 4.0));
            }
        }
        running = next;
        if running.is_empty() {
            break;
        }
    }
    lines.retain(|line| line.len() > 1);
    lines.iter_mut().filter(|_| direction < 0.0).for_each(|line| line.reverse());
    let coordinates = |point: &Point| domain.axes.iter().map(|&axis| point.at[axis]).collect();
    lines.iter().map(|line| line.iter().map(coordinates).collect()).collect()
}
