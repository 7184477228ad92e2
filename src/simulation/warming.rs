//! A temperature that follows a thermocouple's record.

use serde::Serialize;

use crate::common::numeric::interpolate;
use crate::common::{Result, require};
use crate::runtime::model::Interval;
use crate::runtime::units::ABSOLUTE_ZERO;

/// The whole specimen's temperature against nominal strain, constant beyond the record.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TemperatureHistory {
    strains: Vec<f64>,
    #[serde(rename = "temperatures_C")]
    temperatures: Vec<f64>,
}

impl TemperatureHistory {
    /// From temperatures in C at ascending nominal strains.
    pub fn new(strains: Vec<f64>, temperatures: Vec<f64>) -> Result<Self> {
        require!(
            !strains.is_empty()
                && strains.len() == temperatures.len()
                && strains.is_sorted()
                && strains.iter().chain(&temperatures).all(|x| x.is_finite())
                && temperatures.iter().all(|&temperature| temperature > ABSOLUTE_ZERO),
            "the temperature history is unusable",
            "it needs ascending strains, each with a temperature in C"
        );
        Ok(Self { strains, temperatures })
    }

    /// C, at a nominal strain.
    pub fn at(&self, strain: f64) -> f64 {
        let recorded = Interval { min: self.strains[0], max: self.strains[self.strains.len() - 1] };
        interpolate(&self.strains, &self.temperatures, recorded.clamp(strain))
    }
}
