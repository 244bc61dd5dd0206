//! The classical solver that checks the networks. It shares the expression graph with them, and nothing else.

mod lattice;
mod multigrid;
mod newton;
mod refine;
mod rows;
mod stencils;
mod volumes;

pub(crate) use refine::{Refined, refine};

use crate::error::{Result, require};
use crate::formula::TIME;
use crate::limits;
use crate::problem::{DivergenceForm, Piece, Problem, Seams};
use crate::solution::{Budget, Comparison, Form, Report, Solution, StopReason};

use serde::{Deserialize, Serialize};
use std::rc::Rc;
use web_time::Instant;

/// With no cells given, the grid is refined until its estimated error is this small, or it is too costly.
const DEFAULT_ERROR: f64 = 1e-4;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "GridSettings", optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Options {
    /// One count per space axis.
    pub cells: Option<Vec<usize>>,
    /// Steps in time. Without them, steps are added until their error is below the cells'.
    pub steps: Option<usize>,
}

/// A steady problem has no steps.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Resolution {
    pub cells: Vec<usize>,
    pub steps: usize,
}

pub(crate) struct Discrete {
    form: Form,
    budget: Option<Budget>,
    resolution: Resolution,
    iterations: usize,
    seconds: f64,
}

impl Discrete {
    pub fn into_solution(self, problem: Rc<Problem>) -> Solution {
        let Resolution { cells, steps } = self.resolution;
        let report = Report::new(StopReason::Converged, self.iterations);
        let report =
            Report { seconds: self.seconds, cells: Some(cells), steps: (steps > 0).then_some(steps), ..report };
        Solution::finished(problem, self.form, Report { budget: self.budget, ..report })
    }
}

pub(crate) struct Solver<'a> {
    problem: &'a Problem,
    /// Present if finite volumes take the problem.
    form: Option<(DivergenceForm, Seams)>,
    /// Hears of each grid before it is solved.
    observer: &'a dyn Fn(&Resolution),
}

impl<'a> Solver<'a> {
    pub fn new(problem: &'a Problem, observer: &'a dyn Fn(&Resolution)) -> Result<Self> {
        let for_stencils = problem.refuse_differentiated_jumps().and_then(|()| problem.require_fixed_conditions());
        // Stencils follow a curved boundary more closely, but take no slopes on it and no rough conductivity.
        let has_slope_on_cut = problem.boundary_sites().into_iter().any(|site| {
            matches!(site.piece, Piece::Cut(_))
                && problem.jets_of(problem.statements_at(site)).iter().any(|jet| !jet.is_value())
        });
        let is_plain = problem.region.is_box() && !(0..TIME).any(|axis| problem.is_periodic(axis));
        let suits =
            |form: &DivergenceForm| is_plain || for_stencils.is_err() || has_slope_on_cut || form.varies(problem);
        let mut solver = Self { problem, form: None, observer };
        if let Some(form) = DivergenceForm::of(problem).filter(suits) {
            // A flux between two cells cannot follow a slope along their common face.
            if form.is_rotated() {
                let message = "Finite volumes take no conductivity tensor that lies off the axes, and stencils take no \
                               jump. Only the energy method solves this problem.";
                require!(problem.refuse_differentiated_jumps().is_ok(), "equations[0]", "{message}");
                return for_stencils.map(|()| solver);
            }
            let (seams, trial) =
                (problem.seams(&form)?, vec![if problem.region.is_box() { 8 } else { 32 }; problem.domain.axes.len()]);
            // With no other solver to turn to, any fault is left for the real grid to report.
            if for_stencils.is_err() || volumes::solve(problem, &form, &seams, &trial).is_ok() {
                solver.form = Some((form, seams));
                return Ok(solver);
            }
        }
        for_stencils.map(|()| solver)
    }

    /// At second order, halving the resolution changes the answer by 3 times its error, and this allows for a lower
    /// order. Corners between conductivities and staircase boundaries give about first order.
    pub fn change_per_error(&self) -> f64 {
        if self.form.as_ref().is_some_and(|(_, seams)| !seams.is_plain()) { 1.0 } else { 2.0 }
    }

