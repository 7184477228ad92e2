//! DEFORM keyword (.KEY) files: their flow-stress tables, read and written. See docs/deform.md.

mod keyfile;
mod record;

use serde::Serialize;

use crate::table::Rule;
use crate::units::{HostUnits, StressUnit, TemperatureUnit, TimeUnit};
pub use keyfile::{KeyFile, KeyMaterial, Selection, material_file};
pub use record::FlowStressRecord;

/// DEFORM's two systems of units. Rates are 1/s in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum UnitSystem {
    /// MPa and degrees Celsius
    Si = 1,
    /// ksi and degrees Fahrenheit
    English = 2,
}

impl UnitSystem {
    /// Its units of stress and temperature.
    pub fn units(self) -> (StressUnit, TemperatureUnit) {
        match self {
            Self::Si => (StressUnit::MPa, TemperatureUnit::Celsius),
            Self::English => (StressUnit::Ksi, TemperatureUnit::Fahrenheit),
        }
    }

    /// The same, for opening a model.
    pub fn host_units(self) -> HostUnits {
        let (stress, temperature) = self.units();
        HostUnits::new(stress, temperature, TimeUnit::Second, 1.0)
            .expect("real time is a valid scale")
    }
}

impl std::fmt::Display for UnitSystem {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Self::Si => "SI (MPa, C)",
            Self::English => "English (ksi, F)",
        })
    }
}

/// The two kinds of table, by their FSTRES type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Interpolation {
    /// FSTRES type 2
    #[default]
    Log = 2,
    /// FSTRES type 3
    Linear = 3,
}

impl Interpolation {
    /// How DEFORM interpolates along strain, rate and temperature, the likeliest way first.
    /// Its manual gives conflicting rules for temperature in a log table.
    pub fn readings(self) -> &'static [[Rule; 3]] {
        use Rule::{Linear, LogLog, LogStress};
        match self {
            Self::Log => {
                &[[LogLog, LogLog, Linear], [LogLog, LogLog, LogStress], [LogLog, LogLog, LogLog]]
            }
            Self::Linear => &[[Linear; 3]],
        }
    }
}
