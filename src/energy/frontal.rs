//! Cholesky's method by nested dissection of a mesh. Each weight is eliminated in the smallest box of cells that holds
//! every term with it, so the whole matrix is never assembled, and all the arithmetic is on dense blocks.

use super::front::Front;
use crate::vector::dot;

/// Boxes with at most this many weights are not divided.
const LEAF: usize = 36;

struct Elimination<'a> {
    terms_of: &'a dyn Fn([usize; 3]) -> Vec<Front>,
    per_cell: usize,
    /// For each weight, how many fronts that are not yet merged hold it.
    holders: Vec<u32>,
    /// Each weight's row in the front that is being merged.
    rows: Vec<usize>,
    /// The weights of each front, how many it eliminated, and their columns of the factor, each from its diagonal down.
    factors: Vec<(Vec<usize>, usize, Vec<f64>)>,
}

/// The weights that minimise the sum of every cell's terms, or None if that is not convex. `holders` counts the terms
/// that hold each weight, and a cell has about `per_cell` weights.
pub fn solve(
    shape: [usize; 3],
    per_cell: usize,
    holders: Vec<u32>,
    terms_of: &dyn Fn([usize; 3]) -> Vec<Front>,
) -> Option<Vec<f64>> {
    let mut solution = vec![0.0; holders.len()];
    let mut elimination =
        Elimination { terms_of, per_cell, rows: vec![usize::MAX; holders.len()], holders, factors: Vec::new() };
    elimination.reduce([0; 3], shape)?;
    for (weights, inner, mut columns) in elimination.factors.into_iter().rev() {
        let mut values: Vec<f64> = weights.iter().map(|&weight| solution[weight]).chain([-1.0]).collect();
        for row in (0..inner).rev() {
            let start = columns.len() - values[row..].len();
            let column = &columns[start..];
            values[row] = -dot(&column[1..], &values[row + 1..]) / column[0];
            solution[weights[row]] = values[row];
            columns.truncate(start);
        }
    }
    Some(solution)
}

fn longest(shape: [usize; 3]) -> usize {
    (0..3).max_by_key(|&axis| shape[axis]).unwrap_or(0)
}

/// The operations and the bytes that [`solve`] takes on `shape` cells, with `along` weights per cell along each axis.
pub fn cost(shape: [usize; 3], along: [usize; 3]) -> [f64; 2] {
    let (mut sides, mut boxes) = (shape.map(|cells| cells as f64), [1.0; 3]);
    let [mut operations, mut stored, mut passing] = [0.0f64; 3];
    loop {
        let axis = longest(sides.map(|side| (side * 64.0) as usize));
        let face = |axis: usize| (0..3).filter(|&a| a != axis).map(|a| sides[a] * along[a] as f64).product::<f64>();
        let is_leaf = sides[axis] < 1.5;
        let inner = if is_leaf { face(axis) * sides[axis] * along[axis] as f64 } else { face(axis) };
        let outer: f64 = (0..3).map(|axis| 2.0 * (1.0 - 1.0 / boxes[axis]) * face(axis)).sum();
        let (count, all) = (boxes.iter().product::<f64>(), inner + outer);
        operations += count * (inner * (inner * inner / 3.0 + outer * all) + 60.0 * all * all);
        stored += count * inner * (inner / 2.0 + outer + 8.0);
        passing = passing.max(2.5 * all * all);
        if is_leaf {
            return [operations, 8.0 * (stored + passing)];
        }
        (sides[axis], boxes[axis]) = (sides[axis] / 2.0, boxes[axis] * 2.0);
    }
}

impl Elimination<'_> {
    /// What is left of a box's terms once the weights inside it are eliminated.
    fn reduce(&mut self, first: [usize; 3], shape: [usize; 3]) -> Option<Front> {
        let (cells, axis) = (shape.iter().product::<usize>(), longest(shape));
        let fronts = if cells == 1 || cells * self.per_cell <= LEAF {
            let offset = |cell: usize| [cell % shape[0], cell / shape[0] % shape[1], cell / (shape[0] * shape[1])];
            (0..cells).flat_map(|cell| (self.terms_of)([0, 1, 2].map(|a| first[a] + offset(cell)[a]))).collect()
        } else {
            let (mut low, mut high, mut middle) = (shape, shape, first);
            low[axis] /= 2;
            high[axis] -= low[axis];
            middle[axis] += low[axis];
            vec![self.reduce(first, low)?, self.reduce(middle, high)?]
        };
        let (mut front, inner) = self.merge(fronts);
        let left = front.eliminate(inner)?;
        let columns = front.columns().take(inner).map(|column| &*column).collect::<Vec<_>>().concat();
        self.factors.push((front.weights, inner, columns));
        Some(left)
    }

    /// The sum of `fronts`, with the weights first that no other front holds, and how many those are.
    fn merge(&mut self, fronts: Vec<Front>) -> (Front, usize) {
        let mut all = Vec::new();
        for &weight in fronts.iter().flat_map(|front| &front.weights) {
            match std::mem::replace(&mut self.rows[weight], 0) {
                usize::MAX => all.push(weight),
                _ => self.holders[weight] -= 1,
            }
        }
        let (mut weights, outer): (Vec<usize>, Vec<usize>) = all.into_iter().partition(|&own| self.holders[own] == 1);
        let inner = weights.len();
        weights.extend(outer);
        weights.iter().enumerate().for_each(|(row, &weight)| self.rows[weight] = row);
        let mut sum = Front::zero(weights);
        fronts.into_iter().for_each(|front| sum.add(front, &self.rows));
        sum.weights.iter().for_each(|&weight| self.rows[weight] = usize::MAX);
        (sum, inner)
    }
}
