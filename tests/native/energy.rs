use crate::*;
use pinnlab::check::{Verdict, check};
use pinnlab::finite_difference::{self, Options};
use pinnlab::flow::flow;
use pinnlab::settings::Method;

/// A square whose sides hold the exact head `H`.
fn square(define: Value) -> Value {
    json!({
        "domain": { "x": [-2, 2], "y": [-2, 2.3] }, "define": define, "unknowns": ["h"], "equations": ["div(K*grad(h)) = 0"],
        "conditions": [{ "on": "boundary", "holds": "h = H" }], "exact": { "h": "H" },
    })
}

/// A head drop along x across a map of unit cells, whose rows are given from the bottom.
fn map(rows: Value) -> Value {
    let rows = rows.as_array().unwrap();
    let (shape, values) =
        ([rows[0].as_array().unwrap().len(), rows.len()], rows.iter().flat_map(|row| row.as_array().unwrap()));
    json!({
        "domain": { "x": [0, shape[0]], "y": [0, shape[1]] }, "unknowns": ["h"], "equations": ["div(K*grad(h)) = 0"],
        "fields": { "K": { "kind": "grid", "shape": shape, "origin": [0, 0], "spacing": [1, 1], "values": values.collect::<Vec<_>>() } },
        "conditions": [{ "on": "x = 0", "holds": "h = 351" }, { "on": format!("x = {}", shape[0]), "holds": "h = 350" }, { "on": "rest", "holds": "dn(h) = 0" }],
    })
}

fn by_both(source: &Value) -> [Solution; 2] {
    let grid = finite_difference::solve(problem(source.clone()).into(), &Options::default(), &|_| {});
    [solve(source.clone(), json!({ "method": "energy" })), grid.unwrap()]
}

fn at(solution: &Solution, formula: &str, places: &[[f64; 2]]) -> Vec<f64> {
    let places: Vec<_> = places.iter().map(|&[x, y]| [x, y, 0.0, 0.0]).collect();
    solution.evaluate(formula, (&points(&places)).into()).unwrap()
}

#[test]
fn sources_leaks_and_every_kind_of_condition_converge_in_each_dimension() {
    for (domain, exact) in [
        (json!({ "x": [0, 2] }), "sin(3x)"),
        (json!({ "x": [0, 2], "z": [0, 1] }), "sin(3x)*exp(z)"),
        (json!({ "x": [0, 2], "y": [0, 1], "z": [0, 1] }), "sin(2x + y)*exp(z)"),
    ] {
        let source = json!({
            "domain": domain, "unknowns": ["u"], "equations": ["-div((2 + sin(4x))*grad(u)) + x*u = 0"], "exact": { "u": exact }, "manufactured": true,
            "conditions": [{ "on": "x = 0", "holds": "u = 0" }, { "on": "x = 2", "holds": "dn(u) + 3u = 0" }, { "on": "rest", "holds": "dn(u) = 0" }],
        });
        let error = |patches: usize| {
            let counts = vec![patches; domain.as_object().unwrap().len()];
            solve(source.clone(), json!({ "network": { "patches": counts } })).report.error.unwrap()
        };
        let found = (error(1) / error(4)).log2() / 2.0;
        assert!(found > 4.0, "order {found} on {domain}");
        assert_accurate(&solve(source, json!({ "method": "energy" })), 1e-4);
    }
}

#[test]
fn jumps_on_planes_and_curves_are_followed() {
    let lens = |contrast: f64| json!({ "c": contrast, "r2": "x^2 + y^2", "K": "if(r2 < 1, c, 1)", "H": "x*if(r2 < 1, 2/(1 + c), 1 + (1 - c)/(1 + c)/r2)" });
    let dipping = json!({ "s": "x + y - 0.3", "K": "if(s < 0, 1, 50)", "H": "if(s < 0, s, s/50) + x - y" });
    let thin = json!({ "K": "if(0.3 < x < 0.301, 1e-3, 1)", "H": "x + 999*min(max(x - 0.3, 0), 0.001) + y" });
    for define in [lens(100.0), lens(1e-5), dipping, thin] {
        let solution = solve(square(define), json!({}));
        assert_accurate(&solution, 5e-5);
        assert_eq!(check(&solution, &|_| {}).0.verdict, Verdict::Agrees);
    }
}

