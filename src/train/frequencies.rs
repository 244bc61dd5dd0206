//! Grows a sine layer by the waves that would remove the most residual.
//!
//! A new neuron adds α cos(ω·x) + β sin(ω·x) to an unknown. The linearised operator turns those into two columns of
//! the Jacobian, and a frequency ω scores the squared length of the residual's projection on them. Only what
//! the columns add to the existing neurons' counts. A wave close to those adds little, but that little is often just
//! what is missing, and without this the layer fills up with needlessly fast waves.

use super::monitor::Monitor;
use crate::engine::Term;
use crate::formula::{Columns, Jet};
use crate::network::Network;

use crate::sampling::Stream;
use crate::vector::{add_scaled, dot, fold_pairs, ranking};
use wide::f64x4;

const CANDIDATES: usize = 750;
/// After each new neuron, this many of the best candidates are scored again.
const SHORTLIST: usize = 16;
const REFINEMENTS: usize = 16;
/// Residuals that are scored on, unless the layer's size calls for more.
const ROWS: usize = 1500;
/// A wave whose new part is a smaller share than this, in squares, would need too large a weight.
const NOVELTY: f64 = 1e-4;

/// One term, linearised about the network.
struct Part {
    /// The points' coordinates in [−1, 1], one column per input, padded to whole vectors.
    inputs: Columns,
    is_paired: bool,
    /// The row, the jet and the weighted slope of each partial.
    slopes: Vec<(usize, Jet, Vec<f64>)>,
    rows: usize,
}

struct Scorer<'a> {
    network: &'a Network,
    parts: Vec<Part>,
    /// Part by part, then row by row.
    residuals: Vec<f64>,
    /// Orthonormal, spanning the images of the neurons so far. The residuals are orthogonal to it.
    basis: Columns,
    work: f64,
}

/// What one wave can do for the residual.
#[derive(Clone)]
struct Fit {
    frequency: Vec<f64>,
    gain: f64,
    /// The phase φ of the best sin(ω·x + φ), for the unknown that gains most.
    phase: f64,
}

impl<'a> Scorer<'a> {
    fn new(network: &'a Network, terms: &[Term]) -> Self {
        let (mut parts, mut residuals) = (Vec::new(), Vec::new());
        let wanted = ROWS.max(8 * network.hidden()[0] * network.scales.len());
        let share = wanted as f64 / terms.iter().map(Term::entries).sum::<usize>() as f64;
        for term in terms {
            let count = term
                .points
                .len()
                .min((share * term.points.len() as f64).ceil().max(32.0) as usize)
                .next_multiple_of(term.rule.stride());
            let factor = (term.points.len() as f64 / count as f64).sqrt();
            // Padding repeats points with no weight.
            let chosen =
                (0..count.next_multiple_of(4)).map(|index| (index % count, if index < count { factor } else { 0.0 }));
            let term = term.select(&chosen.collect::<Vec<_>>());
            let (operator, is_paired) = (&term.rule.operator, term.rule.stride() == 2);
            let mut values = term.linearize(network);
            term.weigh(&mut values.residuals);
            residuals.extend(values.residuals.concat());
            let weighted =
                |row: usize, column: &Vec<f64>| column.iter().zip(&term.weights[row]).map(|(a, b)| a * b).collect();
            let slopes = operator
                .partials
                .iter()
                .zip(&values.partials)
                .map(|(&(row, jet), column)| (row, operator.jets[jet], weighted(row, column)));
            let input = |&axis: &usize| {
                term.points.iter().map(|point| network.domain.normalize(axis, point.at[axis])).collect()
            };
            parts.push(Part {
                inputs: network.domain.axes.iter().map(input).collect(),
                is_paired,
                slopes: slopes.collect(),
                rows: operator.rows,
            });
        }
        let mut scorer = Self { network, parts, residuals, basis: Columns::new(), work: 0.0 };
        (0..network.hidden()[0]).for_each(|neuron| scorer.admit(&network.weights[network.layer(0).row(neuron)]));
        scorer
    }

    /// Counts a wave among the neurons.
    fn admit(&mut self, frequency: &[f64]) {
        for mut image in self.images(frequency).into_iter().flatten() {
            let whole = dot(&image, &image);
            for unit in &self.basis {
                let overlap = dot(unit, &image);
                add_scaled(&mut image, -overlap, unit);
            }
            self.work += (10 * self.basis.len() * image.len()) as f64;
            let new = dot(&image, &image);
            if new > 1e-4 * NOVELTY * whole {
                image.iter_mut().for_each(|value| *value /= new.sqrt());
                let overlap = dot(&image, &self.residuals);
                add_scaled(&mut self.residuals, -overlap, &image);
                self.basis.push(image);
            }
        }
    }

