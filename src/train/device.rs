//! Decides whether Adam and L-BFGS run on an accelerator, and remembers how that went.

use crate::engine::tensor::{Accelerator, Command, Plan, Remote};
use crate::engine::{Engine, Term};
use crate::error::{ProblemError, Result};
use crate::network::Network;
use crate::settings::Device;
use std::cell::{Cell, OnceCell, RefCell};

/// `"auto"` takes an accelerator from this much work in a step, and in the whole job. A smaller step is outweighed by
/// its kernel launches, and a shorter job by the download and the shaders' compilation.
const WORTHWHILE: [f64; 2] = [5e8, 2e11];

pub struct Devices<'a> {
    asked: Device,
    accelerator: Option<&'a dyn Accelerator>,
    /// The adapter's name, or why there is none, once that was tried.
    opened: OnceCell<std::result::Result<String, String>>,
    failure: RefCell<Option<String>>,
    has_run: Cell<bool>,
}

impl<'a> Devices<'a> {
    /// Refuses `"webgpu"` if there is none.
    pub async fn new(asked: Device, accelerator: Option<&'a dyn Accelerator>) -> Result<Self> {
        let devices = Self {
            asked,
            accelerator,
            opened: OnceCell::new(),
            failure: RefCell::default(),
            has_run: Cell::new(false),
        };
        if asked == Device::Webgpu
            && let Err(lack) = devices.open().await
        {
            return Err(ProblemError::new(
                "device",
                format!("WebGPU is not available: {lack}. Use \"auto\" or \"cpu\"."),
            ));
        }
        Ok(devices)
    }

    async fn open(&self) -> &std::result::Result<String, String> {
        if let Some(opened) = self.opened.get() {
            return opened;
        }
        let opened = match self.accelerator {
            Some(accelerator) => accelerator.open(self.asked == Device::Auto).await,
            None => Err("this program has no accelerator".into()),
        };
        self.opened.get_or_init(|| opened)
    }

    /// Whether a job of `steps` that each take this work on the CPU goes to the accelerator.
    pub async fn take(&self, work: f64, steps: f64) -> bool {
        let is_wanted = match self.asked {
            Device::Cpu => false,
            Device::Auto => work >= WORTHWHILE[0] && work * steps >= WORTHWHILE[1],
            Device::Webgpu => true,
        };
        is_wanted && self.open().await.is_ok() && self.is_sound()
    }

    pub fn is_sound(&self) -> bool {
        self.failure.borrow().is_none()
    }

    pub async fn load(&self, network: &Network, terms: &[Term]) {
        if let Some(accelerator) = self.accelerator
            && let Err(cause) = accelerator.execute(Command::Load(Plan::new(network, terms))).await
        {
            self.failure.replace(Some(cause));
        }
    }

    /// The engine for the loaded terms, while the accelerator works.
    pub fn engine<E: Engine>(&self, backup: E) -> Option<Remote<'_, E>> {
        Some(Remote { accelerator: self.accelerator.filter(|_| self.is_sound())?, backup, failure: &self.failure })
    }

    /// Call this after a step that the accelerator was given.
    pub fn note_step(&self) {
        self.has_run.update(|has_run| has_run || self.is_sound());
    }

    /// The adapter, if it has done any training.
    pub fn adapter(&self) -> Option<String> {
        self.opened.get().filter(|_| self.has_run.get())?.clone().ok()
    }

    pub fn failure(&self) -> Option<String> {
        let explain = |cause: &String| {
            format!("WebGPU failed, so training went on with the CPU from the last good weights. The cause: {cause}")
        };
        self.failure.borrow().as_ref().map(explain)
    }
}
