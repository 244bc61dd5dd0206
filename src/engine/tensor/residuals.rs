//! From the network's outputs to the loss and its derivative in those outputs. The tapes hold their own partial
//! derivatives, so this needs no autodiff.

use super::executor::{floats, indices};
use super::plan::{Chunk, Formula, Sparse};
use crate::formula::{Binary, Operation, Unary};
use crate::network::Arithmetic;
use burn::tensor::{Device, Int, Tensor};

struct Matrix {
    columns: Tensor<1, Int>,
    factors: Tensor<2>,
}

impl Matrix {
    fn new(Sparse { width, columns, factors }: Sparse, device: &Device) -> Self {
        Self { factors: floats(factors, [width, columns.len() / width], device), columns: indices(columns, device) }
    }

    fn times(&self, vector: Tensor<1>) -> Tensor<1> {
        let [width, rows] = self.factors.dims();
        let products = vector.select(0, self.columns.clone()).reshape([width, rows]) * self.factors.clone();
        if width == 1 { products } else { products.sum_dim(0) }.reshape([rows])
    }
}

fn unary(function: Unary, a: Tensor<2>) -> Tensor<2> {
    match function {
        Unary::Negative => -a,
        // WGSL's pow is undefined for a negative base.
        Unary::IntegerPower(power) => {
            let base = if power < 0 { a.recip() } else { a };
            (1..power.abs()).fold(base.clone(), |product, _| product * base.clone())
        }
        Unary::Sin => a.sine_and_cosine().0,
        Unary::Cos => a.sine_and_cosine().1,
        Unary::Tan => {
            let (sine, cosine) = a.sine_and_cosine();
            sine / cosine
        }
        Unary::Asin => a.asin(),
        Unary::Acos => a.acos(),
        Unary::Atan => a.atan(),
        Unary::Sinh => a.sinh(),
        Unary::Cosh => a.cosh(),
        Unary::Tanh => a.safe_tanh(),
        Unary::Sech => a.clamp(-80.0, 80.0).cosh().recip(),
        Unary::Exp => a.exp(),
        Unary::Log => a.log(),
        Unary::Sqrt => a.sqrt(),
        Unary::Abs => a.abs(),
        Unary::Erf => a.erf(),
        Unary::Erfc => (-a.erf()).plus(1.0),
    }
}

fn binary(operation: Binary, a: Tensor<2>, b: Tensor<2>) -> Tensor<2> {
    match operation {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a * b,
        Binary::Divide => a / b,
        Binary::Power => a.powf(b),
        Binary::Atan2 => a.atan2(b),
        Binary::Min | Binary::And => a.min_pair(b),
        Binary::Max | Binary::Or => a.max_pair(b),
        Binary::Less => a.lower(b).float(),
        Binary::LessOrEqual => a.lower_equal(b).float(),
    }
}

/// A [`Formula`] on the device.
struct Tape {
    /// With `fixed` in place.
    registers: Tensor<2>,
    /// The first register that a round writes.
    first: usize,
    rounds: Vec<(Operation, Vec<Tensor<1, Int>>)>,
    outputs: Tensor<1, Int>,
    mixing: Option<Tensor<2>>,
    weights: Tensor<2>,
    partials: [Tensor<1, Int>; 2],
    /// Adds up the partials of each jet.
    to_jets: Tensor<2>,
}

impl Tape {
    fn new(formula: Formula, device: &Device) -> Self {
        let Formula { jets, points, fixed, rounds, outputs, mixing, weights, partials: [registers, of_output, of_jet] } =
            formula;
        let (first, rows) = (jets + fixed.len() / points, weights.len() / points);
        let count = first + rounds.iter().map(|(_, operands)| operands[0].len()).sum::<usize>();
        let to_jets = (0..jets as i32).flat_map(|jet| of_jet.iter().map(move |&own| f32::from(own == jet))).collect();
        let upload = |(operation, operands): (Operation, Vec<Vec<i32>>)| {
            (operation, operands.into_iter().map(|own| indices(own, device)).collect())
        };
        Self {
            registers: floats(
                [vec![0.0; jets * points], fixed, vec![0.0; (count - first) * points]].concat(),
                [count, points],
                device,
            ),
            first,
            rounds: rounds.into_iter().map(upload).collect(),
            mixing: mixing.map(|entries| floats(entries, [rows, outputs.len()], device)),
            outputs: indices(outputs, device),
            weights: floats(weights, [rows, points], device),
            partials: [indices(registers, device), indices(of_output, device)],
            to_jets: floats(to_jets, [jets, of_jet.len()], device),
        }
    }

