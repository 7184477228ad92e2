//! How alike two conditions are expected to be in their departure from the backbone.
//!
//! The covariance has a smooth part and a narrow part. In a law through the tests, the narrow part is
//! one specimen's: its offset is reproduced at its own conditions, and fades before the next test. In
//! a law without scatter it is a knee, which the tests at one temperature share.

use faer::linalg::solvers::Llt;
use faer::{Mat, Side};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use super::Backbone;
use crate::common::numeric::mean;
use crate::data::curves::Condition;
use crate::fit::soundness::{Soundness, is_moderate, sound};
use crate::fit::vector::exp_quotient;
use crate::runtime::model::Interval;
use crate::runtime::units::ABSOLUTE_ZERO;

/// Mechanisms change within this span of ln T, however wide the tested range is.
const WIDEST_LN_TEMPERATURE: f64 = 0.25;
/// A condition in the kernel's coordinates.
pub type Site = [f64; 3];

/// The covariance around one set of tested conditions.
#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    /// The strain at which the backbone's stress is taken.
    pub strain: f64,
    /// 1 / range of each coordinate, or 0 where the tests do not vary it.
    pub scales: [f64; 3],
    /// The tested conditions.
    pub sites: Vec<Site>,
    /// The smooth part's lengths, in tested ranges of ln rate, ln T and the backbone's ln stress.
    /// The last makes conditions of like Zener-Hollomon parameter alike.
    pub lengths: [f64; 3],
    /// The narrow part's variance, as a share of the smooth part's.
    pub narrow_variance: f64,
    /// Its lengths, in tested ranges of ln rate and ln T.
    pub narrow_lengths: [f64; 2],
    /// Lets two tests at nearly the same conditions disagree without a cliff between them.
    pub jitter: f64,
    /// The variance of a specimen that the law does not follow, as a share of the smooth part's.
    pub noise: f64,
}

impl Default for Kernel {
    fn default() -> Self {
        Self {
            strain: 0.0,
            scales: [1.0; 3],
            sites: Vec::new(),
            lengths: [2.0, 1.0, 1.0],
            narrow_variance: 0.03,
            narrow_lengths: [0.1; 2],
            jitter: 3e-4,
            noise: 0.0,
        }
    }
}

/// The Matérn correlation of order 3/2.
#[inline(always)]
fn matern<S: Simd>(distance_squared: f64x8<S>) -> f64x8<S> {
    // Beyond this it is nothing, and would soon be a slow subnormal number.
    let x = (distance_squared * 3.0).sqrt().min(200.0);
    let (above, below) = exp_quotient(x);
    (x + 1.0) * below / above
}

#[inline(always)]
fn fill_covariances<S: Simd>(
    simd: S,
    kernel: &Kernel,
    rows: &[Site],
    columns: &[Site],
    matrix: &mut Mat<f64>,
) {
    let weights = kernel.lengths.map(|length| length.powi(-2));
    let narrow_weights = kernel.narrow_lengths.map(|length| length.powi(-2));
    for (block, rows) in rows.chunks(8).enumerate() {
        let lanes = [0, 1, 2].map(|axis| std::array::from_fn(|lane| rows[lane % rows.len()][axis]));
        let [rates, temperatures, stresses]: [[f64; 8]; 3] = lanes;
        for (column, site) in columns.iter().enumerate() {
            let rate = f64x8::from_slice(simd, &rates) - site[0];
            let temperature = f64x8::from_slice(simd, &temperatures) - site[1];
            let stress = f64x8::from_slice(simd, &stresses) - site[2];
            let (rate, temperature, stress) =
                (rate * rate, temperature * temperature, stress * stress);
            let smooth = rate * weights[0] + temperature * weights[1] + stress * weights[2];
            let narrow = rate * narrow_weights[0] + temperature * narrow_weights[1];
            let covariances = matern(smooth) + matern(narrow) * kernel.narrow_variance;
            matrix.col_as_slice_mut(column)[8 * block..][..rows.len()]
                .copy_from_slice(&covariances.as_slice()[..rows.len()]);
        }
    }
}

