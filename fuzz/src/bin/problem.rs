#![no_main]

use pinnlab::finite_difference::{self, Options};
use pinnlab::{Problem, Settings, train};
use std::rc::Rc;

const TINY: &str = r#"{
    "network": { "layers": [2] },
    "points": { "interior": 8 },
    "optimizers": [{ "kind": "gauss-newton", "iterations": 1 }]
}"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(problem) = Problem::from_json(text).map(Rc::new) else { return };
    // Solving is slow, so most inputs stop at the checks before it.
    if problem.require_well_posed().is_err() || !text.len().is_multiple_of(4) {
        return;
    }
    let axes = problem.domain.space_axes().len();
    let options = Options { cells: Some(vec![3; axes]), steps: problem.domain.has_time().then_some(2) };
    let patches = format!(r#"{{ "network": {{ "patches": {:?} }} }}"#, vec![2; axes]);
    let train =
        |text: &str| pollster::block_on(train::solve(problem.clone(), &Settings::from_json(text)?, Default::default()));
    let solutions = [finite_difference::solve(problem.clone(), &options, &|_| {}), train(TINY), train(&patches)];
    solutions.into_iter().flatten().for_each(|mut solution| pinnlab_fuzz::read(&mut solution));
});
