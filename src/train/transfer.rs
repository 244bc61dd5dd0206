//! Starting from an earlier solution.

use super::patches::Choice;
use crate::error::{ProblemError, Result, require};
use crate::formula::AXIS_NAMES;
use crate::network::Network;
use crate::problem::Problem;
use crate::settings::{Device, Method, Settings};
use crate::solution::Form;

fn takes_steps(settings: &Settings) -> bool {
    matches!(settings.method, None | Some(Method::Auto | Method::RungeKutta))
        && settings.frozen.is_none()
        && settings.optimizers.is_none()
        && settings.device != Some(Device::Webgpu)
}

/// The network in `from`, if it is one network, laid over this problem's domain. Refuses one that does not fit.
pub fn start(problem: &Problem, settings: &Settings, choice: Choice) -> Result<Option<Network>> {
    let Some(from) = &settings.from else {
        require!(settings.frozen.is_none(), "frozen", "Only layers that come with \"from\" can be frozen.");
        return Ok(None);
    };
    let names = |own: &Problem| own.domain.axes.iter().map(|&axis| AXIS_NAMES[axis]).collect::<Vec<_>>().join(", ");
    let (old, new) = (names(&from.problem), names(problem));
    require!(old == new, "from", "That solution is a function of {old}, and this problem is in {new}.");
    let (old, new) = (from.problem.unknowns.len(), problem.unknowns.len());
    require!(old == new, "from", "That solution has {old} unknowns, and this problem has {new}.");
    let refuse = |reason: &str| Err(ProblemError::new("from", format!("{reason} Leave \"from\" out.")));
    let network = match (&from.form, choice == Choice::Always) {
        (Form::Patches(_), _) if choice != Choice::Never && settings.frozen.is_none() => return Ok(None),
        (Form::Patches(_), _) => {
            return refuse("That solution is patches, which fit only the energy method and freeze nothing.");
        }
        (_, true) => return refuse("This problem takes the energy method, which cannot start from that solution."),
        (Form::Networks(all), _) if all.len() == 1 => &all[0],
        (Form::Steps(_), _) if takes_steps(settings) => return Ok(None),
        (Form::Steps(_), _) => {
            return refuse("That solution is Runge–Kutta steps, which fit only the default form of that method.");
        }
        (Form::Networks(_), _) => {
            return refuse("That solution is several networks, one after another in time.");
        }
        _ => return refuse("That solution is by finite differences, and has no network."),
    };
    require!(
        settings.method != Some(Method::RungeKutta),
        "from",
        "Runge–Kutta steps cannot start from a network of space and time."
    );
    let (layers, activation) = (network.hidden(), network.activation);
    require!(
        settings.layers().is_none_or(|own| own == layers) && settings.activation().is_none_or(|own| own == activation),
        "from",
        "That network has layers {layers:?} of {}, and \"network\" asks for another.",
        serde_json::json!(activation)
    );
    let frozen = settings.frozen.unwrap_or(0);
    require!(
        frozen <= layers.len(),
        "frozen",
        "That network has {} hidden layers, so {frozen} cannot be frozen.",
        layers.len()
    );
    require!(
        frozen == 0 || settings.device != Some(Device::Webgpu),
        "frozen",
        "Frozen layers train on the CPU. Use \"auto\" or \"cpu\"."
    );
    Ok(Some(Network { domain: problem.domain.clone(), ..network.clone() }))
}
