//! A solution as one safetensors file. The numbers are f64 tensors, and the rest is JSON in the metadata.

use super::{Form, Solution, Stages};
use crate::error::{ProblemError, Result, require, require_bytes};
use crate::formula::AXIS_NAMES;
use crate::network::{Network, weight_count};
use crate::problem::{DivergenceForm, FORMAT, Problem};
use crate::sampling::Mesh;
use crate::{json, limits};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde_json::json;

/// A tensor's name and shape. A store's numbers are its tensors, one after another.
type Layout = Vec<(String, Vec<usize>)>;

fn damaged(cause: impl std::fmt::Display) -> ProblemError {
    ProblemError::new("file", format!("This is not a pinnlab model, or it is damaged or cut short ({cause})."))
}

fn read(tensor: &TensorView) -> Vec<f64> {
    tensor.data().as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect()
}

fn network_layout(network: &Network, prefix: &str) -> Layout {
    let tensors = network.layers().enumerate().flat_map(|(index, layer)| {
        [("weight", vec![layer.outputs, layer.inputs]), ("bias", vec![layer.outputs])]
            .map(|(kind, shape)| (format!("{prefix}.layer{index}.{kind}"), shape))
    });
    tensors.collect()
}

impl Mesh {
    fn stores(&mut self) -> Vec<(Layout, &mut Vec<f64>)> {
        let lines = self.lines.iter_mut().zip(self.shape).zip(AXIS_NAMES);
        lines.map(|((line, cells), name)| (vec![(format!("lines.{name}"), vec![cells + 1])], line)).collect()
    }

    fn fits(&self, problem: &Problem) -> bool {
        let cells = self.shape.iter().fold(1, |all, count| count.saturating_mul(all));
        self.axes == problem.domain.axes
            && !problem.domain.has_time()
            && problem.unknowns.len() == 1
            && (1..=limits::CELLS).contains(&cells)
    }
}

impl Form {
    /// Each vector of numbers in the form, with its layout.
    fn stores(&mut self, unknowns: usize) -> Vec<(Layout, &mut Vec<f64>)> {
        match self {
            Self::Networks(windows) => {
                let windows = windows.iter_mut().enumerate();
                windows
                    .map(|(index, network)| (network_layout(network, &format!("window{index}")), &mut network.weights))
                    .collect()
            }
            Self::Steps(steps) => {
                let steps = steps.iter_mut().enumerate();
                steps
                    .map(|(index, step)| {
                        (network_layout(&step.network, &format!("step{index}")), &mut step.network.weights)
                    })
                    .collect()
            }
            Self::Patches(patches) => {
                let (homes, weights) = (vec![patches.networks, 4], vec![patches.networks, patches.size()]);
                let mut stores = patches.mesh.stores();
                stores.push((vec![("homes".into(), homes)], &mut patches.homes));
                stores.push((vec![("weights".into(), weights)], &mut patches.weights));
                stores
            }
            Self::Cells(cells) => {
                let shape = cells.mesh.shape.into_iter().rev().chain([cells.per_cell()]).collect();
                let mut stores = cells.mesh.stores();
                stores.push((vec![("values".into(), shape)], &mut cells.values));
                stores
            }
            Self::Grid(grid) => {
                let shape = [unknowns].into_iter().chain(grid.shape.into_iter().rev()).collect();
                vec![(vec![("values".into(), shape)], &mut grid.values)]
            }
        }
    }

    /// Whether evaluating this form for `problem` stays within its own arrays and the limits.
    fn fits(&self, problem: &Problem) -> bool {
        match self {
            Self::Networks(windows) => {
                let fits = |network: &Network| {
                    network.domain.axes == problem.domain.axes && network.is_consistent(problem.unknowns.len())
                };
                !windows.is_empty() && windows.iter().all(fits)
            }
            Self::Steps(steps) => {
                let fits = |step: &Stages| {
                    (1..=limits::STAGES).contains(&step.stages)
                        && step.orders.len() == problem.unknowns.len()
                        && step.orders.iter().all(|order| (1..=2).contains(order))
                        && step.network.domain.axes == problem.domain.space_axes()
                        && step.network.is_consistent(step.first_output(step.orders.len(), 0))
                };
                !steps.is_empty() && steps.iter().all(fits)
            }
            Self::Patches(patches) => patches.mesh.fits(problem) && patches.window.is_consistent(),
            Self::Cells(cells) => cells.mesh.fits(problem),
            Self::Grid(grid) => grid.shape.iter().all(|&count| count > 0) && (2..=4).contains(&grid.reach),
        }
    }
}

