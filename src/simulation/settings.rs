//! What to simulate.

use std::f64::consts::PI;
use std::fmt;

use serde::Serialize;

use super::{Drive, TemperatureHistory};
use crate::Result;
use crate::error::require;
use crate::units::ABSOLUTE_ZERO;

/// The largest mesh.
pub const MAX_ELEMENTS: usize = 40_000;
const MAX_REDUCTION: f64 = 0.95;

/// A cylinder before the test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Specimen {
    /// mm.
    pub diameter: f64,
    /// mm.
    pub height: f64,
}

impl Default for Specimen {
    /// The first paper's.
    fn default() -> Self {
        Self { diameter: 8.0, height: 12.0 }
    }
}

impl Specimen {
    /// The nominal true strain, ln(initial height / height), after a stroke in mm.
    pub fn strain_at(self, stroke: f64) -> f64 {
        -(-stroke / self.height).ln_1p()
    }

    /// The inverse of [`strain_at`](Self::strain_at).
    pub fn stroke_at(self, strain: f64) -> f64 {
        -self.height * (-strain).exp_m1()
    }

    /// The section in mm² at a nominal strain, if the specimen stayed a cylinder.
    pub fn area_at(self, strain: f64) -> f64 {
        PI / 4.0 * self.diameter.powi(2) * strain.exp()
    }

    /// Mean pressure over flow stress for such a cylinder under a shear friction factor m:
    /// 1 + m d / (3√3 h), from the power of friction in uniform flow.
    pub fn friction_hill(self, factor: f64, strain: f64) -> f64 {
        1.0 + factor * self.diameter / self.height * (1.5 * strain).exp() / 27f64.sqrt()
    }
}

/// What holds the specimen's ends back.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Friction {
    /// The factor m, from 0 to 1, in shear stress = m × flow stress / √3.
    Shear(f64),
    /// What touches the die never slides or lifts off.
    Sticking,
}

impl fmt::Display for Friction {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Shear(0.0) => write!(out, "no friction"),
            Self::Shear(factor) => write!(out, "friction factor {factor}"),
            Self::Sticking => write!(out, "sticking ends"),
        }
    }
}

/// Deformation heating and conduction. The free side loses no heat.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Heating {
    /// Density × specific heat in MJ/(m³ K), which is MPa/K and DEFORM's N/(mm² C).
    pub heat_capacity: f64,
    /// W/(m K), which is N/(s K). With 0 heat stays where it arose.
    pub conductivity: f64,
    /// The share of plastic and friction work that becomes heat.
    pub heat_fraction: f64,
    /// To dies that stay at the test temperature, in kW/(m² K), which is N/(s mm K).
    pub die_heat_transfer: f64,
}

impl Heating {
    /// No conduction and no loss, with the usual 0.9 of the work turned into heat.
    pub fn adiabatic(heat_capacity: f64) -> Self {
        Self { heat_capacity, conductivity: 0.0, heat_fraction: 0.9, die_heat_transfer: 0.0 }
    }
}

/// One compression test.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SimulationSettings {
    /// Of the specimen and the dies at the start, C.
    pub temperature: f64,
    /// How the die moves.
    pub drive: Drive,
    /// The cylinder.
    pub specimen: Specimen,
    /// The share of the height that is taken away.
    pub reduction: f64,
    /// At both dies.
    pub friction: Friction,
    /// Without it the test is isothermal.
    pub heating: Option<Heating>,
    /// In place of heating: the temperature that was recorded.
    pub recorded_temperature: Option<TemperatureHistory>,
    /// About how many elements the quarter section has.
    pub elements: usize,
    /// The longest step, in nominal strain.
    pub strain_step: f64,
}

impl SimulationSettings {
    /// The default number of elements.
    pub const ELEMENTS: usize = 400;
    /// The default longest step.
    pub const STRAIN_STEP: f64 = 0.01;

    /// The first paper's test: 8 mm × 12 mm, 60 % reduction, friction factor 0.1, isothermal.
    pub fn new(temperature: f64, drive: Drive) -> Self {
        Self {
            temperature,
            drive,
            specimen: Specimen::default(),
            reduction: 0.6,
            friction: Friction::Shear(0.1),
            heating: None,
            recorded_temperature: None,
            elements: Self::ELEMENTS,
            strain_step: Self::STRAIN_STEP,
        }
    }

    /// The reduction at the end of a recorded stroke, if that is the drive.
    pub fn recorded_reduction(&self) -> Option<f64> {
        let Drive::History(history) = &self.drive else { return None };
        Some(history.last_stroke() / self.specimen.height)
    }

    /// Refuses a test that cannot be.
    pub fn check(&self) -> Result<()> {
        let within = |option: &str, value: f64, least: f64, most: f64, unit: &str| {
            require!(
                (least..=most).contains(&value),
                "{option} is {value}; give it from {least} to {most}{unit}"
            );
            Ok(())
        };
        let Specimen { diameter, height } = self.specimen;
        within("--temperature", self.temperature, ABSOLUTE_ZERO, 5000.0, " C")?;
        within("--diameter", diameter, 0.1, 1e4, " mm")?;
        within("--height", height, 0.1, 1e4, " mm")?;
        within("--diameter over --height", diameter / height, 0.1, 50.0, "")?;
        require!(
            self.recorded_reduction().is_none_or(|recorded| recorded < 1.0),
            "the stroke history goes further than the height of {height} mm; check --height"
        );
        within("--reduction", self.reduction, 1e-4, MAX_REDUCTION, ", as a share of the height")?;
        within("--elements", self.elements as f64, 4.0, MAX_ELEMENTS as f64, "")?;
        within("--strain-step", self.strain_step, 1e-4, 0.05, "")?;
        if let Friction::Shear(factor) = self.friction {
            within("--friction", factor, 0.0, 1.0, "")?;
        }
        if let Some(heating) = self.heating {
            require!(
                self.recorded_temperature.is_none(),
                "a recorded temperature holds the heating already; give only one of the two"
            );
            let unit = " MJ/(m3 K): density times specific heat, about 5 for hot steel";
            within("--heat-capacity", heating.heat_capacity, 0.5, 20.0, unit)?;
            within("--conductivity", heating.conductivity, 0.0, 1e4, " W/(m K)")?;
            within("--heat-fraction", heating.heat_fraction, 0.0, 1.0, "")?;
            within("--die-heat-transfer", heating.die_heat_transfer, 0.0, 500.0, " kW/(m2 K)")?;
            require!(
                heating.conductivity > 0.0 || heating.die_heat_transfer == 0.0,
                "no heat reaches the dies without conduction; give --conductivity too"
            );
        }
        match &self.drive {
            Drive::Rate(rate) => within("--rate", *rate, 1e-9, 1e6, " /s"),
            Drive::Speed(speed) => within("--speed", *speed, 1e-9, 1e6, " mm/s"),
            Drive::History(history) => {
                let (recorded, wanted) = (history.last_stroke(), self.reduction * height);
                require!(
                    wanted <= recorded * (1.0 + 1e-9),
                    "the stroke history ends at {recorded} mm, before the {wanted} mm of the \
                     reduction; lower --reduction"
                );
                Ok(())
            }
        }
    }
}
