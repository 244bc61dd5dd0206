//! Recognises a steady linear equation in divergence form: Σ ∂ₐ(kₐ uₐ + gₐ) + q u + s = 0.

use super::{Problem, Program, Site};

use crate::formula::{Graph, Id, Jet, Node, Unary, Uses};
use crate::sampling::Sequence;

/// The coefficients, none of which reads the unknown, with the sign that makes k positive. Lists follow x, y and z.
#[derive(Clone, Copy, Debug)]
pub struct DivergenceForm {
    pub conductivities: [Id; 3],
    pub fluxes: [Id; 3],
    pub reaction: Id,
    pub source: Id,
}

impl DivergenceForm {
    pub fn of(problem: &Problem) -> Option<Self> {
        let mut form = Self::as_typed(problem)?;
        let points = problem.sample(Site::INTERIOR, &problem.domain, 32, &mut Sequence::sobol(0));
        let typical = problem.program(&[form.conductivities[problem.domain.axes[0]]]).at(&points).remove(0);
        if 2 * typical.iter().filter(|&&k| k < 0.0).count() > typical.iter().filter(|&&k| k != 0.0).count() {
            let [kx, ky, kz, gx, gy, gz, reaction, source] =
                form.roots().map(|root| problem.graph().unary(Unary::Negative, root));
            form = Self { conductivities: [kx, ky, kz], fluxes: [gx, gy, gz], reaction, source };
        }
        Some(form)
    }

    fn as_typed(problem: &Problem) -> Option<Self> {
        let ([equation], false) = (&problem.equations[..], problem.domain.has_time()) else { return None };
        let (graph, axes, residual) = (&mut *problem.graph(), problem.domain.space_axes(), equation.residual);
        let zeros = [Graph::ZERO; 3];
        let mut form = Self { conductivities: zeros, fluxes: zeros, reaction: Graph::ZERO, source: Graph::ZERO };
        let mut divergences = Vec::new();
        for id in graph.reach_until(&[residual], |id| matches!(graph.node(id), Node::Derivative(..))) {
            let node = graph.node(id);
            let (flux, axis) = match node {
                Node::If(test, ..) if graph.uses(test, Uses::UNKNOWN) => return None,
                Node::Derivative(flux, axis) => (flux, axis),
                Node::Unknown(jet) => match jet.order.axes().collect::<Vec<_>>()[..] {
                    [] => {
                        form.reaction = graph.partial(residual, node);
                        continue;
                    }
                    [a, b] if a == b => (graph.insert(Node::Unknown(Jet::value(0).along(a))), a),
                    _ => return None,
                },
                _ => continue,
            };
            let factor = graph.partial(residual, node);
            if graph.constant(factor).is_none() {
                if graph.uses(id, Uses::UNKNOWN) {
                    return None;
                }
                continue;
            }
            let (flux, slope) = (graph.expand(flux), Jet::value(0).along(axis));
            let branches = |&id: &Id| matches!(graph.node(id), Node::If(test, ..) if graph.uses(test, Uses::UNKNOWN));
            if graph.jets(&[flux]).iter().any(|&jet| jet != slope) || graph.reach(&[flux]).iter().any(branches) {
                return None;
            }
            let (conductivity, rest) =
                (graph.partial(flux, Node::Unknown(slope)), graph.substitute(flux, &[Graph::ZERO]));
            form.conductivities[axis] = graph.dot(&[Graph::ONE, factor], &[form.conductivities[axis], conductivity]);
            form.fluxes[axis] = graph.dot(&[Graph::ONE, factor], &[form.fluxes[axis], rest]);
            divergences.push(node);
        }
        let remainder = graph.rewrite(residual, &mut |_, node| divergences.contains(&node).then_some(Graph::ZERO));
        form.source = graph.substitute(remainder, &[Graph::ZERO]);
        let is_linear = form.conductivities.iter().chain([&form.reaction]).all(|&id| !graph.uses(id, Uses::UNKNOWN));
        (is_linear && axes.iter().all(|&axis| form.conductivities[axis] != Graph::ZERO)).then_some(form)
    }

    pub fn roots(&self) -> [Id; 8] {
        let ([kx, ky, kz], [gx, gy, gz]) = (self.conductivities, self.fluxes);
        [kx, ky, kz, gx, gy, gz, self.reaction, self.source]
    }

    pub fn has_sources(&self) -> bool {
        [self.reaction, self.source] != [Graph::ZERO; 2]
    }

    pub fn has_carried_flux(&self) -> bool {
        self.fluxes != [Graph::ZERO; 3]
    }

    /// The Darcy flux along an axis, −(k uₐ + g).
    pub fn flux(&self, problem: &Problem, axis: usize) -> Id {
        let graph = &mut *problem.graph();
        let slope = graph.insert(Node::Unknown(Jet::value(0).along(axis)));
        let total = graph.dot(&[self.conductivities[axis], Graph::ONE], &[slope, self.fluxes[axis]]);
        graph.unary(Unary::Negative, total)
    }

    /// Whether a conductivity varies in space.
    pub fn varies(&self, problem: &Problem) -> bool {
        self.conductivities.iter().any(|&root| problem.graph().constant(root).is_none())
    }

    /// The conductivity along each axis of the domain.
    pub fn conductivity_program(&self, problem: &Problem) -> Program {
        problem.program(&problem.domain.axes.iter().map(|&axis| self.conductivities[axis]).collect::<Vec<_>>())
    }
}

impl Problem {
    /// The form, if the problem describes a real flow.
    pub fn flow_form(&self) -> Option<DivergenceForm> {
        DivergenceForm::of(self).filter(|_| !self.is_manufactured)
    }
}
