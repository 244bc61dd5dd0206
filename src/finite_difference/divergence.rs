//! Recognises a steady linear equation in divergence form: Σ ∂ₐ(kₐ uₐ + gₐ) + q u + s = 0.

use crate::formula::{Graph, Id, Jet, Node, Uses};
use crate::problem::Problem;

/// The coefficients, none of which reads the unknown. Lists follow the space axes.
#[derive(Debug)]
pub struct DivergenceForm {
    pub conductivities: Vec<Id>,
    pub fluxes: Vec<Id>,
    pub reaction: Id,
    pub source: Id,
}

impl DivergenceForm {
    pub fn of(problem: &Problem) -> Option<Self> {
        let ([equation], false) = (&problem.equations[..], problem.domain.has_time()) else { return None };
        let (graph, axes, residual) = (&mut *problem.graph(), problem.domain.space_axes(), equation.residual);
        let zeros = vec![Graph::ZERO; axes.len()];
        let mut form =
            Self { conductivities: zeros.clone(), fluxes: zeros, reaction: Graph::ZERO, source: Graph::ZERO };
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
            let (flux, slope, slot) =
                (graph.expand(flux), Jet::value(0).along(axis), axes.iter().position(|&own| own == axis)?);
            let branches = |&id: &Id| matches!(graph.node(id), Node::If(test, ..) if graph.uses(test, Uses::UNKNOWN));
            if graph.jets(&[flux]).iter().any(|&jet| jet != slope) || graph.reach(&[flux]).iter().any(branches) {
                return None;
            }
            let (conductivity, rest) =
                (graph.partial(flux, Node::Unknown(slope)), graph.substitute(flux, &[Graph::ZERO]));
            form.conductivities[slot] = graph.dot(&[Graph::ONE, factor], &[form.conductivities[slot], conductivity]);
            form.fluxes[slot] = graph.dot(&[Graph::ONE, factor], &[form.fluxes[slot], rest]);
            divergences.push(node);
        }
        let remainder = graph.rewrite(residual, &mut |_, node| divergences.contains(&node).then_some(Graph::ZERO));
        form.source = graph.substitute(remainder, &[Graph::ZERO]);
        let is_linear = form.conductivities.iter().chain([&form.reaction]).all(|&id| !graph.uses(id, Uses::UNKNOWN));
        (is_linear && !form.conductivities.contains(&Graph::ZERO)).then_some(form)
    }

    /// Whether a conductivity switches between formulas, which can put kinks in the solution.
    pub fn has_kinks(&self, graph: &Graph) -> bool {
        graph.reach(&self.conductivities).into_iter().any(|id| matches!(graph.node(id), Node::If(..)))
    }
}
