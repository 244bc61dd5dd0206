//! The energy method: small networks on a mesh of patches, for one steady, linear equation in divergence form.
//!
//! It needs no derivative of the conductivity. The hidden weights are fixed, so each mesh takes one Cholesky
//! factorisation, and the mesh is refined where the answer changed most until it stops changing.

mod front;
mod frontal;
mod system;
mod whole;

use crate::error::{ProblemError, Result, require};

use crate::limits;
use crate::network::{MOST_SHAPES, Window};
use crate::problem::{DivergenceForm, Problem, Seams, Surface};
use crate::quadrature::Quadrature;
use crate::sampling::{Mesh, Ruler};
use crate::settings::Settings;
use crate::solution::{Budget, Comparison, Form, Patches, distance};
use crate::vector::mean;
use system::System;
use whole::WholePatch;

/// Weights per patch along each axis, in one, two and three dimensions.
const DEGREES: [usize; 3] = [6, 5, 4];
/// The first mesh has patches this many of a field's lengths wide, and at least this many along each axis.
const FIRST_WIDTH: f64 = 2.0;
const FEWEST_PATCHES: f64 = 3.0;
/// Each mesh is this much finer than the last, or if the effort does not allow that, at least the second figure.
const GROWTH: [f64; 2] = [1.6, 1.15];
/// A smaller step costs about as much as all before it, so it must promise to divide the error by this.
const LEAST_GAIN: f64 = 2.0;

/// One mesh, solved.
pub struct Level {
    pub patches: Patches,
    pub budget: Budget,
    /// The distance from the previous mesh's answer, on the check's scale.
    pub change: Option<f64>,
    pub has_converged: bool,
    pub work: f64,
}

pub struct Energy<'a> {
    problem: &'a Problem,
    form: DivergenceForm,
    seams: Seams,
    comparison: Comparison<'a>,
}

/// The lines to aim for along each axis, and the weights per patch along each.
struct Plan {
    rulers: Vec<Ruler>,
    degree: usize,
}

fn gauss_points(degree: usize) -> usize {
    degree + 1 + usize::from(degree > 2)
}

/// The least share of a whole step that is worth taking, if the last step divided the change by `gain`.
fn least_step(gain: f64) -> f64 {
    let growth = GROWTH[0].powf(LEAST_GAIN.log(gain.max(LEAST_GAIN)));
    growth.max(GROWTH[1]) / GROWTH[0]
}

impl<'a> Energy<'a> {
    pub fn new(problem: &'a Problem) -> Result<Self> {
        let message = "The energy method takes one steady, linear equation in divergence form, such as \
                       div(K*grad(h)) + R = 0, and this problem is not one. Use \"auto\".";
        let form = DivergenceForm::of(problem).ok_or_else(|| ProblemError::new("method", message))?;
        Ok(Self { problem, seams: problem.seams(&form)?, form, comparison: Comparison::new(problem) })
    }

    fn counts(&self, plan: &Plan, factor: f64) -> Vec<usize> {
        let rulers = self.problem.domain.axes.iter().zip(&plan.rulers);
        rulers.map(|(&axis, ruler)| ruler.count(&self.seams.breaks[axis], factor)).collect()
    }

    /// The operations and the bytes that a mesh takes.
    fn cost(&self, counts: &[usize], degree: usize) -> [f64; 2] {
        let (mut shape, mut along, dimension) = ([1; 3], [1; 3], counts.len() as i32);
        counts.iter().enumerate().for_each(|(slot, &count)| (shape[slot], along[slot]) = (count, degree));
        let ([operations, bytes], patches) =
            (frontal::cost(shape, along), shape.iter().map(|&n| n as f64).product::<f64>());
        let (size, points) = ((degree as f64 + 1.0).powi(dimension), (gauss_points(degree) as f64).powi(dimension));
        // On a grid of two or three axes, a field costs a twentieth of what it does at scattered points.
        let data = self.problem.program(&self.form.roots()).work() / if dimension > 1 { 20.0 } else { 1.0 };
        let cross_rows = f64::from(if self.form.is_rotated() { dimension * (dimension - 1) } else { 0 });
        let assembly = 3e4
            + WholePatch::work(degree + 1, gauss_points(degree), dimension)
            + points * (1500.0 + data + cross_rows * size * (size + 40.0));
        [operations + patches * assembly, bytes + patches * (300.0 + 64.0 * size + 32.0 * points)]
    }

