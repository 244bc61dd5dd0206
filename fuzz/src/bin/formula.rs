#![no_main]

use pinnlab::Problem;
use pinnlab::problem::Unknowns;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    pinnlab::formula::typeset(text);
    let plane = json!({
        "domain": { "x": [0, 1], "y": [-1, 1], "t": [0, 2] },
        "define": { "c": 2, "g": "x*u" },
        "fields": { "K": { "kind": "random", "covariance": "gaussian", "mean": 1, "variance": 1, "length": 1, "modes": 2 } },
        "unknowns": ["u"],
        "equations": ["u_t = laplacian(u)"],
        "conditions": [{ "on": "boundary", "holds": "u = 0", "where": "x < 2" }],
        "region": "x < 2",
    });
    let problem = Problem::new(plane.clone()).expect("the plane is valid");
    _ = problem.evaluate(&[text], Unknowns::From(&|_| 0.5), (&pinnlab_fuzz::points(&problem)).into());
    for place in
        ["/equations/0", "/define/c", "/region", "/conditions/0/on", "/conditions/0/holds", "/conditions/0/where"]
    {
        let mut source = plane.clone();
        *source.pointer_mut(place).expect("the plane has it") = text.into();
        _ = Problem::new(source);
    }
});
