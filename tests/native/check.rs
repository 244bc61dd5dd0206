use crate::*;
use pinnlab::check::{Check, Verdict};
use pinnlab::problem::Site;
use pinnlab::sampling::{Sequence, Stream};
use pinnlab::solution::Form;
use pinnlab::vector::{along, root_mean_square, spread};

fn check(solution: &Solution) -> Check {
    pinnlab::check::check(solution, &|_| {}).0
}

/// The distance from the exact answer, on the scale that the check uses.
fn true_difference(solution: &Solution) -> f64 {
    let problem = &solution.problem;
    let at = problem.sample(Site::INTERIOR, &problem.domain, 20_000, &mut Sequence::random(9));
    let exact = problem.evaluate(&[&problem.unknowns[0]], Unknowns::Exact, (&at).into()).unwrap().remove(0);
    root_mean_square(&along(&solution.evaluate(&problem.unknowns[0], (&at).into()).unwrap(), -1.0, &exact))
        / spread(&exact)
}

#[test]
fn a_corrupted_network_never_agrees_while_it_is_wrong() {
    for name in ["darcy-1d", "darcy-2d", "wave", "hot-spot", "fisher"] {
        let mut solution = solve(stored(name), json!({ "effort": "quick", "method": "collocation" }));
        assert_eq!(check(&solution).verdict, Verdict::Agrees, "{name}");
        let (sound, mut stream, mut wrong) = (solution.form.clone(), Stream::new(0, "noise"), 0);
        for noise in [3e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.3] {
            solution.form = sound.clone();
            let Form::Networks(networks) = &mut solution.form else { panic!("not a network") };
            networks[0].weights.iter_mut().for_each(|weight| *weight += noise * stream.normal());
            let (truth, found) = (true_difference(&solution), check(&solution));
            assert!(
                found.verdict != if truth > 0.01 { Verdict::Agrees } else { Verdict::Disagrees },
                "{name} is off by {truth}: {found:?}"
            );
            assert!(truth < 0.02 || found.verdict == Verdict::Disagrees, "{name} is off by {truth}: {found:?}");
            wrong += usize::from(truth > 0.01);
        }
        assert!(wrong > 0);
    }
}

#[test]
fn an_undertrained_network_disagrees() {
    for name in ["darcy-2d", "wave", "burgers", "poisson-holes", "allen-cahn", "annulus-wave"] {
        let solution = solve(stored(name), json!({ "optimizers": [{ "kind": "adam", "iterations": 30 }] }));
        assert_eq!(check(&solution).verdict, Verdict::Disagrees, "{name}");
    }
}

#[test]
fn neither_a_large_offset_nor_nan_hides_an_error() {
    let mut solution =
        solve(with(line(), json!({ "conditions": [{ "on": "boundary", "holds": "u = 350" }] })), quick());
    assert_eq!(check(&solution).verdict, Verdict::Agrees);
    for shift in [1e-3, f64::NAN] {
        let Form::Networks(networks) = &mut solution.form else { panic!("not a network") };
        networks[0].scales[0].offset += shift;
        assert_eq!(check(&solution).verdict, Verdict::Disagrees);
    }
}

#[test]
fn a_constant_solution_agrees() {
    for holds in ["u = 0", "u = 350"] {
        let source =
            with(line(), json!({ "equations": ["u_xx = 0"], "conditions": [{ "on": "boundary", "holds": holds }] }));
        assert_eq!(check(&solve(source, json!({}))).verdict, Verdict::Agrees, "{holds}");
    }
}

#[test]
fn where_finite_differences_cannot_apply_the_verdict_is_undecided_with_the_reason() {
    let slope_on_cut = json!({ "conditions": [{ "on": "x^2 + y^2 = 5^2", "holds": "dn(h) = -1" }, { "on": "rest", "holds": "h = 20" }] });
    let mut switching = stored("heat");
    switching["conditions"][0]["where"] = "t < 0.5".into();
    switching["conditions"].as_array_mut().unwrap().push(json!({ "on": "rest", "holds": "T_x = 0" }));
    for (source, reason) in
        [(with(stored("dupuit-well"), slope_on_cut), "has a slope"), (switching, "part of the time")]
    {
        let found = check(&solve(source, json!({ "optimizers": [{ "kind": "adam", "iterations": 1 }] })));
        assert!(found.verdict == Verdict::Undecided && found.reason.contains(reason), "{found:?}");
    }
}

#[test]
fn a_singular_grid_problem_is_undecided() {
    let source =
        with(line(), json!({ "unknowns": ["u", "v"], "equations": ["u + v = x", "2u + 2v = 2x"], "conditions": [] }));
    assert_eq!(
        check(&solve(source, json!({ "optimizers": [{ "kind": "adam", "iterations": 1 }] }))).verdict,
        Verdict::Undecided
    );
}
