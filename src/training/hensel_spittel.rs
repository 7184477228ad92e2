//! Fits the Hensel-Spittel law, which is linear least squares in ln stress.

use faer::linalg::solvers::SolveLstsq;
use faer::{Col, Mat};

use crate::curves::Sample;
use crate::law::hensel_spittel::{HenselSpittel, terms};
use crate::numeric::{distinct, mean};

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