#[test]
fn a_narrow_well_gives_thiems_head_and_draws_its_rate() {
    let well = json!({
        "domain": { "x": [-300, 300], "y": [-300, 300] }, "define": { "r": "sqrt(x^2 + y^2)", "H": "20 + 50/(2pi*7)*log(r/300)" },
        "region": "r >= 0.1", "unknowns": ["h"], "equations": ["div(7*grad(h)) = 0"], "exact": { "h": "H" },
        "conditions": [{ "on": "r = 0.1", "holds": "7*dn(h) = -50/(2pi*0.1)" }, { "on": "rest", "holds": "h = H" }],
    });
    let solution = solve(well.clone(), json!({ "method": "energy" }));
    assert_accurate(&solution, 1e-6);
    let flow = flow(&solution).unwrap();
    assert_close(&[flow.budget.exchanges[0].outflow, flow.budget.exchanges[1].inflow], &[50.0, 50.0], 1e-4);
    assert!(
        flow.streamlines.len() == 24
            && flow.streamlines.iter().all(|line| pinnlab::vector::norm(line.last().unwrap()) < 1.0)
    );
    assert_accurate(
        &finite_difference::solve(problem(well).into(), &Options { cells: Some(vec![300, 300]), steps: None }, &|_| {})
            .unwrap(),
        1e-3,
    );
}

#[test]
fn layers_conduct_in_series_and_in_parallel() {
    for (rows, effective) in
        [(json!([[1, 100, 4], [1, 100, 4]]), 3.0 / 1.26), (json!([[1, 1], [100, 100], [4, 4]]), 35.0)]
    {
        for solution in by_both(&map(rows)) {
            let flow = flow(&solution).unwrap();
            assert_close(&[flow.effective.unwrap()], &[effective], 1e-6);
            assert_close(
                &[flow.means.harmonic, flow.means.geometric, flow.means.arithmetic],
                &[3.0 / 1.26, 400f64.cbrt(), 35.0],
                1e-9,
            );
            assert!(flow.budget.imbalance.abs() < 1e-6);
        }
    }
}

#[test]
fn a_checkerboard_lies_between_the_two_solvers_at_the_geometric_mean() {
    let [above, below] = by_both(&map(json!([[1, 9], [9, 1]]))).map(|own| flow(&own).unwrap().effective.unwrap());
    assert!(2.97 < below && below < 3.0 && 3.0 < above && above < 3.01, "{below} and {above}");
}

#[test]
fn the_budget_holds_behind_a_barrier_and_on_a_curve() {
    let barrier = flow(&solve(map(json!([[1, 1e-8, 1]])), json!({}))).unwrap();
    assert_close(&[barrier.effective.unwrap()], &[3e-8], 1e-3);
    let disc = with(square(json!({ "K": "2 + y", "H": "x" })), json!({ "region": "x^2 + y^2 <= 2.25" }));
    for solution in by_both(&disc) {
        assert_close(&[flow(&solution).unwrap().budget.exchanges[0].inflow], &[6.0], 0.02);
    }
}

#[test]
fn nothing_crosses_an_inactive_cell_or_the_corner_between_two() {
    // The top row is a channel. Below it are a dead end, a cell that only touches that by a corner, and a wall of K = 0.
    let source = map(json!([[null, 0, 5, null], [9, 9, null, 9], [null, null, null, null], [2, 2, 2, 2]]));
    for solution in by_both(&source) {
        assert_close(&at(&solution, "flux.x", &[[0.5, 3.5], [2.0, 3.0], [4.0, 4.0]]), &[0.5; 3], 1e-6);
        assert_close(&at(&solution, "h - 350", &[[1.0, 3.5], [1.9, 1.1], [3.1, 1.1]]), &[0.75, 1.0, 0.0], 1e-6);
        assert!(at(&solution, "h", &[[0.5, 2.5], [2.5, 0.5], [1.5, 0.5]]).iter().all(|head| head.is_nan()));
        assert!(solution.report.stop_message.contains("cut off"));
    }
}