    /// A first grid. Long axes get more cells, but not in proportion, since their units may differ.
    pub fn start(&self) -> Resolution {
        let (domain, axes) = (&self.problem.domain, self.problem.domain.space_axes());
        let typical =
            if self.form.is_some() { [0.0, 1024.0, 64.0, 24.0] } else { [0.0, 256.0, 32.0, 12.0] }[axes.len()];
        let middle = axes.iter().map(|&axis| domain.width(axis).powf(1.0 / axes.len() as f64)).product::<f64>();
        let count =
            |&axis: &usize| 2 * (typical / 2.0 * (domain.width(axis) / middle).sqrt().clamp(0.5, 2.0)).round() as usize;
        let stretches = |axis: usize| self.form.as_ref().map_or(1, |(_, seams)| seams.breaks[axis].len() + 1);
        // Halving the grid should leave a line on every jump, if that can be afforded.
        let with = |least: usize| Resolution {
            cells: axes.iter().map(|axis| count(axis).next_multiple_of(least * stretches(*axis))).collect(),
            steps: if domain.has_time() { 64 } else { 0 },
        };
        Some(with(2)).filter(|start| self.affords(start)).unwrap_or_else(|| with(1))
    }

    fn values(&self, cells: &[usize]) -> usize {
        cells.iter().fold(self.problem.unknowns.len(), |all, &count| all.saturating_mul(count))
    }

    fn limit(&self) -> usize {
        let [plane, space] = limits::STENCIL_VALUES;
        match self.problem.domain.space_axes().len() {
            _ if self.form.is_some() => limits::CELLS,
            3 => space,
            // The factors grow as the square of the unknowns.
            2 => plane.min(3 * plane / self.problem.unknowns.len()),
            _ => plane,
        }
    }

    /// Whether refinement may go this far. Each bound is a few seconds of work.
    pub fn affords(&self, Resolution { cells, steps }: &Resolution) -> bool {
        let values = self.values(cells);
        let most = [
            1,
            40_000,
            if self.form.is_some() { 1_100_000 } else { 70_000 },
            if self.form.is_some() { 1_100_000 } else { 20_000 },
        ][cells.len()];
        values <= most.max(limits::UNKNOWNS) && (values + 64).saturating_mul(*steps) <= 10_000_000
    }

    pub fn solve(&self, resolution: &Resolution) -> Result<Discrete> {
        (self.observer)(resolution);
        let (clock, Resolution { cells, steps }) = (Instant::now(), resolution.clone());
        let (form, budget, iterations, steps) = match &self.form {
            Some((form, seams)) => {
                let (limit, path) = (limits::CELLS, "fields");
                require!(self.values(&cells) <= limit, path, "Following every jump would take over {limit} cells.");
                let (form, budget, iterations) = volumes::solve(self.problem, form, seams, &cells)?;
                (form, Some(budget), iterations, 0)
            }
            None => {
                let (grid, iterations, steps) = stencils::solve(self.problem, &cells, steps)?;
                (Form::Grid(grid), None, iterations, steps)
            }
        };
        let seconds = clock.elapsed().as_secs_f64();
        Ok(Discrete { form, budget, resolution: Resolution { cells, steps }, iterations, seconds })
    }

    fn validate(&self, Options { cells, steps }: &Options) -> Result<()> {
        if let Some(cells) = cells {
            let (found, wanted, limit) = (cells.len(), self.problem.domain.space_axes().len(), self.limit());
            require!(found == wanted, "cells", "Give one count per space axis: {wanted}, not {found}.");
            require!(cells.iter().all(|&count| count >= 2), "cells", "Each axis needs at least 2 cells.");
            require!(
                self.values(cells) <= limit,
                "cells",
                "For this problem, cells times unknowns can be at most {limit}."
            );
        }
        if let Some(steps) = *steps {
            require!(self.problem.domain.has_time(), "steps", "The domain has no t, so there are no steps to take.");
            require!(
                (1..=limits::TIME_STEPS).contains(&steps),
                "steps",
                "This must be from 1 to {}, and it is {steps}.",
                limits::TIME_STEPS
            );
        }
        Ok(())
    }
}

/// Solves `problem` by finite differences. `observer` hears of each grid that is tried.
pub fn solve(problem: Rc<Problem>, options: &Options, observer: &dyn Fn(&Resolution)) -> Result<Solution> {
    let clock = Instant::now();
    problem.require_well_posed()?;
    let solver = Solver::new(&problem, observer)?;
    solver.validate(options)?;
    let usual = solver.start();
    let is_free = [options.cells.is_none(), options.steps.is_none() && usual.steps > 0];
    let start =
        Resolution { cells: options.cells.clone().unwrap_or(usual.cells), steps: options.steps.unwrap_or(usual.steps) };
    let discrete = if is_free.contains(&true) {
        let is_enough = |refined: &Refined| is_free[0] && refined.uncertainty < DEFAULT_ERROR;
        refine(&solver, &Comparison::new(&problem), start, is_free, &is_enough)?.discrete
    } else {
        solver.solve(&start)?
    };
    Ok(Discrete { seconds: clock.elapsed().as_secs_f64(), ..discrete }.into_solution(problem))
}
