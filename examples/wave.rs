// Solves a vibrating string, reads its speed, checks it, and saves it: `cargo run --release --example wave`.

use pinnlab::{Problem, ProblemError, Settings, Solution, Verdict};

const STRING: &str = r#"{
    "domain": { "x": [0, 1], "t": [0, 1] },
    "unknowns": ["u"],
    "equations": ["u_tt = u_xx"],
    "conditions": [
        { "on": "boundary", "holds": "u = 0" },
        { "on": "t = 0", "holds": ["u = sin(3pi*x)", "u_t = 0"] }
    ]
}"#;

fn main() -> Result<(), ProblemError> {
    let mut solution = pinnlab::solve(Problem::from_json(STRING)?, &Settings::default())?;
    let speeds = solution.values("u_t", &[("x", &[0.1, 0.5]), ("t", &[0.25])])?;
    println!("u_t = {speeds:?}, after {} iterations", solution.report.iterations);

    let loaded = Solution::load(&solution.save()?)?;
    assert_eq!(pinnlab::check(&loaded).verdict, Verdict::Agrees);
    Ok(())
}
