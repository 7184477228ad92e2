//! The Johnson-Cook law:
//!
//! stress = (A + B strain^n) (1 + C ln(rate / rate0)) (1 - ((T - T0) / (Tm - T0))^m)

use serde::{Deserialize, Serialize};

/// The fitted law, in MPa, 1/s and degrees Celsius.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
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
    pub fn ln_stress(&self, strain: f64, rate: f64, temperature: f64) -> f64 {
        let homologous = (temperature - self.reference_temperature)
            / (self.melting_temperature - self.reference_temperature);
        let viscous = 1.0 + self.c * (rate / self.reference_rate).ln();
        ((self.a + self.b * strain.powf(self.n)) * viscous * (1.0 - homologous.powf(self.m))).ln()
    }
}
