//! Finds derivatives of coefficients that jump. Expanded, such a derivative loses the jump, and a wrong answer then
//! has no residual.

use super::level::{Level, moved};
use super::{Problem, Site};
use crate::error::{ProblemError, Result, require};
use crate::formula::{Jet, Node, Uses};
use crate::sampling::{Point, Sequence};

const STEP: f64 = 1e-9;
const REMEDY: &str = "Only the energy method and finite volumes take that. They need one steady, linear equation such as \
                      div(K*grad(h)) = 0, and no settings that ask for collocation.";

impl Problem {
    pub fn refuse_differentiated_jumps(&self) -> Result<()> {
        require!(!self.region.has_inactive_cells(), "fields", "A grid has inactive cells. {REMEDY}");
        let seeds = self.sample(Site::INTERIOR, &self.domain, 256, &mut Sequence::sobol(0));
        // Arbitrary values, on which a jump in any coefficient shows.
        let state =
            |jet: Jet| 0.6 + 0.07 * jet.unknown as f64 + jet.order.axes().map(|a| 0.11 * (a + 1) as f64).sum::<f64>();
        for equation in &self.equations {
            let nodes = self.graph().reach(&[equation.residual]);
            for id in nodes {
                let Node::Derivative(inner, axis) = self.graph().node(id) else { continue };
                let inner = self.graph().expand(inner);
                if let Some(field) =
                    self.fields_under(&[inner]).into_iter().find(|&own| self.fields[own].raster().is_some())
                {
                    let name = &self.field_names[field];
                    return Err(ProblemError::new(
                        &equation.path,
                        format!("This differentiates the grid {name}, which jumps. {REMEDY}"),
                    ));
                }
                let surfaces = Level::comparisons(&mut self.graph(), inner);
                for surface in surfaces {
                    if self.graph().uses(surface, Uses::UNKNOWN) {
                        continue;
                    }
                    let level = Level::new(&mut self.graph(), &self.fields, &self.domain, surface);
                    let mut crossings = level.project(seeds.clone());
                    crossings.retain(|(_, direction)| direction[axis].abs() > 1e-6 * self.domain.width(axis));
                    let program = self.program(&[inner]);
                    let size =
                        program.on(&state, &seeds)[0].iter().map(|value| value.abs()).sum::<f64>() / seeds.len() as f64;
                    let [before, after] = [-STEP, STEP].map(|step| {
                        let beside: Vec<Point> =
                            crossings.iter().map(|&(point, way)| moved(point, way, step)).collect();
                        (program.on(&state, &beside).remove(0), self.region.contains(&beside, 0.0))
                    });
                    for (index, (point, _)) in crossings.iter().enumerate() {
                        let jumps = (before.0[index] - after.0[index]).abs() > 1e-5 * size;
                        require!(
                            !(jumps && before.1[index] && after.1[index]),
                            &equation.path,
                            "This differentiates something that jumps near {}, and a derivative at single points misses a jump. \
                             Smooth it with tanh. {REMEDY}",
                            self.domain.describe(point.at)
                        );
                    }
                }
            }
        }
        Ok(())
    }
}
