use crate::*;

#[track_caller]
fn assert_refused(source: Value, settings: Value, path: &str, words: &str) {
    let Err(error) = try_solve(source, settings) else { panic!("not refused: {path}, {words}") };
    assert!(error.path == path && error.message.contains(words), "wanted {path} and {words}, and got {error}");
}

#[test]
fn bad_problems_are_refused_by_place_and_cause() {
    let field = |changes| json!({ "fields": { "K": with(stored("darcy-1d")["fields"]["K"].clone(), changes) } });
    let equation = |text: &str| json!({ "equations": [text] });
    let cases = [
        (json!({ "equation": [] }), "equation", "\"equations\""),
        (json!({ "format": 2, "novelty": 1 }), "format", "newer pinnlab"),
        (json!({ "domain": {} }), "domain", "no axis"),
        (json!({ "domain": { "x": [1, 0] } }), "domain.x", "below"),
        (json!({ "domain": { "x": [0, "1/0"] } }), "domain.x[1]", "finite"),
        (json!({ "unknowns": "u" }), "unknowns", "a list"),
        (json!({ "unknowns": ["u", "v"] }), "equations", "2, not 1"),
        (json!({ "define": { "a": "b", "b": "a" } }), "define.a", "a uses b uses a"),
        (json!({ "define": { "K": 1, "K_x": 2 } }), "define.K_x", "Both K and K_x"),
        (json!({ "define": { "c": 1 }, "equations": ["u_xx = c_x"] }), "equations[0]", "constant"),
        (json!({ "manufactured": true }), "exact", "formula for u"),
        (field(json!({ "variance": -2 })), "fields.K.variance", "-2"),
        (field(json!({ "covariance": "gauss" })), "fields.K.covariance", "gaussian, exponential"),
        (field(json!({ "length": [1, 2] })), "fields.K.length", "1, not 2"),
        (field(json!({ "modes": 1e9 })), "fields.K.modes", "100000"),
        (field(json!({ "seed": 1.5 })), "fields.K.seed", "whole number"),
        (field(json!({ "geometricMean": 1 })), "fields.K", "exactly one"),
        (equation("u_xx = 3/2x"), "equations[0]", "3/(2*x) or (3/2)*x"),
        (equation("u_xx = 0,5"), "equations[0]", "point"),
        (equation("u_xx"), "equations[0]", "= sign"),
        (equation("u_xxxx = 1"), "equations[0]", "second order"),
        (equation("x = 1"), "equations[0]", "no unknown"),
        (equation(&format!("u_xx = 1{}", " + 1".repeat(3000))), "equations[0]", "limit"),
        (equation(&format!("u_xx = {}1{}", "(".repeat(1000), ")".repeat(1000))), "equations[0]", "64"),
        (equation(&format!("u_xx = {}1", "-".repeat(5000))), "equations[0]", "64"),
    ];
    for (changes, path, words) in cases {
        assert_refused(with(line(), changes), json!({}), path, words);
    }
}

