//! A caller's formulas, at a caller's points.

use super::{Domain, Problem, Surface};
use crate::error::{ProblemError, Result, require};
use crate::formula::{AXIS_NAMES, Columns, Id, Unary};
use crate::limits;
use crate::sampling::{Grid, Places, Point};

/// Where a formula's unknowns get their values.
#[derive(Clone, Copy)]
pub enum Unknowns<'a> {
    /// Nowhere, so the formula may not read them.
    Unsolved,
    Exact,
    From(&'a dyn Surface),
}

impl Domain {
    /// Sorts named columns of coordinates by axis. An axis that the domain lacks gets a single 0.
    fn lines(&self, columns: Vec<(String, Vec<f64>)>) -> Result<[Vec<f64>; 4]> {
        let names: Vec<&str> = self.axes.iter().map(|&axis| AXIS_NAMES[axis]).collect();
        for name in &names {
            require!(columns.iter().any(|(own, _)| own == name), "points", "Give coordinates for {name} too.");
        }
        let mut lines = [(); 4].map(|()| vec![0.0]);
        for (name, column) in columns {
            let Some(slot) = names.iter().position(|&own| own == name) else {
                let message = format!("The domain has no axis {name}. Its axes are: {}.", names.join(", "));
                return Err(ProblemError::new(format!("points.{name}"), message));
            };
            lines[self.axes[slot]] = column;
        }
        Ok(lines)
    }

    /// Every combination of the coordinates.
    pub fn grid(&self, columns: Vec<(String, Vec<f64>)>) -> Result<Grid> {
        let lines = self.lines(columns)?;
        require_few(lines.iter().fold(1, |all, line| line.len().saturating_mul(all)))?;
        Ok(Grid(lines))
    }

    /// One point per entry. A column with a single entry serves every point.
    pub fn points(&self, columns: Vec<(String, Vec<f64>)>) -> Result<Vec<Point>> {
        let lines = self.lines(columns)?;
        let count = lines.iter().map(Vec::len).find(|&length| length != 1).unwrap_or(1);
        require_few(count)?;
        for (name, line) in AXIS_NAMES.iter().zip(&lines) {
            let length = line.len();
            require!(
                length == 1 || length == count,
                format!("points.{name}"),
                "This has {length} coordinates, and an earlier axis has {count}."
            );
        }
        Ok((0..count).map(|index| Point::from(lines.each_ref().map(|line| line[index.min(line.len() - 1)]))).collect())
    }
}

fn require_few(count: usize) -> Result<()> {
    let limit = limits::EVALUATION_POINTS;
    require!(count <= limit, "points", "One call takes at most {limit} points. Split them over several.");
    Ok(())
}

impl Problem {
    /// Each formula at `places`, and NaN outside the region. An equation's path, such as `equations[0]`, stands for its
    /// left side minus its right. In divergence form, `flux.x` is the Darcy flux along x, `flux.size` its magnitude,
    /// and `flux.conductivity` the conductivity along the first axis.
    pub fn evaluate(&self, formulas: &[&str], unknowns: Unknowns, places: Places) -> Result<Columns> {
        let program = self
            .program(&formulas.iter().map(|formula| self.read_query(formula, unknowns)).collect::<Result<Vec<_>>>()?);
        let mut columns = vec![Vec::with_capacity(places.count()); formulas.len()];
        places.in_parts(&mut |part| {
            let inside = self.region.nearly_contains(part);
            let all = if let Unknowns::From(surface) = unknowns { program.on(surface, part) } else { program.at(part) };
            for (column, values) in columns.iter_mut().zip(all) {
                column.extend(
                    values.into_iter().zip(&inside).map(|(value, &is_in)| if is_in { value } else { f64::NAN }),
                );
            }
        });
        Ok(columns)
    }

    fn read_flux(&self, part: &str) -> Result<Id> {
        let message =
            "A flux is defined by one steady, linear equation such as div(K*grad(h)) = 0, with no manufactured source.";
        let (form, axes) = (self.flow_form().ok_or_else(|| ProblemError::new("formula", message))?, &self.domain.axes);
        let parts: Vec<Id> = axes.iter().map(|&axis| form.flux(self, axis)).collect();
        if let Some(slot) = axes.iter().position(|&axis| AXIS_NAMES[axis] == part) {
            return Ok(parts[slot]);
        }
        if part == "conductivity" {
            return Ok(form.conductivities[axes[0]]);
        }
        require!(
            part == "size",
            "formula",
            "Write flux.size, or flux.{} for the flux along an axis, alone.",
            AXIS_NAMES[axes[0]]
        );
        let square = self.graph().dot(&parts, &parts);
        Ok(self.graph().unary(Unary::Sqrt, square))
    }

    fn read_query(&self, formula: &str, unknowns: Unknowns) -> Result<Id> {
        let named = self.equations.iter().find(|equation| equation.path == formula).map(|equation| equation.residual);
        let named = formula.trim().strip_prefix("flux.").map(|part| self.read_flux(part)).transpose()?.or(named);
        let scope = &mut *self.scope.borrow_mut();
        let root = match named {
            Some(root) => root,
            None => scope.formula(formula, "formula")?,
        };
        match unknowns {
            Unknowns::Unsolved => scope.require_known(root, "formula"),
            Unknowns::From(_) => scope.require_no_normal(root, "formula"),
            Unknowns::Exact => {
                let exact: Option<Vec<Id>> = self.exact.iter().copied().collect();
                let exact =
                    exact.ok_or_else(|| ProblemError::new("exact", "This needs a formula for every unknown."))?;
                let root = scope.graph.substitute(root, &exact);
                scope.require_no_normal(root, "formula")
            }
        }
    }
}
