//! The load of a test of which only the flow curve is known.
//!
//! The curve itself is simulated, with the schemes' specimen and friction. A formula for the
//! friction hill would ignore barrelling, and charge a perfect scheme with errors of several per cent.

use crate::common::numeric::{CubicPlace, graded_strains, mean, monotone_slopes};
use crate::data::curves::{Curve, SmoothCurve, trusted_strains};
use crate::fit::FitSettings;
use crate::fit::methods::table::TABLE_STRAINS;
use crate::runtime::model::Interval;

/// Of hot metals, d ln stress / d ln rate: the usual value, and the range.
const USUAL_SENSITIVITY: f64 = 0.15;
const SENSITIVITIES: Interval = Interval { min: 0.02, max: 0.5 };

/// The mean of the repeats at one condition, flat beyond their strains. A power law carries it to
/// the slightly different rates within a barrelling specimen.
pub(super) struct HeldOutCurve {
    pub span: Interval,
    pub repeats: usize,
    strains: Vec<f64>,
    stresses: Vec<f64>,
    slopes: Vec<f64>,
    rate: f64,
    sensitivity: f64,
}

impl HeldOutCurve {
    /// `others` are the tests at the same temperature. `None` if the repeats share no strains.
    pub fn new(repeats: &[&Curve], others: &[&Curve], settings: &FitSettings) -> Option<Self> {
        let smooth = |curves: &[&Curve]| -> Vec<SmoothCurve> {
            curves.iter().filter_map(|curve| SmoothCurve::new(curve)).collect()
        };
        let repeats = Some(smooth(repeats)).filter(|repeats| !repeats.is_empty())?;
        let trusted = trusted_strains(&repeats, settings.min_strain, settings.max_strain).ok()?;
        let span = repeats.iter().try_fold(trusted, |span, curve| curve.span_within(span))?;
        let strains = graded_strains(span.min, span.max, TABLE_STRAINS);
        let each: Vec<Vec<f64>> = repeats.iter().map(|curve| curve.stresses(&strains)).collect();
        let stresses: Vec<f64> =
            (0..strains.len()).map(|i| mean(each.iter().map(|stresses| stresses[i]))).collect();

        // The mean of the slopes to the other rates, the nearer ones weighing more.
        let (rate, mut sums) = (repeats[0].rate, [0.0; 2]);
        for other in smooth(others) {
            let ratios = other.held_stresses(&strains).into_iter().zip(&stresses);
            let (rise, run) = (mean(ratios.map(|(a, b)| (a / b).ln())), (other.rate / rate).ln());
            sums = [sums[0] + rise / run.powi(3), sums[1] + 1.0 / run.powi(2)];
        }
        let sensitivity = if sums[1] > 0.0 { sums[0] / sums[1] } else { USUAL_SENSITIVITY };
        Some(Self {
            span,
            repeats: repeats.len(),
            slopes: monotone_slopes(&strains, &stresses),
            sensitivity: SENSITIVITIES.clamp(sensitivity),
            strains,
            stresses,
            rate,
        })
    }

    /// MPa.
    pub fn stress(&self, strain: f64, rate: f64) -> f64 {
        let place = CubicPlace::new(&self.strains, self.span.clamp(strain));
        place.value(&self.stresses, &self.slopes) * (rate / self.rate).powf(self.sensitivity)
    }
}
