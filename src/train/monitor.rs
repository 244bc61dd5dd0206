//! Counts work and iterations, and tells the caller how training is going.

use super::device::Devices;
use crate::engine::tensor::Accelerator;
use crate::engine::{Cpu, Crew, Duty, Pending, Team};
use crate::settings::{Device, Effort};
use crate::solution::{Form, Report, StopReason, TermResidual};
use serde::Serialize;
use std::cell::Cell;
use web_time::Instant;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "TrainingProgress"))]
pub struct Progress {
    pub iterations: usize,
    /// The share of the effort or of the optimizers' iterations that is spent. A run may stop early.
    pub fraction: f64,
    /// The work so far, in GFLOP.
    pub work: f64,
    /// What is being trained, and how.
    pub stage: String,
    /// The sum of the weighted terms, on fresh points.
    pub loss: f64,
    pub terms: Vec<TermResidual>,
}

/// Hears of each advance, and can ask for the solution so far.
pub type Observer<'a> = &'a dyn Fn(&Progress, &dyn Fn() -> (Form, Report));

/// What the program around a solve offers it.
#[derive(Clone, Copy, Default)]
pub struct Host<'a> {
    pub observer: Option<Observer<'a>>,
    /// For `device` in the settings to choose.
    pub accelerator: Option<&'a dyn Accelerator>,
    /// Awaited before each round.
    pub gate: Option<&'a dyn Fn() -> Pending<'static, ()>>,
    pub crew: Option<&'a dyn Crew>,
}

pub struct Monitor<'a> {
    pub effort: Effort,
    pub devices: Devices<'a>,
    rate: Cell<Option<f64>>,
    work: Cell<f64>,
    iterations: Cell<usize>,
    host: Host<'a>,
    /// Seconds spent at the gate.
    waited: Cell<f64>,
}

impl<'a> Monitor<'a> {
    pub fn new(effort: Effort, devices: Devices<'a>, host: Host<'a>) -> Self {
        Self {
            effort,
            devices,
            rate: Cell::new(None),
            work: Cell::new(0.0),
            iterations: Cell::new(0),
            host,
            waited: Cell::new(0.0),
        }
    }

    pub async fn pause(&self) {
        if let Some(gate) = self.host.gate {
            let clock = Instant::now();
            gate().await;
            self.waited.update(|all| all + clock.elapsed().as_secs_f64());
        }
    }

    pub fn waited(&self) -> f64 {
        self.waited.get()
    }

    /// Work is counted in floating-point operations of a matrix product. A laptop core does about 17e9 a second.
    pub fn budget(&self) -> f64 {
        match self.effort {
            Effort::Quick => 30e9,
            Effort::Standard => 230e9,
            Effort::Thorough => 1800e9,
        }
    }

    /// A scaled residual that is good enough, however much work it took.
    pub fn final_tolerance(&self) -> f64 {
        match self.effort {
            Effort::Quick => 1e-4,
            Effort::Standard => 1e-6,
            Effort::Thorough => 1e-8,
        }
    }

    /// The residual to stop at now. It is tighter early on: more digits are taken while they are cheap.
    pub fn tolerance(&self) -> f64 {
        self.final_tolerance() * (self.work() / self.budget()).powf(1.3).max(1e-3)
    }

    pub fn work(&self) -> f64 {
        self.work.get()
    }

    /// What an engine adds its work to.
    pub fn meter(&self) -> &Cell<f64> {
        &self.work
    }

    pub fn team<'b>(&'b self, cpu: Cpu<'b>, duty: Duty) -> Team<'b> {
        Team::new(cpu, duty, &self.work, self.host.crew)
    }

    pub fn charge(&self, work: f64) {
        self.work.update(|spent| spent + work);
    }

    fn iterations(&self) -> usize {
        self.iterations.get()
    }

    /// Counts a direct solve, which has no rate.
    pub fn count_solve(&self) {
        self.iterations.update(|all| all + 1);
    }

    /// Counts iterations that began at `clock`.
    pub fn count_iterations(&self, count: usize, clock: Instant) {
        self.iterations.update(|all| all + count);
        self.rate.update(|earlier| {
            Some(count as f64 / clock.elapsed().as_secs_f64()).filter(|rate| rate.is_normal()).or(earlier)
        });
    }

    /// A report of what has run so far, and where.
    pub fn report(&self, stop_reason: StopReason, loss: f64, terms: Vec<TermResidual>) -> Report {
        let (adapter, device_failure) = (self.devices.adapter(), self.devices.failure());
        let device = if adapter.is_some() { Device::Webgpu } else { Device::Cpu };
        Report {
            loss,
            terms,
            device,
            adapter,
            device_failure,
            steps_per_second: self.rate.get(),
            work: Some(self.work() / 1e9),
            ..Report::new(stop_reason, self.iterations())
        }
    }

    /// Reports to the observer. Without a `fraction`, it is the share of the budget spent.
    pub fn tell(
        &self,
        stage: String,
        fraction: Option<f64>,
        loss: f64,
        terms: Vec<TermResidual>,
        form: &dyn Fn() -> Form,
    ) {
        let Some(observer) = self.host.observer else { return };
        let fraction = fraction.unwrap_or(self.work() / self.budget()).min(1.0);
        let report = self.report(StopReason::Running, loss, terms.clone());
        observer(
            &Progress { iterations: self.iterations(), fraction, work: self.work() / 1e9, stage, loss, terms },
            &|| (form(), report.clone()),
        );
    }
}