#[test]
fn recharge_leaves_through_the_boundaries_whatever_the_solver() {
    let source = with(line(), json!({ "equations": ["div((1 + x)*grad(u)) + 3 = 0"] }));
    let [patches, grid] = by_both(&source);
    for solution in [patches, grid, solve(source, json!({ "method": "collocation", "effort": "quick" }))] {
        let flow = flow(&solution).unwrap();
        assert_close(&[flow.budget.exchanges[0].outflow, flow.budget.exchanges[1].inflow], &[3.0, 3.0], 1e-4);
        assert_eq!(flow.effective, None);
    }
}

#[test]
fn random_aquifers_get_the_energy_method_and_agree_with_finite_volumes() {
    let periodic = json!({ "conditions": [{ "on": "x = 0", "holds": "h = 1" }, { "on": "x = 20", "holds": "h = 0" }, { "periodic": "y" }] });
    let sources = ["aquifer-1d", "aquifer-2d", "aquifer-3d", "aquifer-well", "aquifer-lens"].map(stored);
    for source in sources.into_iter().chain([with(stored("aquifer-2d"), periodic)]) {
        let solution = solve(source, quick());
        assert_eq!(
            (solution.report.settings.method, check(&solution, &|_| {}).0.verdict),
            (Some(Method::Energy), Verdict::Agrees)
        );
    }
}

#[test]
fn a_probe_decides_where_a_source_may_cancel_the_field() {
    let method = |source: Value| solve(source, json!({})).report.settings.method;
    assert_eq!(method(stored("darcy-2d")), Some(Method::Collocation));
    assert_eq!(
        method(with(stored("aquifer-2d"), json!({ "equations": ["div(K*grad(h)) + K/1000 = 0"] }))),
        Some(Method::Energy)
    );
}

#[test]
fn patches_and_cells_round_trip() {
    for mut solution in by_both(&stored("aquifer-lens")) {
        let (loaded, places) =
            (Solution::load(&solution.save().unwrap()).unwrap(), [[33.01, 14.0], [32.99, 14.0], [90.0, 39.0]]);
        assert_eq!(at(&loaded, "flux.size", &places), at(&solution, "flux.size", &places));
    }
}

#[test]
fn what_has_no_energy_is_refused_with_the_cause() {
    let energy = json!({ "method": "energy" });
    let mut short = map(json!([[1, 2]]));
    short["domain"]["x"][1] = 3.into();
    for (source, settings, path, words) in [
        (map(json!([[1, 2, 3], [1, -2, 3]])), json!({}), "fields.K.values[4]", "row 2, column 2"),
        (short, json!({}), "fields.K", "must cover"),
        (map(json!([[1, 2]])), json!({ "method": "collocation" }), "equations[0]", "energy method"),
        (map(json!([[1, 2, 3]])), json!({ "network": { "patches": [2, 2] } }), "network.patches", "3 patches"),
        (stored("aquifer-2d"), json!({ "network": { "patches": [5000, 5000] } }), "network.patches", "MB"),
        (
            stored("aquifer-2d"),
            json!({ "method": "energy", "optimizers": [{ "kind": "adam" }] }),
            "optimizers",
            "Remove",
        ),
        (stored("wave"), energy.clone(), "method", "divergence form"),
        (with(line(), json!({ "equations": ["u_xx + 40u = 1"] })), energy, "equations[0]", "no energy"),
    ] {
        let error = try_solve(source, settings).unwrap_err();
        assert!(error.path == path && error.message.contains(words), "{error}");
    }
}

