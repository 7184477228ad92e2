//! The strain-compensated sinh (Zener-Hollomon) law:
//!
//! stress = asinh((Z / A)^(1/n)) / alpha,  Z = rate × exp(Q / (R T)),
//!
//! where ln alpha, ln n, Q and ln A are polynomials in the square root of strain.

use ndarray::Array2;
use serde::Serialize;

use crate::fit::soundness::{Soundness, are_strains, sound};
use crate::runtime::model::Interval;
use crate::runtime::units::inverse_rt;

/// Coefficients per constant: polynomials of degree 5.
pub const TERMS: usize = 6;

/// The fitted law. Each series multiplies the Legendre polynomials of [`strain_basis`].
#[derive(Clone, Debug, PartialEq)]
pub struct Arrhenius {
    /// Where the polynomials hold. Beyond it the constants keep their end values.
    pub strains: Interval,
    /// alpha in 1/MPa.
    pub ln_alpha: [f64; TERMS],
    /// n is the stress exponent.
    pub ln_n: [f64; TERMS],
    /// The activation energy Q, kJ/mol.
    pub q: [f64; TERMS],
    /// A in 1/s.
    pub ln_a: [f64; TERMS],
    /// The rate that stands in for every other, if the user declared stress independent of rate.
    pub frozen_rate: Option<f64>,
}

/// The law's constants at one strain.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Constants {
    /// 1/MPa.
    pub alpha: f64,
    /// The stress exponent.
    pub n: f64,
    /// kJ/mol.
    pub q: f64,
    /// A in 1/s.
    pub ln_a: f64,
}

/// Legendre polynomials of the root of strain, mapped from `strains` to -1..1.
pub fn strain_basis<const N: usize>(strains: Interval, strain: f64) -> [f64; N] {
    let (first, last) = (strains.min.sqrt(), strains.max.sqrt());
    let u = 2.0 * (strains.clamp(strain).sqrt() - first) / (last - first) - 1.0;
    let mut basis = [1.0; N];
    basis[1] = u;
    for k in 2..N {
        basis[k] =
            ((2 * k - 1) as f64 * u * basis[k - 1] - (k - 1) as f64 * basis[k - 2]) / k as f64;
    }
    basis
}

/// The sum of coefficients times basis functions.
pub fn series(coefficients: &[f64], basis: &[f64]) -> f64 {
    coefficients.iter().zip(basis).map(|(c, b)| c * b).sum()
}

/// ln asinh(e^x), without overflow.
pub fn ln_asinh_exp(x: f64) -> f64 {
    match x {
        // Here asinh y = y, or ln 2y, to rounding.
        ..-18.0 => x,
        18.0.. => (x + std::f64::consts::LN_2).ln(),
        _ => {
            let y = x.exp();
            (y + y * y / (1.0 + (1.0 + y * y).sqrt())).ln_1p().ln()
        }
    }
}

impl Constants {
    /// The stress in MPa at a rate (1/s) and a temperature (C).
    pub fn stress(&self, rate: f64, temperature: f64) -> f64 {
        ln_asinh_exp((rate.ln() + self.q * inverse_rt(temperature) - self.ln_a) / self.n).exp()
            / self.alpha
    }
}

impl Arrhenius {
    pub fn check(&self) -> Soundness {
        sound(are_strains(self.strains), "a sinh law over impossible strains")
    }

    /// The constants at `strain`.
    pub fn constants(&self, strain: f64) -> Constants {
        let basis = strain_basis::<TERMS>(self.strains, strain);
        Constants {
            alpha: series(&self.ln_alpha, &basis).exp(),
            n: series(&self.ln_n, &basis).exp(),
            q: series(&self.q, &basis),
            ln_a: series(&self.ln_a, &basis),
        }
    }

    /// ln stress with the shape `[rates][strains]`.
    pub fn ln_stress_plane(&self, strains: &[f64], rates: &[f64], temperature: f64) -> Array2<f64> {
        let ln_rates: Vec<f64> =
            rates.iter().map(|&rate| self.frozen_rate.unwrap_or(rate).ln()).collect();
        let mut plane = Array2::zeros((rates.len(), strains.len()));
        for (mut column, &strain) in plane.columns_mut().into_iter().zip(strains) {
            let Constants { alpha, n, q, ln_a } = self.constants(strain);
            let (ln_alpha, thermal) = (alpha.ln(), q * inverse_rt(temperature) - ln_a);
            for (value, ln_rate) in column.iter_mut().zip(&ln_rates) {
                *value = ln_asinh_exp((ln_rate + thermal) / n) - ln_alpha;
            }
        }
        plane
    }
}
