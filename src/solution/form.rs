//! The forms that a solution takes.

use super::{CellValues, GridValues, Patches, Stages};
use crate::formula::{Columns, Jet, TIME};
use crate::network::Network;
use crate::problem::Surface;
use crate::sampling::{Places, Point};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Form {
    /// One network, or one for each window of time in order.
    Networks(Vec<Network>),
    /// Runge–Kutta steps, in order.
    Steps(Vec<Stages>),
    Patches(Patches),
    Grid(GridValues),
    Cells(CellValues),
}

impl Form {
    /// Whether part of the region has no solution.
    pub fn has_gaps(&self) -> bool {
        match self {
            Self::Patches(patches) => patches.weights.iter().any(|weight| weight.is_nan()),
            Self::Cells(cells) => cells.values.chunks(cells.per_cell()).any(|own| own[0].is_nan() && !own[1].is_nan()),
            _ => false,
        }
    }
}

impl Surface for Form {
    fn jets(&self, jets: &[Jet], places: Places) -> Columns {
        match self {
            Self::Networks(windows) => in_turn(windows, |network| network.domain.ranges[TIME][1], jets, places),
            Self::Steps(steps) => in_turn(steps, |step| step.range[1], jets, places),
            Self::Patches(patches) => patches.jets(jets, places),
            Self::Grid(grid) => grid.jets(jets, places),
            Self::Cells(cells) => cells.jets(jets, places),
        }
    }
}

/// Evaluates each point on the first of `spans` whose `end` it does not pass.
fn in_turn<S: Surface>(spans: &[S], end: fn(&S) -> f64, jets: &[Jet], places: Places) -> Columns {
    if let [only] = spans {
        return only.jets(jets, places);
    }
    let (points, mut members) = (places.points(), vec![Vec::new(); spans.len()]);
    for (index, point) in points.iter().enumerate() {
        members[spans.partition_point(|span| end(span) < point.at[TIME]).min(spans.len() - 1)].push(index);
    }
    let mut columns = vec![vec![0.0; points.len()]; jets.len()];
    for (span, members) in spans.iter().zip(members).filter(|(_, members)| !members.is_empty()) {
        let own: Vec<Point> = members.iter().map(|&index| points[index]).collect();
        for (column, values) in columns.iter_mut().zip(span.jets(jets, (&own).into())) {
            members.iter().zip(values).for_each(|(&index, value)| column[index] = value);
        }
    }
    columns
}
