//! What flows in and out, by boundary.

use crate::problem::Problem;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Exchange {
    /// The condition's place in the problem, or the equation's for its sources and sinks.
    pub path: String,
    pub name: String,
    pub inflow: f64,
    pub outflow: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Budget {
    /// One for each place that a condition names, and then the sources.
    pub exchanges: Vec<Exchange>,
    /// All inflow less all outflow, over their mean.
    pub imbalance: f64,
}

impl Budget {
    pub fn new(problem: &Problem) -> Self {
        let places = problem.conditions.iter().map(|condition| (&condition.path, condition.text.as_str()));
        let all = places.chain([(&problem.equations[0].path, "sources")]);
        let empty = |(path, name): (&String, &str)| Exchange {
            path: path.clone(),
            name: name.into(),
            inflow: 0.0,
            outflow: 0.0,
        };
        Self { exchanges: all.map(empty).collect(), imbalance: 0.0 }
    }

    /// Books an inflow to a condition, or else to the sources. Where there is no solution it is NaN, and is left out.
    pub fn add(&mut self, condition: Option<usize>, inflow: f64) {
        let slot = condition.unwrap_or(self.exchanges.len() - 1);
        self.exchanges[slot].inflow += inflow.max(0.0);
        self.exchanges[slot].outflow += (-inflow).max(0.0);
    }

    pub fn closed(mut self) -> Self {
        let [inflow, outflow] = self.exchanges.iter().fold([0.0; 2], |[a, b], own| [a + own.inflow, b + own.outflow]);
        self.imbalance = 2.0 * (inflow - outflow) / (inflow + outflow).max(f64::MIN_POSITIVE);
        self
    }
}
