use crate::*;
use std::f64::consts::PI;

fn plane() -> Problem {
    let define = json!({ "late": "2*early", "early": "x*y", "α": 3, "c_x": 7 });
    problem(with(line(), json!({ "domain": { "x": [-4, 4], "y": [-4, 4] }, "define": define })))
}

#[test]
fn formulas_read_as_they_do_on_paper() {
    let cases = [
        ("-x^2", -4.0),
        ("2^3^2", 512.0),
        ("2**-1", 0.5),
        ("8/4/2", 1.0),
        ("1 - 2 - 3", -4.0),
        ("3x^2", 12.0),
        ("5pi + 2(x + 1)", 5.0 * PI + 6.0),
        ("1e-3x", 2e-3),
        ("π·x − ln(exp(1))", 2.0 * PI - 1.0),
        ("if(0 < x < 1 or y >= 3 and x > 1, 10, 20)", 10.0),
        ("if(0 < x < 1, 10, 20)", 20.0),
        ("max(x, y, 1) + min(x, y)", 5.0),
        ("late + α + c_x", 22.0),
        ("late_xy", 2.0),
        ("laplacian(x^3*y)", 36.0),
        ("div([x*y, y^2])", 9.0),
        ("dot(grad(early), [1, 10])", 23.0),
    ];
    for (formula, value) in cases {
        assert_close(&known(&plane(), formula, &[[2.0, 3.0, 0.0, 0.0]]), &[value], 1e-14);
    }
}

#[test]
fn symbolic_derivatives_match_differences() {
    let unary = "sin cos tan asin acos atan sinh cosh tanh sech exp log sqrt abs erf erfc".split(' ');
    let others = [
        "x^y",
        "atan2(x*y, x - y)",
        "x/(x + y^2)",
        "min(x^2, y)",
        "max(x^2, y)",
        "if(x < y, x^3, x)",
        "x^2.5",
        "x^-3",
        "abs(x - y)",
    ];
    let problem = plane();
    for formula in unary.map(|name| format!("{name}(x*x*y + 0.1)")).chain(others.map(String::from)) {
        for formula in [format!("diff({formula}, y)"), formula] {
            let [before, after] =
                [-1e-5, 1e-5].map(|step| known(&problem, &formula, &[[0.6 + step, 0.8, 0.0, 0.0]])[0]);
            let slope = known(&problem, &format!("diff({formula}, x)"), &[[0.6, 0.8, 0.0, 0.0]])[0];
            assert!((slope - (after - before) / 2e-5).abs() < 1e-7 * (1.0 + slope.abs()), "{formula}");
        }
    }
}

/// The values are those of Mishra's equation 19, which prints the scalar source in full.
#[test]
fn manufactured_sources_match_the_published_ones() {
    let at = points(&[[1.3, 0.7, 0.0, 0.37]]);
    let sources = |name: &str, equations: &[&str]| {
        let residuals = problem(stored(name)).evaluate(equations, Unknowns::From(&|_| 0.0), (&at).into()).unwrap();
        residuals.concat().iter().map(|residual| -residual).collect::<Vec<_>>()
    };
    assert_close(&sources("annulus-wave", &["equations[0]"]), &[318.818104276], 1e-10);
    assert_close(&sources("elastodynamics", &["equations[0]", "equations[1]"]), &[369.249017599, 399.450502532], 1e-10);
}

#[test]
fn an_error_points_at_its_characters() {
    for (equation, marked) in
        [("α·u_xx = kapa", "kapa"), ("u_xx = sine(x)", "sine(x)"), ("u_xx = u_y + 1", "u_y"), ("u_xx = 1 $ 2", "$")]
    {
        let error = Problem::new(with(line(), json!({ "define": { "α": 1 }, "equations": [equation] }))).unwrap_err();
        let [start, end] = error.span.unwrap();
        assert_eq!(equation.chars().skip(start).take(end - start).collect::<String>(), marked);
    }
}

#[test]
fn typesetting_keeps_the_brackets_that_matter_and_passes_no_markup() {
    let text = |formula: &str| {
        let markup = pinnlab::formula::typeset(formula).unwrap();
        markup.split('<').map(|part| part.split_once('>').map_or("", |(_, text)| text)).collect::<String>()
    };
    assert_eq!(text("a - (b - c) + (d*e)"), "a−(b−c)+de");
    assert_eq!(text("(-a)^2 < 2*3*nu"), "(−a)2&lt;2⋅3ν");
    assert_eq!(text("div(K*grad(h)) = 0"), "∇⋅(K∇h)=0");
    assert_eq!(pinnlab::formula::typeset("<img src=x>"), None);
}