    /// The finest mesh up to the plan's that fits `work`, and no coarser than `least` times the plan's.
    fn affordable(&self, plan: &Plan, least: f64, work: f64) -> Option<Vec<usize>> {
        let factors =
            std::iter::successors(Some(1.0), |factor| Some(0.95 * factor)).take_while(|&factor| factor >= least);
        factors.map(|factor| self.counts(plan, factor)).find(|counts| {
            let [operations, bytes] = self.cost(counts, plan.degree);
            operations <= work && bytes <= limits::ENERGY_BYTES
        })
    }

    /// The first mesh leaves most of the work for finer ones. If jumps force many patches, each gets fewer neurons.
    fn start(&self, settings: &Settings, work: f64) -> Result<(Plan, Vec<usize>)> {
        let (domain, asked) = (&self.problem.domain, settings.patches());
        let ruler = |&axis: &usize| {
            let lengths = domain.width(axis) / self.problem.shortest_length(&self.form.roots(), axis);
            // An earlier solution's mesh shows how fine this one will end, so the coarsest are skipped.
            let earlier = match settings.from.as_ref().map(|from| &from.form) {
                Some(Form::Patches(patches)) => patches.mesh.shape[axis] as f64 / GROWTH[0],
                _ => 0.0,
            };
            self.seams.ruler(axis, (lengths / FIRST_WIDTH).max(FEWEST_PATCHES).max(earlier))
        };
        let dimension = domain.axes.len();
        let given = settings.layers().map(|layers| (layers[0] as f64).powf(1.0 / dimension as f64).round() as usize);
        let most = given.unwrap_or(DEGREES[dimension - 1]).clamp(1, MOST_SHAPES - 1);
        let mut plan = Plan { rulers: domain.axes.iter().map(ruler).collect(), degree: most };
        for (least, allowance) in [(0.5, work / 6.0), (1e-4, work / 6.0), (1e-4, work), (1e-4, f64::INFINITY)] {
            let lowest = if given.is_some() {
                most
            } else if allowance < work {
                2 + usize::from(least > 0.1)
            } else {
                1
            };
            let degrees: Vec<usize> =
                if allowance.is_finite() { (lowest..=most).rev().collect() } else { vec![lowest] };
            for degree in degrees {
                plan.degree = degree;
                let counts = match asked {
                    Some(counts) => {
                        Some(counts.to_vec()).filter(|own| self.cost(own, degree)[1] <= limits::ENERGY_BYTES)
                    }
                    None => self.affordable(&plan, least, allowance),
                };
                if let Some(counts) = counts {
                    return Ok((plan, counts));
                }
            }
        }
        let message = format!(
            "Patches of {:?} would need over {} MB. Use fewer patches, neurons or cells, or use finite differences.",
            asked.map_or_else(|| self.counts(&plan, 0.0), Vec::from),
            limits::ENERGY_BYTES / 1e6
        );
        Err(ProblemError::new(if asked.is_some() { "network.patches" } else { "fields" }, message))
    }

    fn solve(&self, plan: &Plan, counts: &[usize], window: &Window) -> Result<Level> {
        let axes = &self.problem.domain.axes;
        for (&axis, count) in axes.iter().zip(counts) {
            let fewest = (self.seams.breaks[axis].len() + 1).max(1 + usize::from(self.problem.is_periodic(axis)));
            require!(
                *count >= fewest,
                "network.patches",
                "An axis needs {fewest} patches to follow its jumps, and has {count}."
            );
        }
        let lines = |axis: usize| {
            let slot = axes.partition_point(|&other| other < axis);
            plan.rulers[slot].lines(&self.seams.breaks[axis], counts[slot])
        };
        let mesh = Mesh::new(axes, &lines);
        let system = System::new(
            Quadrature::new(self.problem, &self.form, &self.seams, mesh, gauss_points(plan.degree))?,
            window,
        )?;
        let work = self.cost(counts, plan.degree)[0] + system.work();
        let (patches, budget) = system.solve(self.problem)?;

        Ok(Level {
            patches: Patches { levels: self.seams.curved_levels(), ..patches },
            budget,
            change: None,
            has_converged: false,
            work,
        })
    }

