use crate::*;
use faer::Mat;
use pinnlab::engine::{Engine, LeastSquares, NormalEquations};
use pinnlab::optimizer::{Adam, GaussNewton, Lbfgs, Step};
use pinnlab::vector::dot;
use pollster::block_on;

/// Rosenbrock's valley, as the residuals 10(y − x²) and 1 − x. Its minimum is at (1, 1).
#[derive(Default)]
struct Valley {
    gradients: usize,
}

fn columns(weights: &[f64]) -> [[f64; 2]; 2] {
    [[-20.0 * weights[0], -1.0], [10.0, 0.0]]
}

impl Engine for Valley {
    async fn gradient(&mut self, weights: &[f64]) -> (f64, Vec<f64>) {
        self.gradients += 1;
        let NormalEquations { gradient, loss, .. } = self.normal_equations(weights).await;
        (loss, gradient.iter().map(|half| 2.0 * half).collect())
    }
}

impl LeastSquares for Valley {
    async fn normal_equations(&mut self, weights: &[f64]) -> NormalEquations {
        let ((loss, gradient), columns) = (self.probe(weights, weights).await, columns(weights));
        NormalEquations {
            matrix: Mat::from_fn(2, 2, |row, column| dot(&columns[row], &columns[column])),
            gradient,
            loss,
        }
    }

    async fn probe(&mut self, weights: &[f64], trial: &[f64]) -> (f64, Vec<f64>) {
        let residuals = [10.0 * (trial[1] - trial[0] * trial[0]), 1.0 - trial[0]];
        (dot(&residuals, &residuals), columns(weights).iter().map(|column| dot(column, &residuals)).collect())
    }

    fn charge(&mut self, _: f64) {}
}

const START: [f64; 2] = [-1.2, 1.0];

#[test]
fn adam_first_moves_by_its_rate_and_ends_at_the_minimum() {
    let (mut adam, mut weights) = (Adam::new(2, 0.02), START);
    block_on(Valley::default().adam(&mut adam, &mut weights, 1));
    assert_close(&weights, &[-1.18, 1.02], 1e-9);
    block_on(Valley::default().adam(&mut adam, &mut weights, 4000));
    assert_close(&weights, &[1.0, 1.0], 1e-3);
}

#[test]
fn every_lbfgs_step_meets_the_strong_wolfe_conditions() {
    let (mut lbfgs, mut weights, mut valley) = (Lbfgs::new(25), START, Valley::default());
    for _ in 0..35 {
        let (before, (loss, gradient)) = (weights, block_on(Valley::default().gradient(&weights)));
        block_on(lbfgs.step(&mut valley, &mut weights));
        let (step, (new_loss, new_gradient)) =
            ([weights[0] - before[0], weights[1] - before[1]], block_on(Valley::default().gradient(&weights)));
        assert!(new_loss <= loss + 1e-4 * dot(&gradient, &step));
        assert!(dot(&new_gradient, &step).abs() <= 0.9 * dot(&gradient, &step).abs());
    }
    assert_close(&weights, &[1.0, 1.0], 1e-3);
    assert!(valley.gradients < 60, "{} evaluations", valley.gradients);
}

#[test]
fn gauss_newton_reaches_the_minimum_and_then_says_that_it_is_stuck() {
    let (mut optimizer, mut weights) = (GaussNewton::default(), START);
    let steps =
        (0..40).take_while(|_| block_on(optimizer.step(&mut Valley::default(), &mut weights)) != Step::Stuck).count();
    assert!(steps < 25, "{steps} steps");
    assert_close(&weights, &[1.0, 1.0], 1e-12);
}

#[test]
fn a_loss_that_is_not_finite_leaves_the_weights_alone() {
    let (mut weights, valley) = ([1e200, 0.0], &mut Valley::default());
    assert_eq!(block_on(valley.adam(&mut Adam::new(2, 0.1), &mut weights, 1)), Step::Diverged);
    assert_eq!(block_on(Lbfgs::new(5).step(valley, &mut weights)), Step::Diverged);
    assert_eq!(block_on(GaussNewton::default().step(valley, &mut weights)), Step::Diverged);
    assert_eq!(weights, [1e200, 0.0]);
}
