//! Levenberg-Marquardt, plain or regularised, for every least-squares fit in the library.

use std::ops::ControlFlow;

use faer::Col;
use rayon::prelude::*;

use super::normal_equations::Factor;
pub use super::normal_equations::NormalEquations;

const FIRST_DAMPING: f64 = 5e-3;
const MAX_DAMPING: f64 = 1e10;
/// Training has converged when a step lowers the objective by less than this share.
const LEAST_GAIN: f64 = 1e-9;

/// Residuals that depend on parameters.
pub trait LeastSquares: Sync {
    /// How many residuals there are.
    fn residual_count(&self) -> usize;
    /// The sum of their squares.
    fn squared_error(&self, parameters: &[f64]) -> f64;
    /// Into how many parts they are split, to be linearised in parallel and summed in order.
    fn parts(&self) -> usize {
        1
    }
    /// Sets `equations` to the linearisation of one part.
    fn linearise(&self, parameters: &[f64], part: usize, equations: &mut NormalEquations);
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
    #[cfg_attr(not(feature = "internals"), allow(dead_code, reason = "the benchmark reads it"))]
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
    let mut parts: Vec<_> = (0..problem.parts()).map(|_| NormalEquations::new(count)).collect();
    let mut factor = Factor::new(count);
    for number in 1..=epochs {
        let numbered = parts.par_iter_mut().enumerate();
        numbered.for_each(|(part, equations)| problem.linearise(&parameters, part, equations));
        let (equations, others) = parts.split_first_mut().expect("there is a part");
        others.iter().for_each(|other| equations.add(other));
        let objective = squared_error + prior.penalty(&parameters);
        let gradient = Col::from_fn(count, |i| equations.gradient[i] + prior.pull(&parameters, i));
        let gain = loop {
            if let Some(step) =
                factor.solve(equations, |i| prior.precisions[i] + damping, &gradient)
            {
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
            let determined = factor.determined_parameters(equations, prior.precisions[0]);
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
        fn linearise(&self, parameters: &[f64], _: usize, equations: &mut NormalEquations) {
            equations.set_entries(self.residuals(parameters), |row, column| {
                f64::from(row % 2 == column)
            });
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
