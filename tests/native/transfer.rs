use crate::*;
use pinnlab::solution::Form;
use std::rc::Rc;

fn tune(source: Value, settings: Value, from: &Rc<Solution>) -> Result<Solution> {
    let settings = Settings { from: Some(from.clone()), ..Settings::from_json(&settings.to_string())? };
    pollster::block_on(pinnlab::train::solve(problem(source).into(), &settings, Default::default()))
}

fn layer(width: f64) -> Value {
    json!({
        "domain": { "x": [-1, 1] }, "define": { "w": width }, "unknowns": ["u"], "equations": ["w^2*u_xx = 2u*(u^2 - 1)"],
        "conditions": [{ "on": "boundary", "holds": "u = tanh(x/w)" }], "exact": { "u": "tanh(x/w)" },
    })
}

fn weights(solution: &Solution) -> &[f64] {
    let Form::Networks(all) = &solution.form else { panic!("not a network") };
    &all[0].weights
}

#[test]
fn a_warm_start_beats_a_cold_one_where_the_answer_changes() {
    let first = solve(layer(0.5), json!({ "network": { "layers": [6, 6] }, "effort": "quick" })).into();
    let few = json!({ "network": { "layers": [6, 6] }, "optimizers": [{ "kind": "gauss-newton", "iterations": 5 }] });
    let [warm, cold] =
        [tune(layer(0.55), few.clone(), &first).unwrap(), solve(layer(0.55), few)].map(|own| own.report.error.unwrap());
    assert!(warm < 0.1 * cold, "{warm} against {cold}");
    assert_accurate(&tune(layer(0.55), quick(), &first).unwrap(), 1e-4);
}

#[test]
fn a_misleading_start_does_no_harm() {
    let mut other = stored("darcy-2d");
    other["exact"]["h"] = "3 + cos(x/2 - 1.7y)".into();
    assert_accurate(&tune(other, json!({}), &solve(stored("darcy-2d"), quick()).into()).unwrap(), 1e-5);
}

#[test]
fn frozen_layers_keep_their_weights_and_adam_starts_slower() {
    let first = solve(layer(0.5), json!({ "network": { "layers": [6, 6] }, "effort": "quick" })).into();
    for optimizers in
        [json!([{ "kind": "adam", "iterations": 20 }, { "kind": "lbfgs", "iterations": 20 }]), Value::Null]
    {
        let tuned =
            tune(layer(0.55), json!({ "frozen": 1, "optimizers": optimizers, "effort": "quick" }), &first).unwrap();
        assert_eq!(weights(&tuned)[..12], weights(&first)[..12]);
        assert_ne!(weights(&tuned)[12..54], weights(&first)[12..54]);
        assert!(tuned.report.settings.optimizers.is_none_or(|all| all[0].rate == Some(1e-4)));
    }
}

#[test]
fn steps_hand_on_their_plan() {
    let first: Rc<Solution> = solve(stored("breather"), json!({ "method": "runge-kutta", "effort": "quick" })).into();
    let mut other = stored("breather");
    other["define"]["omega"] = 0.55.into();
    let tuned = tune(other, quick(), &first).unwrap();
    assert!(matches!(tuned.form, Form::Steps(_)));
    assert_accurate(&tuned, 1e-3);
}

#[test]
fn patches_hand_on_their_mesh() {
    let first: Rc<Solution> = solve(stored("aquifer-2d"), json!({})).into();
    let mut other = stored("aquifer-2d");
    other["fields"]["K"]["seed"] = 8.into();
    let tuned = tune(other, json!({}), &first).unwrap().report;
    assert!(tuned.iterations < first.report.iterations && tuned.change.unwrap() < 1e-4);
}

#[test]
fn a_network_that_does_not_fit_is_refused_with_the_reason() {
    let first = solve(stored("darcy-2d"), quick()).into();
    for (source, settings, words) in [
        (stored("wave"), json!({}), "a function of x, y, and this problem is in x, t"),
        (stored("kovasznay"), json!({}), "1 unknowns, and this problem has 3"),
        (stored("aquifer-2d"), json!({}), "energy method"),
        (stored("darcy-2d"), json!({ "network": { "layers": [5, 5] } }), "asks for another"),
        (stored("darcy-2d"), json!({ "frozen": 4 }), "4 cannot be frozen"),
    ] {
        let error = tune(source, settings, &first).unwrap_err();
        assert!(error.message.contains(words), "{error}");
    }
}
