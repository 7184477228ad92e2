//! The backbone: the sinh law, bounded by what is known of metals beyond hot working.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::arrhenius::Arrhenius;
use crate::model::Range;

/// How sharply stress levels off: stress^-p = sinh law^-p + ceiling^-p.
const CEILING_POWER: i32 = 4;
/// Before this strain, the constants hold what is left of each test's toe. Carried beyond the tests
/// they would take the yield stress to nothing, so there it keeps its ratio to the stress here.
const SETTLED_STRAIN: f64 = 0.08;
/// Degrees below the transus over which the share of beta phase falls by the factor e.
const ALPHA_APPROACH: f64 = 80.0;

/// Where a titanium alloy begins to form its hard alpha phase on cooling.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transus {
    /// C.
    pub temperature: f64,
    /// What the alpha phase adds to ln stress, far below the transus.
    pub ln_gain: f64,
}

/// The share of the alpha phase's strengthening at `temperature`.
pub fn alpha_share(transus: f64, temperature: f64) -> f64 {
    -((temperature - transus).min(0.0) / ALPHA_APPROACH).exp_m1()
}

/// The sinh law's stress that levels off to `stress` under `ceiling`.
pub fn without_ceiling(stress: f64, ceiling: f64) -> f64 {
    stress * (1.0 - (stress / ceiling).powi(CEILING_POWER)).powf(-1.0 / f64::from(CEILING_POWER))
}

/// Carries every method beyond its data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Backbone {
    /// Thermally activated flow.
    pub sinh: Arrhenius,
    /// The strength that cold metal levels off at, MPa. The sinh law alone rises without end.
    pub ceiling: f64,
    /// If the user gave one.
    pub transus: Option<Transus>,
    /// The conditions that it was fitted to.
    pub tested: Range,
}

impl Backbone {
    /// ln stress with the shape `[rates][strains]`.
    pub fn ln_stress_plane(&self, strains: &[f64], rates: &[f64], temperature: f64) -> Array2<f64> {
        let mut plane = self.bounded(strains, rates, temperature);
        let settled = self.tested.strain.clamp(SETTLED_STRAIN);
        let near_temperature = self.tested.temperature.clamp(temperature);
        let near_rates: Vec<f64> = rates.iter().map(|&rate| self.tested.rate.clamp(rate)).collect();
        let (columns, early): (Vec<usize>, Vec<f64>) =
            strains.iter().enumerate().filter(|(_, strain)| **strain < settled).unzip();
        if early.is_empty() || near_temperature == temperature && near_rates == rates {
            return plane;
        }
        let change = self.bounded(&[settled], rates, temperature)
            - self.bounded(&[settled], &near_rates, near_temperature);
        let carried = self.bounded(&early, &near_rates, near_temperature) + change;
        for (column, carried) in columns.into_iter().zip(carried.columns()) {
            plane.column_mut(column).assign(&carried);
        }
        plane
    }

    /// The sinh law with its transus, under its ceiling.
    fn bounded(&self, strains: &[f64], rates: &[f64], temperature: f64) -> Array2<f64> {
        let gain =
            self.transus.map_or(0.0, |t| t.ln_gain * alpha_share(t.temperature, temperature));
        let (ln_ceiling, power) = (self.ceiling.ln(), f64::from(CEILING_POWER));
        self.sinh.ln_stress_plane(strains, rates, temperature).mapv_into(|ln_stress| {
            let excess = ln_stress + gain - ln_ceiling;
            ln_ceiling + excess.min(0.0) - (-power * excess.abs()).exp().ln_1p() / power
        })
    }
}
