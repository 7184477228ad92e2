//! What the user can say about preparation.

use serde::Serialize;

use crate::common::choice::{Choice, choices};
use crate::common::{Result, Setting, require};
use crate::data::thermal::Thermal;

pub(super) const USUAL_YIELD_OFFSET: f64 = 0.002;

choices! {
    /// One step of preparation.
    #[non_exhaustive]
    pub enum Step {
        /// Dropping unloading and relaxation at the end
        Tail = "tail",
        /// Dropping readings that leave their curve and return
        Spikes = "spikes",
        /// Removing toe, compliance and elastic strain
        Elastic = "elastic",
        /// Smoothing noise and ringing
        Smoothing = "smoothing",
        /// Removing friction
        Friction = "friction",
        /// Bringing stresses to the nominal temperature
        Heating = "heating",
        /// Bringing stresses to the nominal rate
        Rate = "rate",
    }
}

choices! {
    /// What a test adds to the metal's own flow stress.
    pub enum Effect {
        /// The curves are isothermal
        Heating = "heating",
        /// The curves are free of friction
        Friction = "friction",
    }
}

/// How tests become flow curves.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PrepareSettings {
    /// The data are finished flow curves, never to be shifted or corrected.
    pub as_is: bool,
    /// Steps to leave out.
    pub skip: Vec<Step>,
    /// What was removed from the data before.
    pub corrected: Vec<Effect>,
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
        self.thermal.as_ref().map_or(Ok(()), Thermal::check)?;
        let removals = [
            (Effect::Heating, Setting::HeatCapacity, self.thermal.is_some()),
            (Effect::Friction, Setting::Friction, self.friction.is_some()),
        ];
        for (effect, setting, is_given) in removals {
            require!(
                !is_given || !self.corrected.contains(&effect),
                [
                    setting,
                    " would remove again what ",
                    Setting::Corrected.with(effect.name()),
                    " says was removed"
                ],
                "leave one of them out"
            );
        }
        let values = [
            (Setting::Compliance, self.compliance, Step::Elastic, 0.0..=1.0, " mm/kN"),
            (Setting::Modulus, self.modulus, Step::Elastic, 0.1..=1000.0, " GPa"),
            (Setting::YieldOffset, self.yield_offset, Step::Elastic, 1e-4..=0.05, ", as a strain"),
            (Setting::Friction, self.friction, Step::Friction, 0.0..=1.0, ""),
            (
                Setting::HeatCapacity,
                self.thermal.map(|thermal| thermal.heat_capacity),
                Step::Heating,
                0.0..=f64::MAX,
                "",
            ),
        ];
        for (setting, value, step, range, unit) in values {
            let Some(value) = value else { continue };
            setting.check(value, range, unit)?;
            let other = if self.as_is { Setting::AsIs } else { Setting::Skip };
            require!(
                self.runs(step),
                [setting, " is for a step that ", other, " turns off"],
                "leave out one of them"
            );
        }
        Ok(())
    }
}
