use crate::*;
use pinnlab::tuning::{Design, Efast, Morris, Proposal, Search, SearchMethod};
use pinnlab::vector::mean;
use std::f64::consts::{PI, TAU};

fn ishigami(design: &Design) -> Vec<f64> {
    let of = |point: &Vec<f64>| {
        let [a, b, c] = [0, 1, 2].map(|input| TAU * point[input] - PI);
        a.sin() + 7.0 * b.sin().powi(2) + 0.1 * c.powi(4) * a.sin()
    };
    design.iter().map(of).collect()
}

#[test]
fn morris_and_efast_match_ishigamis_indices() {
    let design = Morris::design(3, 4000, 0);
    assert_close(&Morris::of(&design, &ishigami(&design)).mu_star, &[7.7, 7.875, 6.3], 0.02);
    let found = Efast::of(3, &ishigami(&Efast::design(3, 4097, 0)));
    for (found, wanted) in
        [found.first_order, found.total].concat().iter().zip([0.3139, 0.4424, 0.0, 0.5576, 0.4424, 0.2437])
    {
        assert!((found - wanted).abs() < 0.03, "{found} against {wanted}");
    }
}

#[test]
fn a_linear_function_has_its_slopes_for_effects() {
    let design = Morris::design(3, 5, 1);
    let found = Morris::of(&design, &design.iter().map(|point| 2.0 * point[0] - 5.0 * point[2]).collect::<Vec<_>>());
    assert_close(&[found.mu_star, found.sigma].concat(), &[2.0, 0.0, 5.0, 0.0, 0.0, 0.0], 1e-12);
}

/// Every trial, when `step` of each batch's are taken at a time.
fn run(
    method: SearchMethod,
    inputs: usize,
    budget: usize,
    seed: u64,
    step: usize,
    score: fn(&[f64]) -> f64,
) -> Vec<Proposal> {
    let (search, mut trials) =
        (Search { method, inputs, budget, batch: 4, seed, snap: &|point| point.into() }, Vec::<Proposal>::new());
    loop {
        let (points, scores): (Design, Vec<f64>) =
            trials.iter().map(|own| (own.point.clone(), score(&own.point))).unzip();
        let pending = search.propose(&points, &scores);
        if pending.is_empty() {
            return trials;
        }
        trials.extend(pending.into_iter().take(step));
    }
}

/// Each less its minimum, on a logarithmic scale like a trial's score.
fn branin(point: &[f64]) -> f64 {
    let (x, y) = (15.0 * point[0] - 5.0, 15.0 * point[1]);
    ((y - 5.1 * x * x / (4.0 * PI * PI) + 5.0 * x / PI - 6.0).powi(2)
        + 10.0 * (1.0 - 1.0 / (8.0 * PI)) * x.cos()
        + 10.0
        - 0.39)
        .ln()
}

fn camel(point: &[f64]) -> f64 {
    let (x, y) = (4.0 * point[0] - 2.0, 2.0 * point[1] - 1.0);
    ((4.0 - 2.1 * x * x + x.powi(4) / 3.0) * x * x + x * y + (4.0 * y * y - 4.0) * y * y + 1.04).ln()
}

fn rosenbrock(point: &[f64]) -> f64 {
    let at: Vec<f64> = point.iter().map(|own| 4.0 * own - 2.0).collect();
    at.windows(2).map(|pair| 100.0 * (pair[1] - pair[0] * pair[0]).powi(2) + (1.0 - pair[0]).powi(2)).sum::<f64>().ln()
}

#[test]
fn over_twenty_seeds_bayesian_search_beats_random_search() {
    for (inputs, score) in [(2, branin as fn(&[f64]) -> f64), (2, camel), (3, rosenbrock)] {
        let best = |method, seed| {
            run(method, inputs, 32, seed, 4, score).iter().map(|own| score(&own.point)).fold(f64::INFINITY, f64::min)
        };
        let gains: Vec<f64> =
            (0..20).map(|seed| best(SearchMethod::Random, seed) - best(SearchMethod::Bayesian, seed)).collect();
        let wins = gains.iter().filter(|&&gain| gain > 0.0).count();
        assert!(wins >= 15 && mean(&gains) > 0.5, "{wins} wins, by {}", mean(&gains));
    }
}

#[test]
fn every_search_keeps_its_budget_and_resumes_anywhere() {
    for method in [SearchMethod::Bayesian, SearchMethod::Random, SearchMethod::Hyperband, SearchMethod::Jaya] {
        let trials = run(method, 2, 14, 3, 100, branin);
        assert_eq!(trials, run(method, 2, 14, 3, 1, branin));
        let cost: f64 = trials.iter().map(|own| own.span[1] - own.span[0]).sum();
        assert!((11.0..14.001).contains(&cost), "{method:?} cost {cost}");
    }
}

#[test]
fn hyperband_resumes_the_best_third_and_jaya_closes_in() {
    let trials = run(SearchMethod::Hyperband, 1, 3, 0, 100, |point| point[0]);
    let order = pinnlab::vector::ranking(&trials[..9].iter().map(|own| own.point[0]).collect::<Vec<_>>());
    assert_eq!(
        trials[9..].iter().map(|own| own.resumes.unwrap()).collect::<Vec<_>>(),
        [order[0], order[1], order[2], 9]
    );
    assert_eq!(trials[12].span, [1.0 / 3.0, 1.0]);
    let bowl = |point: &[f64]| (point[0] - 0.3).hypot(point[1] - 0.6);
    assert!(run(SearchMethod::Jaya, 2, 200, 0, 4, bowl).iter().any(|own| bowl(&own.point) < 1e-2));
}
