use crate::*;
use pinnlab::finite_difference::{Options, solve};

fn on_grid(source: Value, cells: &[usize], steps: Option<usize>) -> Solution {
    solve(problem(source).into(), &Options { cells: Some(cells.into()), steps }, &|_| {}).unwrap()
}

#[track_caller]
fn assert_second_order(source: Value, cells: &[usize], steps: Option<usize>) {
    let error = |factor: usize| {
        let cells: Vec<usize> = cells.iter().map(|count| count * factor).collect();
        on_grid(source.clone(), &cells, steps.map(|steps| steps * factor)).report.error.unwrap()
    };
    let order = (error(1) / error(4)).log2() / 2.0;
    assert!((1.8..2.4).contains(&order), "order {order} on {source}");
}

#[test]
fn finite_volumes_converge_at_order_two() {
    assert_second_order(stored("darcy-1d"), &[100], None);
    assert_second_order(stored("darcy-2d"), &[64, 48], None);
    assert_second_order(stored("darcy-3d"), &[24, 16, 16], None);
    assert_second_order(stored("point-charge"), &[10, 10, 10], None);
    let reacting = json!({ "equations": ["-div([(1 + x)*u_x, 50*u_y]) + (2 + y)*u = 0"], "domain": { "x": [0, 1], "y": [0, 1] }, "exact": { "u": "exp(x*y)" }, "manufactured": true });
    assert_second_order(with(line(), reacting), &[15, 17], None);
}

#[test]
fn stencils_converge_at_order_two_on_steady_problems() {
    assert_second_order(stored("boundary-layer"), &[800], None);
    let curved = json!({ "domain": { "x": [-1, 1], "y": [-1, 1] }, "region": "0.3^2 <= x^2 + y^2 <= 0.95", "equations": ["div(u*grad(u)) + u_xy = 0"], "exact": { "u": "4 + sin(3x + y^2)" }, "manufactured": true });
    assert_second_order(with(line(), curved), &[40, 40], None);
    let cantilever = json!({
        "unknowns": ["w", "m"],
        "equations": ["w_xx = m", "m_xx = 24"],
        "conditions": [{ "on": "x = 0", "holds": ["w = 0", "w_x = 0"] }, { "on": "x = 1", "holds": ["m = 0", "m_x = 0"] }],
        "exact": { "w": "x^2*(6 - 4x + x^2)" },
    });
    assert_second_order(with(line(), cantilever), &[40], None);
    let one_ended = json!({ "equations": ["u_xx = u"], "conditions": [{ "on": "x = 0", "holds": ["u = 1", "u_x = 1"] }], "exact": { "u": "exp(x)" } });
    assert_second_order(with(line(), one_ended), &[40], None);
}

#[test]
fn time_stepping_converges_at_order_two() {
    assert_second_order(stored("logistic"), &[], Some(32));
    assert_second_order(stored("breather"), &[200], Some(40));
    assert_second_order(stored("schrodinger"), &[150], Some(32));
    assert_second_order(stored("elastodynamics"), &[16, 16], Some(16));
    let periodic = json!({
        "domain": { "x": [0, 1], "t": [0, 1] },
        "equations": ["u_t + u_x = 0.02*u_xx"],
        "conditions": [{ "periodic": "x" }, { "on": "t = 0", "holds": "u = sin(2pi*x)" }],
        "exact": { "u": "exp(-0.08*pi^2*t)*sin(2pi*(x - t))" },
    });
    assert_second_order(with(line(), periodic), &[32], Some(32));
}

#[test]
fn long_steps_are_stable() {
    let solution = on_grid(stored("heat"), &[2000], Some(4));
    let late = solution.evaluate("T", (&points(&[0.1, 0.5, 0.9].map(|x| [x, 0.0, 0.0, 1.0]))).into()).unwrap();
    assert!(late.iter().all(|temperature| (20.0..40.0).contains(temperature)), "{late:?}");
}

#[test]
fn flux_is_conserved_across_a_jump() {
    let layers = json!({
        "define": { "K": "if(x < 0.5, 1, 1000)" },
        "equations": ["div(K*grad(u)) = 0"],
        "conditions": [{ "on": "x = 0", "holds": "u = 0" }, { "on": "x = 1", "holds": "u = 1" }],
    });
    let flux = on_grid(with(line(), layers), &[20], None)
        .evaluate("K*u_x", (&points(&[[0.1, 0.0, 0.0, 0.0], [0.8, 0.0, 0.0, 0.0]])).into());
    assert_close(&flux.unwrap(), &[1.0 / 0.5005; 2], 1e-7);
}

#[test]
fn multigrid_takes_few_iterations_at_any_size_and_stretch() {
    for cells in [[64, 64], [500, 500], [1000, 33]] {
        let iterations = on_grid(stored("darcy-2d"), &cells, None).report.iterations;
        assert!(iterations < 35, "{iterations} iterations on {cells:?}");
    }
}

#[test]
fn without_cells_the_grid_is_refined_until_it_is_accurate() {
    for name in ["darcy-front", "fisher", "logistic"] {
        assert_accurate(&solve(problem(stored(name)).into(), &Options::default(), &|_| {}).unwrap(), 1e-4);
    }
}

#[test]
fn impossible_grids_are_refused() {
    for (name, cells) in [
        ("darcy-2d", vec![10]),
        ("darcy-2d", vec![0, 10]),
        ("darcy-3d", vec![1 << 30; 3]),
        ("dupuit-well", vec![1000, 1000]),
    ] {
        assert_eq!(
            solve(problem(stored(name)).into(), &Options { cells: Some(cells), steps: None }, &|_| {})
                .unwrap_err()
                .path,
            "cells"
        );
    }
}