    /// For each unknown, the images of cos(ω·x) and sin(ω·x).
    fn images(&self, frequency: &[f64]) -> Vec<[Vec<f64>; 2]> {
        let domain = &self.network.domain;
        let mut wavenumber = [0.0; 4];
        domain.axes.iter().zip(frequency).for_each(|(&axis, own)| wavenumber[axis] = 2.0 * own / domain.width(axis));
        let mut images = vec![[(); 2].map(|()| vec![0.0; self.residuals.len()]); self.network.scales.len()];
        let mut start = 0;
        for part in &self.parts {
            let count = part.inputs[0].len();
            let (mut sines, mut cosines) = (vec![0.0; count], vec![0.0; count]);
            part.inputs.iter().zip(frequency).for_each(|(input, &own)| add_scaled(&mut sines, own, input));
            for (sine, cosine) in sines.as_chunks_mut::<4>().0.iter_mut().zip(cosines.as_chunks_mut::<4>().0) {
                let pair = f64x4::from(*sine).sin_cos();
                (*sine, *cosine) = (pair.0.into(), pair.1.into());
            }
            for (row, jet, slopes) in &part.slopes {
                let factor: f64 = jet.order.axes().map(|axis| wavenumber[axis]).product();
                let derivatives = match jet.order.total() {
                    0 => [(factor, &cosines), (factor, &sines)],
                    1 => [(-factor, &sines), (factor, &cosines)],
                    _ => [(-factor, &cosines), (-factor, &sines)],
                };
                for (image, (factor, wave)) in images[jet.unknown].iter_mut().zip(derivatives) {
                    let sums = image[start + row * count..].iter_mut();
                    sums.zip(slopes.iter().zip(wave)).for_each(|(sum, (slope, wave))| *sum += factor * slope * wave);
                }
            }
            let end = start + part.rows * count;
            images.iter_mut().flatten().filter(|_| part.is_paired).for_each(|image| fold_pairs(&mut image[start..end]));
            start = end;
        }
        images
    }

    fn fit(&mut self, frequency: Vec<f64>) -> Fit {
        self.work += (self.residuals.len() * (200 + 8 * self.basis.len() * self.network.scales.len())) as f64;
        let (mut gain, mut largest, mut phase) = (0.0, 0.0, 0.0);
        for [cosine, sine] in self.images(&frequency) {
            let (mut cc, mut cs, mut ss) = (dot(&cosine, &cosine), dot(&cosine, &sine), dot(&sine, &sine));
            let ridge = NOVELTY * (cc + ss);
            for unit in &self.basis {
                let (c, s) = (dot(unit, &cosine), dot(unit, &sine));
                (cc, cs, ss) = (cc - c * c, cs - c * s, ss - s * s);
            }
            let (cr, sr) = (dot(&cosine, &self.residuals), dot(&sine, &self.residuals));

            let determinant = (cc + ridge) * (ss + ridge) - cs * cs;
            let (alpha, beta) =
                (((ss + ridge) * cr - cs * sr) / determinant, ((cc + ridge) * sr - cs * cr) / determinant);
            let own = alpha * cr + beta * sr;
            gain += own.max(0.0);
            if own > largest {
                (largest, phase) = (own, alpha.atan2(beta));
            }
        }
        Fit { frequency, gain, phase }
    }
}

/// `network`, which has one sine layer, with `count` more neurons. `expected` is the solution's typical frequency along
/// each input. The new neurons' output weights are 0, so the function is unchanged.
pub fn grow(
    network: &Network,
    terms: &[Term],
    count: usize,
    expected: &[f64],
    monitor: &Monitor,
    stream: &mut Stream,
) -> Network {
    let mut scorer = Scorer::new(network, terms);
    let (first, old) = (network.layer(0), network.hidden()[0]);
    let widest = [600.0, 100.0, 30.0, 16.0][first.inputs - 1];
    let (mut tried, mut losses) = (Vec::new(), Vec::new());
    for index in 0..CANDIDATES {
        // A third each: near the expected frequencies, near a neuron's own, and anywhere on a logarithmic scale.
        let neighbour = &network.weights[first.row(stream.word() as usize % old)];
        let along = |(&expected, &own): (&f64, &f64)| match index % 3 {
            0 => 2.5 * (expected + 1.0) * stream.signed(),
            1 => own + 3.0 * stream.normal(),
            _ => (0.5 * (2.0 * f64::max(widest, 4.0 * expected)).powf(stream.uniform())).copysign(stream.signed()),
        };
        let fit = scorer.fit(expected.iter().zip(neighbour).map(along).collect());
        losses.push(-fit.gain);
        tried.push(fit.frequency);
    }

    let mut grown = network.widened(&[old + count], expected, stream);
    let layer = grown.layer(0);
    for neuron in old..old + count {
        // Gains only fall as neurons are added, so a stale score is a fair reason to look again.
        for &index in &ranking(&losses)[..SHORTLIST] {
            losses[index] = -scorer.fit(tried[index].clone()).gain;
        }
        let mut best = scorer.fit(tried[ranking(&losses)[0]].clone());
        for attempt in 0..REFINEMENTS {
            let radius = 1.5 * 0.85f64.powi(attempt as i32);
            let nearby = scorer.fit(best.frequency.iter().map(|own| own + radius * stream.normal()).collect());
            best = if nearby.gain > best.gain { nearby } else { best };
        }
        scorer.admit(&best.frequency);
        grown.weights[layer.row(neuron)].copy_from_slice(&best.frequency);
        grown.weights[layer.biases().start + neuron] = best.phase;
    }
    monitor.charge(scorer.work);
    grown
}
