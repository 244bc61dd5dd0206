use crate::*;
use pinnlab::problem::{Piece, Site};
use pinnlab::sampling::{Sequence, choose, curve_order};
use pinnlab::vector::mean;

fn ellipse_in_box(conditions: Value) -> Problem {
    let changes =
        json!({ "domain": { "x": [-3, 3], "y": [-2, 2] }, "region": "x^2/4 + y^2 >= 1", "conditions": conditions });
    problem(with(line(), changes))
}

#[test]
fn points_on_a_cut_lie_on_it_with_outward_unit_normals() {
    let problem = ellipse_in_box(json!([]));
    let points = problem.sample(Site::whole(Piece::Cut(0)), &problem.domain, 200, &mut Sequence::sobol(0));
    assert_eq!(points.len(), 200);
    for Point { at: [x, y, ..], normal } in points {
        assert!((x * x / 4.0 + y * y - 1.0).abs() < 1e-9);
        let length = (x / 2.0).hypot(2.0 * y);
        assert_close(&normal, &[-x / 2.0 / length, -2.0 * y / length, 0.0], 1e-9);
    }
}

#[test]
fn conditions_select_by_geometry_and_rest_takes_what_is_left() {
    let on = |on: &str| json!({ "on": on, "holds": "u = 0" });
    let problem = ellipse_in_box(json!([
        on("sqrt(x^2 + 4y^2) = 2"),
        on("abs(x) = 3"),
        with(on("2 = y"), json!({ "where": "x < 1" })),
        on("rest")
    ]));
    let face = |axis, side| Piece::Face { axis, side };
    let sites = problem.boundary_sites();
    let found: Vec<_> = sites.iter().map(|site| (site.condition.unwrap(), site.piece)).collect();
    assert_eq!(
        found,
        [(0, Piece::Cut(0)), (1, face(0, 0)), (1, face(0, 1)), (2, face(1, 1)), (3, face(1, 0)), (3, face(1, 1))]
    );
    assert!(
        problem.sample(sites[5], &problem.domain, 50, &mut Sequence::random(0)).iter().all(|point| point.at[0] >= 1.0)
    );
}

#[test]
fn every_sampling_integrates_over_the_region() {
    let problem = ellipse_in_box(json!([]));
    let (domain, pi) = (&problem.domain, std::f64::consts::PI);
    let samples = [
        (problem.sample(Site::INTERIOR, domain, 10_000, &mut Sequence::random(1)), 3e-2),
        (problem.sample(Site::INTERIOR, domain, 10_000, &mut Sequence::sobol(1)), 2e-3),
        (problem.sample_grid(Site::INTERIOR, domain, [300, 200, 1, 1]), 1e-2),
    ];
    for (points, tolerance) in samples {
        let found = mean(&points.iter().map(|point| point.at[0].powi(2)).collect::<Vec<_>>());
        assert_close(&[found], &[(72.0 - 2.0 * pi) / (24.0 - 2.0 * pi)], tolerance);
    }
}

#[test]
fn a_weighted_choice_estimates_the_whole_pool() {
    let problem = ellipse_in_box(json!([]));
    let pool = problem.sample(Site::INTERIOR, &problem.domain, 8000, &mut Sequence::sobol(1));
    let values: Vec<f64> = curve_order(&pool).into_iter().map(|index| (2.0 * pool[index].at[0]).exp()).collect();
    let chosen = choose(&values.iter().map(|value| value.sqrt() + 1.0).collect::<Vec<_>>(), 1000, 0.3);
    assert_eq!(chosen.len(), 1000);
    assert_close(
        &[chosen.iter().map(|&(index, probability)| values[index] / probability).sum()],
        &[values.iter().sum()],
        5e-3,
    );
}

#[test]
fn values_are_nan_outside_the_region_but_not_at_rounded_boundary_points() {
    let at = [
        [0.0, 0.5, 0.0, 0.0],
        [3.1, 0.0, 0.0, 0.0],
        [f64::NAN, 0.0, 0.0, 0.0],
        [1.2, 0.79999, 0.0, 0.0],
        [3.00001, 2.0, 0.0, 0.0],
    ];
    let is_nan: Vec<bool> = known(&ellipse_in_box(json!([])), "1", &at).iter().map(|value| value.is_nan()).collect();
    assert_eq!(is_nan, [true, true, true, false, false]);
}
