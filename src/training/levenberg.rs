//! Levenberg-Marquardt, plain or regularised, for every least-squares fit in the library.

use std::ops::ControlFlow;

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::solvers::{Llt, Solve};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, Col, ColRef, Mat, MatRef, Par, Side};

const FIRST_DAMPING: f64 = 5e-3;
const MAX_DAMPING: f64 = 1e10;
/// Training has converged when a step lowers the objective by less than this share.
const LEAST_GAIN: f64 = 1e-9;

/// Residuals that depend on parameters.
pub trait LeastSquares {
    /// How many residuals there are.
    fn residual_count(&self) -> usize;
    /// The sum of their squares.
    fn squared_error(&self, parameters: &[f64]) -> f64;
    /// Their linearisation.
    fn normal_equations(&self, parameters: &[f64]) -> NormalEquations;
}

/// For residuals r and their Jacobian J.
pub struct NormalEquations {
    /// The lower triangle of JᵀJ.
    gram: Mat<f64>,
    /// Jᵀr.
    gradient: Col<f64>,
}

impl NormalEquations {
    /// `jacobian` has a row per residual.
    pub fn new(jacobian: MatRef<f64>, residuals: &[f64]) -> Self {
        let mut gram = Mat::zeros(jacobian.ncols(), jacobian.ncols());
        let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        triangular::matmul(
            &mut gram,
            lower,
            Accum::Replace,
            jacobian.transpose(),
            full,
            jacobian,
            full,
            1.0,
            Par::Seq,
        );
        Self { gram, gradient: jacobian.transpose() * ColRef::from_slice(residuals) }
    }

    /// The equations of both sets of residuals together.
    pub fn joined(mut self, other: Self) -> Self {
        self.gram += other.gram;
        self.gradient += other.gradient;
        self
    }

    fn factor(&self, diagonal: impl Fn(usize) -> f64) -> Option<Llt<f64>> {
        let mut matrix = self.gram.clone();
        (0..matrix.nrows()).for_each(|i| matrix[(i, i)] += diagonal(i));
        matrix.llt(Side::Lower).ok()
    }
}

/// A penalty Σ precision × (parameter - mean)², added to the squared error.
#[derive(Clone, Debug)]
pub struct Prior {
    /// One per parameter.
    pub means: Vec<f64>,
    /// One per parameter.
    pub precisions: Vec<f64>,
}

impl Prior {
    /// The same pull towards zero on `count` parameters.
    pub fn decay(count: usize, precision: f64) -> Self {
        Self { means: vec![0.0; count], precisions: vec![precision; count] }
    }

    fn pull(&self, parameters: &[f64], i: usize) -> f64 {
        self.precisions[i] * (parameters[i] - self.means[i])
    }

    fn penalty(&self, parameters: &[f64]) -> f64 {
        (0..parameters.len())
            .map(|i| self.pull(parameters, i) * (parameters[i] - self.means[i]))
            .sum()
    }
}

/// What holds the parameters back.
#[derive(Clone, Debug)]
pub enum Regularisation {
    /// Nothing.
    None,
    /// A fixed penalty.
    Fixed(Prior),
    /// A weight decay that MacKay's evidence rule sets anew after each step.
    Bayesian {
        /// The residuals' noise is never taken to be below this, however closely they are fitted.
        least_noise: f64,
    },
}

/// The state after a step.
#[derive(Clone, Copy, Debug)]
pub struct Epoch<'a> {
    /// Counted from 1.
    pub number: usize,
    /// The parameters so far.
    pub parameters: &'a [f64],
    /// Without any penalty.
    pub squared_error: f64,
}