impl Network {
    fn is_consistent(&self, outputs: usize) -> bool {
        (3..=limits::LAYERS + 2).contains(&self.widths.len())
            && self.widths.iter().all(|width| (1..=limits::LAYER_WIDTH).contains(width))
            && weight_count(&self.widths) <= limits::WEIGHTS
            && [self.widths[0], self.last_layer().outputs, self.scales.len()]
                == [self.domain.axes.len(), outputs, outputs]
    }
}

impl Solution {
    /// One safetensors file with the weights, the problem and the report.
    pub fn save(&mut self) -> Result<Vec<u8>> {
        let metadata = [
            ("format", &json!(FORMAT)),
            ("problem", &self.problem.source),
            ("form", &json!(self.form)),
            ("report", &json!(self.report)),
        ];
        let metadata = metadata.into_iter().map(|(key, value)| (key.into(), value.to_string())).collect();
        let mut parts = vec![("points".to_string(), vec![self.points.len(), 4], self.points.as_flattened())];
        for (layout, numbers) in self.form.stores(self.problem.unknowns.len()) {
            let mut rest = &numbers[..];
            for (name, shape) in layout {
                let own = rest.split_off(..shape.iter().product()).unwrap_or_default();
                parts.push((name, shape, own));
            }
        }
        let view = |(name, shape, numbers)| {
            Ok((name, TensorView::new(Dtype::F64, shape, bytemuck::cast_slice(numbers)).map_err(damaged)?))
        };
        safetensors::serialize(parts.into_iter().map(view).collect::<Result<Vec<_>>>()?, Some(metadata))
            .map_err(damaged)
    }

    /// Opens what [`Self::save`] wrote, here or in JavaScript.
    pub fn load(bytes: &[u8]) -> Result<Self> {
        require_bytes(bytes.len(), limits::MODEL_BYTES, "file")?;
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let entry = |key: &str| {
            header.metadata().as_ref().and_then(|all| all.get(key)).ok_or_else(|| damaged(format!("it has no {key}")))
        };
        let format: u32 = entry("format")?.parse().map_err(damaged)?;
        require!(format <= FORMAT, "file", "Format {format} needs a newer pinnlab. This one reads format {FORMAT}.");
        let problem = Problem::from_json(entry("problem")?)?;
        let report = json::from_text(entry("report")?, "report").map_err(damaged)?;
        let mut form: Form = json::from_text(entry("form")?, "form").map_err(damaged)?;
        if !form.fits(&problem) {
            return Err(damaged("its solution does not fit its problem"));
        }
        let tensors = SafeTensors::deserialize(bytes).map_err(damaged)?;
        for (layout, numbers) in form.stores(problem.unknowns.len()) {
            for (name, shape) in layout {
                let tensor = tensors.tensor(&name).map_err(damaged)?;
                if tensor.dtype() != Dtype::F64 || tensor.shape() != shape {
                    return Err(damaged(format!("{name} should be F64 of shape {shape:?}")));
                }
                numbers.extend(read(&tensor));
            }
        }
        let divergence =
            || DivergenceForm::of(&problem).ok_or_else(|| damaged("its solution does not fit its problem"));
        match &mut form {
            Form::Patches(patches) => patches.levels = problem.seams(&divergence()?)?.curved_levels(),
            Form::Cells(cells) => cells.conductivities = Some(divergence()?.conductivity_program(&problem)),
            _ => {}
        }
        let points = read(&tensors.tensor("points").map_err(damaged)?).as_chunks().0.into();
        Ok(Self { problem: problem.into(), form, report, points })
    }
}
