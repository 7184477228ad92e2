//! DEFORM keyword (.KEY) files: their flow-stress tables, read and written. See docs/deform.md.

pub(crate) mod grain;
mod keyfile;
mod record;

pub(crate) use keyfile::material_file;
pub use keyfile::{KeyFile, KeyMaterial, Selection};
pub use record::FlowStressRecord;

use crate::common::choice::choices;
pub use crate::data::table::{Rule, Table};
use crate::runtime::units::{HostUnits, StressUnit, TemperatureUnit, TimeUnit};

choices! {
    /// DEFORM's two systems of units. Rates are 1/s in both.
    pub enum UnitSystem {
        /// MPa and degrees Celsius
        Si = "si",
        /// ksi and degrees Fahrenheit
        English = "english",
    }
}

impl UnitSystem {
    /// In a UNIT line.
    fn number(self) -> u8 {
        match self {
            Self::Si => 1,
            Self::English => 2,
        }
    }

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

choices! {
    /// The two kinds of table.
    #[derive(Default)]
    pub enum Interpolation {
        /// FSTRES type 2
        #[default]
        Log = "log",
        /// FSTRES type 3
        Linear = "linear",
    }
}

impl Interpolation {
    pub(crate) fn fstres_type(self) -> u8 {
        match self {
            Self::Log => 2,
            Self::Linear => 3,
        }
    }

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
