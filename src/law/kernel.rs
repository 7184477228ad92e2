//! How alike two conditions are expected to be in their departure from the backbone.
//!
//! The covariance has a smooth part, which the alloy owns, and a narrow part, which one specimen
//! owns. So the unit of noise is the curve: its offset is reproduced at its own conditions, and
//! fades before the next test.

use faer::linalg::solvers::Llt;
use faer::{Mat, Side};
use serde::{Deserialize, Serialize};

use super::backbone::Backbone;
use crate::curves::Condition;
use crate::model::Interval;
use crate::numeric::mean;
use crate::units::ABSOLUTE_ZERO;

/// The smooth part's lengths, in tested ranges of ln rate, ln T and the backbone's ln stress.
/// The last makes conditions of like Zener-Hollomon parameter alike.
const LENGTHS: [f64; 3] = [2.0, 1.0, 1.0];
/// Mechanisms change within this span of ln T, however wide the tested range is.
const WIDEST_LN_TEMPERATURE: f64 = 0.25;
/// The specimen's variance, as a share of the smooth part's, and its length in tested ranges.
pub(super) const SPECIMEN_VARIANCE: f64 = 0.03;
const SPECIMEN_LENGTH: f64 = 0.1;
/// Lets two tests at nearly the same conditions disagree without a cliff between them.
const JITTER: f64 = 3e-4;

/// A condition in the kernel's coordinates.
pub(super) type Site = [f64; 3];

/// The covariance around one set of tested conditions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    /// The strain at which the backbone's stress is taken.
    strain: f64,
    /// 1 / range of each coordinate, or 0 where the tests do not vary it.
    scales: [f64; 3],
    /// The tested conditions.
    sites: Vec<Site>,
}

/// The Matérn correlation of order 3/2.
fn matern(distance_squared: f64) -> f64 {
    let x = (3.0 * distance_squared).sqrt();
    (1.0 + x) * (-x).exp()
}

pub(super) fn covariance(a: &Site, b: &Site) -> f64 {
    let [rate, temperature, stress] = std::array::from_fn(|i| (a[i] - b[i]).powi(2));
    let smooth =
        rate / LENGTHS[0].powi(2) + temperature / LENGTHS[1].powi(2) + stress / LENGTHS[2].powi(2);
    matern(smooth) + SPECIMEN_VARIANCE * matern((rate + temperature) / SPECIMEN_LENGTH.powi(2))
}

impl Kernel {
    /// Scales distances to the spread of `conditions`.
    pub fn new(backbone: &Backbone, conditions: &[Condition]) -> Self {
        let strains = backbone.sinh.strains;
        let mut kernel =
            Self { strain: mean([strains.min, strains.max]), scales: [1.0; 3], sites: Vec::new() };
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

    pub(super) fn tested_sites(&self) -> &[Site] {
        &self.sites
    }

    /// The site of each rate at one temperature.
    pub(super) fn sites_at(
        &self,
        backbone: &Backbone,
        rates: &[f64],
        temperature: f64,
    ) -> Vec<Site> {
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
    pub(super) fn covariances(&self, sites: &[Site]) -> Mat<f64> {
        Mat::from_fn(self.sites.len(), sites.len(), |row, column| {
            covariance(&self.sites[row], &sites[column])
        })
    }

    /// The Cholesky factor of the tested conditions' own covariance.
    pub(crate) fn factor(&self) -> Option<Llt<f64>> {
        let mut matrix = self.covariances(&self.sites);
        (0..self.sites.len()).for_each(|i| matrix[(i, i)] += JITTER);
        matrix.llt(Side::Lower).ok()
    }
}
