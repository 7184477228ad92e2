//! The Hensel-Spittel law, with T in degrees Celsius and x = strain + `strain_offset`:
//!
//! stress = A exp(m1 T) x^m2 rate^m3 exp(m4 / x) (1 + x)^(m5 T) exp(m7 x) rate^(m8 T) T^m9
//!
//! Fitting it is linear least squares in ln stress.

use faer::linalg::solvers::SolveLstsq;
use faer::{Col, Mat};
use ndarray::Array2;

use super::{Core, CoreLaw, Definition, Plane, Training, listed};
use crate::common::Result;
use crate::common::numeric::{distinct, mean};
use crate::common::text::Row;
use crate::data::curves::resample::Sample;
use crate::fit::backbone::sinh::series;

pub const HENSEL_SPITTEL: Definition = Definition {
    name: "hensel-spittel",
    description: "The nine-coefficient Hensel-Spittel law",
    network: None,
    fit,
};

/// exp(m4 / strain) swamps the fit near zero, so the law's strain starts at least here.
const LEAST_STRAIN: f64 = 0.03;
/// The names of the coefficients, in their order.
const COEFFICIENT_NAMES: [&str; 9] = ["ln A", "m1", "m2", "m3", "m4", "m5", "m7", "m8", "m9"];

/// The fitted law.
#[derive(Clone, Debug, PartialEq)]
pub struct HenselSpittel {
    /// As [`COEFFICIENT_NAMES`] lists them, for stress in MPa and rate in 1/s.
    pub coefficients: [f64; 9],
    /// Keeps the law finite at zero strain.
    pub strain_offset: f64,
}

/// What each coefficient multiplies in ln stress. `x` includes the offset.
fn terms(x: f64, rate: f64, temperature: f64) -> [f64; 9] {
    let (t, ln_rate) = (temperature, rate.ln());
    // m9 is fitted only to data above 1 C.
    [1.0, t, x.ln(), ln_rate, 1.0 / x, t * x.ln_1p(), x, t * ln_rate, t.max(1.0).ln()]
}

impl HenselSpittel {
    /// ln of the stress in MPa.
    pub fn ln_stress_at(&self, strain: f64, rate: f64, temperature: f64) -> f64 {
        series(&self.coefficients, &terms(strain + self.strain_offset, rate, temperature))
    }
}

impl CoreLaw for HenselSpittel {
    fn ln_stress(&self, plane: Plane) -> Array2<f64> {
        plane.pointwise(|strain, rate, temperature| self.ln_stress_at(strain, rate, temperature))
    }

    fn describe(&self) -> Vec<Row> {
        vec![
            ("Coefficients", listed(&COEFFICIENT_NAMES, &self.coefficients)),
            ("", format!("with T in C, and {} added to the strain", self.strain_offset)),
        ]
    }
}

fn fit(training: &mut Training) -> Result<Core> {
    let offset = if training.tested.strain.min < LEAST_STRAIN { LEAST_STRAIN } else { 0.0 };
    Ok(Core::HenselSpittel(fit_hensel_spittel(training.samples, Form::Full, offset)))
}

/// Settles terms that the data cannot tell apart, and leaves the others as they are.
const RIDGE: f64 = 1e-7;

/// Which coefficients are fitted. The others are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// All nine.
    Full,
    /// Without m8 and m9, as some solvers have it.
    Short,
}

/// Fits the law in x = strain + `strain_offset`, which must be positive in every sample.
pub fn fit_hensel_spittel(samples: &[Sample], form: Form, strain_offset: f64) -> HenselSpittel {
    let temperatures = distinct(samples.iter().map(|sample| sample.temperature));
    let several_rates = samples.iter().any(|sample| sample.rate != samples[0].rate);
    let (full, warm) = (form == Form::Full, temperatures[0] > 1.0);
    let is_fitted = |term: &usize| match term {
        1 | 5 => temperatures.len() > 1,
        3 => several_rates,
        7 => full && several_rates && temperatures.len() > 1,
        8 => full && warm && temperatures.len() > 2,
        _ => true,
    };
    let fitted: Vec<usize> = (1..9).filter(is_fitted).collect();

    // Centred terms of unit spread keep the solve well conditioned.
    let rows: Vec<[f64; 9]> =
        samples.iter().map(|s| terms(s.strain + strain_offset, s.rate, s.temperature)).collect();
    let centres: [f64; 9] = std::array::from_fn(|term| mean(rows.iter().map(|row| row[term])));
    let sizes: [f64; 9] = std::array::from_fn(|term| {
        rows.iter().map(|row| (row[term] - centres[term]).powi(2)).sum::<f64>().sqrt().max(1e-100)
    });
    let design = Mat::from_fn(rows.len() + fitted.len(), fitted.len(), |row, column| {
        let term = fitted[column];
        rows.get(row).map_or(RIDGE * f64::from(row == rows.len() + column), |row| {
            (row[term] - centres[term]) / sizes[term]
        })
    });
    let centre = mean(samples.iter().map(|sample| sample.stress.ln()));
    let targets = Col::from_fn(design.nrows(), |row| {
        samples.get(row).map_or(0.0, |sample| sample.stress.ln() - centre)
    });
    let solution = design.qr().solve_lstsq(&targets);

    let mut coefficients = [0.0; 9];
    coefficients[0] = centre;
    for (&term, value) in fitted.iter().zip(solution.iter()) {
        coefficients[term] = value / sizes[term];
        coefficients[0] -= coefficients[term] * centres[term];
    }
    HenselSpittel { coefficients, strain_offset }
}
