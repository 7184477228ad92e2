//! How a specimen warms and cools, for correcting a test and for simulating one.

use serde::Serialize;

use crate::common::{Result, Setting};

/// Deformation heating and conduction. The free side loses no heat.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Thermal {
    /// Density × specific heat in MJ/(m³ K), which is MPa/K and DEFORM's N/(mm² C).
    pub heat_capacity: f64,
    /// The specimen's, in W/(m K), which is N/(s K). With 0 heat stays where it arose.
    pub conductivity: f64,
    /// To dies that stay at the test temperature, in kW/(m² K), which is N/(s mm K).
    pub die_heat_transfer: f64,
    /// The share of the work that becomes heat.
    pub heat_fraction: f64,
}

impl Thermal {
    /// With the conductivity of hot steel or titanium, and lubricated dies.
    pub const fn new(heat_capacity: f64) -> Self {
        Self { heat_capacity, conductivity: 25.0, die_heat_transfer: 5.0, heat_fraction: 0.9 }
    }

    /// With no conduction and no loss.
    pub const fn adiabatic(heat_capacity: f64) -> Self {
        Self { conductivity: 0.0, die_heat_transfer: 0.0, ..Self::new(heat_capacity) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let unit = " MJ/(m3 K): density times specific heat, about 5 for hot steel";
        Setting::HeatCapacity.check(self.heat_capacity, 0.5..=20.0, unit)?;
        Setting::Conductivity.check(self.conductivity, 0.0..=1e4, " W/(m K)")?;
        Setting::DieHeatTransfer.check(self.die_heat_transfer, 0.0..=500.0, " kW/(m2 K)")?;
        Setting::HeatFraction.check(self.heat_fraction, 0.0..=1.0, "")
    }
}