    fn shape(&self) -> [usize; 2] {
        [self.to_jets.dims()[0], self.registers.dims()[1]]
    }

    /// The weighted residuals r, and the derivative of |r|²/2 in the jets.
    fn run(&self, jets: Tensor<2>) -> [Tensor<2>; 2] {
        let [count, points] = self.shape();
        let (mut registers, mut next) = (self.registers.clone().slice_assign([0..count, 0..points], jets), self.first);
        for (operation, operands) in &self.rounds {
            let operand = |index: usize| registers.clone().select(0, operands[index].clone());
            let results = match *operation {
                Operation::Unary(function) => unary(function, operand(0)),
                Operation::Binary(operation) => binary(operation, operand(0), operand(1)),
                Operation::If => operand(1).mask_where(operand(0).equal_elem(0.0), operand(2)),
            };
            let rows = next..next + results.dims()[0];
            next = rows.end;
            registers = registers.slice_assign([rows, 0..points], results);
        }
        let outputs = registers.clone().select(0, self.outputs.clone());
        let residuals =
            self.mixing.iter().fold(outputs, |outputs, mixing| mixing.clone().matmul(outputs)) * self.weights.clone();
        let by_output = self
            .mixing
            .iter()
            .fold(residuals.clone() * self.weights.clone(), |rows, mixing| mixing.clone().transpose().matmul(rows));
        let by_partial = registers.select(0, self.partials[0].clone()) * by_output.select(0, self.partials[1].clone());
        [residuals, self.to_jets.clone().matmul(by_partial)]
    }
}

pub struct Residuals {
    gather: Matrix,
    offsets: Tensor<1>,
    scatter: Matrix,
    linear_rows: usize,
    tapes: Vec<Tape>,
}

impl Residuals {
    pub fn new(mut chunk: Chunk, device: &Device) -> Self {
        // The loss is |r|², and everything before this matrix differentiates half of that.
        chunk.scatter.factors.iter_mut().for_each(|factor| *factor *= 2.0);
        let rows = chunk.offsets.len();
        Self {
            gather: Matrix::new(chunk.gather, device),
            offsets: floats(chunk.offsets, [rows], device),
            scatter: Matrix::new(chunk.scatter, device),
            linear_rows: chunk.linear_rows,
            tapes: chunk.formulas.into_iter().map(|formula| Tape::new(formula, device)).collect(),
        }
    }

    /// The derivative of the loss in `outputs`. The parts of the loss are added to `losses`, if it is wanted.
    pub fn seeds(&self, outputs: Tensor<1>, mut losses: Option<&mut Vec<Tensor<1>>>) -> Tensor<1> {
        let mut add_loss = |residuals: Tensor<1>| {
            losses.iter_mut().for_each(|losses| losses.push((residuals.clone() * residuals.clone()).sum_dim(0)))
        };
        let (mut rows, mut start) = (self.gather.times(outputs) + self.offsets.clone(), self.linear_rows);
        if start > 0 {
            add_loss(rows.clone().narrow(0, 0, start));
        }
        for tape in &self.tapes {
            let length = tape.shape().iter().product();
            let [residuals, by_jet] = tape.run(rows.clone().narrow(0, start, length).reshape(tape.shape()));
            add_loss(residuals.flatten(0, 1));
            rows = rows.slice_assign(start..start + length, by_jet.reshape([length]));
            start += length;
        }
        self.scatter.times(rows)
    }
}
