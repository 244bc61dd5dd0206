//! Seeded tests on random formulas and random solutions.

use crate::*;
use pinnlab::finite_difference::{self, Options};
use pinnlab::sampling::Stream;

type Value2 = Box<dyn Fn(f64, f64) -> f64>;
type Function = (&'static str, fn(f64) -> f64);

/// A formula of x and y, as text with no needless brackets, and as a function that never saw the parser.
struct Sample {
    text: String,
    /// 0 for a sum, 1 for a product, 2 for a negation, 3 for a power and 4 for an atom.
    strength: u8,
    value: Value2,
}

fn pick<T: Copy>(stream: &mut Stream, all: &[T]) -> T {
    all[stream.word() as usize % all.len()]
}

impl Sample {
    fn within(&self, least: u8) -> String {
        if self.strength < least { format!("({})", self.text) } else { self.text.clone() }
    }

    fn random(stream: &mut Stream, depth: usize) -> Self {
        let new = |text: String, strength: u8, value: Value2| Self { text, strength, value };
        if depth == 0 {
            let number = (stream.uniform() * 300.0).round() / 100.0;
            return match stream.word() % 5 {
                0 | 1 => new("x".into(), 4, Box::new(|x, _| x)),
                2 => new("y".into(), 4, Box::new(|_, y| y)),
                3 => new(format!("{number}"), 4, Box::new(move |_, _| number)),
                _ => new(format!("{number:e}"), 4, Box::new(move |_, _| number)),
            };
        }
        let [a, b] = [depth - 1, stream.word() as usize % depth].map(|depth| Self::random(stream, depth));
        let space = pick(stream, &["", " "]);
        let mut join = |symbols: &[&str], [left, right]: [u8; 2]| {
            [a.within(left), pick(stream, symbols).into(), b.within(right)].join(space)
        };
        let texts = [
            join(&["+"], [0, 1]),
            join(&["-", "−"], [0, 1]),
            join(&["*", "·"], [1, 2]),
            join(&["/"], [1, 2]),
            join(&["^", "**"], [4, 2]),
        ];
        let functions: [Function; 12] = [
            ("sin", f64::sin),
            ("cos", f64::cos),
            ("tan", f64::tan),
            ("atan", f64::atan),
            ("asin", f64::asin),
            ("tanh", f64::tanh),
            ("cosh", f64::cosh),
            ("exp", f64::exp),
            ("ln", f64::ln),
            ("sqrt", f64::sqrt),
            ("abs", f64::abs),
            ("erf", libm::erf),
        ];
        let operations: [fn(f64, f64) -> f64; 5] = [|a, b| a + b, |a, b| a - b, |a, b| a * b, |a, b| a / b, f64::powf];
        // A value that is lost on the way stays lost, even where 1^NaN or a choice would hide it.
        let keep = |value: f64| if value.abs() < 1e4 { value } else { f64::NAN };
        match stream.word() as usize % 10 {
            choice @ 0..5 => {
                let value = move |x, y| {
                    let (a, b) = ((a.value)(x, y), (b.value)(x, y));
                    keep(operations[choice](a, b) + 0.0 * (a + b))
                };
                new(texts[choice].clone(), [0, 0, 1, 1, 3][choice], Box::new(value))
            }
            5 => new(format!("-{}", a.within(2)), 2, Box::new(move |x, y| -(a.value)(x, y))),
            6 => {
                let text = format!("if(x < y, {}, {})", a.text, b.text);
                new(text, 4, Box::new(move |x, y| if x < y { (a.value)(x, y) } else { (b.value)(x, y) }))
            }
            _ => {
                let (name, function) = pick(stream, &functions);
                new(format!("{name}({})", a.text), 4, Box::new(move |x, y| keep(function((a.value)(x, y)))))
            }
        }
    }
}

/// Tries a property on 2,000 formulas, each at a random point. It says whether it could be judged there.
fn for_random_formulas(property: impl Fn(&Sample, [f64; 2], &dyn Fn(&str) -> f64) -> bool) {
    let (mut stream, mut judged) = (Stream::new(9, "formulas"), 0);
    for index in 0..2000 {
        let plane = problem(with(line(), json!({ "domain": { "x": [0, 2], "y": [0, 2] } })));
        let (sample, [x, y]) = (Sample::random(&mut stream, 1 + index % 5), [(); 2].map(|()| 0.1 + stream.uniform()));
        judged += usize::from(property(&sample, [x, y], &|text| known(&plane, text, &[[x, y, 0.0, 0.0]])[0]));
    }
    assert!(judged > 1200, "only {judged} could be judged");
}

#[test]
fn a_printed_formula_parses_to_the_same_function() {
    for_random_formulas(|sample, [x, y], evaluate| {
        let (found, wanted) = (evaluate(&sample.text), (sample.value)(x, y));
        assert!(pinnlab::formula::typeset(&sample.text).is_some(), "{}", sample.text);
        assert!(
            wanted.is_nan() || (found - wanted).abs() <= 1e-8 * (1.0 + wanted.abs()),
            "{} at {x}, {y}",
            sample.text
        );
        !wanted.is_nan()
    });
}

#[test]
fn symbolic_derivatives_of_random_formulas_match_differences() {
    for_random_formulas(|Sample { text, value, .. }, [x, y], evaluate| {
        let differences = |h: f64| {
            let slope = |y: f64| (value(x + h, y) - value(x - h, y)) / (2.0 * h);
            let bend = (value(x + h, y) - 2.0 * value(x, y) + value(x - h, y)) / (h * h);
            [slope(y), bend, (slope(y + h) - slope(y - h)) / (2.0 * h)]
        };
        let (fine, coarse) = (differences(2e-4), differences(4e-4));
        let is_near = |a: f64, b: f64, tolerance: f64| (a - b).abs() <= tolerance * (1.0 + b.abs());
        // Near a kink or a pole, differences do not agree with each other.
        let is_smooth = (0..3).all(|index| is_near(fine[index], coarse[index], 1e-4));
        let formulas =
            [format!("diff({text}, x)"), format!("diff(diff({text}, x), x)"), format!("diff(diff({text}, x), y)")];
        for (formula, wanted) in formulas.iter().zip(fine).filter(|_| is_smooth) {
            assert!(
                is_near(evaluate(formula), wanted, 1e-3),
                "{formula} at {x}, {y} is {}, not {wanted}",
                evaluate(formula)
            );
        }
        is_smooth
    });
}

#[test]
fn random_solutions_open_whole_and_a_cut_file_is_refused() {
    let mut stream = Stream::new(9, "files");
    for index in 0..60 {
        let mut count = |most: u64| 2 + (stream.word() % most) as usize;
        let (name, axes) =
            [("aquifer-1d", 1), ("aquifer-lens", 2), ("heat", 0), ("elastodynamics", 2), ("logistic", 0)][index % 5];
        let title: String =
            (0..count(20)).filter_map(|_| char::from_u32(count([200, 70_000][index % 2]) as u32)).collect();
        let source =
            with(stored(name), json!({ "title": title, "meta": [1.0 / count(999) as f64, null, { "": title }] }));
        let adam = json!([{ "kind": "adam", "iterations": count(3) }]);
        let layers: Vec<usize> = (1..count(3)).map(|_| count(9)).collect();
        let mut solution = match (index / 5 % 2, name.starts_with("aquifer")) {
            (0, _) => {
                let problem = problem(source.clone());
                let cells = problem.domain.space_axes().iter().map(|_| 10 + count(9)).collect();
                let options = Options { cells: Some(cells), steps: problem.domain.has_time().then(|| 20 + count(9)) };
                finite_difference::solve(problem.into(), &options, &|_| {}).unwrap()
            }
            (_, true) => solve(source.clone(), json!({ "network": { "patches": vec![count(5); axes] } })),
            _ if name == "heat" => solve(
                source.clone(),
                json!({ "method": "runge-kutta", "stages": count(4), "steps": count(2), "optimizers": adam }),
            ),
            _ => {
                let activation = ["tanh", "sine", "relu2"][count(3) - 2];
                solve(
                    source.clone(),
                    json!({ "network": { "layers": layers, "activation": activation }, "optimizers": adam }),
                )
            }
        };
        let bytes = solution.save().unwrap();
        let loaded = Solution::load(&bytes).unwrap();
        let scatter = |_| [0, 1, 2, 3].map(|axis| loaded.problem.domain.along(axis, stream.uniform())).into();
        let at: Vec<Point> = (0..20).map(scatter).collect();
        let bits = |own: &Solution| -> Vec<u64> {
            own.evaluate(&own.problem.unknowns[0], (&at).into()).unwrap().into_iter().map(f64::to_bits).collect()
        };
        assert_eq!(bits(&loaded), bits(&solution), "case {index}");
        assert_eq!((json!(loaded.report), &loaded.points), (json!(solution.report), &solution.points));
        assert_eq!(loaded.problem.source, with(source, json!({ "format": 1 })));
        assert_eq!(Solution::load(&bytes[..stream.word() as usize % bytes.len()]).unwrap_err().path, "file");
    }
}
