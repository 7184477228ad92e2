//! The Johnson-Cook law:
//!
//! stress = (A + B strain^n) (1 + C ln(rate / rate0)) (1 - ((T - T0) / (Tm - T0))^m)
//!
//! All its constants are fitted at once, by least squares in ln stress.

use std::ops::ControlFlow;

use ndarray::Array2;

use super::{Core, CoreLaw, Definition, Plane, Training, listed};
use crate::common::Result;
use crate::common::numeric::mean;
use crate::common::text::Row;
use crate::data::curves::resample::Sample;
use crate::fit::optimise::levenberg::{LeastSquares, Prior, Regularisation, minimise};
use crate::fit::optimise::normal_equations::NormalEquations;
use crate::runtime::model::Range;

pub const JOHNSON_COOK: Definition =
    Definition { name: "johnson-cook", description: "The Johnson-Cook law", network: None, fit };

/// The fitted law, in MPa, 1/s and degrees Celsius.
#[derive(Clone, Debug, PartialEq)]
pub struct JohnsonCook {
    pub a: f64,
    /// Negative for an alloy that softens.
    pub b: f64,
    pub n: f64,
    pub c: f64,
    pub m: f64,
    pub reference_rate: f64,
    pub reference_temperature: f64,
    /// A fitted constant, not the alloy's real melting point.
    pub melting_temperature: f64,
}

impl JohnsonCook {
    /// ln of the stress, within the tested range.
    fn ln_stress_at(&self, strain: f64, rate: f64, temperature: f64) -> f64 {
        let homologous = (temperature - self.reference_temperature)
            / (self.melting_temperature - self.reference_temperature);
        let viscous = 1.0 + self.c * (rate / self.reference_rate).ln();
        ((self.a + self.b * strain.powf(self.n)) * viscous * (1.0 - homologous.powf(self.m))).ln()
    }
}

impl CoreLaw for JohnsonCook {
    fn ln_stress(&self, plane: Plane) -> Array2<f64> {
        plane.pointwise(|strain, rate, temperature| self.ln_stress_at(strain, rate, temperature))
    }

    fn describe(&self) -> Vec<Row> {
        let references =
            [self.reference_rate, self.reference_temperature, self.melting_temperature];
        vec![
            (
                "Coefficients",
                listed(&["A", "B", "n", "C", "m"], &[self.a, self.b, self.n, self.c, self.m]),
            ),
            ("", listed(&["rate0", "T0 (C)", "Tm (C, fitted)"], &references)),
        ]
    }
}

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
            .map(|s| law.ln_stress_at(s.strain, s.rate, s.temperature) - s.stress.ln())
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

fn fit(&mut Training { samples, tested: range, .. }: &mut Training) -> Result<Core> {
    let level = mean(samples.iter().map(|sample| sample.stress.ln()));
    let start = vec![level, level, -0.5, -1.5, -0.3, -0.5];
    let prior = Prior {
        means: start.clone(),
        precisions: vec![PRIOR_PRECISION * samples.len() as f64; start.len()],
    };
    let problem = Problem { samples, range };
    let parameters = minimise(&problem, start, Regularisation::Fixed(prior), EPOCHS, |_| {
        ControlFlow::Continue(())
    });
    Ok(Core::JohnsonCook(problem.law(&parameters)))
}