#[test]
fn problems_without_one_solution_are_refused_with_what_to_add() {
    let on = |on: &str, holds: &str| json!({ "on": on, "holds": holds });
    let conditions = |name: &str, all: &[Value]| with(stored(name), json!({ "conditions": all }));
    let half = with(on("x = 20", "h = 0"), json!({ "where": "y < 10" }));
    let cases = [
        (conditions("wave", &[on("boundary", "u = 0"), on("t = 0", "u = 0")]), "conditions", "velocity u_t"),
        (conditions("heat", &[on("boundary", "T = 0")]), "conditions", "initial value T"),
        (conditions("darcy-1d", &[on("x = 0", "h = 0")]), "conditions", "x = 25 has no condition"),
        (
            conditions("darcy-2d", &[on("x = 0", "h = 0"), half, on("y*(y - 20) = 0", "h = 0")]),
            "conditions",
            "x = 20, y = 1",
        ),
        (conditions("poisson-holes", &[on("x*(x - 3)*y*(y - 2) = 0", "u = 0")]), "conditions", "has no condition"),
        (conditions("darcy-2d", &[on("boundary", "dn(h) = 0")]), "conditions", "any constant"),
        (conditions("darcy-2d", &[on("boundary", "h = 0"), on("x = 10", "h = 1")]), "conditions[1].on", "no stretch"),
        (conditions("darcy-1d", &[on("boundary", "h = 0"), on("y = 0", "h = 1")]), "conditions[1].on", "no y axis"),
        (conditions("darcy-1d", &[json!({ "periodic": "y" })]), "conditions[0].periodic", "not a space axis"),
        (with(line(), json!({ "region": "x > 2" })), "region", "No point"),
        (with(line(), json!({ "equations": ["u_xx = sqrt(x - 0.5)"] })), "equations[0]", "not finite"),
        (
            with(line(), json!({ "conditions": [on("boundary", "u = 1/x")] })),
            "conditions[0].holds",
            "not finite at x = 0",
        ),
        (
            with(line(), json!({ "equations": ["div(if(x < 0.3, 1, 9)*grad(u)) = u^2"] })),
            "equations[0]",
            "jumps near x = 0.3",
        ),
    ];
    for (source, path, words) in cases {
        assert_refused(source, json!({}), path, words);
    }
}

#[test]
fn problems_that_only_look_ill_posed_are_accepted() {
    let one_end = json!([{ "on": "x = 1", "holds": "u = 0" }]);
    let cases = [
        json!({ "equations": ["x*u_xx + u_x = -x"], "conditions": one_end }),
        json!({ "equations": ["u_x = u + 1"], "conditions": one_end }),
        json!({ "equations": ["div(if(x < 0.5, 1, 2x)*grad(u)) = if(x < 0.2, 0, log(x - 0.1))"] }),
        json!({ "equations": ["u_xx + u_x/x = sqrt(u + 1)"], "conditions": [{ "on": "x = 0", "holds": "u_x = 0" }, one_end[0]] }),
    ];
    for changes in cases {
        let solution = solve(with(line(), changes), quick());
        assert!(solution.report.loss < 1e-2, "{:?}", solution.report);
    }
}

#[test]
fn bad_settings_are_refused() {
    let cases = [
        (json!({ "efort": "quick" }), "efort", "\"effort\""),
        (json!({ "seed": -1 }), "seed", "whole number"),
        (json!({ "network": { "layers": [] } }), "network.layers", "not 0"),
        (json!({ "network": { "layers": [2000, 2000] } }), "network.layers", "limit"),
        (
            json!({ "network": { "layers": [100, 100] }, "optimizers": [{ "kind": "gauss-newton" }] }),
            "optimizers[0]",
            "4000",
        ),
        (json!({ "optimizers": [{ "kind": "lbfgs", "rate": 1 }] }), "optimizers[0].rate", "Only adam"),
        (json!({ "points": { "interior": [5000, 5000] } }), "points.interior", "1000000"),
        (json!({ "points": { "interior": [5] } }), "points.interior", "2, not 1"),
        (json!({ "weights": { "initial": 0 } }), "weights.initial", "above 0"),
        (json!({ "device": "webgpu" }), "device", "not available"),
        (json!({ "stages": 8 }), "stages", "runge-kutta"),
        (json!({ "method": "runge-kutta", "stages": 101 }), "stages", "100"),
    ];
    for (settings, path, words) in cases {
        assert_refused(stored("wave"), settings, path, words);
    }
    let stepping = json!({ "method": "runge-kutta" });
    assert_refused(line(), stepping.clone(), "method", "needs t");
    assert_refused(
        with(stored("wave"), json!({ "equations": ["u_tt^3 + u_tt = u_xx"] })),
        stepping,
        "equations[0]",
        "highest time derivative",
    );
}
