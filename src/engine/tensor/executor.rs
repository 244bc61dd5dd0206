//! Carries out [`Command`]s on a burn device. Each reads back once, at its end.

use super::layers::Layers;
use super::residuals::Residuals;
use super::{Accelerator, Answer, Command, Plan};
use crate::network::Layer;
use crate::optimizer::Adam;
use burn::tensor::{Device, Int, Tensor, TensorData};
use std::cell::RefCell;

pub(super) fn floats<const D: usize>(values: Vec<f32>, shape: [usize; D], device: &Device) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

pub(super) fn indices(values: Vec<i32>, device: &Device) -> Tensor<1, Int> {
    let shape = [values.len()];
    Tensor::from_data(TensorData::new(values, shape), device)
}

fn flat(tensor: Tensor<4>) -> Tensor<1> {
    tensor.flatten(0, 3)
}

/// Joins vectors, with no launch for a single one.
fn joined(mut parts: Vec<Tensor<1>>) -> Tensor<1> {
    if parts.len() == 1 { parts.remove(0) } else { Tensor::cat(parts, 0) }
}

#[derive(Default)]
struct Loaded {
    widths: Vec<usize>,
    chunks: Vec<(Layers, Residuals)>,
}

impl Loaded {
    fn new(Plan { widths, activation, chunks }: Plan, device: &Device) -> Self {
        let upload = |chunk| (Layers::new(&chunk, widths[0], activation, device), Residuals::new(chunk, device));
        Self { chunks: chunks.into_iter().map(upload).collect(), widths }
    }

    /// The gradient of the loss. The parts of the loss are added to `losses`, if it is wanted.
    fn gradient(&self, weights: &Tensor<1>, mut losses: Option<&mut Vec<Tensor<1>>>) -> Tensor<1> {
        let layer = |index: usize| {
            let layer = Layer::of(&self.widths, index);
            let parts =
                [(layer.matrix(), [1, 1, layer.outputs, layer.inputs]), (layer.biases(), [1, 1, 1, layer.outputs])];
            parts.map(|(range, shape)| weights.clone().slice(range).reshape(shape))
        };
        let plain: Vec<[Tensor<4>; 2]> = (0..self.widths.len() - 1).map(layer).collect();
        let of_chunk = |(network, residuals): &(Layers, Residuals)| {
            let layers: Vec<[Tensor<4>; 2]> =
                plain.iter().map(|pair| pair.clone().map(|part| part.autodiff().require_grad())).collect();
            let outputs = joined(network.forward(&layers).into_iter().map(flat).collect());
            let seeds = residuals.seeds(outputs.clone().inner(), losses.as_deref_mut());
            let mut gradients = (outputs * seeds.autodiff()).backward();
            let own = |part: &Tensor<4>| {
                flat(part.grad_remove(&mut gradients).unwrap_or_else(|| part.clone().inner().zeros_like()))
            };
            joined(layers.iter().flatten().map(own).collect())
        };
        self.chunks.iter().map(of_chunk).reduce(|sum, part| sum + part).unwrap_or_else(|| weights.zeros_like())
    }

    /// The state after the steps. `losses` gets the parts of the last one's loss.
    fn adam(&self, state: &[f32], rates: &[[f64; 2]], losses: &mut Vec<Tensor<1>>, device: &Device) -> Vec<Tensor<1>> {
        let count = state.len() / 3;
        let [mut weights, mut means, mut squares] =
            [0, 1, 2].map(|part| floats(state[part * count..][..count].into(), [count], device));
        for (step, &[rate, floor]) in rates.iter().enumerate() {
            let gradient = self.gradient(&weights, (step + 1 == rates.len()).then_some(&mut *losses));
            means = means.mul_scalar(Adam::DECAYS[0]) + gradient.clone();
            squares = squares.mul_scalar(Adam::DECAYS[1]) + gradient.clone() * gradient;
            weights = weights - means.clone().mul_scalar(rate) / squares.clone().sqrt().add_scalar(floor);
        }
        vec![weights, means, squares]
    }
}

pub struct Executor {
    device: Device,
    adapter: String,
    loaded: RefCell<Loaded>,
}

impl Executor {
    /// On burn's CPU backend, for tests.
    #[cfg(feature = "flex")]
    pub fn flex() -> Self {
        Self { device: Device::flex(), adapter: "burn's CPU backend".into(), loaded: RefCell::default() }
    }

    /// On the machine's fastest adapter, whatever that is. A process can do this once.
    #[cfg(feature = "gpu")]
    pub async fn wgpu() -> Result<Self, String> {
        let (device, burn_wgpu::WgpuSetup { adapter, .. }) =
            Device::wgpu_options().init_with_setup_async().await.map_err(|error| error.to_string())?;
        let info = adapter.get_info();
        Ok(Self {
            device,
            adapter: format!("{} ({:?}, {})", info.name, info.device_type, info.backend),
            loaded: RefCell::default(),
        })
    }
}

impl Accelerator for Executor {
    /// Whoever made the executor chose its device.
    fn open(&self, _: bool) -> Answer<'_, String> {
        Box::pin(async { Ok(self.adapter.clone()) })
    }

    fn execute(&self, command: Command) -> Answer<'_, Vec<f32>> {
        let mut losses = Vec::new();
        let mut parts = match command {
            Command::Load(plan) => {
                // The old plan's memory is freed first.
                self.loaded.take();
                self.loaded.replace(Loaded::new(plan, &self.device));
                return Box::pin(async { Ok(Vec::new()) });
            }
            Command::Gradient { weights } => {
                let count = weights.len();
                vec![self.loaded.borrow().gradient(&floats(weights, [count], &self.device), Some(&mut losses))]
            }
            Command::Adam { state, rates } => self.loaded.borrow().adam(&state, &rates, &mut losses, &self.device),
        };
        parts.extend(losses.into_iter().reduce(|sum, part| sum + part));
        Box::pin(async {
            let data = joined(parts).into_data_async().await.map_err(|error| error.to_string())?;
            Ok(data.iter::<f32>().collect())
        })
    }
}
