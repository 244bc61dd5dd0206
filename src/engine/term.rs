//! One part of the loss: an operator's residuals at a set of points, each with its weight.

use crate::formula::{BLOCK, Columns};
use crate::network::Channels;
use crate::problem::{Domain, Linearization, Operator, Surface};
use crate::sampling::Point;
use crate::vector::fold_pairs;
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// How an operator's outputs make the rows of the loss.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Coupling {
    /// Each output at each point is a row.
    None,
    /// Points come in pairs, and a row is the first one's output minus the second's. The second's row is 0.
    Pairs,
    /// At each point, the rows are this matrix, stored by rows, times the outputs.
    Mixed(Vec<Vec<f64>>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    pub operator: Operator,
    pub coupling: Coupling,
}

impl Rule {
    pub fn rows(&self) -> usize {
        if let Coupling::Mixed(matrix) = &self.coupling { matrix.len() } else { self.operator.rows }
    }

    /// How many consecutive points belong together.
    pub fn stride(&self) -> usize {
        if matches!(self.coupling, Coupling::Pairs) { 2 } else { 1 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Term {
    pub rule: Rc<Rule>,
    pub points: Vec<Point>,
    /// The operator's coefficients at the points.
    pub coefficients: Columns,
    /// For each row, the factor on its residual at each point.
    pub weights: Columns,
}

impl Term {
    pub fn blocks(&self) -> usize {
        self.points.len().div_ceil(BLOCK)
    }

    /// Entries in an engine's vector of residuals.
    pub fn entries(&self) -> usize {
        self.blocks() * BLOCK * self.rule.rows()
    }

    /// What a network over `domain` must carry for this term.
    pub fn channels(&self, domain: &Domain) -> Channels {
        Channels::new(domain, &self.rule.operator.jets, self.rule.operator.combination.as_deref())
    }

    /// Splits this term's part of a vector of residuals into one column per row.
    pub fn columns(&self, entries: &[f64]) -> Columns {
        let rows = self.rule.rows();
        let column =
            |row| entries.chunks(BLOCK).skip(row).step_by(rows).flatten().copied().take(self.points.len()).collect();
        (0..rows).map(column).collect()
    }

    /// The operator's unweighted values for any solution.
    pub fn linearize(&self, surface: &dyn Surface) -> Linearization {
        let operator = &self.rule.operator;
        operator.linearize(self.points.len(), &self.coefficients, &surface.jets(&operator.jets, (&self.points).into()))
    }

    /// Turns the operator's outputs into the rows of the loss, for a term whose outputs are not mixed.
    pub fn weigh(&self, outputs: &mut Columns) {
        for (row, weights) in outputs.iter_mut().zip(&self.weights) {
            if self.rule.stride() == 2 {
                fold_pairs(row);
            }
            row.iter_mut().zip(weights).for_each(|(residual, weight)| *residual *= weight);
        }
    }

    /// The term at some of its points, each with a further factor on its weights.
    pub fn select(&self, chosen: &[(usize, f64)]) -> Self {
        Self {
            rule: self.rule.clone(),
            points: chosen.iter().map(|&(index, _)| self.points[index]).collect(),
            coefficients: self
                .coefficients
                .iter()
                .map(|all| chosen.iter().map(|&(index, _)| all[index]).collect())
                .collect(),
            weights: self
                .weights
                .iter()
                .map(|all| chosen.iter().map(|&(index, by)| all[index] * by).collect())
                .collect(),
        }
    }
}
