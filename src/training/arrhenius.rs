//! Fits all the constants of the sinh law at once, by least squares in ln stress.

use std::ops::ControlFlow;

use super::levenberg::{LeastSquares, NormalEquations, Prior, Regularisation, minimise};
use super::{Assumptions, SPECIMEN_SCATTER};
use crate::curves::Sample;
use crate::law::arrhenius::{Arrhenius, TERMS, coldness, ln_asinh_exp, series, strain_basis};
use crate::law::backbone::{Backbone, Transus, alpha_share, without_ceiling};
use crate::model::{Interval, Range};
use crate::numeric::mean;
use crate::units::ABSOLUTE_ZERO;

/// The energy is fitted as Q / (R T) over this, which makes it about 1 for all metals.
const TYPICAL_ENERGY: f64 = 30.0;
/// With alpha × stress this small, the sinh law is a power law to 1e-9.
const LN_POWER_LAW_ALPHA: f64 = -10.0;
/// The prior width that holds a parameter fixed.
const FIXED: f64 = 1e-7;
/// Strength scales with the melting point, for which the hottest test stands in: this many MPa
/// per kelvin is about the most that hot-worked alloys reach when cold.
const CEILING_PER_KELVIN: f64 = 1.0;
/// The ceiling is at least this multiple of the strongest test; more where a rate sensitivity or an
/// energy was given, so that it holds near the tests.
const CEILING_HEADROOM: [f64; 2] = [1.3, 4.0];
/// What a titanium alloy's alpha phase adds to ln stress, and how far alloys differ in that.
const ALPHA_GAIN: [f64; 2] = [0.8, 0.4];
/// The apparent activation energy of such alloys (kJ/mol) over this many degrees below the transus.
const TWO_PHASE_ENERGY: f64 = 500.0;
const TWO_PHASE_SPAN: f64 = 150.0;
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
    coldness: f64,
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
        let x = (row.ln_rate + value(ENERGY) * row.coldness + value(LEVEL)) * inverse_n;
        let shape = ln_asinh_exp(x);
        // d ln asinh(y) / d ln y = y / (sqrt(1 + y²) asinh y)
        let slope =
            self.weight * (x.min(0.0) - shape).exp() / (1.0 + (-2.0 * x.abs()).exp()).sqrt();
        let residual = self.weight
            * (shape - value(LN_ALPHA) + parameters[GAIN] * row.alpha_share - row.ln_stress);
        (residual, [-self.weight, -slope * x, slope * inverse_n * row.coldness, slope * inverse_n])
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

/// Fits the law as the backbone has it: under a ceiling, and with a knee at any `transus`.
pub(super) fn fit_backbone(
    samples: &[Sample],
    curve_count: usize,
    tested: Range,
    assumptions: Assumptions,
    transus: Option<f64>,
) -> Backbone {
    let greatest = |value: fn(&Sample) -> f64| Interval::around(samples.iter().map(value)).max;
    let headroom = CEILING_HEADROOM[usize::from(assumptions != Assumptions::default())];
    let ceiling = (CEILING_PER_KELVIN * greatest(|s| s.temperature - ABSOLUTE_ZERO))
        .max(headroom * greatest(|s| s.stress));
    let unbounded: Vec<Sample> = samples
        .iter()
        .map(|&s| Sample { stress: without_ceiling(s.stress, ceiling), ..s })
        .collect();
    let (sinh, transus) =
        fit_with_transus(&unbounded, curve_count, tested.strain, assumptions, transus);
    let transus = transus.map(|fitted| {
        let is_measured = samples.iter().any(|sample| sample.temperature < fitted.temperature);
        if is_measured { fitted } else { typical_transus(&sinh, samples, fitted.temperature) }
    });
    Backbone { sinh, ceiling, transus, tested }
}

/// With no test below the transus: the gain that raises the law's energy there to the usual one.
fn typical_transus(sinh: &Arrhenius, samples: &[Sample], temperature: f64) -> Transus {
    let constants = sinh.constants(sinh.strains.min.midpoint(sinh.strains.max));
    let (rate, below) =
        (mean(samples.iter().map(|sample| sample.rate.ln())).exp(), temperature - TWO_PHASE_SPAN);
    let extra_ln_z =
        (TWO_PHASE_ENERGY - constants.q).max(0.0) * (coldness(below) - coldness(temperature));
    let gain = constants.stress(rate * extra_ln_z.exp(), below) / constants.stress(rate, below);
    Transus { temperature, ln_gain: gain.ln() / alpha_share(temperature, below) }
}

fn fit_with_transus(
    samples: &[Sample],
    curve_count: usize,
    strains: Interval,
    assumptions: Assumptions,
    transus: Option<f64>,
) -> (Arrhenius, Option<Transus>) {
    let centre_ln_rate = mean(samples.iter().map(|sample| sample.rate.ln()));
    let centre_coldness = mean(samples.iter().map(|sample| coldness(sample.temperature)));
    let centre_ln_stress = mean(samples.iter().map(|sample| sample.stress.ln()));
    let q_per_energy = TYPICAL_ENERGY / centre_coldness;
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
        coldness: q_per_energy * (coldness(sample.temperature) - centre_coldness),
        alpha_share: transus.map_or(0.0, |transus| alpha_share(transus, sample.temperature)),
        ln_stress: sample.stress.ln(),
    };
    let weight = (curve_count as f64 / samples.len() as f64).sqrt() / SPECIMEN_SCATTER;
    let problem = SinhFit { rows: samples.iter().map(row).collect(), weight };
    let start = prior.means.clone();
    let fitted = minimise(&problem, start, Regularisation::Fixed(prior), EPOCHS, |_| {
        ControlFlow::Continue(())
    });

    let transus = transus.map(|temperature| Transus { temperature, ln_gain: fitted[GAIN] });
    let fitted: &[[f64; TERMS]] = fitted.as_chunks().0;
    let mut q = fitted[ENERGY].map(|energy| energy * q_per_energy);
    if let Some(given) = assumptions.activation_energy {
        q = std::array::from_fn(|term| if term == 0 { given } else { 0.0 });
    }
    let mut ln_a: [f64; TERMS] =
        std::array::from_fn(|term| q[term] * centre_coldness - fitted[LEVEL][term]);
    ln_a[0] += centre_ln_rate;
    (
        Arrhenius { strains, ln_alpha: fitted[LN_ALPHA], ln_n: fitted[LN_N], q, ln_a, frozen_rate },
        transus,
    )
}
