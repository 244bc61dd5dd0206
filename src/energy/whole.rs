//! The terms of a patch that no curve cuts. Its functions and its Gauss points are both products over the axes, so each
//! integral is summed along one axis at a time (sum factorisation), and the functions are never formed.

use super::front::Front;
use crate::network::Window;
use crate::vector::add_scaled;

/// A row for each Gauss point of an axis: first of values, and then of slopes.
type Tables = [Vec<Vec<f64>>; 2];

pub struct WholePatch {
    dimension: usize,
    /// Of each function along an axis, and of the product of each pair of them.
    singles: Tables,
    pairs: Tables,
    /// For the matrix's lower triangle, column by column, each entry's place among the integrals of pairs.
    places: Vec<usize>,
}

impl WholePatch {
    pub fn new(window: &Window, rule: &[(f64, f64)], dimension: usize) -> Self {
        let shapes = window.shapes();
        let singles: Tables =
            [0, 1].map(|order| rule.iter().map(|&(share, _)| window.at(share)[order][..shapes].into()).collect());
        let paired = |row: &Vec<f64>| (0..shapes).flat_map(|a| (0..=a).map(move |b| row[a] * row[b])).collect();
        let pairs = singles.each_ref().map(|table| table.iter().map(paired).collect());
        let pairs_before = |shape: usize| shape * (shape + 1) / 2;
        let place = |row: usize, column: usize| {
            (0..dimension as u32).rev().fold(0, |place, slot| {
                let [a, b] = [row, column].map(|weight| weight / shapes.pow(slot) % shapes);
                place * pairs_before(shapes) + pairs_before(a.max(b)) + a.min(b)
            })
        };
        let size = shapes.pow(dimension as u32);
        let places = (0..size).flat_map(|column| (column..size).map(move |row| place(row, column))).collect();
        Self { dimension, singles, pairs, places }
    }

    /// The operations that [`Self::add_terms`] takes.
    pub fn work(shapes: usize, points: usize, dimension: i32) -> f64 {
        4.0 * f64::from(dimension) * points as f64 * ((shapes * (shapes + 1) / 2) as f64).powi(dimension)
    }

    /// `factors` has, for each point in turn, the stiffness and the load of the value and then of each slope.
    pub fn add_terms(&self, front: &mut Front, factors: &[[f64; 2]]) {
        if let Some(sums) = self.integrals(&self.pairs, factors, 0) {
            let mut places = self.places.iter();
            for (_, entries) in front.columns().filter_map(<[f64]>::split_last_mut) {
                entries.iter_mut().zip(&mut places).for_each(|(entry, &place)| *entry += sums[place]);
            }
        }
        for (load, column) in self.integrals(&self.singles, factors, 1).into_iter().flatten().zip(front.columns()) {
            column[column.len() - 1] += load;
        }
    }

    /// The sum over all points of one `kind` of factor times each product of the tables' columns, unless it is all zero.
    fn integrals(&self, tables: &Tables, factors: &[[f64; 2]], kind: usize) -> Option<Vec<f64>> {
        let term = |term: usize| {
            let data: Vec<f64> = factors[term..].iter().step_by(self.dimension + 1).map(|own| own[kind]).collect();
            let along = |data: Vec<f64>, slot: usize| contract(&data, &tables[usize::from(slot == term)]);
            data.iter().any(|&own| own != 0.0).then(|| (1..=self.dimension).rev().fold(data, along))
        };
        (0..=self.dimension).filter_map(term).reduce(|mut sums, own| {
            add_scaled(&mut sums, 1.0, &own);
            sums
        })
    }
}

/// Sums over the slowest index of `data`, which is the table's row. The table's column becomes the fastest index.
fn contract(data: &[f64], table: &[Vec<f64>]) -> Vec<f64> {
    let (rest, columns) = (data.len() / table.len(), table[0].len());
    let mut sums = vec![0.0; rest * columns];
    for (slab, row) in data.chunks(rest).zip(table) {
        sums.chunks_exact_mut(columns).zip(slab).for_each(|(sum, &factor)| add_scaled(sum, factor, row));
    }
    sums
}
