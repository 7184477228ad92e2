//! What the simulation asks of a material.

use crate::runtime::kinetics::Memory;
use crate::runtime::model::{Model, Range};
use crate::runtime::units::HostUnits;
use crate::runtime::volume::Response;

/// A source of flow stress in MPa, C and 1/s.
pub trait FlowStress: Sync {
    /// Stress and derivatives. A stress that is not above zero stops a simulation.
    fn response(&self, strain: f64, rate: f64, temperature: f64) -> Response;

    /// The conditions that measurements cover, if that is known.
    fn tested(&self) -> Option<Range> {
        None
    }

    /// What gives its points a past, if anything does.
    fn memory(&self) -> Option<Memory<'_>> {
        None
    }

    /// Whether that is only the extent of a table, which does not say what was tested.
    fn is_table(&self) -> bool {
        false
    }
}

impl FlowStress for Model {
    fn response(&self, strain: f64, rate: f64, temperature: f64) -> Response {
        let units = self.volume.units();
        if units == HostUnits::default() {
            return self.volume.eval(strain, rate, temperature);
        }
        let [_, to_rate, to_celsius] = units.conversions();
        let host = self.volume.eval(strain, to_rate.to_host(rate), to_celsius.to_host(temperature));
        let in_mpa = 1.0 / units.stress_per_mpa();
        Response {
            stress: in_mpa * host.stress,
            by_strain: in_mpa * host.by_strain,
            by_rate: in_mpa * host.by_rate * to_rate.to_host(1.0),
            by_temperature: in_mpa
                * host.by_temperature
                * (to_celsius.to_host(1.0) - to_celsius.to_host(0.0)),
        }
    }

    fn tested(&self) -> Option<Range> {
        Some(self.tested)
    }

    fn memory(&self) -> Option<Memory<'_>> {
        Self::memory(self)
    }
}

/// A function of strain, rate and temperature, differentiated numerically.
impl<F: Fn(f64, f64, f64) -> f64 + Sync> FlowStress for F {
    fn response(&self, strain: f64, rate: f64, temperature: f64) -> Response {
        const STEP: f64 = 1e-6;
        let stress = self(strain, rate, temperature);
        Response {
            stress,
            by_strain: (self(strain + STEP, rate, temperature) - stress) / STEP,
            by_rate: (self(strain, rate * (1.0 + STEP), temperature) - stress) / (rate * STEP),
            by_temperature: (self(strain, rate, temperature + STEP) - stress) / STEP,
        }
    }
}
