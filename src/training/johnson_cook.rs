//! Fits all the constants of the Johnson-Cook law at once, by least squares in ln stress.

use std::ops::ControlFlow;

use super::levenberg::{LeastSquares, NormalEquations, Prior, Regularisation, minimise};
use crate::curves::Sample;
use crate::law::johnson_cook::JohnsonCook;
use crate::model::Range;
use crate::numeric::mean;

/// The law's slope is infinite at its reference temperature, which therefore lies this share of
/// the tested range below the coldest test.
const REFERENCE_MARGIN: f64 = 0.05;
/// Per sample: only enough to settle constants that the data leave open.
const PRIOR_PRECISION: f64 = 1e-5;
const EPOCHS: usize = 300;

struct Problem<'a> {
    samples: &'a [Sample],
    range: Range,
}

impl Problem<'_> {
    /// The parameters are logarithms, so that every factor stays positive over the tested range:
    /// of A, of A + B strain^n at the last strain, of n, C and m, and of the margin to melting.
    fn law(&self, parameters: &[f64]) -> JohnsonCook {
        let [a, last, n, c, m, margin] = std::array::from_fn(|i| parameters[i].exp());
        let Range { strain, rate, temperature } = self.range;
        let span = temperature.width().max(1.0);
        JohnsonCook {
            a,
            b: (last - a) / strain.max.powf(n),
            n,
            c,
            m,
            reference_rate: rate.min,
            reference_temperature: temperature.min - REFERENCE_MARGIN * span,
            melting_temperature: temperature.max + margin * span,
        }
    }

    fn residuals(&self, parameters: &[f64]) -> Vec<f64> {
        let law = self.law(parameters);
        self.samples
            .iter()
            .map(|s| law.ln_stress(s.strain, s.rate, s.temperature) - s.stress.ln())
            .collect()
    }
}

impl LeastSquares for Problem<'_> {
    fn residual_count(&self) -> usize {
        self.samples.len()
    }

    fn squared_error(&self, parameters: &[f64]) -> f64 {
        self.residuals(parameters).iter().map(|r| r * r).sum()
    }

    fn linearise(&self, parameters: &[f64], _: usize, equations: &mut NormalEquations) {
        const STEP: f64 = 1e-7;
        let residuals = self.residuals(parameters);
        let stepped = |moved: usize| {
            let mut parameters = parameters.to_vec();
            parameters[moved] += STEP;
            self.residuals(&parameters)
        };
        let columns: Vec<_> = (0..parameters.len()).map(stepped).collect();
        equations.set_entries(residuals.clone(), |row, column| {
            (columns[column][row] - residuals[row]) / STEP
        });
    }
}

pub(super) fn fit_johnson_cook(samples: &[Sample], range: Range) -> JohnsonCook {
    let level = mean(samples.iter().map(|sample| sample.stress.ln()));
    let start = vec![level, level, -0.5, -1.5, -0.3, -0.5];
    let prior = Prior {
        means: start.clone(),
        precisions: vec![PRIOR_PRECISION * samples.len() as f64; start.len()],
    };
    let problem = Problem { samples, range };
    problem.law(&minimise(&problem, start, Regularisation::Fixed(prior), EPOCHS, |_| {
        ControlFlow::Continue(())
    }))
}