/// Improves `parameters` for at most `epochs` steps, or until `watch` breaks.
pub fn minimise(
    problem: &impl LeastSquares,
    mut parameters: Vec<f64>,
    regularisation: Regularisation,
    epochs: usize,
    mut watch: impl FnMut(Epoch) -> ControlFlow<()>,
) -> Vec<f64> {
    let count = parameters.len();
    let mut squared_error = problem.squared_error(&parameters);
    // MacKay's rule: the decay is the noise variance over the weight variance.
    let evidence_decay =
        |weights: &[f64], squared_error: f64, determined: f64, least_noise: f64| {
            let residuals = problem.residual_count() as f64;
            let noise_variance = squared_error / (residuals - determined).max(0.1 * residuals);
            let weight_variance = weights.iter().map(|w| w * w).sum::<f64>() / determined;
            (noise_variance.max(least_noise * least_noise) / weight_variance).clamp(1e-10, 10.0)
        };
    let mut prior = match regularisation {
        Regularisation::Fixed(ref prior) => prior.clone(),
        Regularisation::None => Prior::decay(count, 0.0),
        Regularisation::Bayesian { least_noise } => Prior::decay(
            count,
            evidence_decay(&parameters, squared_error, count as f64, least_noise),
        ),
    };
    let mut damping = FIRST_DAMPING;
    for number in 1..=epochs {
        let equations = problem.normal_equations(&parameters);
        let objective = squared_error + prior.penalty(&parameters);
        let gradient = Col::from_fn(count, |i| equations.gradient[i] + prior.pull(&parameters, i));
        let gain = loop {
            if let Some(factor) = equations.factor(|i| prior.precisions[i] + damping) {
                let step = factor.solve(&gradient);
                let trial: Vec<f64> =
                    parameters.iter().zip(step.iter()).map(|(p, step)| p - step).collect();
                let trial_error = problem.squared_error(&trial);
                let gain = objective - trial_error - prior.penalty(&trial);
                if gain > 0.0 {
                    (parameters, squared_error) = (trial, trial_error);
                    damping = (damping / 3.0).max(1e-15);
                    break gain;
                }
            }
            damping *= 4.0;
            if damping > MAX_DAMPING {
                return parameters;
            }
        };
        if let Regularisation::Bayesian { least_noise } = regularisation {
            let determined = determined_parameters(&equations, prior.precisions[0]);
            prior.precisions.fill(evidence_decay(
                &parameters,
                squared_error,
                determined,
                least_noise,
            ));
        }
        if watch(Epoch { number, parameters: &parameters, squared_error }).is_break()
            || gain < LEAST_GAIN * objective
        {
            break;
        }
    }
    parameters
}

/// How many parameters the data determine: their count - decay × trace (JᵀJ + decay)⁻¹.
fn determined_parameters(equations: &NormalEquations, decay: f64) -> f64 {
    let count = equations.gram.nrows();
    let Some(factor) = equations.factor(|_| decay) else { return count as f64 };
    let mut inverse = Mat::zeros(count, count);
    invert_lower_triangular(inverse.as_mut(), factor.L(), Par::Seq);
    (count as f64 - decay * inverse.squared_norm_l2()).max(1.0)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    /// Each parameter is measured directly, once per row of the readings.
    struct Direct(Vec<[f64; 2]>);

    impl Direct {
        fn residuals(&self, parameters: &[f64]) -> Vec<f64> {
            self.0.iter().flat_map(|row| [parameters[0] - row[0], parameters[1] - row[1]]).collect()
        }
    }

    impl LeastSquares for Direct {
        fn residual_count(&self) -> usize {
            2 * self.0.len()
        }
        fn squared_error(&self, parameters: &[f64]) -> f64 {
            self.residuals(parameters).iter().map(|r| r * r).sum()
        }
        fn normal_equations(&self, parameters: &[f64]) -> NormalEquations {
            let jacobian =
                Mat::from_fn(self.residual_count(), 2, |row, column| f64::from(row % 2 == column));
            NormalEquations::new(jacobian.as_ref(), &self.residuals(parameters))
        }
    }

    fn solve(regularisation: Regularisation) -> Vec<f64> {
        let problem = Direct(vec![[1.0, 3.0], [3.0, 5.0]]);
        minimise(&problem, vec![3.0; 2], regularisation, 100, |_| ControlFlow::Continue(()))
    }

    #[test]
    fn plain_and_ridge_fits_reach_their_closed_forms() {
        assert_relative_eq!(solve(Regularisation::None)[..], [2.0, 4.0], max_relative = 1e-6);
        let ridge = solve(Regularisation::Fixed(Prior::decay(2, 2.0)));
        assert_relative_eq!(ridge[..], [1.0, 2.0], max_relative = 1e-6);
    }

    #[test]
    fn the_bayesian_decay_reaches_the_evidence_optimum() {
        // The scatter gives a noise variance of 2, so each mean has 1; their mean square is 10.
        // The best weight variance is then 9, and the means shrink by 9/10.
        assert_relative_eq!(
            solve(Regularisation::Bayesian { least_noise: 0.0 })[..],
            [1.8, 3.6],
            max_relative = 1e-4
        );
    }
}
