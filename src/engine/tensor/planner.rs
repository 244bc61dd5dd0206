//! Restates terms as a [`Plan`] that needs few kernel launches.
//!
//! Terms share a pass through the network where they can. Linear ones become one sparse matrix, worked out in f64, so
//! that offsets and units cost no f32 accuracy. Other tapes run with equal operations of equal depth done together.

use super::plan::{Chunk, Formula, Plan, Sparse};
use crate::engine::{Coupling, Term};
use crate::formula::{Jet, Operation};
use crate::network::{Channels, Network};
use crate::problem::Input;

/// The most values in one tensor: half of WebGPU's default limit on a binding.
const LARGEST_TENSOR: usize = 1 << 24;
/// The most neurons times channels times points in a chunk. The backward pass keeps a few copies of each.
const LARGEST_PASS: usize = 1 << 25;
/// A weight's gradient sums over all points. In batches, that long sum is shared out among the device's cores.
const BATCH: usize = 256;

/// A row's column and factor.
type Entries = Vec<(usize, f64)>;

impl Plan {
    pub fn new(network: &Network, terms: &[Term]) -> Self {
        Self::in_chunks_of(network, terms, usize::MAX)
    }

    /// With at most `points` in a chunk, or fewer if the device's limits call for it.
    pub fn in_chunks_of(network: &Network, terms: &[Term], points: usize) -> Self {
        let mut passes: Vec<(Channels, Vec<&Term>)> = Vec::new();
        for term in terms {
            let own = term.channels(&network.domain);
            match passes
                .iter_mut()
                .find(|(host, _)| own.seconds.is_empty() && own.firsts.iter().all(|axis| host.firsts.contains(axis)))
            {
                Some((_, members)) => members.push(term),
                None => passes.push((own, vec![term])),
            }
        }
        let (widest, mut chunks) = (network.widths.iter().copied().max().unwrap_or(1), Vec::new());
        for (channels, members) in passes {
            let per_term = |term: &&Term| {
                term.rule
                    .operator
                    .state
                    .registers()
                    .len()
                    .max(2 * term.rule.operator.rows * term.rule.operator.jets.len().min(40))
            };
            let largest = members.iter().map(per_term).fold(widest * (channels.count() + 4), usize::max);
            let most = (LARGEST_TENSOR / largest)
                .min(LARGEST_PASS / channels.count() / network.widths.iter().sum::<usize>())
                .min(points)
                .max(2);
            let total: usize = members.iter().map(|term| term.points.len()).sum();
            let (size, mut parts, mut filled) = (total.div_ceil(total.div_ceil(most).max(1)), Vec::new(), 0);
            for term in members {
                let mut start = 0;
                while start < term.points.len() {
                    let end = term.points.len().min(start + (size - filled).next_multiple_of(term.rule.stride()));
                    parts.push(term.select(&(start..end).map(|index| (index, 1.0)).collect::<Vec<_>>()));
                    (filled, start) = (filled + end - start, end);
                    if filled >= size {
                        chunks.push(chunk(network, &channels, &std::mem::take(&mut parts), BATCH.max(widest)));
                        filled = 0;
                    }
                }
            }
            chunks.extend((filled > 0).then(|| chunk(network, &channels, &parts, BATCH.max(widest))));
        }
        Self { widths: network.widths.clone(), activation: network.activation, chunks }
    }
}

fn sparse(rows: &[Entries]) -> Sparse {
    let width = rows.iter().map(Vec::len).fold(1, usize::max);
    let entries = (0..width).flat_map(|slot| rows.iter().map(move |row| row.get(slot).copied().unwrap_or_default()));
    let (columns, factors) = entries.map(|(column, factor)| (column as i32, factor as f32)).unzip();
    Sparse { width, columns, factors }
}

