//! How densely to place lines along one axis.

/// A count of cells that grows piecewise linearly along the axis.
#[derive(Clone, Debug)]
pub struct Ruler {
    knots: Vec<f64>,
    totals: Vec<f64>,
}

fn interpolate(from: &[f64], to: &[f64], value: f64) -> f64 {
    let next = 1 + from[1..from.len() - 1].partition_point(|&knot| knot < value);
    to[next - 1] + (to[next] - to[next - 1]) * (value - from[next - 1]) / (from[next] - from[next - 1])
}

impl Ruler {
    /// `cells` has the cells wanted between each knot and the next, which need not be whole.
    pub fn new(knots: Vec<f64>, cells: &[f64]) -> Self {
        let mut totals = vec![0.0];
        cells.iter().for_each(|own| totals.push(totals[totals.len() - 1] + own));
        Self { knots, totals }
    }

    /// The ends and `breaks`, and the cells wanted between each and the next.
    fn stretches(&self, breaks: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let ends = [&self.knots[..1], breaks, &self.knots[self.knots.len() - 1..]].concat();
        let total = |at: f64| interpolate(&self.knots, &self.totals, at);
        let cells = ends.array_windows().map(|&[low, high]| total(high) - total(low)).collect();
        (ends, cells)
    }

    /// The cells for `factor` times this density, if each of `breaks` is to be a line.
    pub fn count(&self, breaks: &[f64], factor: f64) -> usize {
        (self.stretches(breaks).1.iter().map(|own| (factor * own).max(1.0)).sum::<f64>().round() as usize).max(2)
    }

    /// The lines of exactly `count` cells. `breaks` are among them, if there are enough.
    pub fn lines(&self, breaks: &[f64], count: usize) -> Vec<f64> {
        let (ends, cells) = self.stretches(if breaks.len() < count { breaks } else { &[] });
        // Each stretch gets at least one cell, and bisection finds the factor that shares out the rest.
        let (mut factor, mut step) = (0.0, count as f64 / cells.iter().sum::<f64>());
        for _ in 0..60 {
            let total: f64 = cells.iter().map(|own| ((factor + step) * own).max(1.0)).sum();
            factor += if total <= count as f64 + 1e-6 { step } else { 0.0 };
            step /= 2.0;
        }
        let (mut lines, mut placed) = (vec![ends[0]], 0.0);
        for (pair, own) in ends.windows(2).zip(cells) {
            placed += (factor * own).max(1.0);
            let (first, parts) =
                (interpolate(&self.knots, &self.totals, pair[0]), placed.round() as usize + 1 - lines.len());
            let line = |part: usize| interpolate(&self.totals, &self.knots, first + own * part as f64 / parts as f64);
            lines.extend((1..parts).map(line).chain([pair[1]]));
        }
        lines
    }
}
