//! Fits all the constants of the sinh law at once, by least squares in ln stress.

use std::ops::ControlFlow;

use super::sinh::{Arrhenius, TERMS, ln_asinh_exp, series, strain_basis};
use super::transus::Transus;
use crate::common::numeric::mean;
use crate::data::curves::resample::Sample;
use crate::fit::assumptions::{Assumptions, SPECIMEN_SCATTER};
use crate::fit::optimise::levenberg::{LeastSquares, Prior, Regularisation, minimise};
use crate::fit::optimise::normal_equations::NormalEquations;
use crate::runtime::model::Interval;
use crate::runtime::units::inverse_rt;

/// The energy is fitted as Q / (R T) over this, which makes it about 1 for all metals.
const TYPICAL_ENERGY: f64 = 30.0;
/// With alpha × stress this small, the sinh law is a power law to 1e-9.
const LN_POWER_LAW_ALPHA: f64 = -10.0;
/// The prior width that holds a parameter fixed.
const FIXED: f64 = 1e-7;
/// What a titanium alloy's alpha phase adds to ln stress, and how far alloys differ in that.
const ALPHA_GAIN: [f64; 2] = [0.8, 0.4];
const EPOCHS: usize = 300;

/// The series of the parameter list. Rates and temperatures are centred on the data's, so that
/// the parameters are nearly independent; `level` is ln(Z / A) at that centre.
const LN_ALPHA: usize = 0;
const LN_N: usize = 1;
const ENERGY: usize = 2;
const LEVEL: usize = 3;
/// The one parameter after the series.
const GAIN: usize = 4 * TERMS;

struct Row {
    basis: [f64; TERMS],
    ln_rate: f64,
    inverse_rt: f64,
    alpha_share: f64,
    ln_stress: f64,
}

struct SinhFit {
    rows: Vec<Row>,
    weight: f64,
}

impl SinhFit {
    /// The weighted residual, and its derivative by the value of each series.
    fn residual(&self, row: &Row, parameters: &[f64]) -> (f64, [f64; 4]) {
        let value = |index: usize| series(&parameters[index * TERMS..], &row.basis);
        let inverse_n = (-value(LN_N)).exp();
        let x = (row.ln_rate + value(ENERGY) * row.inverse_rt + value(LEVEL)) * inverse_n;
        let shape = ln_asinh_exp(x);
        // d ln asinh(y) / d ln y = y / (sqrt(1 + y²) asinh y)
        let slope =
            self.weight * (x.min(0.0) - shape).exp() / (1.0 + (-2.0 * x.abs()).exp()).sqrt();
        let residual = self.weight
            * (shape - value(LN_ALPHA) + parameters[GAIN] * row.alpha_share - row.ln_stress);
        (
            residual,
            [-self.weight, -slope * x, slope * inverse_n * row.inverse_rt, slope * inverse_n],
        )
    }
}

impl LeastSquares for SinhFit {
    fn residual_count(&self) -> usize {
        self.rows.len()
    }

    fn squared_error(&self, parameters: &[f64]) -> f64 {
        self.rows.iter().map(|row| self.residual(row, parameters).0.powi(2)).sum()
    }

    fn linearise(&self, parameters: &[f64], _: usize, equations: &mut NormalEquations) {
        let (residuals, slopes): (Vec<_>, Vec<_>) =
            self.rows.iter().map(|row| self.residual(row, parameters)).unzip();
        let entry = |row: usize, column: usize| match column {
            GAIN => self.weight * self.rows[row].alpha_share,
            _ => slopes[row][column / TERMS] * self.rows[row].basis[column % TERMS],
        };
        equations.set_entries(residuals, entry);
    }
}

/// Fits the law to the samples of `curve_count` curves.
///
/// A weak prior keeps the constants near those of hot-worked metals (alpha × stress near 1, n near
/// 4.5) where the data leave them open, as a 2 x 2 matrix does.
pub fn fit_arrhenius(
    samples: &[Sample],
    curve_count: usize,
    strains: Interval,
    assumptions: Assumptions,
) -> Arrhenius {
    fit_with_transus(samples, curve_count, strains, assumptions, None).0
}

