//! Running statistics of many series. Two sets of them merge, so their size does not depend on the count of values.

/// A record begins with the count, the mean, the sums of the 2nd, 3rd and 4th powers about it, the least and the
/// greatest value. A histogram's bins may follow.
pub const MOMENTS: usize = 7;
pub const BINS: usize = 32;

#[derive(Clone, Debug)]
pub struct Moments {
    /// The numbers in one series' record.
    pub size: usize,
    pub records: Vec<f64>,
}

/// The lower edge of the first bin, and the bins' width. That is the least power of two whose multiples cover the
/// values in [`BINS`] bins, so any narrower range's bins nest in these, and histograms merge exactly.
pub fn bins(least: f64, greatest: f64) -> [f64; 2] {
    let size = least.abs().max(greatest.abs()).max(1e-280);
    let mut width = libm::ldexp(1.0, libm::ilogb(((greatest - least) / BINS as f64).max(1e-14 * size)));
    while (greatest / width).floor() - (least / width).floor() >= BINS as f64 {
        width *= 2.0;
    }
    [(least / width).floor() * width, width]
}

/// Pébay's (2008) formulas for the moments of a union.
fn merge(own: &mut [f64], other: &[f64]) {
    let (&[a, mean, a2, a3, a4, low, high, ..], &[b, other_mean, b2, b3, b4, other_low, other_high, ..]) =
        (&*own, other)
    else {
        return;
    };
    if b == 0.0 {
        return;
    } else if a == 0.0 {
        return own.copy_from_slice(other);
    }
    let (n, d) = (a + b, (other_mean - mean) / (a + b));
    let spread = a * b * n * d * d;
    own[..MOMENTS].copy_from_slice(&[
        n,
        mean + b * d,
        a2 + b2 + spread,
        a3 + b3 + spread * d * (a - b) + 3.0 * d * (a * b2 - b * a2),
        a4 + b4
            + spread * d * d * (a * a - a * b + b * b)
            + 6.0 * d * d * (a * a * b2 + b * b * a2)
            + 4.0 * d * (a * b3 - b * a3),
        low.min(other_low),
        high.max(other_high),
    ]);
    if own.len() > MOMENTS {
        let ([start, width], mut counts) = (bins(own[5], own[6]), [0.0; BINS]);
        for (record, [first, step]) in [(&*own, bins(low, high)), (other, bins(other_low, other_high))] {
            for (bin, count) in record[MOMENTS..].iter().enumerate().filter(|(_, count)| **count > 0.0) {
                counts[(((first + (bin as f64 + 0.5) * step - start) / width) as usize).min(BINS - 1)] += count;
            }
        }
        own[MOMENTS..].copy_from_slice(&counts);
    }
}

impl Moments {
    pub fn record_size(has_histograms: bool) -> usize {
        MOMENTS + usize::from(has_histograms) * BINS
    }

    pub fn new(series: usize, has_histograms: bool) -> Self {
        let size = Self::record_size(has_histograms);
        Self { size, records: vec![0.0; series * size] }
    }

    /// Adds one value to each series. One that is not finite, as outside the region, is left out.
    pub fn add(&mut self, values: &[f64]) {
        let mut single = [0.0; MOMENTS + BINS];
        for (record, &value) in self.records.chunks_mut(self.size).zip(values).filter(|(_, value)| value.is_finite()) {
            single[..=MOMENTS].copy_from_slice(&[1.0, value, 0.0, 0.0, 0.0, value, value, 1.0]);
            merge(record, &single[..self.size]);
        }
    }

    pub fn merge(&mut self, other: &[f64]) {
        self.records
            .chunks_mut(self.size)
            .zip(other.chunks_exact(self.size))
            .for_each(|(own, other)| merge(own, other));
    }

    /// For each series: the mean, the unbiased variance, and the standard error of each. They are NaN without enough values.
    pub fn statistics(&self) -> [Vec<f64>; 4] {
        let of = |record: &[f64]| {
            let (n, variance) = (record[0], if record[0] > 1.0 { record[2] / (record[0] - 1.0) } else { f64::NAN });
            let fourth = record[4] / n - (n - 3.0) / (n - 1.0) * variance * variance;
            [if n > 0.0 { record[1] } else { f64::NAN }, variance, (variance / n).sqrt(), (fourth.abs() / n).sqrt()]
        };
        [0, 1, 2, 3].map(|which| self.records.chunks(self.size).map(|record| of(record)[which]).collect())
    }
}
