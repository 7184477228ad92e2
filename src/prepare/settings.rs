//! What the user can say about preparation.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::require;

pub(super) const USUAL_YIELD_OFFSET: f64 = 0.002;

/// One step of preparation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Step {
    /// Dropping unloading and relaxation at the end
    Tail,
    /// Dropping readings that leave their curve and return
    Spikes,
    /// Removing toe, compliance and elastic strain
    Elastic,
    /// Smoothing noise and ringing
    Smoothing,
    /// Removing friction
    Friction,
    /// Bringing stresses to the nominal temperature
    Heating,
    /// Bringing stresses to the nominal rate
    Rate,
}

/// How a specimen warms, for tests without a thermocouple that can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thermal {
    /// Density × specific heat, MJ/(m³ K).
    pub heat_capacity: f64,
    /// The specimen's, W/(m K).
    pub conductivity: f64,
    /// To the dies, kW/(m² K). With 0 every test is adiabatic.
    pub die_heat_transfer: f64,
    /// The share of the work that becomes heat.
    pub heat_fraction: f64,
}

impl Thermal {
    /// With the conductivity of hot steel or titanium, and lubricated dies.
    pub const fn new(heat_capacity: f64) -> Self {
        Self { heat_capacity, conductivity: 25.0, die_heat_transfer: 5.0, heat_fraction: 0.9 }
    }
}

/// How tests become flow curves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PrepareSettings {
    /// The data are finished flow curves, never to be shifted or corrected.
    pub as_is: bool,
    /// Steps to leave out.
    pub skip: Vec<Step>,
    /// The machine's spring, mm/kN. By default it is part of the loading line's slope.
    pub compliance: Option<f64>,
    /// The slope of the loading line, GPa. By default each test's own.
    pub modulus: Option<f64>,
    /// The plastic strain that defines yield; by default 0.002.
    pub yield_offset: Option<f64>,
    /// The shear friction factor of the tests that have neither their own nor a measured barrel.
    pub friction: Option<f64>,
    /// Without it, only measured heating is corrected.
    pub thermal: Option<Thermal>,
}

impl PrepareSettings {
    pub(super) fn runs(&self, step: Step) -> bool {
        !self.as_is && !self.skip.contains(&step)
    }

    pub(super) fn yield_strain(&self) -> f64 {
        self.yield_offset.unwrap_or(USUAL_YIELD_OFFSET)
    }

    /// Refuses impossible values, and values for a step that will not run.
    pub fn check(&self) -> Result<()> {
        let thermal = |value: fn(Thermal) -> f64| self.thermal.map(value);
        let capacity = " MJ/(m3 K): density times specific heat, about 5 for hot steel";
        let options = [
            ("--compliance", self.compliance, Step::Elastic, 0.0..=1.0, " mm/kN"),
            ("--modulus", self.modulus, Step::Elastic, 0.1..=1000.0, " GPa"),
            ("--yield-offset", self.yield_offset, Step::Elastic, 1e-4..=0.05, ", as a strain"),
            ("--friction", self.friction, Step::Friction, 0.0..=1.0, ""),
            ("--heat-capacity", thermal(|t| t.heat_capacity), Step::Heating, 0.5..=20.0, capacity),
            ("--conductivity", thermal(|t| t.conductivity), Step::Heating, 0.0..=1e4, " W/(m K)"),
            (
                "--die-heat-transfer",
                thermal(|t| t.die_heat_transfer),
                Step::Heating,
                0.0..=500.0,
                " kW/(m2 K)",
            ),
            ("--heat-fraction", thermal(|t| t.heat_fraction), Step::Heating, 0.0..=1.0, ""),
        ];
        for (option, value, step, range, unit) in options {
            let Some(value) = value else { continue };
            let (least, most) = (range.start(), range.end());
            require!(
                range.contains(&value),
                "{option} is {value}; give it from {least} to {most}{unit}"
            );
            let other = if self.as_is { "--as-is" } else { "--skip" };
            require!(
                self.runs(step),
                "{option} is for a step that {other} turns off; leave out one of them"
            );
        }
        Ok(())
    }
}
