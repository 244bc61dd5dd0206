//! Times a job from `bench/features.js` natively, and prints its milliseconds. It prints nothing for a job that only
//! the JavaScript library has.

use pinnlab::ensemble::Ensemble;
use pinnlab::sampling::{Point, Stream};
use pinnlab::{Problem, Settings, Solution, check, finite_difference, import, json, solve};
use serde_json::{Value, json};
use std::error::Error;
use std::time::Instant;

fn time<T>(mut job: impl FnMut() -> Result<T, pinnlab::ProblemError>) -> Result<(), Box<dyn Error>> {
    let mut times = Vec::new();
    while times.len() < 5 && times.iter().sum::<f64>() < 1000.0 {
        let clock = Instant::now();
        std::hint::black_box(job()?);
        times.push(1000.0 * clock.elapsed().as_secs_f64());
    }
    print!("{}", pinnlab::vector::sorted(&times)[(times.len() - 1) / 2]);
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let job: Value = serde_json::from_reader(std::io::stdin())?;
    let (size, mut stream) = (job["size"].as_u64().unwrap_or(0) as usize, Stream::new(0, "bench"));
    let problem = || Problem::new(job["problem"].clone());
    let solved = |is_quick: bool| {
        solve(problem()?, &Settings::from_json(if is_quick { r#"{ "effort": "quick" }"# } else { "{}" })?)
    };
    let options = finite_difference::Options { cells: Some(vec![size; 2]), steps: None };
    let on_grid = || finite_difference::solve(problem()?.into(), &options, &|_| {});
    let mut read = |formula: &str| {
        let solution = solved(formula == "c")?;
        let scatter = |_| solution.problem.domain.ranges.map(|[_, high]| high * stream.uniform()).into();
        let points: Vec<Point> = (0..size).map(scatter).collect();
        time(|| solution.evaluate(formula, (&points).into()))
    };
    match job["call"].as_str().unwrap_or_default() {
        "collocate" => time(|| solved(size <= 30)),
        "solve" => time(|| solved(false)),
        "check" => solved(false).map(|solution| time(|| Ok(check(&solution))))?,
        "evaluate" => read("flux.x"),
        "head" => read("h"),
        "network" => read("c"),
        "finiteDifference" => time(on_grid),
        "load" => on_grid().map(|mut solution| time(|| Solution::load(&solution.save()?)))?,
        "readRaster" => {
            let row = |_| (0..size).map(|_| format!("{:.6} ", stream.uniform().exp())).collect::<String>() + "\n";
            let text: String = (0..size).map(row).collect();
            let options = json::read(&json!({ "values": "K", "cellSize": 1, "firstRow": "top" }), "options")?;
            time(|| import::read_raster(&text, &options))
        }
        "ensemble" => {
            let settings =
                json::read(&json!({ "realizations": size, "cells": [64, 64], "formulas": ["h"] }), "options")?;
            let (problem, points) = (problem()?, vec![Point::from([5.0, 5.0, 0.0, 0.0])]);
            time(|| pollster::block_on(Ensemble::new(&problem, &settings, 1)?.run((&points).into())))
        }
        _ => Ok(()),
    }
}
