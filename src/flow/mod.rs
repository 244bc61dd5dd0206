//! What a hydrogeologist reads from a solution: its budget, its effective conductivity and its streamlines.

mod heterogeneity;
mod streamlines;

pub use heterogeneity::{Heterogeneity, Histogram, LagCovariance, heterogeneity};

use crate::error::{ProblemError, Result};
use crate::formula::{AXIS_NAMES, Jet};
use crate::problem::{DivergenceForm, Surface};
use crate::quadrature::{Quadrature, Sample};
use crate::sampling::{Mesh, Point};
use crate::solution::{Budget, Solution};
use serde::Serialize;
use serde_with::skip_serializing_none;

/// Cells along each axis on which the region is integrated, in one, two and three dimensions.
const CELLS: [f64; 3] = [2048.0, 96.0, 16.0];

/// Means over the region's volume.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Means {
    pub harmonic: f64,
    pub geometric: f64,
    pub arithmetic: f64,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Flow {
    pub budget: Budget,
    /// The uniform conductivity that would give the box the same discharge. It needs constant heads on two opposite
    /// faces, and no other flow in or out.
    pub effective: Option<f64>,
    /// The axis between those faces, or else the first. The conductivities are along it.
    pub axis: String,
    pub means: Means,
    /// Points along each line, downstream, with a coordinate per axis. The lines share the discharge equally.
    pub streamlines: Vec<Vec<Vec<f64>>>,
}

pub fn flow(solution: &Solution) -> Result<Flow> {
    let (problem, domain) = (&*solution.problem, &solution.problem.domain);
    let message =
        "Flow is defined for one steady, linear equation such as div(K*grad(h)) = 0, with no manufactured source.";
    let form = problem.flow_form().ok_or_else(|| ProblemError::new("equations", message))?;
    let seams = problem.seams(&form)?;
    let lines = |axis: usize| {
        let (ruler, breaks) = (seams.ruler(axis, CELLS[domain.axes.len() - 1]), &seams.breaks[axis]);
        ruler.lines(breaks, ruler.count(breaks, 1.0))
    };
    let mesh = Mesh::new(&domain.axes, &lines);
    let points = if mesh.count() > 100_000 { 1 } else { 2 };
    let quadrature = Quadrature::new(problem, &form, &seams, mesh, points)?;
    let inflows = inflows(solution, &quadrature);
    let budget = solution.report.budget.clone().unwrap_or_else(|| budget(solution, &quadrature, &inflows));
    let drop = domain.axes.iter().find_map(|&axis| Some((axis, head_drop(&form, &quadrature, axis)?)));
    let axis = drop.map_or(domain.axes[0], |(axis, _)| axis);
    let section: f64 = domain.axes.iter().filter(|&&other| other != axis).map(|&other| domain.width(other)).product();
    let discharge: f64 = budget.exchanges.iter().map(|own| (own.inflow + own.outflow) / 2.0).sum();
    Ok(Flow {
        effective: drop.map(|(_, drop)| discharge * domain.width(axis) / (section * drop)),
        axis: AXIS_NAMES[axis].into(),
        means: means(&quadrature, axis),
        streamlines: streamlines::trace(solution, &form, &inflows),
        budget,
    })
}

/// What flows in at each point of the boundary, by the solution's own gradient.
fn inflows(solution: &Solution, quadrature: &Quadrature) -> Vec<(Point, f64)> {
    let points: Vec<Point> = quadrature.walls.iter().map(|wall| wall.point).collect();
    let (axes, slopes) = (&quadrature.mesh.axes, solution.form.jets(&solution.problem.slopes(), (&points).into()));
    let inflow =
        |(index, &Sample { point, weight, data: (_, wall) }): (usize, &Sample<(usize, crate::problem::Wall)>)| {
            let driven: f64 = axes.iter().zip(&slopes).map(|(&axis, slopes)| wall.conormal[axis] * slopes[index]).sum();
            (point, weight * (wall.carried + if wall.is_closed() { 0.0 } else { driven }))
        };
    quadrature.walls.iter().enumerate().map(inflow).collect()
}

/// For a solution whose solver keeps no budget.
fn budget(solution: &Solution, quadrature: &Quadrature, inflows: &[(Point, f64)]) -> Budget {
    let mut budget = Budget::new(&solution.problem);
    quadrature
        .walls
        .iter()
        .zip(inflows)
        .for_each(|(wall, (_, inflow))| budget.add(Some(wall.data.1.condition), *inflow));
    let samples: Vec<_> = (0..quadrature.parts.len()).flat_map(|part| quadrature.samples(part)).collect();
    let points: Vec<Point> = samples.iter().map(|sample| sample.point).collect();
    for (Sample { weight, data, .. }, value) in
        samples.iter().zip(&solution.form.jets(&[Jet::value(0)], (&points).into())[0])
    {
        budget.add(None, (data.source + data.reaction * value) * weight);
    }
    budget.closed()
}

/// The difference of the heads on the two faces across `axis`, if that alone drives the flow.
fn head_drop(form: &DivergenceForm, quadrature: &Quadrature, axis: usize) -> Option<f64> {
    let mut heads = [None; 2];
    for Sample { point, data: (_, wall), .. } in &quadrature.walls {
        let lines = &quadrature.mesh.lines[axis];
        let share = (point.at[axis] - lines[0]) / (lines[lines.len() - 1] - lines[0]);
        if point.normal[axis].abs() == 1.0 && (share - 0.5).abs() > 0.499_999 {
            (*heads[usize::from(share > 0.5)].get_or_insert(wall.head()?) == wall.head()?).then_some(())?;
        } else if !wall.is_closed() {
            return None;
        }
    }
    Some((heads[0]? - heads[1]?).abs()).filter(|&drop| drop > 0.0 && !form.has_sources() && !form.has_carried_flux())
}

fn means(quadrature: &Quadrature, axis: usize) -> Means {
    let mut sums = [0.0; 4];
    for part in (0..quadrature.parts.len()).filter(|&part| quadrature.parts[part].conducts) {
        for Sample { weight, data, .. } in quadrature.samples(part) {
            let k = data.conductivity[axis];
            sums.iter_mut().zip([1.0, k.recip(), libm::log(k), k]).for_each(|(sum, own)| *sum += weight * own);
        }
    }
    let [volume, inverses, logarithms, values] = sums;
    Means { harmonic: volume / inverses, geometric: libm::exp(logarithms / volume), arithmetic: values / volume }
}
