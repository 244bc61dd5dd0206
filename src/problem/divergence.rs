//! Recognises a steady linear equation in divergence form: div(k ∇u + g) + q u + s = 0, where k is symmetric.

use super::{Problem, Program, Site};

use crate::formula::{Graph, Id, Jet, Node, Unary, Uses};
use crate::sampling::Sequence;

/// The coefficients, none of which reads the unknown, with the sign that makes k positive. Lists follow x, y and z.
#[derive(Clone, Copy, Debug)]
pub struct DivergenceForm {
    /// The diagonal of k.
    pub conductivities: [Id; 3],
    /// The rest of k: its entries for yz, zx and xy.
    pub cross: [Id; 3],
    pub fluxes: [Id; 3],
    pub reaction: Id,
    pub source: Id,
}

/// One row of a symmetric matrix.
#[inline]
pub(super) fn row_of<T: Copy>(diagonal: [T; 3], [yz, zx, xy]: [T; 3], axis: usize) -> [T; 3] {
    [[diagonal[0], xy, zx], [xy, diagonal[1], yz], [zx, yz, diagonal[2]]][axis]
}

/// Whether two formulas agree throughout the region, however they are written.
fn agree(problem: &Problem, pair: [Id; 2]) -> bool {
    pair[0] == pair[1] || {
        let points = problem.sample(Site::INTERIOR, &problem.domain, 4096, &mut Sequence::sobol(0));
        let columns = problem.program(&pair).at(&points);
        !columns[0].iter().zip(&columns[1]).any(|(a, b)| (a - b).abs() > 1e-9 * (a + b).abs())
    }
}

impl DivergenceForm {
    pub fn of(problem: &Problem) -> Option<Self> {
        let (mut form, mirrored) = Self::as_typed(problem)?;
        if !(0..3).all(|entry| agree(problem, [form.cross[entry], mirrored[entry]])) {
            return None;
        }
        let points = problem.sample(Site::INTERIOR, &problem.domain, 32, &mut Sequence::sobol(0));
        let typical = problem.program(&[form.conductivities[problem.domain.axes[0]]]).at(&points).remove(0);
        if 2 * typical.iter().filter(|&&k| k < 0.0).count() > typical.iter().filter(|&&k| k != 0.0).count() {
            let [kx, ky, kz, gx, gy, gz, reaction, source, cross @ ..] =
                form.roots().map(|root| problem.graph().unary(Unary::Negative, root));
            form = Self { conductivities: [kx, ky, kz], cross, fluxes: [gx, gy, gz], reaction, source };
        }
        Some(form)
    }

    /// Also gives the entries of k for zy, xz and yx.
    fn as_typed(problem: &Problem) -> Option<(Self, [Id; 3])> {
        let ([equation], false) = (&problem.equations[..], problem.domain.has_time()) else { return None };
        let (graph, axes, residual) = (&mut *problem.graph(), problem.domain.space_axes(), equation.residual);
        let (mut k, mut fluxes, mut reaction) = ([[Graph::ZERO; 3]; 3], [Graph::ZERO; 3], Graph::ZERO);
        let mut divergences = Vec::new();
        for id in graph.reach_until(&[residual], |id| matches!(graph.node(id), Node::Derivative(..))) {
            let node = graph.node(id);
            let (flux, axis) = match node {
                Node::If(test, ..) if graph.uses(test, Uses::UNKNOWN) => return None,
                Node::Derivative(flux, axis) => (flux, axis),
                Node::Unknown(jet) => match jet.order.axes().collect::<Vec<_>>()[..] {
                    [] => {
                        reaction = graph.partial(residual, node);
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
            let (flux, slopes) = (graph.expand(flux), [0, 1, 2].map(|other| Jet::value(0).along(other)));
            let branches = |&id: &Id| matches!(graph.node(id), Node::If(test, ..) if graph.uses(test, Uses::UNKNOWN));
            let jets = graph.jets(&[flux]);
            if jets.iter().any(|jet| !slopes.contains(jet)) || graph.reach(&[flux]).iter().any(branches) {
                return None;
            }
            for (entry, slope) in k[axis].iter_mut().zip(slopes).filter(|(_, slope)| jets.contains(slope)) {
                let conductivity = graph.partial(flux, Node::Unknown(slope));
                *entry = graph.dot(&[Graph::ONE, factor], &[*entry, conductivity]);
            }
            let rest = graph.substitute(flux, &[Graph::ZERO]);
            fluxes[axis] = graph.dot(&[Graph::ONE, factor], &[fluxes[axis], rest]);
            divergences.push(node);
        }
        let remainder = graph.rewrite(residual, &mut |_, node| divergences.contains(&node).then_some(Graph::ZERO));
        let source = graph.substitute(remainder, &[Graph::ZERO]);
        let is_linear = k.as_flattened().iter().chain([&reaction]).all(|&id| !graph.uses(id, Uses::UNKNOWN));
        let [[kx, xy, xz], [yx, ky, yz], [zx, zy, kz]] = k;
        let form = Self { conductivities: [kx, ky, kz], cross: [yz, zx, xy], fluxes, reaction, source };
        (is_linear && axes.iter().all(|&axis| k[axis][axis] != Graph::ZERO)).then_some((form, [zy, xz, yx]))
    }

    pub fn roots(&self) -> [Id; 11] {
        let ([kx, ky, kz], [gx, gy, gz], [yz, zx, xy]) = (self.conductivities, self.fluxes, self.cross);
        [kx, ky, kz, gx, gy, gz, self.reaction, self.source, yz, zx, xy]
    }

    /// Every entry of k.
    pub fn tensor(&self) -> Vec<Id> {
        [self.conductivities, self.cross].concat()
    }

    /// Whether the principal directions of k may lie off the axes.
    pub fn is_rotated(&self) -> bool {
        self.cross != [Graph::ZERO; 3]
    }

    pub fn has_sources(&self) -> bool {
        [self.reaction, self.source] != [Graph::ZERO; 2]
    }

    pub fn has_carried_flux(&self) -> bool {
        self.fluxes != [Graph::ZERO; 3]
    }

    /// The Darcy flux along an axis, −(k ∇u + g).
    pub fn flux(&self, problem: &Problem, axis: usize) -> Id {
        let graph = &mut *problem.graph();
        let [a, b, c] = row_of(self.conductivities, self.cross, axis);
        let [x, y, z] = [0, 1, 2].map(|other| graph.insert(Node::Unknown(Jet::value(0).along(other))));
        let total = graph.dot(&[a, b, c, Graph::ONE], &[x, y, z, self.fluxes[axis]]);
        graph.unary(Unary::Negative, total)
    }

    /// Whether a conductivity varies in space.
    pub fn varies(&self, problem: &Problem) -> bool {
        self.tensor().iter().any(|&root| problem.graph().constant(root).is_none())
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