fn chunk(network: &Network, channels: &Channels, parts: &[Term], batch: usize) -> Chunk {
    let (domain, outputs) = (&network.domain, network.scales.len());
    let mut inputs: Vec<f32> = Vec::new();
    for point in parts.iter().flat_map(|part| &part.points) {
        inputs.extend(domain.axes.iter().map(|&axis| domain.normalize(axis, point.at[axis]) as f32));
    }
    let count = (inputs.len() / domain.axes.len()).next_multiple_of(batch);
    inputs.resize(count * domain.axes.len(), 0.0);
    let offset_of = |jet: Jet| if jet.is_value() { network.scales[jet.unknown].offset } else { 0.0 };
    let (mut linear, mut jets, mut formulas, mut first) = (Vec::<(Entries, f64)>::new(), Vec::new(), Vec::new(), 0);
    for part in parts {
        let (operator, own, points) = (&part.rule.operator, part.channels(domain), part.points.len());
        // A guest in this pass has no second derivatives, and its first ones may have other numbers here.
        let shared = |channel: usize| match own.firsts.get(channel.wrapping_sub(1)) {
            Some(axis) => 1 + channels.firsts.partition_point(|other| other < axis),
            None => channel,
        };
        let entry = |jet: usize, point: usize| {
            let ((channel, factor), unknown) = (own.of_jet[jet]?, operator.jets[jet].unknown);
            Some(((shared(channel) * count + first + point) * outputs + unknown, factor * network.scales[unknown].size))
        };
        if operator.is_linear && !matches!(part.rule.coupling, Coupling::Mixed(_)) {
            let (mut state, start) = (part.linearize(&offset_of), linear.len());
            part.weigh(&mut state.residuals);
            linear.extend(state.residuals.iter().flatten().map(|&offset| (Vec::new(), offset)));
            for (&(row, jet), slopes) in operator.partials.iter().zip(&state.partials) {
                for (point, slope) in slopes.iter().enumerate() {
                    let leader = point - point % part.rule.stride();
                    let weight =
                        slope * if point == leader { part.weights[row][leader] } else { -part.weights[row][leader] };
                    linear[start + row * points + leader]
                        .0
                        .extend(entry(jet, point).map(|(column, factor)| (column, weight * factor)));
                }
            }
        } else {
            for (index, &jet) in operator.jets.iter().enumerate() {
                jets.extend((0..points).map(|point| (Vec::from_iter(entry(index, point)), offset_of(jet))));
            }
            formulas.push(formula(part));
        }
        first += points;
    }
    let linear_rows = linear.len();
    let (rows, offsets): (Vec<Entries>, Vec<f32>) =
        linear.into_iter().chain(jets).map(|(row, offset)| (row, offset as f32)).unzip();
    let mut transposed = vec![Entries::new(); channels.count() * count * outputs];
    for (index, row) in rows.iter().enumerate() {
        row.iter().for_each(|&(column, factor)| transposed[column].push((index, factor)));
    }
    let firsts = channels.firsts.iter().map(|&axis| domain.axes.partition_point(|&other| other < axis)).collect();
    Chunk {
        inputs,
        batch,
        firsts,
        seconds: channels.seconds.clone(),
        gather: sparse(&rows),
        offsets,
        scatter: sparse(&transposed),
        linear_rows,
        formulas,
    }
}

fn formula(term: &Term) -> Formula {
    let (operator, points) = (&term.rule.operator, term.points.len());
    let (tape, jets, mut fixed) = (&operator.state, operator.jets.len(), Vec::new());
    // Where each of the tape's registers is here, once it has a value.
    let mut places: Vec<Option<i32>> = Vec::new();
    let mut keep = |values: &[f64]| {
        fixed.extend(values.iter().map(|&value| value as f32));
        Some((jets + fixed.len() / points - 1) as i32)
    };
    for input in &operator.inputs {
        places.push(match *input {
            Input::Jet(index) => Some(index as i32),
            Input::Coefficient(index) => keep(&term.coefficients[index]),
        });
    }
    places.extend(tape.constants.iter().map(|&constant| keep(&vec![constant; points])));
    let (first, mut next) = (places.len(), (jets + fixed.len() / points) as i32);
    places.resize(first + tape.steps.len(), None);
    let mut rounds: Vec<(Operation, Vec<Vec<i32>>)> = Vec::new();
    // The earliest step that is left is always ready, and takes with it every ready step of its kind.
    while let Some(earliest) = places.iter().position(Option::is_none) {
        let (operation, known) = (tape.steps[earliest - first].0, places.clone());
        let mut operands = vec![Vec::new(); operation.arity()];
        for (place, (own, registers)) in places[first..].iter_mut().zip(&tape.steps) {
            if place.is_none() && *own == operation && registers.iter().all(|&register| known[register].is_some()) {
                operands.iter_mut().zip(registers).for_each(|(list, &register)| list.extend(known[register]));
                (*place, next) = (Some(next), next + 1);
            }
        }
        rounds.push((operation, operands));
    }
    let mut outputs: Vec<i32> = tape.outputs.iter().filter_map(|&register| places[register]).collect();
    let registers = outputs.split_off(operator.rows);
    let (of_output, of_jet) = operator.partials.iter().map(|&(output, jet)| (output as i32, jet as i32)).unzip();
    let mixing = match &term.rule.coupling {
        Coupling::Mixed(matrix) => Some(matrix.iter().flatten().map(|&entry| entry as f32).collect()),
        _ => None,
    };
    let weights = term.weights.iter().flatten().map(|&weight| weight as f32).collect();
    Formula { jets, points, fixed, rounds, outputs, mixing, weights, partials: [registers, of_output, of_jet] }
}
