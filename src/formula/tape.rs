//! Evaluates expanded expressions on blocks of points.

use super::function::{Binary, Operation, Unary};
use super::graph::{Graph, Id, Node};
use serde::{Deserialize, Serialize};
use std::array::from_fn;

/// Points are evaluated this many at a time, here and in the network.
pub const BLOCK: usize = 32;
pub type Block = [f64; BLOCK];
/// One vector per quantity, each with one value per point.
pub type Columns = Vec<Vec<f64>>;

/// An operation and the registers of its operands. One with fewer than three repeats its last.
type Step = (Operation, [usize; 3]);

/// A straight-line program. Its registers hold the inputs, then the constants, then one result per step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tape {
    pub inputs: Vec<Id>,
    pub constants: Vec<f64>,
    pub steps: Vec<Step>,
    /// The register of each root.
    pub outputs: Vec<usize>,
}

impl Tape {
    /// Compiles `roots`. The inputs are the leaves, and any node for which `is_input` holds.
    pub fn new(graph: &Graph, roots: &[Id], is_input: &dyn Fn(Id) -> bool) -> Self {
        let reached = graph.reach_until(roots, is_input);
        let (mut inputs, mut constants, mut computed) = (Vec::new(), Vec::new(), Vec::new());
        for &id in &reached {
            match graph.node(id) {
                Node::Number(_) => constants.push(id),
                Node::Unary(..) | Node::Binary(..) | Node::If(..) if !is_input(id) => computed.push(id),
                _ => inputs.push(id),
            }
        }
        let mut registers: Vec<(Id, usize)> =
            inputs.iter().chain(&constants).chain(&computed).copied().zip(0..).collect();
        registers.sort_unstable_by_key(|&(id, _)| id);
        let register = |id: Id| registers[registers.partition_point(|&(other, _)| other < id)].1;
        let step = |&id: &Id| match graph.node(id) {
            Node::Unary(function, a) => Some((Operation::Unary(function), [a, a, a].map(register))),
            Node::Binary(operation, a, b) => Some((Operation::Binary(operation), [a, b, b].map(register))),
            Node::If(test, a, b) => Some((Operation::If, [test, a, b].map(register))),
            _ => None,
        };
        Self {
            constants: constants.iter().filter_map(|&id| graph.constant(id)).collect(),
            steps: computed.iter().filter_map(step).collect(),
            outputs: roots.iter().map(|&root| register(root)).collect(),
            inputs,
        }
    }

    /// The cost of one point, in the floating-point operations that a matrix product would do in the same time.
    pub fn work(&self) -> f64 {
        let cost = |(operation, _): &Step| match operation {
            Operation::Unary(Unary::Negative | Unary::Abs | Unary::IntegerPower(2)) => 8.0,
            Operation::Unary(Unary::Sqrt | Unary::IntegerPower(_)) => 60.0,
            Operation::Unary(_) | Operation::Binary(Binary::Power | Binary::Atan2) => 300.0,
            _ => 10.0,
        };
        self.steps.iter().map(cost).sum::<f64>() + 8.0 * (self.inputs.len() + self.outputs.len()) as f64
    }

    /// Fresh registers. The caller fills the first `inputs.len()` before each [`Self::run`].
    pub fn registers(&self) -> Vec<Block> {
        let mut registers = vec![[0.0; BLOCK]; self.inputs.len()];
        registers.extend(self.constants.iter().map(|&value| [value; BLOCK]));
        registers.resize(registers.len() + self.steps.len(), [0.0; BLOCK]);
        registers
    }

    pub fn run(&self, registers: &mut [Block]) {
        let first = self.inputs.len() + self.constants.len();
        for (index, &(operation, [a, b, c])) in self.steps.iter().enumerate() {
            let (known, rest) = registers.split_at_mut(first + index);
            // Naming the common operations gives each its own vectorised loop.
            rest[0] = match operation {
                Operation::Binary(Binary::Add) => pairwise(&known[a], &known[b], Binary::Add),
                Operation::Binary(Binary::Subtract) => pairwise(&known[a], &known[b], Binary::Subtract),
                Operation::Binary(Binary::Multiply) => pairwise(&known[a], &known[b], Binary::Multiply),
                Operation::Binary(Binary::Divide) => pairwise(&known[a], &known[b], Binary::Divide),
                Operation::Binary(operation) => pairwise(&known[a], &known[b], operation),
                Operation::Unary(Unary::IntegerPower(2)) => pairwise(&known[a], &known[a], Binary::Multiply),
                Operation::Unary(Unary::Negative) => known[a].map(|value| -value),
                Operation::Unary(function) => known[a].map(|value| function.apply(value)),
                Operation::If => from_fn(|i| if known[a][i] != 0.0 { known[b][i] } else { known[c][i] }),
            };
        }
    }

    /// Every root at `count` points, from one column per input.
    pub fn evaluate(&self, count: usize, inputs: &[impl AsRef<[f64]>]) -> Columns {
        let mut registers = self.registers();
        let mut columns: Columns = self.outputs.iter().map(|_| Vec::with_capacity(count)).collect();
        for start in (0..count).step_by(BLOCK) {
            let length = BLOCK.min(count - start);
            for (register, input) in registers.iter_mut().zip(inputs) {
                register[..length].copy_from_slice(&input.as_ref()[start..start + length]);
            }
            self.run(&mut registers);
            for (column, &output) in columns.iter_mut().zip(&self.outputs) {
                column.extend_from_slice(&registers[output][..length]);
            }
        }
        columns
    }
}

#[inline(always)]
fn pairwise(a: &Block, b: &Block, operation: Binary) -> Block {
    from_fn(|i| operation.apply(a[i], b[i]))
}
