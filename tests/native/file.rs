use crate::*;
use pinnlab::finite_difference::{self, Options};

#[test]
fn every_form_of_solution_round_trips_exactly() {
    let grid = finite_difference::solve(
        problem(stored("wave")).into(),
        &Options { cells: Some(vec![50]), steps: Some(20) },
        &|_| {},
    );
    let steps = solve(stored("wave"), json!({ "method": "runge-kutta", "effort": "quick" }));
    for mut solution in [solve(stored("wave"), quick()), steps, grid.unwrap()] {
        let (loaded, at) =
            (Solution::load(&solution.save().unwrap()).unwrap(), points(&[[0.3, 0.0, 0.0, 0.1], [0.9, 0.0, 0.0, 0.8]]));
        assert_eq!(loaded.evaluate("u*u_t", (&at).into()), solution.evaluate("u*u_t", (&at).into()));
        assert_eq!((json!(loaded.report), &loaded.points), (json!(solution.report), &solution.points));
        assert_eq!(loaded.problem.source, stored("wave"));
    }
}

#[test]
fn a_damaged_file_is_refused_and_never_panics() {
    let bytes =
        solve(line(), json!({ "optimizers": [{ "kind": "adam", "iterations": 1 }], "points": { "interior": 4 } }))
            .save()
            .unwrap();
    for length in (0..bytes.len()).step_by(97) {
        assert_eq!(Solution::load(&bytes[..length]).unwrap_err().path, "file");
    }
    for (index, digit) in
        (0..bytes.len()).filter(|&index| bytes[index].is_ascii_digit()).flat_map(|index| [(index, b'0'), (index, b'9')])
    {
        let mut changed = bytes.clone();
        changed[index] = digit;
        if let Ok(solution) = Solution::load(&changed) {
            assert_eq!(solution.evaluate("u_xx", (&points(&[[0.5, 0.0, 0.0, 0.0]])).into()).unwrap().len(), 1);
        }
    }
}