/// Flow through a square whose conductivity has the entries `A`, `B` and `C` for xx, xy and yy.
fn rotated(define: Value) -> Value {
    let mut source = square(define);
    source["equations"] = json!(["div([A*h_x + B*h_y, B*h_x + C*h_y]) = 0"]);
    source
}

#[test]
fn a_full_tensor_converges_in_two_and_three_dimensions() {
    for (domain, flux) in [
        (json!({ "x": [0, 2], "z": [0, 1] }), "[3u_x + sin(2x)*u_z, u_x*2sin(x)*cos(x) + 2u_z]"),
        (
            json!({ "x": [0, 2], "y": [0, 1], "z": [0, 1] }),
            "[3u_x + z*u_y - u_z/2, z*u_x + 2u_y + x*u_z/3, x*u_y/3 - u_x/2 + 4u_z]",
        ),
    ] {
        let exact = if domain.get("y").is_some() { "sin(2x + y)*exp(z)" } else { "sin(3x)*exp(z)" };
        let source = json!({
            "domain": domain, "unknowns": ["u"], "equations": [format!("-div({flux}) = 0")], "exact": { "u": exact }, "manufactured": true,
            "conditions": [{ "on": "x = 0", "holds": "u = 0" }, { "on": "rest", "holds": format!("dot({flux}, normal) = 0") }],
        });
        assert_accurate(&solve(source, json!({ "method": "energy" })), 1e-5);
    }
}

#[test]
fn a_full_tensor_that_jumps_is_followed_and_finite_differences_say_that_they_cannot() {
    // The flux across x = 0.3 is 2·1 + 1·1 on the left and 10·0.6 − 3·1 on the right.
    let source = rotated(json!({
        "A": "if(x < 0.3, 2, 10)", "B": "if(x < 0.3, 1, -3)", "C": 4, "H": "y + if(x < 0.3, 1, 0.6)*(x - 0.3)",
    }));
    let solution = solve(source.clone(), json!({}));
    assert_accurate(&solution, 1e-6);
    assert_close(&at(&solution, "flux.x", &[[-1.0, 0.0], [1.0, 1.0]]), &[-3.0, -3.0], 1e-5);
    assert_close(&at(&solution, "flux.y", &[[-1.0, 0.0], [1.0, 1.0]]), &[-5.0, -2.2], 1e-5);
    assert_eq!(check(&solution, &|_| {}).0.verdict, Verdict::Undecided);
    let refusal = finite_difference::solve(problem(source).into(), &Options::default(), &|_| {}).err().unwrap();
    assert!(refusal.message.contains("tensor"), "{}", refusal.message);
}

#[test]
fn a_random_aquifer_with_dipping_beds_agrees_with_stencils() {
    let source = json!({
        "domain": { "x": [0, 8], "y": [0, 6] }, "unknowns": ["h"],
        "fields": { "K": { "kind": "random", "covariance": "gaussian", "mean": 1, "variance": 1, "length": 1, "modes": 100, "seed": 3 } },
        "define": { "qx": "K*(3h_x + h_y)", "qy": "K*(h_x + h_y)" }, "equations": ["div([qx, qy]) = 0"],
        "conditions": [{ "on": "x = 0", "holds": "h = 1" }, { "on": "x = 8", "holds": "h = 0" }, { "on": "rest", "holds": "qy = 0" }],
    });
    let solution = solve(source, json!({}));
    assert_eq!(check(&solution, &|_| {}).0.verdict, Verdict::Agrees);
    assert!(flow(&solution).unwrap().budget.imbalance.abs() < 1e-6);
}

#[test]
fn a_tensor_must_be_symmetric_and_positive() {
    let refusal = |source: Value| try_solve(source, json!({ "method": "energy" })).err().unwrap();
    let mut source = rotated(json!({ "A": 1, "B": "x", "C": 1, "H": "x" }));
    assert!(refusal(source.clone()).message.contains("negative in some direction"));
    source["equations"] = json!(["div([h_x + x*h_y/9, h_y]) = 0"]);
    assert_eq!(refusal(source).path, "method");
}