/// As [`fit_arrhenius`], with a knee at any `transus`.
pub fn fit_with_transus(
    samples: &[Sample],
    curve_count: usize,
    strains: Interval,
    assumptions: Assumptions,
    transus: Option<f64>,
) -> (Arrhenius, Option<Transus>) {
    let centre_ln_rate = mean(samples.iter().map(|sample| sample.rate.ln()));
    let centre_inverse_rt = mean(samples.iter().map(|sample| inverse_rt(sample.temperature)));
    let centre_ln_stress = mean(samples.iter().map(|sample| sample.stress.ln()));
    let q_per_energy = TYPICAL_ENERGY / centre_inverse_rt;
    let frozen_rate = (assumptions.rate_sensitivity == Some(0.0)).then(|| samples[0].rate);
    let centre_ln_rate = frozen_rate.map_or(centre_ln_rate, f64::ln);

    let mut prior = Prior::decay(GAIN + 1, 0.0);
    (prior.means[GAIN], prior.precisions[GAIN]) = (ALPHA_GAIN[0], ALPHA_GAIN[1].powi(-2));
    // The width of a series' mean, then of each term of its change with strain.
    let mut believe = |index: usize, value: f64, width: f64, strain_width: f64| {
        prior.means[index * TERMS] = value;
        prior.precisions[index * TERMS] = width.powi(-2);
        prior.precisions[index * TERMS + 1..][..TERMS - 1].fill(strain_width.powi(-2));
    };
    match assumptions.rate_sensitivity.filter(|&m| m > 0.0) {
        Some(m) => {
            believe(LN_ALPHA, LN_POWER_LAW_ALPHA - centre_ln_stress, FIXED, 10.0);
            believe(LN_N, -m.ln(), FIXED, FIXED);
            believe(LEVEL, LN_POWER_LAW_ALPHA / m, 100.0 / m, FIXED);
        }
        None => {
            believe(LN_ALPHA, -centre_ln_stress, 0.5, 1.0);
            believe(LN_N, 4.5f64.ln(), 1.0, 0.5);
            believe(LEVEL, 0.0, 100.0, 3.0);
        }
    }
    match assumptions.activation_energy {
        Some(q) => believe(ENERGY, q / q_per_energy, FIXED, FIXED),
        None => believe(ENERGY, 1.0, 3.0, 0.5),
    }

    let row = |sample: &Sample| Row {
        basis: strain_basis(strains, sample.strain),
        ln_rate: frozen_rate.unwrap_or(sample.rate).ln() - centre_ln_rate,
        inverse_rt: q_per_energy * (inverse_rt(sample.temperature) - centre_inverse_rt),
        alpha_share: transus.map_or(0.0, |transus| Transus::at(transus).share(sample.temperature)),
        ln_stress: sample.stress.ln(),
    };
    let weight = (curve_count as f64 / samples.len() as f64).sqrt() / SPECIMEN_SCATTER;
    let problem = SinhFit { rows: samples.iter().map(row).collect(), weight };
    let start = prior.means.clone();
    let fitted = minimise(&problem, start, Regularisation::Fixed(prior), EPOCHS, |_| {
        ControlFlow::Continue(())
    });

    let transus =
        transus.map(|temperature| Transus { ln_gain: fitted[GAIN], ..Transus::at(temperature) });
    let fitted: &[[f64; TERMS]] = fitted.as_chunks().0;
    let mut q = fitted[ENERGY].map(|energy| energy * q_per_energy);
    if let Some(given) = assumptions.activation_energy {
        q = std::array::from_fn(|term| if term == 0 { given } else { 0.0 });
    }
    let mut ln_a: [f64; TERMS] =
        std::array::from_fn(|term| q[term] * centre_inverse_rt - fitted[LEVEL][term]);
    ln_a[0] += centre_ln_rate;
    (
        Arrhenius { strains, ln_alpha: fitted[LN_ALPHA], ln_n: fitted[LN_N], q, ln_a, frozen_rate },
        transus,
    )
}
