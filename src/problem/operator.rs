//! Residuals and their derivatives in the unknowns, split so that coefficients are evaluated once per point set.

use super::{Problem, Program};
use crate::formula::{Binary, Columns, Graph, Id, Jet, Node, Order, Tape, Unary, Uses};
use serde::{Deserialize, Serialize};

/// Where an input of [`Operator::state`] comes from.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Input {
    /// An index into [`Operator::jets`].
    Jet(usize),
    /// An output of [`Operator::coefficients`].
    Coefficient(usize),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operator {
    pub rows: usize,
    pub jets: Vec<Jet>,
    /// The largest parts that do not read an unknown. A helper is sent their values instead.
    #[serde(skip)]
    pub coefficients: Program,
    /// Outputs each residual, then each of `partials`.
    pub state: Tape,
    pub inputs: Vec<Input>,
    /// The row and the jet of each ∂residual/∂jet that is not identically zero.
    pub partials: Vec<(usize, usize)>,
    pub is_linear: bool,
    /// If second derivatives only ever enter as this weighted sum, whose first weight is 1, then a network can carry
    /// the sum in one channel.
    pub combination: Option<Vec<(Order, f64)>>,
}

/// An operator's values at a set of points.
pub struct Linearization {
    pub residuals: Columns,
    /// One column for each of [`Operator::partials`].
    pub partials: Columns,
}

impl Operator {
    pub fn new(problem: &Problem, residuals: &[Id]) -> Self {
        let graph = &mut *problem.graph();
        let mut roots: Vec<Id> = residuals.iter().map(|&residual| graph.expand(residual)).collect();
        let (rows, jets) = (roots.len(), graph.jets(&roots));
        let mut partials = Vec::new();
        for row in 0..rows {
            for jet in graph.jets(&[roots[row]]) {
                let partial = graph.partial(roots[row], Node::Unknown(jet));
                if partial != Graph::ZERO {
                    partials.push((row, jets.partition_point(|&other| other < jet)));
                    roots.push(partial);
                }
            }
        }
        let is_known = |id| !graph.uses(id, Uses::UNKNOWN);
        let state = Tape::new(graph, &roots, &is_known);
        // A branch on an unknown is nonlinear even where its slopes are constant.
        let branches = |&id: &Id| matches!(graph.node(id), Node::If(test, ..) if !is_known(test));
        let is_linear = roots[rows..].iter().all(|&id| is_known(id)) && !graph.reach(&roots).iter().any(branches);
        let mut known = Vec::new();
        let input = |&id: &Id| match graph.node(id) {
            Node::Unknown(jet) => Input::Jet(jets.partition_point(|&other| other < jet)),
            _ => {
                known.push(id);
                Input::Coefficient(known.len() - 1)
            }
        };
        let inputs = state.inputs.iter().map(input).collect();
        let slopes: Vec<_> =
            partials.iter().zip(&roots[rows..]).map(|(&(row, jet), &id)| (row, jets[jet], id)).collect();
        let combination = combination(graph, &slopes);
        let coefficients = Program::new(graph, &problem.fields, &known);
        Self { rows, jets, coefficients, state, inputs, partials, is_linear, combination }
    }

    /// The residuals and partials at `count` points, from one column per coefficient and one per jet.
    pub fn linearize(&self, count: usize, coefficients: &Columns, jets: &Columns) -> Linearization {
        let column = |input: &Input| match *input {
            Input::Jet(index) => &jets[index],
            Input::Coefficient(index) => &coefficients[index],
        };
        let mut residuals = self.state.evaluate(count, &self.inputs.iter().map(column).collect::<Vec<_>>());
        let partials = residuals.split_off(self.rows);
        Linearization { residuals, partials }
    }
}

/// `slopes` holds the row, the jet and the node of each partial.
fn combination(graph: &Graph, slopes: &[(usize, Jet, Id)]) -> Option<Vec<(Order, f64)>> {
    let second: Vec<_> = slopes.iter().filter(|(_, jet, _)| jet.order.total() == 2).collect();
    let mut common = None;
    for run in second.chunk_by(|a, b| (a.0, a.1.unknown) == (b.0, b.1.unknown)) {
        let (lead, shape) = split_constant(graph, run[0].2);
        if graph.jets(&[shape]).iter().any(|jet| jet.order.total() == 2) {
            return None;
        }
        let weight = |&&(_, jet, id): &&(usize, Jet, Id)| {
            let (factor, own_shape) = split_constant(graph, id);
            (own_shape == shape).then_some((jet.order, factor / lead))
        };
        let weights: Vec<_> = run.iter().map(weight).collect::<Option<_>>()?;
        if *common.get_or_insert_with(|| weights.clone()) != weights {
            return None;
        }
    }
    common
}

/// `id` as a constant times a node.
fn split_constant(graph: &Graph, id: Id) -> (f64, Id) {
    let (mut factor, mut shape) = (1.0, id);
    loop {
        let (constant, rest) = match graph.node(shape) {
            Node::Number(bits) => return (factor * f64::from_bits(bits), Graph::ONE),
            Node::Unary(Unary::Negative, inner) => (-1.0, inner),
            Node::Binary(Binary::Multiply, a, b) => match (graph.constant(a), graph.constant(b)) {
                (Some(constant), _) => (constant, b),
                (_, Some(constant)) => (constant, a),
                _ => return (factor, shape),
            },
            _ => return (factor, shape),
        };
        (factor, shape) = (factor * constant, rest);
    }
}