impl Kernel {
    /// Scales distances to the spread of `conditions`.
    pub fn new(backbone: &Backbone, conditions: &[Condition]) -> Self {
        let strains = backbone.sinh.strains;
        let mut kernel = Self { strain: mean([strains.min, strains.max]), ..Self::default() };
        let sites = |kernel: &Self| -> Vec<Site> {
            conditions
                .iter()
                .flat_map(|c| kernel.sites_at(backbone, &[c.rate], c.temperature))
                .collect()
        };
        let unscaled = sites(&kernel);
        kernel.scales = std::array::from_fn(|axis| {
            let width = Interval::around(unscaled.iter().map(|site| site[axis])).width();
            let width = if axis == 1 { width.min(WIDEST_LN_TEMPERATURE) } else { width };
            if width > 1e-9 { 1.0 / width } else { 0.0 }
        });
        kernel.sites = sites(&kernel);
        kernel
    }

    pub fn check(&self) -> Soundness {
        let sizes = self.lengths.into_iter().chain(self.narrow_lengths).chain([self.jitter]);
        sound(
            sizes.into_iter().all(is_moderate)
                && [self.narrow_variance, self.noise]
                    .iter()
                    .all(|share| (0.0..=1e6).contains(share)),
            "a kernel of impossible lengths or variances",
        )
    }

    /// Of a site with itself.
    pub fn variance(&self) -> f64 {
        1.0 + self.narrow_variance
    }

    /// What is left to a new specimen where a test was made. A law through that test holds the
    /// old specimen's scatter too.
    pub fn specimen_variance(&self) -> f64 {
        if self.noise > 0.0 { self.noise } else { 2.0 * self.narrow_variance }
    }

    /// With a row for each of the first sites and a column for each of the second.
    pub fn between(&self, rows: &[Site], columns: &[Site]) -> Mat<f64> {
        let mut matrix = Mat::zeros(rows.len(), columns.len());
        dispatch!(Level::new(), simd => fill_covariances(simd, self, rows, columns, &mut matrix));
        matrix
    }

    /// The site of each rate at one temperature.
    pub fn sites_at(&self, backbone: &Backbone, rates: &[f64], temperature: f64) -> Vec<Site> {
        let ln_stresses = backbone.ln_stress_plane(&[self.strain], rates, temperature);
        let ln_temperature = (temperature - ABSOLUTE_ZERO).ln();
        let [a, b, c] = self.scales;
        rates
            .iter()
            .zip(ln_stresses)
            .map(|(rate, ln_stress)| [a * rate.ln(), b * ln_temperature, c * ln_stress])
            .collect()
    }

    /// With a row per tested condition and a column per site.
    pub fn covariances(&self, sites: &[Site]) -> Mat<f64> {
        self.between(&self.sites, sites)
    }

    /// The Cholesky factor of the tested conditions' own covariance.
    pub fn factor(&self) -> Option<Llt<f64>> {
        let mut matrix = self.covariances(&self.sites);
        (0..self.sites.len()).for_each(|i| matrix[(i, i)] += self.jitter + self.noise);
        matrix.llt(Side::Lower).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vector_covariances_are_the_plain_formula() {
        let sites: Vec<Site> =
            (0..11).map(f64::from).map(|i| [0.3 * i, i.sin(), 0.02 * i * i]).collect();
        let matern =
            |squared: f64| (1.0 + (3.0 * squared).sqrt()) * (-(3.0 * squared).sqrt()).exp();
        let found = Kernel::default().between(&sites, &sites[..3]);
        for (row, a) in sites.iter().enumerate() {
            for (column, b) in sites[..3].iter().enumerate() {
                let [x, y, z] = [0, 1, 2].map(|axis| (a[axis] - b[axis]).powi(2));
                let plain = matern(x / 4.0 + y + z) + 0.03 * matern((x + y) / 0.01);
                approx::assert_relative_eq!(found[(row, column)], plain, max_relative = 1e-13);
            }
        }
    }
}
