//! What to simulate.

use std::fmt;

use serde::Serialize;

use super::{Drive, TemperatureHistory};
use crate::common::{Result, Setting, require};
use crate::data::cylinder::Cylinder;
use crate::data::thermal::Thermal;
use crate::runtime::units::ABSOLUTE_ZERO;

/// The largest mesh.
const MAX_ELEMENTS: usize = 40_000;
const MAX_REDUCTION: f64 = 0.95;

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

/// One compression test.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SimulationSettings {
    /// Of the specimen and the dies at the start, C.
    pub temperature: f64,
    /// How the die moves.
    pub drive: Drive,
    /// The cylinder.
    pub specimen: Cylinder,
    /// The share of the height that is taken away.
    pub reduction: f64,
    /// At both dies.
    pub friction: Friction,
    /// Without it the test is isothermal.
    pub heating: Option<Thermal>,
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

    /// The test of Zhou et al. (2018): 8 mm × 12 mm, 60 % reduction, friction factor 0.1, isothermal.
    pub fn new(temperature: f64, drive: Drive) -> Self {
        Self {
            temperature,
            drive,
            specimen: Cylinder::default(),
            reduction: 0.6,
            friction: Friction::Shear(0.1),
            heating: None,
            recorded_temperature: None,
            elements: Self::ELEMENTS,
            strain_step: Self::STRAIN_STEP,
        }
    }

    /// The reduction at the end of a recorded stroke or a schedule, if that is the drive.
    pub fn recorded_reduction(&self) -> Option<f64> {
        match &self.drive {
            Drive::History(history) => Some(history.last_stroke() / self.specimen.height),
            Drive::Schedule(schedule) => {
                Some(-(-schedule.passes().iter().map(|pass| pass.strain).sum::<f64>()).exp_m1())
            }
            _ => None,
        }
    }

    /// Refuses a test that cannot be.
    pub fn check(&self) -> Result<()> {
        let Cylinder { diameter, height } = self.specimen;
        Setting::Temperature.check(self.temperature, ABSOLUTE_ZERO..=5000.0, " C")?;
        Setting::Diameter.check(diameter, 0.1..=1e4, " mm")?;
        Setting::Height.check(height, 0.1..=1e4, " mm")?;
        require!(
            (0.1..=50.0).contains(&(diameter / height)),
            [Setting::Diameter, " over ", Setting::Height, " is ", diameter / height],
            "give it from 0.1 to 50"
        );
        require!(
            self.recorded_reduction().is_none_or(|recorded| recorded < 1.0),
            "the stroke history goes further than the height of {height} mm",
            ["check ", Setting::Height]
        );
        Setting::Reduction.check(
            self.reduction,
            1e-4..=MAX_REDUCTION,
            ", as a share of the height",
        )?;
        Setting::Elements.check(self.elements, 4..=MAX_ELEMENTS, "")?;
        Setting::StrainStep.check(self.strain_step, 1e-4..=0.05, "")?;
        if let Friction::Shear(factor) = self.friction {
            Setting::Friction.check(factor, 0.0..=1.0, "")?;
        }
        if let Some(heating) = self.heating {
            require!(
                self.recorded_temperature.is_none(),
                "a recorded temperature holds the heating already",
                "give only one of the two"
            );
            heating.check()?;
            require!(
                heating.conductivity > 0.0 || heating.die_heat_transfer == 0.0,
                "no heat reaches the dies without conduction",
                ["give ", Setting::Conductivity, " too"]
            );
        }
        match &self.drive {
            Drive::Rate(rate) => Setting::Rate.check(*rate, 1e-9..=1e6, " /s"),
            Drive::Speed(speed) => Setting::Speed.check(*speed, 1e-9..=1e6, " mm/s"),
            Drive::Schedule(schedule) => {
                require!(
                    self.recorded_reduction() == Some(self.reduction)
                        && schedule.passes()[0].temperature == self.temperature
                        && self.recorded_temperature.is_none(),
                    "a schedule sets its own reduction and temperatures",
                    ["leave out ", Setting::Reduction, " and ", Setting::Temperature]
                );
                Ok(())
            }
            Drive::History(history) => {
                let (recorded, wanted) = (history.last_stroke(), self.reduction * height);
                require!(
                    wanted <= recorded * (1.0 + 1e-9),
                    "the stroke history ends at {recorded} mm, before the {wanted} mm of the \
                     reduction",
                    ["lower ", Setting::Reduction]
                );
                Ok(())
            }
        }
    }
}
