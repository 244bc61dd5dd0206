use crate::*;
use pinnlab::check::{Verdict, check};
use pinnlab::solution::Form;
use pinnlab::tableau::Tableau;

fn stepping(extra: Value) -> Value {
    with(json!({ "method": "runge-kutta" }), extra)
}

#[test]
fn two_stages_give_the_textbook_tableau() {
    let (tableau, shift) = (Tableau::new(2), 3f64.sqrt() / 6.0);
    assert_close(&tableau.c, &[0.5 - shift, 0.5 + shift, 1.0], 1e-15);
    let entries: Vec<f64> = (0..6).map(|index| tableau.a[(index / 2, index % 2)]).collect();
    assert_close(&entries, &[0.25, 0.25 - shift, 0.25 + shift, 0.25, 0.5, 0.5], 1e-15);
}

/// Butcher's B(2q), C(q) and D(q) together give order 2q.
#[test]
fn tableaux_satisfy_the_gauss_order_conditions() {
    for q in [1, 3, 32, 100] {
        let Tableau { a, c } = Tableau::new(q);
        let sum = |term: &dyn Fn(usize) -> f64| (0..q).map(term).sum::<f64>();
        for k in 1..=2 * q as i32 {
            assert!(
                (f64::from(k) * sum(&|j| a[(q, j)] * c[j].powi(k - 1)) - 1.0).abs() < 1e-12,
                "B at q = {q}, k = {k}"
            );
        }
        for (i, k) in (0..q).flat_map(|i| (1..=q as i32).map(move |k| (i, k))) {
            assert!(
                (sum(&|j| a[(i, j)] * c[j].powi(k - 1)) - c[i].powi(k) / f64::from(k)).abs() < 1e-14,
                "C at q = {q}"
            );
            let wanted = a[(q, i)] * (1.0 - c[i].powi(k)) / f64::from(k);
            assert!((sum(&|j| a[(q, j)] * c[j].powi(k - 1) * a[(j, i)]) - wanted).abs() < 1e-14, "D at q = {q}");
        }
    }
}

#[test]
fn the_default_adapts_to_first_and_second_order_problems_in_one_and_two_dimensions() {
    for (name, tolerance) in
        [("wave", 1e-4), ("breather", 1e-3), ("annulus-wave", 2e-3), ("ogata-banks", 1e-4), ("schrodinger", 1e-3)]
    {
        assert_accurate(&solve(stored(name), stepping(quick())), tolerance);
    }
}

#[test]
fn one_step_of_a_hundred_stages_and_many_short_steps_both_work() {
    for (stages, steps) in [(100, 1), (12, 8), (4, 64)] {
        let solution = solve(stored("wave"), stepping(json!({ "stages": stages, "steps": steps })));
        assert_accurate(&solution, 1e-4);
        assert_eq!((solution.report.settings.stages, solution.report.settings.steps), (Some(stages), Some(steps)));
    }
}

#[test]
fn a_solution_has_its_derivatives_at_any_time() {
    let solution = solve(stored("wave"), stepping(quick()));
    let at = points(&[[0.13, 0.0, 0.0, 0.0], [0.52, 0.0, 0.0, 0.377], [0.81, 0.0, 0.0, 1.0]]);
    for formula in ["u", "u_t", "u_x", "u_xt", "u_tt"] {
        let exact = solution.problem.evaluate(&[formula], Unknowns::Exact, (&at).into()).unwrap();
        assert_close(&solution.evaluate(formula, (&at).into()).unwrap(), &exact[0], 2e-3);
    }
}

#[test]
fn a_deep_network_learns_the_stages_over_several_steps() {
    let source = json!({
        "domain": { "x": [0, 1], "t": [0, 1] },
        "unknowns": ["u"],
        "equations": ["2*u_tt = u_xx - u^3"],
        "conditions": [{ "on": "x = 0", "holds": "u = 0" }, { "on": "x = 1", "holds": "dn(u) + u = 0" }, { "on": "t = 0", "holds": ["u = 0", "u_t = 0"] }],
        "exact": { "u": "exp(-t)*cos(2x + t)" },
        "manufactured": true,
    });
    let optimizers = json!([{ "kind": "gauss-newton", "iterations": 60 }]);
    let settings = json!({ "stages": 4, "steps": 2, "network": { "layers": [8, 8] }, "points": { "interior": 64 }, "optimizers": optimizers });
    assert_accurate(&solve(source, stepping(settings)), 1e-3);
}

#[test]
fn mishras_network_has_its_202_outputs() {
    let settings = with(
        stored("wave-runge-kutta")["meta"]["recipe"]["settings"].clone(),
        json!({ "optimizers": [{ "kind": "adam", "iterations": 3 }] }),
    );
    let solution = solve(stored("wave-runge-kutta"), settings);
    let Form::Steps(steps) = &solution.form else { panic!("not Runge–Kutta steps") };
    assert_eq!((&steps[0].network.widths[..], steps[0].network.weights.len()), (&[1, 50, 50, 50, 202][..], 15_502));
    assert_eq!(check(&solution, &|_| {}).0.verdict, Verdict::Disagrees);
}