    /// Rulers that give each slab of `fine`'s mesh more patches the more its gradient differs from `coarse`'s. None gets fewer
    /// than it has, or the change between meshes would be no measure of the error.
    fn graded(&self, fine: &Patches, coarse: Option<&Patches>) -> Vec<Ruler> {
        let mesh = &fine.mesh;
        let mut errors = mesh.shape.map(|count| vec![f64::MIN_POSITIVE; count]);
        if let Some(coarse) = coarse {
            let (grid, slopes) = (mesh.grid(&[0.15, 0.85]), self.problem.slopes());
            let [new, old] = [fine, coarse].map(|own| own.jets(&slopes, (&grid).into()));
            let data = self.form.coefficients(self.problem, (&grid).into());
            for position in (0..mesh.count()).map(|cell| mesh.position(cell)) {
                for (index, _) in mesh.members(position, 2) {
                    let along = |(slot, &a): (usize, &usize)| {
                        data.along(a)[0][index] * (new[slot][index] - old[slot][index]).powi(2)
                    };
                    let energy = mesh.axes.iter().enumerate().map(along).sum::<f64>()
                        * mesh.widths(position).iter().product::<f64>();
                    (0..3).for_each(|axis| errors[axis][position[axis]] += energy.max(0.0));
                }
            }
        }
        let ruler = |&axis: &usize| {
            let typical = mean(&errors[axis]);
            let cells: Vec<f64> = errors[axis].iter().map(|own| (own / typical).powf(0.2).max(0.4)).collect();
            let factor = GROWTH[0] / mean(&cells);
            Ruler::new(mesh.lines[axis].clone(), &cells.iter().map(|own| (factor * own).max(1.0)).collect::<Vec<_>>())
        };
        mesh.axes.iter().map(ruler).collect()
    }

    /// Refines until the change is within `tolerance` or `work` is spent. `tell` hears of each mesh.
    pub async fn run(
        &self,
        settings: &Settings,
        tolerance: f64,
        mut work: f64,
        tell: impl AsyncFn(&Level),
    ) -> Result<Level> {
        let (mut plan, mut counts) = self.start(settings, work)?;
        let (window, mut earlier) = (Window::new(plan.degree - 1), None::<(Patches, Vec<Vec<f64>>)>);
        let mut last_change = None;
        loop {
            let mut level = self.solve(&plan, &counts, &window)?;
            let values = self.comparison.values(&level.patches);
            level.change = earlier.as_ref().map(|(_, old)| distance(old, &values));
            // Where jumps meet at corners the error falls slowly, and is several times the last change.
            let corners = self.seams.breaks.iter().filter(|own| !own.is_empty()).count() > 1;
            level.has_converged =
                level.change.is_some_and(|change| change * if corners { 5.0 } else { 1.0 } <= tolerance);
            work -= level.work;
            tell(&level).await;
            if settings.patches().is_some() || level.has_converged {
                return Ok(level);
            }
            plan.rulers = self.graded(&level.patches, earlier.as_ref().map(|(coarse, _)| coarse));
            let gain = last_change.zip(level.change).map_or(f64::INFINITY, |(last, change)| last / change);
            last_change = level.change;
            match self.affordable(&plan, least_step(gain), work).filter(|finer| *finer != counts) {
                Some(finer) => (counts, earlier) = (finer, Some((level.patches, values))),
                None => return Ok(level),
            }
        }
    }
}

#[test]
fn the_slower_the_error_falls_the_larger_a_last_step_must_be() {
    for (gain, growth) in [(0.5, 1.6), (f64::NAN, 1.6), (2.0, 1.6), (4.0, 1.6f64.sqrt()), (f64::INFINITY, 1.15)] {
        assert!((least_step(gain) * GROWTH[0] - growth).abs() < 1e-12, "{gain}");
    }
    assert!(least_step(1.0) <= 1.0, "a whole step is always worth taking");
}
